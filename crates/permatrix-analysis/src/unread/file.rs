//! A plain file, with the objects in it.

use std::cell::OnceCell;

use memchr::memmem;
use permatrix_chart::source::parse_manifest;
use permatrix_explore::Location;
use permatrix_rbac::RBAC_GROUP;
use permatrix_value::{FileId, Str};
use serde_json::Value as Json;

use super::{digest, kinds};

pub(super) struct File<'f> {
    pub path: &'f str,
    pub content: &'f Str,
    /// Each with its line. `None` if the file is no YAML.
    pub parsed: Option<Vec<(u32, Json)>>,
    digest: OnceCell<String>,
}

pub(crate) fn has_rbac(content: &[u8]) -> bool {
    memmem::find(content, format!("{RBAC_GROUP}/v").as_bytes()).is_some()
}

impl<'f> File<'f> {
    pub fn new(path: &'f str, content: &'f Str, is_yaml: bool) -> File<'f> {
        let documents = is_yaml.then(|| parse_manifest(content, FileId::default()).ok());
        let parsed = documents.flatten().map(|documents| {
            let filled = documents.into_iter().filter(|it| !it.is_null());
            let objects = filled.flat_map(|document| {
                let listed = kinds::listed(document.to_value().to_json());
                listed.into_iter().map(move |object| (document.site.line, object))
            });
            objects.collect()
        });
        File { path, content, parsed, digest: OnceCell::new() }
    }

    pub fn documents(&self) -> impl Iterator<Item = &Json> {
        self.parsed.iter().flatten().map(|(_, document)| document)
    }

    /// Comments, style and line endings do not count.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| match self.parsed {
            Some(_) => digest(self.documents().cloned().map(|mut document| {
                document.sort_all_objects();
                document.to_string()
            })),
            None => digest(self.content.split(|&it| it == b'\n').map(<[u8]>::trim_ascii_end)),
        })
    }

    pub fn at(&self, line: u32) -> Location {
        Location { file: self.path.to_owned(), line }
    }
}
