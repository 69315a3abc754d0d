//! Loads Helm charts, merges their values and renders them.
//!
//! A [`Chart`] is loaded once. With [`UserValues`] and [`Settings`] it gives a [`Plan`]: the subcharts
//! in use and the merged values. The [`Engine`] runs its templates, and [`manifests`] turns the rendered files into what Helm prints.

mod chart;
mod dependencies;
mod engine;
mod error;
pub mod files;
mod load;
mod loose;
pub mod manifests;
mod metadata;
mod newer_helm;
mod objects;
mod pass;
mod pattern;
mod plan;
mod release;
mod schema;
mod second_core;
mod settings;
pub mod source;
mod sources;
mod values;

pub use chart::Chart;
pub use dependencies::Subcharts;
pub use engine::{Engine, Mode, Program, Rendered, RenderedFile, Step};
pub use error::{Error, Result};
pub use load::LoadOptions;
pub use metadata::{Dependency, Maintainer, Metadata};
pub use objects::{built_in_api_versions, capabilities, kube_version, release};
pub use pass::Pass;
pub use plan::{Instance, Plan, is_partial};
pub use release::Release;
pub use schema::{Hints, Schema, Violation};
pub use second_core::alongside;
pub use settings::{Settings, default_kube_version};
pub use source::Source;
pub use sources::{Place, SourceFile, Sources, TemplateError};
pub use values::{UserValues, ValueFlags};
