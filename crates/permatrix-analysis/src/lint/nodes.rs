//! Reading the objects of one render.

use permatrix_schema::Step;
use permatrix_yaml::{Entry, Kind, Node, Scalar};

pub(super) fn entries(node: &Node) -> &[Entry] {
    if let Kind::Mapping(entries) = &node.kind { entries } else { &[] }
}

pub(super) fn items(node: &Node) -> impl Iterator<Item = &Node> {
    let items = if let Kind::Sequence(items) = &node.kind { &items[..] } else { &[] };
    items.iter().map(|it| &it.1)
}

/// `path` is keys with dots between them. It passes through every list on its way.
pub(super) fn find<'n>(node: &'n Node, path: &str) -> Vec<&'n Entry> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    let holders = [node].into_iter().chain(items(node));
    let found = holders.filter_map(|it| entries(it).iter().rfind(|it| it.key == key));
    match rest {
        "" => found.collect(),
        _ => found.flat_map(|it| find(&it.value, rest)).collect(),
    }
}

/// The nodes at a path, with the items of lists in their place.
pub(super) fn each<'n>(node: &'n Node, path: &str) -> Vec<&'n Node> {
    let spread = |it: &'n Entry| match it.value.kind {
        Kind::Sequence(_) => items(&it.value).collect(),
        _ => vec![&it.value],
    };
    find(node, path).into_iter().flat_map(spread).collect()
}

/// Empty for null, and for what is no scalar.
pub(super) fn text(node: &Node) -> String {
    match &node.kind {
        Kind::Scalar(Scalar::Str(text)) => text.to_string(),
        Kind::Scalar(Scalar::Int(number)) => number.to_string(),
        Kind::Scalar(Scalar::Float(number)) => number.to_string(),
        Kind::Scalar(Scalar::Bool(truth)) => truth.to_string(),
        _ => String::new(),
    }
}

pub(super) fn text_at(node: &Node, path: &str) -> String {
    find(node, path).first().map(|it| text(&it.value)).unwrap_or_default()
}

pub(super) fn follow<'n>(node: &'n Node, path: &[Step]) -> Option<&'n Node> {
    path.iter().try_fold(node, |node, step| match step {
        Step::Key(key) => entries(node).iter().rfind(|it| it.key == **key).map(|it| &it.value),
        Step::Item(at) => items(node).nth(*at),
    })
}

/// Visits each string.
pub(super) fn each_string(node: &Node, visit: &mut dyn FnMut(&[u8])) {
    node.as_str().into_iter().for_each(|it| visit(it));
    entries(node)
        .iter()
        .map(|it| &it.value)
        .chain(items(node))
        .for_each(|it| each_string(it, visit));
}

pub(super) fn last_line(node: &Node) -> u32 {
    let inner = entries(node).iter().map(|it| &it.value).chain(items(node));
    inner.map(last_line).max().unwrap_or(node.site.line)
}
