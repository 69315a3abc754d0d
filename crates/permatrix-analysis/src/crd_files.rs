//! Helm installs whatever is in `crds/`, but renders none of it, so reports leave it out.

use memchr::{memchr_iter, memmem};
use permatrix_chart::{Instance, Plan, SourceFile};

pub(crate) const RBAC_IN_CRDS: &str = "Helm installs this RBAC object from crds/, but the report \
    leaves it out; name the file itself to see what it grants";

/// Each file in the instance's `crds/` that has an RBAC object, with the line of the first.
pub(crate) fn with_rbac(plan: &Plan<'_>, instance: &Instance<'_>) -> Vec<(SourceFile, u32)> {
    let files = instance.chart.crds().filter_map(|(path, text)| {
        // Descriptions in a CRD's schema mention the group too, far deeper.
        let is_top_level = |at: &usize| {
            let before = text[..*at].rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
            memmem::find(before, b"apiVersion").is_some_and(|indent| indent <= 6)
        };
        let at = memmem::find_iter(text, "rbac.authorization.k8s.io/v").find(is_top_level)?;
        let folder = instance.path.strip_prefix(&plan.instances[0].path).unwrap_or_default();
        let path = format!("{folder}/{path}").trim_start_matches('/').to_owned();
        let line = memchr_iter(b'\n', &text[..at]).count() as u32 + 1;
        Some((SourceFile { path, text: text.clone() }, line))
    });
    files.collect()
}
