//! What a needs folder's own kustomization says about its files.

use std::path::Path;

use permatrix_value::Str;
use permatrix_yaml::Node;
use serde_json::Value;

use crate::unread::kustomization::listed;

const FILES: [&str; 2] = ["kustomization.yaml", "kustomization.yml"];
const PATCHES: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];

pub(super) struct NeedsKustomization(Value);

impl NeedsKustomization {
    pub fn find(files: &[(String, Str)], documents: &[Node]) -> Option<NeedsKustomization> {
        let is_one = |it: &&Node| FILES.contains(&&*files[it.site.file.0 as usize].0);
        let document = documents.iter().filter(is_one).find(|it| !it.is_null())?;
        Some(NeedsKustomization(document.to_value().to_json()))
    }

    pub fn leaves_out(&self, file: &str) -> bool {
        let said = self.0.to_string();
        // A subfolder may have a kustomization of its own.
        Path::new(file).components().count() == 1
            && !["\"", "./"].iter().any(|start| said.contains(&format!("{start}{file}\"")))
    }

    /// Whether it has patches, or takes objects from outside the folder.
    pub fn may_add_rules(&self) -> bool {
        PATCHES.iter().filter_map(|key| self.0[key].as_array()).any(|patches| !patches.is_empty())
            || listed(&self.0).any(|path| path.starts_with("..") || path.contains("//"))
    }
}
