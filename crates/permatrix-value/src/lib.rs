//! Template values and text whose parts hold under conditions.
//!
//! A [`Value`] is what a Go template computes with. It is *plain* when it is the same in every
//! configuration. Otherwise it is a [`Choice`] of alternatives, a guarded [`Text`], or a [`Lazy`]
//! computation; a plain map or list may hold such values too. Ordinary rendering only meets plain values.

mod dropping;
mod helm;
mod limits;
mod released;
mod site;
mod string;
mod undecided;
mod value;

pub use dropping::drop_iteratively;
pub use helm::Helm;
pub use limits::{MAX_DEPTH, MAX_ITEMS, MAX_STRING};
pub use permatrix_cond::Cond;
#[doc(hidden)]
pub use released::*;
pub use site::{FileId, Origin, Site, Trail};
pub use string::Str;
pub use undecided::{Undecided, UndecidedCause};
pub use value::{
    Body, Choice, Data, Deferred, Entries, Lazy, List, ListKind, Map, MapKind, Piece, Record, Text,
    Value,
};
