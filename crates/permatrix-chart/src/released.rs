//! The earlier names of what was renamed.

pub use crate::built_in::release_object as release;
pub use crate::file_table::{
    ChartFile as SourceFile, FileTable as Sources, TemplatePlace as Place,
};
