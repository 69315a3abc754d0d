//! Objects as files again, with each field on the line where it was written.

use std::collections::BTreeMap;

use permatrix_chart::files::Files;
use permatrix_yaml::Node;
use serde_json::{Value as Json, json};

use super::object::{Object, is_declaration};
use super::open::shown_json;
use super::tree::Tree;

/// Whether an object is left to the analysis: it was not followed, it is no secret, and it may have a bearing.
pub(super) fn is_kept(object: &Object) -> bool {
    !is_declaration(object)
        && !object.group().starts_with("source.")
        && !matches!(object.kind(), "" | "Secret" | "CustomResourceDefinition")
}

/// A file of `tree` whose objects are all there as they were written keeps its own text, and so its comments.
pub(super) fn files(objects: &[Object], tree: Option<&Tree>) -> Files {
    let mut by_file = BTreeMap::<&str, BTreeMap<u32, Vec<&Object>>>::new();
    for object in objects.iter().filter(|it| is_kept(it)) {
        let copies = by_file.entry(&object.file).or_default().entry(object.line).or_default();
        copies.extend(copies.iter().all(|it| it.json != object.json).then_some(object));
    }
    let file = |(name, by_line): (&str, BTreeMap<u32, Vec<&Object>>)| {
        let as_written = tree.and_then(|tree| {
            let written = tree.objects(name).ok()?;
            let is_same =
                written.iter().map(|it| &it.json).eq(by_line.values().flatten().map(|it| &it.json));
            tree.content(name).filter(|_| is_same)
        });
        let text = as_written.unwrap_or_else(|| {
            let mut writer = Writer { text: String::new(), line: 1 };
            by_line.iter().for_each(|(line, copies)| writer.document(*line, copies));
            writer.text.into()
        });
        // Only a manifest's ending has it read.
        (
            if super::paths::is_yaml(name) || name.ends_with(".json") {
                name.into()
            } else {
                format!("{name}.yaml")
            },
            text,
        )
    };
    by_file.into_iter().map(file).collect()
}

/// Writes JSON, in which a line may break anywhere.
struct Writer {
    text: String,
    line: u32,
}

impl Writer {
    fn go_to(&mut self, line: u32) {
        self.text += &"\n".repeat(line.saturating_sub(self.line) as usize);
        self.line = self.line.max(line);
    }

    fn document(&mut self, line: u32, copies: &[&Object]) {
        self.go_to(line.max(self.line + u32::from(!self.text.is_empty())));
        self.text += "--- ";
        match copies {
            [only] => self.value(&shown_json(&only.json), only.written.as_deref()),
            _ => {
                let items = Vec::from_iter(copies.iter().map(|it| shown_json(&it.json)));
                self.value(&json!({"apiVersion": "v1", "kind": "List", "items": items}), None);
            }
        }
    }

    fn value(&mut self, json: &Json, written: Option<&Node>) {
        // What a template includes from another file has that file's lines.
        let own = |node: &'_ Node| written.is_some_and(|outer| outer.site.file == node.site.file);
        match json {
            Json::Object(entries) => {
                let part = |(key, value)| {
                    let node =
                        written.and_then(|it| Some(it.get(key).pop()?.1)).filter(|it| own(it));
                    (node, Some(key), value)
                };
                let mut parts = Vec::from_iter(entries.iter().map(part));
                parts.sort_by_key(|(node, ..)| node.map_or(0, |it| it.site.line));
                self.parts(["{", "}"], parts);
            }
            Json::Array(items) => {
                let nodes = written.map(Node::items).unwrap_or_default();
                let node = |index: usize| nodes.get(index).map(|it| it.1).filter(|it| own(it));
                self.parts(
                    ["[", "]"],
                    items.iter().enumerate().map(|(index, it)| (node(index), None, it)).collect(),
                );
            }
            scalar => self.text += &quoted(scalar),
        }
    }

    fn parts(
        &mut self,
        [open, close]: [&str; 2],
        parts: Vec<(Option<&Node>, Option<&String>, &Json)>,
    ) {
        self.text += open;
        for (index, (node, key, value)) in parts.into_iter().enumerate() {
            self.text += if index > 0 { ", " } else { "" };
            self.go_to(node.map_or(0, |it| it.site.line));
            self.text.extend(key.map(|key| quoted(&key.as_str().into()) + ": "));
            self.value(value, node);
        }
        self.text += close;
    }
}

/// YAML takes fewer characters as they are than JSON does.
fn quoted(scalar: &Json) -> String {
    let spelled = |it: char| {
        if matches!(it, ' '..='~') { it.to_string() } else { format!("\\U{:08x}", u32::from(it)) }
    };
    let text = scalar.to_string();
    if text.bytes().all(|it| it < 0x7f) { text } else { text.chars().map(spelled).collect() }
}
