//! From rendered files to the bytes that `helm template` prints.

mod head;
mod split;

use std::sync::OnceLock;

use bstr::ByteSlice;
use permatrix_value::{Helm, Str};
use permatrix_yaml::{Node, PrintedFile};

use crate::engine::RenderedFile;
use crate::error::{Error, Result};
use crate::instance::is_partial;
use crate::pattern::Pattern;
use crate::second_core::from_both_ends;
use head::{Head, Hook, LineFault};

pub use head::is_dropped_hook;

/// Helm's order of installation. Other kinds follow alphabetically.
#[rustfmt::skip]
const KIND_ORDER: &[&str] = &[
    "PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy",
    "PodDisruptionBudget", "ServiceAccount", "Secret", "SecretList", "ConfigMap", "StorageClass",
    "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition", "ClusterRole",
    "ClusterRoleList", "ClusterRoleBinding", "ClusterRoleBindingList", "Role", "RoleList",
    "RoleBinding", "RoleBindingList", "Service", "DaemonSet", "Pod", "ReplicationController",
    "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob",
    "IngressClass", "Ingress", "APIService",
];
const LATER_KINDS_OF_HELM_4: &[&str] =
    &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub helm: Helm,
    /// Patterns for paths within the root chart, such as `templates/role*.yaml`.
    pub show_only: Vec<String>,
    /// Printed first and verbatim: [`Plan::crds`](crate::Plan::crds) for `--include-crds`.
    pub crds: Vec<(String, Str)>,
    pub no_hooks: bool,
    pub skip_tests: bool,
}

struct PrintedDocument<'a> {
    path: &'a str,
    text: &'a [u8],
    head: Head,
}

/// Whether what a template file prints is taken as manifests.
pub fn is_manifest_file(path: &str) -> bool {
    !path.ends_with("NOTES.txt") && !is_partial(path)
}

/// Validates, orders and joins the documents of rendered files, given by their full template names.
pub fn print(files: &[(String, Str)], options: &Options) -> Result<Vec<u8>> {
    let (plain, hooks): (Vec<_>, Vec<_>) = documents(files, options.helm)?
        .into_iter()
        .partition(|document| document.head.hook.is_none());
    let mut output = Vec::with_capacity(files.iter().map(|(_, text)| text.len() + 100).sum());
    options.crds.iter().for_each(|(path, text)| append(&mut output, path, text));
    plain.iter().for_each(|document| append(&mut output, document.path, document.text));
    output.truncate(output.trim_end_with(char::is_whitespace).len());
    output.push(b'\n');
    for PrintedDocument { path, text, head } in hooks.iter().filter(|_| !options.no_hooks) {
        match head.hook {
            Some(Hook::Unknown) => {}
            Some(Hook::Test) if options.skip_tests => {}
            _ => append(&mut output, path, text),
        }
    }
    if options.show_only.is_empty() { Ok(output) } else { select(&output, options) }
}

/// Visits each file that holds manifests. Of several errors it gives the one that [`print`] would.
pub fn each_file(
    files: &[RenderedFile],
    mut visit: impl FnMut(&RenderedFile) -> Result<()>,
) -> Result<()> {
    let files = files.iter().filter(|file| is_manifest_file(&file.path));
    let faults = files.filter_map(|file| Some((&file.path, visit(file).err()?)));
    faults.min_by_key(|(path, _)| *path).map_or(Ok(()), |(_, error)| Err(error))
}

/// Hands over each document of a file, with the lines of its templates. Refuses what [`print`] refuses.
pub fn read(file: &RenderedFile, helm: Helm, mut take: impl FnMut(Node)) -> Result<()> {
    let output = PrintedFile::new(&file.text);
    for range in split::documents(output.bytes(), helm) {
        match output.parse_first(range.clone()) {
            Ok(document) if Head::of(&document).is_ok() => take(document),
            parsed => {
                // The message counts lines of the output.
                let fault = Head::read(&output.bytes()[range.clone()]).err();
                let fault =
                    fault.or(parsed.err().map(|it| (1, it.to_string()))).unwrap_or_default();
                return Err(invalid(&file.path, &output.bytes()[..range.start], fault));
            }
        }
    }
    Ok(())
}

fn invalid(path: &str, before: &[u8], (line, cause): LineFault) -> Error {
    let line = before.find_iter("\n").count() + line as usize;
    Error::file(path, format!("line {line} of its output is not a valid manifest: {cause}"))
}

fn documents(files: &[(String, Str)], helm: Helm) -> Result<Vec<PrintedDocument<'_>>> {
    let mut files: Vec<_> = files.iter().filter(|(path, _)| is_manifest_file(path)).collect();
    files.sort_by_key(|(path, _)| path);
    let mut parts = Vec::new();
    for (path, content) in files {
        for range in split::documents(content, helm) {
            let text = &content[range.clone()];
            parts.push((path, &content[..range.start], text, OnceLock::new()));
        }
    }
    let bytes = parts.iter().map(|(_, _, text, _)| text.len()).sum();
    from_both_ends(&parts, bytes, |(_, _, text, head)| _ = head.get_or_init(|| Head::read(text)))?;
    let mut documents = Vec::with_capacity(parts.len());
    for (path, before, text, head) in parts {
        let head = head.into_inner().unwrap_or_else(|| Head::read(text));
        let head = head.map_err(|fault| invalid(path, before, fault))?;
        documents.push(PrintedDocument { path, text, head });
    }
    let later_kinds = if helm == Helm::V4 { LATER_KINDS_OF_HELM_4 } else { &[] };
    documents.sort_by_cached_key(|PrintedDocument { head, .. }| {
        let rank = KIND_ORDER.iter().chain(later_kinds).position(|kind| *kind == head.kind);
        (rank.unwrap_or(usize::MAX), head.kind.clone())
    });
    Ok(documents)
}

fn append(output: &mut Vec<u8>, path: &str, text: &[u8]) {
    for part in [b"---\n# Source: ", path.as_bytes(), b"\n", text, b"\n"] {
        output.extend_from_slice(part);
    }
}

/// `--show-only`. Helm splits its own output again, and goes by the `Source` comments.
fn select(output: &[u8], options: &Options) -> Result<Vec<u8>> {
    let documents = split::documents(output, options.helm);
    let mut selected = Vec::new();
    for wanted in &options.show_only {
        let refused = |cause| Error::Invalid(format!("--show-only {wanted}: {cause}"));
        let pattern = Pattern::new(wanted).map_err(refused)?;
        let before = selected.len();
        for text in documents.iter().map(|range| &output[range.clone()]) {
            if source(text).is_some_and(|path| pattern.matches(&path.to_str_lossy())) {
                selected.extend([b"---\n", text, b"\n"].concat());
            }
        }
        if selected.len() == before {
            return Err(refused("no such template, or it printed nothing".into()));
        }
    }
    Ok(selected)
}

fn source(document: &[u8]) -> Option<&[u8]> {
    let (_, comment) = document.split_once_str("# Source: ")?;
    comment.split_once_str("/")?.1.lines().next()
}
