//! Loads Helm charts, merges their values and renders them.
//!
//! A [`Chart`] is loaded once. With [`UserValues`] and [`Settings`] it gives a [`Plan`]: the subcharts
//! in use and the merged values. The [`Engine`] runs its templates, and [`manifests`] turns the rendered files into what Helm prints.

mod built_in;
mod chart;
mod dependencies;
mod engine;
mod error;
mod file_table;
pub mod files;
mod instance;
mod load;
pub mod manifests;
mod metadata;
mod newer_helm;
mod pass;
mod pattern;
mod plan;
mod release;
mod released;
mod schema;
mod second_core;
mod settings;
pub mod source;
mod struct_fields;
mod values;
mod violation;

pub use built_in::{built_in_api_versions, capabilities, kube_version, release_object};
pub use chart::Chart;
pub use dependencies::Subcharts;
pub use engine::{Engine, Mode, Program, Rendered, RenderedFile, Step};
pub use error::{Error, Result};
pub use file_table::{ChartFile, FileTable, TemplateError, TemplatePlace};
pub use instance::{Instance, is_partial};
pub use load::LoadOptions;
pub use metadata::{Dependency, Maintainer, Metadata};
pub use pass::Pass;
pub use plan::Plan;
pub use release::Release;
#[doc(hidden)]
pub use released::*;
pub use schema::{Hints, Schema};
pub use second_core::alongside;
pub use settings::{Settings, default_kube_version};
pub use source::Source;
pub use values::{GLOBAL, UserValues, ValueFlags};
pub use violation::Violation;
