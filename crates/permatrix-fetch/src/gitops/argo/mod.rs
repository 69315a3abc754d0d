//! Argo CD's Applications and ApplicationSets, as its documentation and its source describe them.

mod application;
mod generators;
mod helm;
mod selector;
mod set;
mod sources;
mod template;

pub(super) use application::follow as follow_application;
pub(super) use set::follow as follow_set;
pub(super) use sources::sources_of;
