//! The little that Helm reads of a manifest.

use permatrix_value::FileId;
use permatrix_yaml::{Entry, Node, Quote};

use crate::struct_fields;

const HOOK_ANNOTATION: &str = "helm.sh/hook";

pub(super) struct Head {
    pub kind: String,
    pub hook: Option<Hook>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hook {
    Lifecycle,
    /// One of its events is `test`.
    Test,
    /// One of its events is not known.
    Unknown,
}

/// A line of the document, and what is wrong there.
pub(super) type LineFault = (u32, String);

impl Head {
    pub fn read(text: &[u8]) -> Result<Head, LineFault> {
        let document = permatrix_yaml::parse_first(text, FileId::default())
            .map_err(|error| (error.line, error.explain(text, Quote::Key)))?;
        Head::of(&document)
    }

    pub fn of(document: &Node) -> Result<Head, LineFault> {
        let top = map(Some(document), "a document")?;
        let metadata = map(struct_fields::field(top, "metadata"), "metadata")?;
        let annotations =
            map(struct_fields::field(metadata, "annotations"), "metadata.annotations")?;
        scalar(struct_fields::field(top, "apiVersion"), "apiVersion")?;
        scalar(struct_fields::field(metadata, "name"), "metadata.name")?;
        let mut hook = None;
        for Entry { key, value, .. } in annotations {
            let text = scalar(Some(value), "an annotation")?;
            if *key == HOOK_ANNOTATION {
                hook = Some(Hook::of(&text));
            }
        }
        Ok(Head { kind: scalar(struct_fields::field(top, "kind"), "kind")?, hook })
    }
}

fn map<'a>(node: Option<&'a Node>, name: &str) -> Result<&'a [Entry], LineFault> {
    let Some(node) = node else { return Ok(&[]) };
    struct_fields::entries(node).ok_or_else(|| (node.site.line, format!("{name} must be a map")))
}

fn scalar(node: Option<&Node>, name: &str) -> Result<String, LineFault> {
    let Some(node) = node else { return Ok(String::new()) };
    struct_fields::text(node).ok_or_else(|| (node.site.line, format!("{name} must be a string")))
}

impl Hook {
    fn of(events: &str) -> Hook {
        let of_event = |event: &str| match event.trim().to_lowercase().split_once('-') {
            Some(("pre" | "post", "install" | "upgrade" | "delete" | "rollback")) => {
                Hook::Lifecycle
            }
            Some(("test", "success")) => Hook::Test,
            _ if event.trim().eq_ignore_ascii_case("test") => Hook::Test,
            _ => Hook::Unknown,
        };
        events.split(',').map(of_event).max().unwrap_or(Hook::Unknown)
    }
}

/// Whether Helm discards a document whose `helm.sh/hook` annotation has this value.
pub fn is_dropped_hook(annotation: impl AsRef<[u8]>) -> bool {
    Hook::of(&String::from_utf8_lossy(annotation.as_ref())) == Hook::Unknown
}
