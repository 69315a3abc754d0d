//! Template values and text whose parts hold under conditions.
//!
//! A [`Value`] is what a Go template computes with. It is *plain* when it is the same in every
//! configuration. Otherwise it is a [`Choice`] of alternatives, a guarded [`Text`], or a [`Lazy`]
//! computation; a plain map or list may hold such values too. Ordinary rendering only meets plain values.

mod choice;
mod json;
mod lazy;
mod list;
mod map;
mod record;
mod release;
mod site;
mod string;
mod text;
mod value;

pub use choice::Choice;
pub use lazy::{Deferred, Lazy, Undecided};
pub use list::{List, ListKind};
pub use map::{Entries, Map, MapKind};
pub use permatrix_cond::Cond;
pub use record::Record;
pub use release::release;
pub use site::{FileId, Origin, Site, Trail};
pub use string::Str;
pub use text::{Body, Piece, Text};
pub use value::{Data, Value};

/// How deep values, YAML, JSON and template syntax may nest.
pub const MAX_DEPTH: usize = 500;
/// The most bytes in one string, or in the output of one template.
pub const MAX_STRING: usize = 64 << 20;
/// The most items in one list, or nodes in one value.
pub const MAX_ITEMS: usize = 2_000_000;

/// Whose behaviour to follow where Helm 3.19 and 4.2 differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Helm {
    V3,
    #[default]
    V4,
}
