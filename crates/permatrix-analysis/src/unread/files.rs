//! What is unread among plain files.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use memchr::memmem;
use permatrix_chart::files::lfs_object;
use permatrix_chart::{Chart, LoadOptions, Settings};
use permatrix_value::{FileId, Str};
use serde_json::Value as Json;

use super::folder::Folder;
use super::kinds::{essence, group, text};
use super::{INSTALLS, Unread, Weight, chart, digest, kinds, kustomization};
use crate::snapshot::{Location, parse_manifest};
use crate::source::{Source, is_parsed};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
/// Terraform's resources that grant or install something.
const TERRAFORM: [&str; 3] = ["\"kubernetes_role", "\"kubernetes_cluster_role", "\"helm_release\""];

pub(super) struct File<'f> {
    pub path: &'f str,
    pub content: &'f Str,
    /// Each with its line. `None` if the file is no YAML.
    parsed: Option<Vec<(u32, Json)>>,
    digest: OnceCell<String>,
}

pub(crate) fn of_files(all: &[(String, Str)], settings: &Settings) -> Vec<Unread> {
    let files = all.iter().map(|(path, content)| File::new(path, content, is_parsed(path, all)));
    let files: Vec<File<'_>> = files.collect();
    let folder = Folder::new(&files);
    let of_file = |file| match File::as_a_whole(file, &folder, settings) {
        Some(whole) => vec![whole],
        None => file.releases(&folder),
    };
    files.iter().flat_map(of_file).collect()
}

pub(crate) fn has_rbac(content: &[u8]) -> bool {
    memmem::find(content, format!("{RBAC_GROUP}/v").as_bytes()).is_some()
}

/// The kind, the namespace and the name of each role and binding. A file that does not parse has none.
pub(crate) fn rbac_objects(content: &Str) -> BTreeSet<[String; 3]> {
    // UTF-16 has zero bytes, and hides the word.
    let file = File::new("", content, has_rbac(content) || content.contains(&0));
    let objects = file.documents().filter(|it| group(it) == RBAC_GROUP);
    let fields = ["/kind", "/metadata/namespace", "/metadata/name"];
    objects.map(|it| fields.map(|field| text(it, field).to_owned())).collect()
}

impl<'f> File<'f> {
    fn new(path: &'f str, content: &'f Str, is_yaml: bool) -> File<'f> {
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
    fn digest(&self) -> &str {
        self.digest.get_or_init(|| match self.parsed {
            Some(_) => digest(self.documents().cloned().map(|mut document| {
                document.sort_all_objects();
                document.to_string()
            })),
            None => digest(self.content.split(|&it| it == b'\n').map(<[u8]>::trim_ascii_end)),
        })
    }

    fn at(&self, line: u32) -> Location {
        Location { file: self.path.to_owned(), line }
    }

    fn as_a_whole(&'f self, folder: &Folder<'f>, settings: &Settings) -> Option<Unread> {
        let whole = |line, kind: &str, reason: &str| {
            Unread::new(self.at(line), format!("the {kind}"), reason, self.digest().to_owned())
        };
        if lfs_object(self.content).is_some() {
            return Some(whole(0, "file", "it is a Git LFS pointer; run `git lfs pull`"));
        }
        if self.content.starts_with(Source::ABSENT_SUBMODULE.as_bytes()) {
            let reason = "this clone lacks its files; `git submodule update --init` gets them";
            return Some(whole(0, "submodule", reason));
        }
        if Source::is_archive_path(self.path) {
            let options = LoadOptions { helm: settings.helm, ..LoadOptions::default() };
            let reason = match Chart::from_archive(self.content, self.path, &options) {
                Ok(_) => "it holds a chart; name the archive itself to read it".to_owned(),
                Err(error) => format!("it loads neither as manifests nor as a chart ({error})"),
            };
            return Some(whole(0, "archive", &reason));
        }
        let may_grant = || {
            let has = |word: &str| memmem::find(self.content, word.as_bytes()).is_some();
            has_rbac(self.content)
                || TERRAFORM.into_iter().any(has)
                || chart::mentions(self.content).next().is_some()
        };
        let unread = match kinds::deployment_file(self.path, self.documents()) {
            // The helmfile beside it is the finding.
            Some(_) if self.path.ends_with(".lock") => {
                Unread { weight: Weight::Selects, ..whole(0, "lock file", "it picks versions") }
            }
            Some(kind) => whole(1, kind, INSTALLS),
            None if self.parsed.is_none() && may_grant() => {
                whole(1, "file", "it mentions RBAC or a release, but is no plain manifest")
            }
            None => return None,
        };
        Some(unread.with_inputs(as_inputs(folder.reached_from(self))))
    }

    fn releases(&'f self, folder: &Folder<'f>) -> Vec<Unread> {
        let unread = |(line, document): &'f (u32, Json)| {
            if kustomization::is_one(self.path, document) {
                let read = kustomization::read(self.path, document, folder)?;
                let settings = essence(&read.settings);
                let digest = digest(read.resources.iter().chain([&settings]));
                let own =
                    Unread::new(self.at(*line), "the kustomization".into(), &read.reason, digest);
                let own = own.with_inputs(as_inputs(folder.named_in(self.path, &settings)));
                return Some(Unread { weight: read.weight, ..own });
            }
            let kind = kinds::release_kind(document)?;
            let names = ["/metadata/namespace", "/metadata/name"].map(|it| text(document, it));
            let what = format!("the {kind} {}", names.join("/").trim_matches('/'));
            let said = essence(document);
            let own =
                Unread::new(self.at(*line), what.trim_end().into(), INSTALLS, digest([&said]));
            let files = as_inputs(folder.named_in(self.path, &said));
            Some(own.with_inputs(files.chain(folder.references.of(document))))
        };
        self.parsed.iter().flatten().filter_map(unread).collect()
    }
}

fn as_inputs(files: Vec<&File<'_>>) -> impl Iterator<Item = (String, String)> {
    files.into_iter().map(|file| (file.path.to_owned(), file.digest().to_owned()))
}
