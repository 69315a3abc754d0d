//! Walks a guarded YAML tree, keeping track of the condition.

use std::collections::BTreeMap;
use std::rc::Rc;

use permatrix_cond::Cond;
use permatrix_value::Site;
use permatrix_yaml::{Kind, Node, Scalar};

/// A place in a document, and all that can be there.
#[derive(Clone)]
pub struct NodeCursor<'a> {
    /// Where the parent exists. The place itself may be absent in some of that.
    pub context: Cond,
    pub site: Site,
    /// The key, or else what messages call the place.
    pub label: Rc<str>,
    /// Under absolute, disjoint conditions, and without choices.
    pub nodes: Vec<(Cond, &'a Node)>,
}

impl<'a> NodeCursor<'a> {
    pub fn new(node: &'a Node, context: Cond, label: Rc<str>) -> NodeCursor<'a> {
        let nodes = narrowed(node.alternatives(), context).collect();
        NodeCursor { context, site: node.site, label, nodes }
    }

    pub fn get(&self, key: &str) -> NodeCursor<'a> {
        let values = self.nodes.iter().flat_map(|&(when, node)| narrowed(node.get(key), when));
        let entries = self.nodes.iter().flat_map(|(_, node)| match &node.kind {
            Kind::Mapping(entries) => entries.as_slice(),
            _ => &[],
        });
        let entry = entries.into_iter().find(|entry| *entry.key == *key.as_bytes());
        let site = entry.map_or(self.site, |entry| entry.site);
        NodeCursor { context: self.context, site, label: key.into(), nodes: values.collect() }
    }

    pub fn path(&self, keys: &[&str]) -> NodeCursor<'a> {
        keys.iter().fold(self.clone(), |cursor, key| cursor.get(key))
    }

    /// One cursor for each thing that can be an item. An unknown node stands for its own items.
    pub fn items(&self) -> Vec<NodeCursor<'a>> {
        let label: Rc<str> = format!("an item of {}", self.label).into();
        let items = self.nodes.iter().flat_map(|&(when, node)| narrowed(node.items(), when));
        items.map(|(when, item)| NodeCursor::new(item, when, label.clone())).collect()
    }

    /// What [`NodeCursor::get`] gives for each key that a mapping can have, in one pass.
    pub fn fields(&self) -> Vec<NodeCursor<'a>> {
        let mut fields = BTreeMap::<&[u8], (Cond, NodeCursor)>::new();
        for &(context, node) in &self.nodes {
            let Kind::Mapping(entries) = &node.kind else { continue };
            // Of duplicate keys, the last that is present wins.
            for entry in entries.iter().rev() {
                let (taken, field) = fields.entry(entry.key.as_bytes()).or_insert_with(|| {
                    let (label, nodes) = (entry.key.text().into(), Vec::new());
                    (
                        Cond::FALSE,
                        NodeCursor { context: self.context, site: entry.site, label, nodes },
                    )
                });
                let when = (context & entry.when) - *taken;
                *taken |= when;
                field.nodes.extend(narrowed(entry.value.alternatives(), when));
            }
        }
        let fields = fields.into_values().map(|(_, field)| field);
        fields.filter(|field| !field.nodes.is_empty()).collect()
    }

    pub fn within(&self, context: Cond) -> NodeCursor<'a> {
        let nodes = narrowed(self.nodes.clone(), context).collect();
        NodeCursor {
            context: self.context & context,
            site: self.site,
            label: self.label.clone(),
            nodes,
        }
    }

    pub fn wherever(&self, test: impl Fn(&Node) -> bool) -> Cond {
        Cond::any(self.nodes.iter().filter(|(_, node)| test(node)).map(|&(when, _)| when))
    }

    /// Where this is a mapping with at least one entry.
    pub fn has_entries(&self) -> Cond {
        Cond::any(self.nodes.iter().map(|(when, node)| match &node.kind {
            Kind::Mapping(entries) => *when & Cond::any(entries.iter().map(|entry| entry.when)),
            _ => Cond::FALSE,
        }))
    }
}

fn narrowed(nodes: Vec<(Cond, &Node)>, context: Cond) -> impl Iterator<Item = (Cond, &Node)> {
    let nodes = nodes.into_iter().map(move |(when, node)| (when & context, node));
    nodes.filter(|(when, _)| !when.is_false())
}

pub(crate) fn is_unknown(node: &Node) -> bool {
    matches!(node.kind, Kind::Unknown(_))
}

/// What messages call a node of the wrong type.
pub(crate) fn describe(node: &Node) -> String {
    match &node.kind {
        Kind::Scalar(Scalar::Bool(truth)) => format!("the boolean {truth}"),
        Kind::Scalar(Scalar::Int(number)) => format!("the number {number}"),
        Kind::Scalar(Scalar::Float(number)) => format!("the number {number}"),
        Kind::Scalar(Scalar::Str(_)) => "a string".into(),
        Kind::Sequence(_) => "a list".into(),
        Kind::Mapping(_) => "a mapping".into(),
        Kind::Scalar(Scalar::Null) | Kind::Choice(_) | Kind::Unknown(_) => "nothing".into(),
    }
}
