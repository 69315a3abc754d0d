//! The table of inputs that values are traced to.

mod aliases;
mod arguments;
mod calls;
mod derivation;
mod derived;
mod expressions;
mod families;
mod pins;

use std::collections::BTreeMap;

use permatrix_template::PathStep;
use permatrix_value::{Data, List, Origin, Str, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::path::ValuesPath;
use crate::placeholder::ANY_KEY;

pub(crate) use crate::expression::{ITEM, KEY};
pub(super) use derivation::{Derivation, InputOrigins, Meaning, TracedOperand};
pub(super) use families::{gives_text, is_empty_with_inputs, keeps_parts};
pub use pins::Pins;

pub(super) const KUBE_VERSION: Origin = Origin(1);
pub(super) const KUBE_MINOR: Origin = Origin(2);
pub(super) const API_VERSIONS: Origin = Origin(3);
pub(super) const UPGRADE: Origin = Origin(4);
pub(super) const RELEASE_NAME: Origin = Origin(5);
pub(super) const RELEASE_NAMESPACE: Origin = Origin(6);
/// Random values, the clock and the release's revision.
pub(super) const CHANCE: Origin = Origin(7);
pub(super) const VALUES: Origin = Origin(8);

/// A helper that recurses into a guessed value would otherwise go on finding deeper inputs. Whatever
/// lies beyond one of these limits is opaque, so a test of it is undecided.
const MAX_PATH: usize = 24;
const MAX_NESTED_ITEMS: usize = 3;
const MAX_REPEATS: usize = 2;

pub(super) fn is_value(input: Origin) -> bool {
    input >= VALUES
}

pub(super) fn is_release(input: Origin) -> bool {
    matches!(input, RELEASE_NAME | RELEASE_NAMESPACE)
}

#[derive(Default)]
struct OriginEntry {
    parent: Origin,
    /// `None` for an item, and for the key of one.
    key: Option<Str>,
    depth: usize,
    /// How many steps of the path are items.
    items: usize,
    children: BTreeMap<Str, Origin>,
    item: Origin,
    item_key: Origin,
    is_free: bool,
    /// The chart itself reads it.
    is_read: bool,
    /// It is free, or something beneath it may be.
    varies: bool,
    /// `None` for an input itself.
    derivation: Option<Box<Derivation>>,
}

pub(super) struct Origins {
    entries: Vec<OriginEntry>,
    pins: Pins,
    derived: FxHashMap<Derivation, Origin>,
    pairs: FxHashMap<(Origin, Origin), Origin>,
    /// Maps of defaults onto which a chart merges the map above them, where users set the same keys.
    aliases: Vec<(Origin, Origin)>,
    /// The texts that an input is compared with. As a choice, each stands for itself alone.
    literals: FxHashSet<(Origin, Str)>,
    /// Whether the release's name or namespace has choices.
    pub is_release_tested: bool,
}

impl Origins {
    pub fn new(pins: Pins) -> Origins {
        let fixed = |number| {
            let is_free = pins.allows_setting(Origin(number));
            OriginEntry {
                is_free,
                varies: is_free && !is_release(Origin(number)),
                ..OriginEntry::default()
            }
        };
        let mut entries: Vec<OriginEntry> = (0..=VALUES.0).map(fixed).collect();
        entries[VALUES.0 as usize].varies = pins.may_vary_beneath(&ValuesPath::default());
        let chance = Derivation { varies: true, is_filled: false, ..Derivation::default() };
        entries[CHANCE.0 as usize].derivation = Some(chance.meaning_only(Meaning::Opaque).into());
        let (derived, pairs, aliases, literals) = Default::default();
        Origins { entries, pins, derived, pairs, aliases, literals, is_release_tested: false }
    }

    fn entry(&self, origin: Origin) -> &OriginEntry {
        &self.entries[origin.unmixed().0 as usize]
    }

    fn add(&mut self, entry: OriginEntry) -> Origin {
        self.entries.push(entry);
        Origin(self.entries.len() as u32 - 1)
    }

    pub fn children(&self, origin: Origin) -> impl Iterator<Item = (&Str, Origin)> {
        self.entry(origin).children.iter().map(|(key, child)| (key, *child))
    }

    pub fn item(&self, origin: Origin) -> Option<Origin> {
        Some(self.entry(origin).item).filter(|item| item.is_some())
    }

    /// Whether the input is to have choices.
    pub fn is_free(&self, input: Origin) -> bool {
        self.entry(input).is_free
    }

    pub fn varies(&self, origin: Origin) -> bool {
        self.derivation(origin).map_or(self.entry(origin).varies, |it| it.varies)
    }

    pub fn note_literal(&mut self, input: Origin, literal: &str) -> bool {
        self.literals.insert((input, literal.into()))
    }

    pub fn is_known_literal(&self, input: Origin, value: &Value) -> bool {
        value.as_str().is_some_and(|text| {
            self.derivation(input).is_none() && self.literals.contains(&(input, text.clone()))
        })
    }

    /// Whether the value varies, and is neither an item nor a literal that it is compared with.
    pub fn is_incidental(&self, value: &Value) -> bool {
        let origin = value.origin.unmixed();
        self.varies(origin)
            && self.entry(origin).items == 0
            && !self.is_known_literal(origin, value)
    }

    pub fn steps(&mut self, inputs: &[Origin], step: PathStep<'_>) -> InputOrigins {
        let parts: InputOrigins = inputs.iter().map(|input| self.step(*input, step)).collect();
        parts.into_iter().flat_map(|part| self.inputs(part)).collect()
    }

    /// A part of an input.
    pub fn step(&mut self, parent: Origin, step: PathStep<'_>) -> Origin {
        let key = match step {
            PathStep::Key(key) if !key.starts_with(ANY_KEY.as_bytes()) => Some(key),
            _ => None,
        };
        let OriginEntry { depth, items, children, item, derivation, .. } = self.entry(parent);
        let known = key.map_or(*item, |key| children.get(key).copied().unwrap_or_default());
        let (depth, items) = (depth + 1, items + usize::from(key.is_none()));
        if known.is_some() || !is_value(parent) {
            return known;
        }
        if derivation.is_some() || depth > MAX_PATH || items > MAX_NESTED_ITEMS {
            return if self.varies(parent) { self.obscured(parent) } else { Origin::NONE };
        }
        let child = self.add_part(OriginEntry {
            parent,
            key: key.cloned(),
            depth,
            items,
            ..OriginEntry::default()
        });
        let parent = &mut self.entries[parent.0 as usize];
        match key {
            Some(key) => drop(parent.children.insert(key.clone(), child)),
            None => parent.item = child,
        }
        child
    }

    fn add_part(&mut self, entry: OriginEntry) -> Origin {
        let part = self.add(entry);
        let (is_free, varies) = match self.pins.is_empty() {
            true => (true, true),
            false => {
                let path = self.path(part);
                let is_free = self.pins.allows(&path);
                (is_free, is_free || self.holder(part) == part && self.pins.may_vary_beneath(&path))
            }
        };
        let entry = &mut self.entries[part.0 as usize];
        (entry.is_free, entry.varies) = (is_free, varies);
        part
    }

    /// The key of any entry of a map, if `item` is the value of any.
    pub fn key_of_item(&mut self, item: Origin) -> Option<Origin> {
        let &OriginEntry { parent, depth, items, .. } = self.entry(item);
        if !item.is_some() || self.entry(parent).item != item {
            return None;
        }
        if !self.entry(parent).item_key.is_some() {
            let key = self.add_part(OriginEntry { parent, depth, items, ..OriginEntry::default() });
            self.entries[parent.0 as usize].item_key = key;
        }
        Some(self.entry(parent).item_key)
    }

    pub fn is_key(&self, origin: Origin) -> bool {
        origin.is_some() && self.entry(self.entry(origin).parent).item_key == origin
    }

    /// The key, the item and its fields, in the order in which they were first used.
    pub fn parts_of_items(&self, collection: Origin) -> Vec<Origin> {
        let OriginEntry { item, item_key, .. } = self.entry(collection);
        let mut parts: Vec<Origin> =
            [*item, *item_key].into_iter().filter(|it| it.is_some()).collect();
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            parts.extend(self.children(part).map(|(_, field)| field));
            next += 1;
        }
        parts.sort();
        parts
    }

    pub fn at(&mut self, path: &ValuesPath) -> Origin {
        path.keys()
            .iter()
            .fold(VALUES, |parent, key| self.step(parent, PathStep::Key(&key.as_str().into())))
    }

    /// Makes `key` of `parent` the same input as `target`.
    pub fn link(&mut self, parent: Origin, key: &str, target: Origin) {
        self.entries[parent.0 as usize].children.insert(key.into(), target);
    }

    /// The input and those above it, innermost first.
    fn lineage(&self, origin: Origin) -> impl Iterator<Item = Origin> {
        std::iter::successors(Some(origin), |at| {
            Some(self.entry(*at).parent).filter(|parent| parent.is_some())
        })
    }

    /// Whether a helper has gone down this key again and again, beyond where the chart has defaults.
    pub fn repeats(&self, parent: Origin, key: &Str) -> bool {
        let namesakes = self.lineage(parent).filter(|at| self.entry(*at).key.as_ref() == Some(key));
        !self.entry(parent).children.contains_key(key) && namesakes.count() >= MAX_REPEATS
    }

    pub fn is_global(&self, input: Origin) -> bool {
        let global = self.entry(VALUES).children.get(&b"global"[..]);
        global.is_some_and(|global| input != *global && self.is_within(input, *global))
    }

    pub fn is_within(&self, input: Origin, outer: Origin) -> bool {
        self.lineage(input).any(|above| above == outer)
    }

    pub fn note_read(&mut self, input: Origin) {
        self.entries[input.unmixed().0 as usize].is_read = true;
    }

    pub fn is_read(&self, input: Origin) -> bool {
        self.entry(input).is_read
    }

    /// The values path that holds an input: for a part of an item, the list's.
    pub fn holder(&self, origin: Origin) -> Origin {
        self.lineage(origin).find(|at| self.entry(*at).items == 0).unwrap_or(origin)
    }

    pub fn path(&self, origin: Origin) -> ValuesPath {
        let keys: Vec<&Str> = self
            .lineage(self.holder(origin))
            .filter_map(|at| self.entry(at).key.as_ref())
            .collect();
        keys.into_iter().rev().collect()
    }

    /// The last two keys on the way to an input, items left out.
    pub fn last_keys(&self, origin: Origin) -> Vec<&Str> {
        let mut keys: Vec<&Str> =
            self.lineage(origin).filter_map(|at| self.entry(at).key.as_ref()).take(2).collect();
        keys.reverse();
        keys
    }

    /// A copy of a plain value in which each part knows its input.
    pub fn tag(&mut self, value: &Value, origin: Origin) -> Value {
        let tagged: Value = match &value.data {
            Data::List(list) if !list.is_empty() => {
                let item = self.step(origin, PathStep::Item);
                List::new(
                    list.kind(),
                    list.items().iter().map(|value| self.tag(value, item)).collect(),
                )
                .into()
            }
            Data::Map(map) => {
                let mut tag_entry = |(key, value): (&Str, &Value)| {
                    let child = self.step(origin, PathStep::Key(key));
                    (key.clone(), self.tag(value, child))
                };
                let copy: permatrix_value::Map = map.entries().iter().map(&mut tag_entry).collect();
                copy.set_origin(origin);
                copy.into()
            }
            _ => value.clone(),
        };
        tagged.with_origin(origin)
    }
}
