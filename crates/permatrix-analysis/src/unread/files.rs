//! What is unread among plain files.

use std::collections::BTreeSet;

use memchr::memmem;
use permatrix_chart::files::lfs_object;
use permatrix_chart::source::is_parsed;
use permatrix_chart::{Chart, LoadOptions, Settings, Source};
use permatrix_rbac::RBAC_GROUP;
use permatrix_value::Str;
use serde_json::Value as Json;

use super::file::File;
use super::folder::Folder;
use super::kinds::{essence, group, text};
use super::{INSTALLS, Unread, Weight, chart, digest, kinds, kustomization};
use crate::unread::file::has_rbac;

/// Terraform's resources that grant or install something.
const TERRAFORM: [&str; 3] = ["\"kubernetes_role", "\"kubernetes_cluster_role", "\"helm_release\""];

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

/// The kind, the namespace and the name of each role and binding. A file that does not parse has none.
pub(crate) fn rbac_objects(content: &Str) -> BTreeSet<[String; 3]> {
    // UTF-16 has zero bytes, and hides the word.
    let file = File::new("", content, has_rbac(content) || content.contains(&0));
    let objects = file.documents().filter(|it| group(it) == RBAC_GROUP);
    let fields = ["/kind", "/metadata/namespace", "/metadata/name"];
    objects.map(|it| fields.map(|field| text(it, field).to_owned())).collect()
}

impl<'f> File<'f> {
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
