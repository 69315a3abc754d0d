//! The table of inputs that values are traced to.

use std::collections::BTreeMap;

use permatrix_template::Step;
use permatrix_value::{Data, List, Origin, Str, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::ValuesPath;

pub(super) const VALUES: Origin = Origin(1);
pub(super) const KUBE_VERSION: Origin = Origin(2);
pub(super) const KUBE_MINOR: Origin = Origin(3);
pub(super) const API_VERSIONS: Origin = Origin(4);
pub(super) const UPGRADE: Origin = Origin(5);

/// The key of a made-up map entry. Like a list's item, it stands for any.
pub(crate) const ANY_KEY: &str = "my-key";

/// A helper that recurses into a guessed value would otherwise go on finding deeper inputs.
const MAX_PATH: usize = 24;
const MAX_NESTED_ITEMS: usize = 3;
const MAX_JOINED: usize = 256;

pub(super) type Inputs = SmallVec<[Origin; 4]>;

#[derive(Default)]
struct Entry {
    parent: Origin,
    /// `None` for an item.
    key: Option<Str>,
    depth: usize,
    /// How many steps of the path are items.
    items: usize,
    children: BTreeMap<Str, Origin>,
    item: Origin,
    /// The inputs that this one is made from. Empty for an input itself.
    joined: Inputs,
}

pub(super) struct Origins {
    entries: Vec<Entry>,
    joins: FxHashMap<Inputs, Origin>,
    pairs: FxHashMap<(Origin, Origin), Origin>,
    /// Maps of defaults onto which a chart merges the map above them, where users set the same keys.
    aliases: Vec<(Origin, Origin)>,
}

impl Origins {
    pub fn new() -> Origins {
        let entries = (0..=UPGRADE.0).map(|_| Entry::default()).collect();
        Origins {
            entries,
            joins: FxHashMap::default(),
            pairs: FxHashMap::default(),
            aliases: Vec::new(),
        }
    }

    fn entry(&self, origin: Origin) -> &Entry {
        &self.entries[origin.0 as usize]
    }

    fn add(&mut self, entry: Entry) -> Origin {
        self.entries.push(entry);
        Origin(self.entries.len() as u32 - 1)
    }

    pub fn children(&self, origin: Origin) -> impl Iterator<Item = (&Str, Origin)> {
        self.entry(origin).children.iter().map(|(key, child)| (key, *child))
    }

    pub fn item(&self, origin: Origin) -> Option<Origin> {
        Some(self.entry(origin).item).filter(|item| item.is_some())
    }

    pub fn is_joined(&self, origin: Origin) -> bool {
        !self.entry(origin).joined.is_empty()
    }

    pub fn inputs(&self, origin: Origin) -> Inputs {
        match &self.entry(origin).joined[..] {
            [] if origin.is_some() => smallvec![origin],
            joined => joined.into(),
        }
    }

    pub fn step(&mut self, parent: Origin, step: Step<'_>) -> Origin {
        if self.is_joined(parent) {
            let parts: Inputs =
                self.inputs(parent).into_iter().map(|input| self.step(input, step)).collect();
            return self.join(parts);
        }
        let key = match step {
            Step::Key(key) if *key != ANY_KEY => Some(key),
            _ => None,
        };
        let Entry { depth, items, children, item, .. } = self.entry(parent);
        let known = key.map_or(*item, |key| children.get(key).copied().unwrap_or_default());
        let (depth, items) = (depth + 1, items + usize::from(key.is_none()));
        let is_value = parent == VALUES || parent.0 > UPGRADE.0;
        if known.is_some() || !is_value || depth > MAX_PATH || items > MAX_NESTED_ITEMS {
            return known;
        }
        let child = self.add(Entry { parent, key: key.cloned(), depth, items, ..Entry::default() });
        let parent = &mut self.entries[parent.0 as usize];
        match key {
            Some(key) => drop(parent.children.insert(key.clone(), child)),
            None => parent.item = child,
        }
        child
    }

    pub fn at(&mut self, path: &ValuesPath) -> Origin {
        path.keys()
            .iter()
            .fold(VALUES, |parent, key| self.step(parent, Step::Key(&key.as_str().into())))
    }

    /// Makes `key` of `parent` the same input as `target`.
    pub fn link(&mut self, parent: Origin, key: &str, target: Origin) {
        self.entries[parent.0 as usize].children.insert(key.into(), target);
    }

    pub fn either(&mut self, first: Origin, second: Origin) -> Origin {
        if let Some(&known) = self.pairs.get(&(first, second)) {
            return known;
        }
        let joined = self.join(self.inputs(first).into_iter().chain(self.inputs(second)).collect());
        self.pairs.insert((first, second), joined);
        joined
    }

    fn join(&mut self, mut inputs: Inputs) -> Origin {
        inputs.retain(|input| input.is_some());
        inputs.sort();
        inputs.dedup();
        inputs.truncate(MAX_JOINED);
        if inputs.len() < 2 {
            return inputs.pop().unwrap_or_default();
        }
        self.joins.get(&inputs).copied().unwrap_or_else(|| {
            let joined = self.add(Entry { joined: inputs.clone(), ..Entry::default() });
            self.joins.insert(inputs, joined);
            joined
        })
    }

    /// The input and those above it, innermost first.
    fn lineage(&self, origin: Origin) -> impl Iterator<Item = Origin> {
        std::iter::successors(Some(origin), |at| {
            Some(self.entry(*at).parent).filter(|parent| parent.is_some())
        })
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

    /// Notes that `over` was merged onto `under`, if that makes them two spellings of the same inputs.
    pub fn alias(&mut self, under: Origin, over: Origin) -> bool {
        let is_alias =
            self.entry(under).items == 0 && self.lineage(under).skip(1).any(|above| above == over);
        if is_alias && !self.aliases.contains(&(under, over)) {
            self.aliases.push((under, over));
        }
        is_alias
    }

    pub fn has_aliases(&self) -> bool {
        !self.aliases.is_empty()
    }

    /// The spelling that users write.
    pub fn public(&mut self, origin: Origin) -> Origin {
        if let Some(&(_, over)) = self.aliases.iter().find(|(under, _)| *under == origin) {
            return over;
        }
        let Entry { parent, key, .. } = self.entry(origin);
        let (parent, key) = (*parent, key.clone());
        match parent.is_some().then(|| self.public(parent)).filter(|public| *public != parent) {
            Some(public) => self.step(public, key.as_ref().map_or(Step::Item, Step::Key)),
            None => origin,
        }
    }

    /// Where the default of a public path may be kept instead.
    pub fn hidden_spellings(&self, path: &ValuesPath) -> Vec<ValuesPath> {
        let respell = |&(under, over): &(Origin, Origin)| {
            let rest = path.keys().strip_prefix(self.path(over).keys())?;
            Some(self.path(under).keys().iter().chain(rest).collect())
        };
        self.aliases.iter().filter_map(respell).collect()
    }

    /// A copy of a plain value in which each part knows its input.
    pub fn tag(&mut self, value: &Value, origin: Origin) -> Value {
        let tagged: Value = match &value.data {
            Data::List(list) if !list.is_empty() => {
                let item = self.step(origin, Step::Item);
                List::new(
                    list.kind(),
                    list.items().iter().map(|value| self.tag(value, item)).collect(),
                )
                .into()
            }
            Data::Map(map) => {
                let mut tag_entry = |(key, value): (&Str, &Value)| {
                    let child = self.step(origin, Step::Key(key));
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
