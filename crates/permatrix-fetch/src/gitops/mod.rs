//! The releases that a Flux, Argo CD or helmfile repository declares.
//!
//! Reading starts from the files that nothing else applies, and follows each Kustomization and Application to
//! its objects. It fetches no chart; [`Loader`] does. Whatever cannot be followed is [`Unread`].

mod argo;
mod context;
mod entries;
mod expand;
mod flux;
mod found;
mod helmfile;
mod ids;
mod kustomize;
mod load;
mod lookup;
mod manifests;
mod object;
mod open;
mod options;
mod pairs;
mod paths;
mod plain;
mod printed;
mod release;
mod render;
mod repository;
mod signs;
mod sources;
mod tree;
mod values;

pub use found::Unread;
pub use load::{LoadedRelease, Loader};
pub use options::ReadOptions;
pub use pairs::Changes;
pub use release::{ChartName, DeclaredRelease, Tool};
pub use repository::Repository;
pub use values::OpenValue;
