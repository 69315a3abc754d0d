//! What the user says about reading a repository.

use permatrix_chart::{LoadOptions, Settings};
use permatrix_value::Str;

use crate::remote::Access;

#[derive(Clone, Default)]
pub struct ReadOptions {
    pub load: LoadOptions,
    pub access: Access,
    /// The cluster's version and APIs, and the namespace of whatever names none.
    pub settings: Settings,
    /// helmfile may run the repository's templates and hooks.
    pub allows_exec: bool,
    /// Those of helmfile. Without any, all that a helmfile declares.
    pub environments: Vec<String>,
    /// The name and the content of a file with Argo CD's cluster Secrets.
    pub cluster_secrets: Option<(String, Str)>,
    /// Globs for the files and folders to leave out.
    pub exclude: Vec<String>,
}
