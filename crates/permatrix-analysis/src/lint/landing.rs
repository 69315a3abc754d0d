//! Finds the marks of a render, and what is valid where each has landed.

use permatrix_schema::{Schemas, Step};
use permatrix_template::flow::PathId;
use permatrix_yaml::Node;
use serde_json::Value as Json;

use super::nodes::{entries, items, text_at};
use super::samples::marked;

#[derive(Clone, Debug)]
pub(super) struct Landing {
    pub path: PathId,
    /// For the place of the mark, or of the map that has it as a key.
    pub examples: [Json; 2],
    /// For the list of which it is an item.
    pub lists: Option<[Json; 2]>,
    /// The field takes the name of something.
    pub is_name: bool,
    pub takes_any_key: bool,
    /// The mark is a key there.
    pub is_key: bool,
}

pub(super) fn landings(document: &Node, schemas: &Schemas) -> Vec<Landing> {
    let (api, kind) = (text_at(document, "apiVersion"), text_at(document, "kind"));
    let example = |place: &[Step]| {
        Some([schemas.example(&api, &kind, place, 0)?, schemas.example(&api, &kind, place, 1)?])
    };
    let mut found = Vec::new();
    search(document, &mut Vec::new(), &example, &mut found);
    found
}

type Examples<'a> = &'a dyn Fn(&[Step]) -> Option<[Json; 2]>;

fn search(node: &Node, place: &mut Vec<Step>, example: Examples, found: &mut Vec<Landing>) {
    if let Some(path) = node.as_str().and_then(|it| marked(it)) {
        found.extend(landing(path, place, example).map(|it| Landing { is_key: false, ..it }));
    }
    let all = entries(node);
    for (at, entry) in all.iter().enumerate() {
        place.push(Step::Key(entry.key.to_string()));
        let takes_any_key = || example(place).is_some();
        let mark = marked(&entry.key).map(|path| (path, takes_any_key()));
        search(&entry.value, place, example, found);
        place.pop();
        // An empty key just above shows where a block was meant to go that is indented too little.
        let meant = at.checked_sub(1).map(|it| &all[it]).filter(|it| it.value.is_null());
        match (mark, meant) {
            (Some((path, _)), Some(meant)) => {
                found.extend(landing(
                    path,
                    &[&place[..], &[Step::Key(meant.key.to_string())]].concat(),
                    example,
                ));
            }
            (Some((path, takes_any_key)), None)
                if takes_any_key
                    || all.len() == 1
                    || matches!(place.last(), Some(Step::Item(_))) =>
            {
                found.extend(landing(path, place, example));
            }
            _ => {}
        }
    }
    for (at, item) in items(node).enumerate() {
        place.push(Step::Item(at));
        search(item, place, example, found);
        place.pop();
    }
}

fn landing(path: PathId, place: &[Step], example: Examples) -> Option<Landing> {
    let (last, outer) = place.split_last()?;
    let lists = matches!(last, Step::Item(_)).then(|| example(outer)).flatten();
    let is_name = matches!(last, Step::Key(key) if ["name", "Name", "key"].iter().any(|it| key.ends_with(it)));
    let takes_any_key = example(&[place, &[Step::Key("any-key".into())]].concat()).is_some();
    Some(Landing { path, examples: example(place)?, lists, is_name, takes_any_key, is_key: true })
}
