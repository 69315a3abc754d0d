//! A YAML tree whose parts hold under conditions.

use std::rc::Rc;

use permatrix_value::{Cond, Data, Entries, Map, MapKind, Origin, Site, Str, Undecided, Value};

use crate::unreadable::Unreadable;

/// Conditions inside a node are relative to it: a child holds where all on the way down to it hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub site: Site,
    /// That of the first part of its first line that has one.
    pub origin: Origin,
    /// Those of the later parts of a scalar, as in `{{ .Values.resource }}/{{ .Values.subresource }}`.
    pub later_origins: Box<[Origin]>,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Scalar(Scalar),
    Sequence(Vec<(Cond, Node)>),
    /// Duplicates are kept, in order; the last present one wins.
    Mapping(Vec<Entry>),
    /// Alternatives under disjoint conditions.
    Choice(Vec<(Cond, Node)>),
    /// What could not be read, with the reason.
    Unknown(Unreadable),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub when: Cond,
    pub key: Str,
    /// Where the key is written, and what printed it.
    pub site: Site,
    pub origin: Origin,
    pub value: Node,
}

impl Node {
    pub(crate) fn new(site: Site, kind: Kind) -> Node {
        Node { site, origin: Origin::NONE, later_origins: Box::default(), kind }
    }

    pub(crate) fn null(site: Site) -> Node {
        Node::new(site, Kind::Scalar(Scalar::Null))
    }

    pub(crate) fn unknown(site: Site, reason: impl Into<Unreadable>) -> Node {
        Node::new(site, Kind::Unknown(reason.into()))
    }

    /// One node from alternatives under disjoint conditions. With none, it is null.
    pub(crate) fn choice(site: Site, mut alternatives: Vec<(Cond, Node)>) -> Node {
        alternatives.retain(|(when, _)| !when.is_false());
        match alternatives.len() {
            0 | 1 => alternatives.pop().map_or(Node::null(site), |(_, node)| node),
            _ => Node::new(alternatives[0].1.site, Kind::Choice(alternatives)),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Scalar(Scalar::Null))
    }

    pub fn as_str(&self) -> Option<&Str> {
        if let Kind::Scalar(Scalar::Str(text)) = &self.kind { Some(text) } else { None }
    }

    /// What the node can be, under disjoint conditions. None of them is a choice.
    pub fn alternatives(&self) -> Vec<(Cond, &Node)> {
        let mut found = Vec::new();
        self.flatten(Cond::TRUE, &mut found);
        found
    }

    fn flatten<'a>(&'a self, when: Cond, found: &mut Vec<(Cond, &'a Node)>) {
        match &self.kind {
            _ if when.is_false() => {}
            Kind::Choice(nodes) => {
                nodes.iter().for_each(|(also, node)| node.flatten(when & *also, found));
            }
            _ => found.push((when, self)),
        }
    }

    /// The values under a key, with disjoint conditions and no choices. An unknown node may have any
    /// key, so it stands for its own value.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Vec<(Cond, &Node)> {
        let mut found = Vec::new();
        for (mut open, node) in self.alternatives() {
            match &node.kind {
                Kind::Mapping(entries) => {
                    for entry in entries.iter().rev().filter(|entry| *entry.key == *key.as_ref()) {
                        entry.value.flatten(open & entry.when, &mut found);
                        open -= entry.when;
                    }
                }
                Kind::Unknown(_) => found.push((open, node)),
                _ => {}
            }
        }
        found
    }

    /// The items of a sequence, without choices. An unknown node stands for its own items.
    pub fn items(&self) -> Vec<(Cond, &Node)> {
        let mut found = Vec::new();
        for (when, node) in self.alternatives() {
            match &node.kind {
                Kind::Sequence(items) => {
                    items.iter().for_each(|(also, item)| item.flatten(when & *also, &mut found));
                }
                Kind::Unknown(_) => found.push((when, node)),
                _ => {}
            }
        }
        found
    }

    /// The node as templates see it: every number is a float.
    pub fn to_value(&self) -> Value {
        let value: Value = match &self.kind {
            Kind::Scalar(Scalar::Null) => Value::NIL,
            Kind::Scalar(Scalar::Bool(truth)) => (*truth).into(),
            Kind::Scalar(Scalar::Int(number)) => (*number as f64).into(),
            Kind::Scalar(Scalar::Float(number)) => (*number).into(),
            Kind::Scalar(Scalar::Str(text)) => text.clone().into(),
            Kind::Sequence(items) => {
                let possible = items.iter().filter(|(when, _)| !when.is_false());
                possible.map(|(when, item)| item.to_value().only(*when)).collect::<Vec<_>>().into()
            }
            Kind::Mapping(entries) => {
                let mut map = Entries::new();
                for entry in entries.iter().filter(|entry| !entry.when.is_false()) {
                    let slot = map.entry(entry.key.clone()).or_default();
                    *slot = Value::either(entry.when, entry.value.to_value(), std::mem::take(slot));
                }
                Map::new(MapKind::Any, map).into()
            }
            Kind::Choice(nodes) => {
                return Value::choice(nodes.iter().map(|(when, node)| (*when, node.to_value())));
            }
            Kind::Unknown(reason) => Value::new(Data::Lazy(Rc::new(Undecided::from(reason)))),
        };
        value.with_origin(self.origin)
    }
}
