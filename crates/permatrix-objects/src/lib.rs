//! Reads Kubernetes objects from text whose parts hold under conditions.
//!
//! An [`Interest`] says which kinds and parts are wanted, and a [`Collection`] gathers those objects. A
//! [`NodeCursor`] walks one of them, and a [`FieldReader`] turns what it finds into [`Word`]s, each with its
//! condition and its line. For one configuration every condition is `TRUE`.

mod collection;
mod cursor;
mod fact;
mod field;
mod field_reader;
mod interest;
mod meta;
mod reader;

pub use collection::{Collection, Object, ObjectList};
pub use cursor::NodeCursor;
pub use fact::{Fact, Facts, Grounds, Occurrence, WordFacts};
pub use field::{Field, Name, UNDECIDED, Word};
pub use field_reader::{FieldReader, Malformation, Malformed, UndecidedPart};
pub use interest::{ANY_KIND, Interest, ObjectKind, ObjectScope};
pub use meta::{HelmAnnotations, Meta};
pub use reader::{HOOK, METADATA, Manifest, ObjectHead, ReadOptions};
