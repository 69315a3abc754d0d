//! Quick tests on text, which spare most files the parser.

use std::sync::LazyLock;

use permatrix_chart::source::is_helmfile;
use regex::bytes::Regex;

use super::paths::is_yaml;

fn matches(pattern: &LazyLock<Option<Regex>>, text: &[u8]) -> bool {
    pattern.as_ref().is_some_and(|it| it.is_match(text))
}

/// Whether a text may hold something that Flux or Argo CD installs from. UTF-16 hides any word.
pub(super) fn may_declare(text: &[u8]) -> bool {
    static GROUP: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(
            r"(?-u)(helm|kustomize)\.toolkit\.fluxcd\.io/v|argoproj\.io/v|^(\xff\xfe|\xfe\xff)",
        )
        .ok()
    });
    static KIND: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?-u)kind["']?\s*:\s*["']?(HelmRelease|Kustomization|Application)|^(\xff\xfe|\xfe\xff)"#).ok()
    });
    matches(&GROUP, text) && matches(&KIND, text)
}

/// Whether a text that does not parse is worth a complaint.
pub(super) fn may_grant(text: &[u8]) -> bool {
    static RBAC: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"rbac\.authorization\.k8s\.io/v").ok());
    may_declare(text) || matches(&RBAC, text)
}

/// Whether a file is one that helmfile can start from. It need not be YAML.
pub(super) fn is_helmfile_state(path: &str, text: &[u8]) -> bool {
    static LISTS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m)^\x{feff}?(releases|helmfiles):").ok());
    static USES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m)^(bases|helmfiles):|^[^#\n]*(?-u:\b)chart:").ok());
    static OBJECT: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?m)^apiVersion:").ok());
    (is_yaml(path) || path.ends_with(".gotmpl"))
        && (is_helmfile(path) || matches(&LISTS, text) && matches(&USES, text))
        && !matches(&OBJECT, text)
}
