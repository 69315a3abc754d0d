//! The table of inputs that values are traced to.

use std::collections::BTreeMap;

use permatrix_explore::{Expression, Variable};
use permatrix_template::Step;
use permatrix_value::{Data, List, Origin, Str, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::derivation::{Derivation, Inputs, Meaning, Operand};
use super::pins::Pins;
use crate::ValuesPath;
pub(crate) use permatrix_explore::samples::ANY_KEY;

pub(super) const KUBE_VERSION: Origin = Origin(1);
pub(super) const KUBE_MINOR: Origin = Origin(2);
pub(super) const API_VERSIONS: Origin = Origin(3);
pub(super) const UPGRADE: Origin = Origin(4);
pub(super) const RELEASE_NAME: Origin = Origin(5);
pub(super) const RELEASE_NAMESPACE: Origin = Origin(6);
/// Random values, the clock and the release's revision.
pub(super) const CHANCE: Origin = Origin(7);
pub(super) const VALUES: Origin = Origin(8);

/// What a test of a collection's item calls that item, and its key.
pub(crate) const ITEM: &str = "item";
pub(crate) const KEY: &str = "key";

/// A helper that recurses into a guessed value would otherwise go on finding deeper inputs. Whatever
/// lies beyond one of these limits is opaque, so a test of it is undecided.
const MAX_PATH: usize = 24;
const MAX_NESTED_ITEMS: usize = 3;
const MAX_REPEATS: usize = 2;
const MAX_JOINED: usize = 256;

pub(super) fn is_value(input: Origin) -> bool {
    input >= VALUES
}

pub(super) fn is_release(input: Origin) -> bool {
    matches!(input, RELEASE_NAME | RELEASE_NAMESPACE)
}

#[derive(Default)]
struct Entry {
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
    entries: Vec<Entry>,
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
            Entry { is_free, varies: is_free && !is_release(Origin(number)), ..Entry::default() }
        };
        let mut entries: Vec<Entry> = (0..=VALUES.0).map(fixed).collect();
        entries[VALUES.0 as usize].varies = pins.may_vary_beneath(&ValuesPath::default());
        let chance = Derivation { varies: true, is_filled: false, ..Derivation::default() };
        entries[CHANCE.0 as usize].derivation = Some(chance.meaning_only(Meaning::Opaque).into());
        let (derived, pairs, aliases, literals) = Default::default();
        Origins { entries, pins, derived, pairs, aliases, literals, is_release_tested: false }
    }

    fn entry(&self, origin: Origin) -> &Entry {
        &self.entries[origin.unmixed().0 as usize]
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

    /// Whether the input is to have choices.
    pub fn is_free(&self, input: Origin) -> bool {
        self.entry(input).is_free
    }

    pub fn varies(&self, origin: Origin) -> bool {
        self.derivation(origin).map_or(self.entry(origin).varies, |it| it.varies)
    }

    pub fn derivation(&self, origin: Origin) -> Option<&Derivation> {
        self.entry(origin).derivation.as_deref()
    }

    pub fn inputs(&self, origin: Origin) -> Inputs {
        match self.derivation(origin) {
            Some(derivation) => derivation.inputs.clone(),
            None if origin.is_some() && !is_release(origin.unmixed()) => {
                smallvec![origin.unmixed()]
            }
            None => Inputs::new(),
        }
    }

    /// What is known of any origin, an input's too.
    pub fn described(&self, origin: Origin) -> Derivation {
        let own = origin.unmixed();
        let derivation = match self.derivation(own) {
            Some(derivation) => derivation.clone(),
            None if !own.is_some() => return Derivation::default(),
            // It has two values only, and both are choices.
            None if own == UPGRADE => Derivation {
                inputs: smallvec![own],
                rivals: smallvec![own],
                ..Derivation::default()
            },
            None => Derivation {
                meaning: Meaning::Same(own),
                inputs: self.inputs(own),
                varies: self.entry(own).varies,
                reads_release: is_release(own) && self.is_free(own),
                is_filled: !is_value(own),
                ..Derivation::default()
            },
        };
        if own == origin { derivation } else { derivation.gathered() }
    }

    pub fn intern(&mut self, mut derivation: Derivation) -> Origin {
        for inputs in [&mut derivation.inputs, &mut derivation.rivals] {
            inputs.sort();
            inputs.dedup();
        }
        if derivation.inputs.len() > MAX_JOINED {
            derivation.inputs.truncate(MAX_JOINED);
            derivation = derivation.meaning_only(Meaning::Opaque);
        }
        if !derivation.is_dependent() {
            let Derivation { inputs, rivals, copies_release, .. } = derivation;
            if inputs.is_empty() && rivals.is_empty() && !copies_release {
                return Origin::NONE;
            }
            derivation = Derivation { inputs, rivals, copies_release, ..Derivation::default() };
        }
        self.derived.get(&derivation).copied().unwrap_or_else(|| {
            let origin =
                self.add(Entry { derivation: Some(derivation.clone().into()), ..Entry::default() });
            self.derived.insert(derivation, origin);
            origin
        })
    }

    /// The origin without the mark of [`Origin::mixed`], which becomes a derivation.
    pub fn plain(&mut self, origin: Origin) -> Origin {
        if origin == origin.unmixed() { origin } else { self.intern(self.described(origin)) }
    }

    /// The input or the call that the origin stands for, or else itself.
    pub fn resolved(&mut self, origin: Origin) -> Origin {
        let origin = self.plain(origin);
        match self.derivation(origin) {
            Some(Derivation { meaning: Meaning::Same(own), .. }) => *own,
            _ => origin,
        }
    }

    /// The origin of a value, with that of the maps which were merged into it.
    pub fn whole(&mut self, value: &Value) -> Origin {
        match value.as_map().map(|map| map.origin()).filter(|it| it.is_some()) {
            // A map that a call picked out is not the input that it happens to be in this run.
            Some(own)
                if self.derivation(own).is_none()
                    && matches!(
                        self.described(value.origin).meaning,
                        Meaning::Call(..) | Meaning::Opaque
                    ) =>
            {
                self.plain(value.origin)
            }
            Some(merged) if merged != value.origin => self.either(value.origin, merged),
            _ => self.plain(value.origin),
        }
    }

    pub fn obscured(&mut self, origin: Origin) -> Origin {
        let known = Derivation { varies: true, is_filled: false, ..self.described(origin) };
        self.intern(known.meaning_only(Meaning::Opaque))
    }

    /// Whether each item of the collection is a member of an input, or the chart's own.
    pub fn has_own_items(&self, origin: Origin) -> bool {
        let own = self.described(origin);
        !own.is_loose && own.inputs.iter().all(|it| is_value(*it) && self.entry(*it).items == 0)
    }

    pub fn is_opaque_mixture(&self, origin: Origin) -> bool {
        self.derivation(origin)
            .is_some_and(|it| it.meaning == Meaning::Opaque && it.inputs.len() > 1)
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

    pub fn steps(&mut self, inputs: &[Origin], step: Step<'_>) -> Inputs {
        let parts: Inputs = inputs.iter().map(|input| self.step(*input, step)).collect();
        parts.into_iter().flat_map(|part| self.inputs(part)).collect()
    }

    /// A part of an input.
    pub fn step(&mut self, parent: Origin, step: Step<'_>) -> Origin {
        let key = match step {
            Step::Key(key) if !key.starts_with(ANY_KEY.as_bytes()) => Some(key),
            _ => None,
        };
        let Entry { depth, items, children, item, derivation, .. } = self.entry(parent);
        let known = key.map_or(*item, |key| children.get(key).copied().unwrap_or_default());
        let (depth, items) = (depth + 1, items + usize::from(key.is_none()));
        if known.is_some() || !is_value(parent) {
            return known;
        }
        if derivation.is_some() || depth > MAX_PATH || items > MAX_NESTED_ITEMS {
            return if self.varies(parent) { self.obscured(parent) } else { Origin::NONE };
        }
        let child =
            self.add_part(Entry { parent, key: key.cloned(), depth, items, ..Entry::default() });
        let parent = &mut self.entries[parent.0 as usize];
        match key {
            Some(key) => drop(parent.children.insert(key.clone(), child)),
            None => parent.item = child,
        }
        child
    }

    fn add_part(&mut self, entry: Entry) -> Origin {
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
        let &Entry { parent, depth, items, .. } = self.entry(item);
        if !item.is_some() || self.entry(parent).item != item {
            return None;
        }
        if !self.entry(parent).item_key.is_some() {
            let key = self.add_part(Entry { parent, depth, items, ..Entry::default() });
            self.entries[parent.0 as usize].item_key = key;
        }
        Some(self.entry(parent).item_key)
    }

    /// The key, the item and its fields, in the order in which they were first used.
    pub fn parts_of_items(&self, collection: Origin) -> Vec<Origin> {
        let Entry { item, item_key, .. } = self.entry(collection);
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

    /// Such as `item.name` or `key`, for a part of an item of a value.
    pub fn path_in_item(&self, part: Origin) -> Option<ValuesPath> {
        let way = self.lineage(part).take_while(|at| self.entry(*at).items == 1).map(|at| {
            let Entry { parent, key, .. } = self.entry(at);
            let own = if self.entry(*parent).item_key == at { KEY } else { ITEM };
            key.as_ref().map_or(own.to_owned(), Str::to_string)
        });
        let keys: Vec<String> = way.collect();
        (!keys.is_empty()).then(|| keys.into_iter().rev().collect())
    }

    /// The expression of an input or a call, and the collection if it is about an item of one.
    pub fn expression(&mut self, origin: Origin) -> Option<(Expression, Option<Origin>)> {
        let mut scopes = Vec::new();
        let expression = self.spell(origin, &mut scopes)?;
        let scope = scopes.pop().flatten();
        scopes.iter().all(|other| *other == scope).then_some((expression, scope))
    }

    fn spell(&mut self, origin: Origin, scopes: &mut Vec<Option<Origin>>) -> Option<Expression> {
        let origin = self.resolved(origin);
        if let Some(derivation) = self.derivation(origin) {
            let Meaning::Call(function, operands) = derivation.meaning.clone() else { return None };
            let args = operands.iter().map(|operand| match operand {
                Operand::Literal(literal) => Some(Expression::Literal(literal.clone())),
                Operand::Traced(origin) => self.spell(*origin, scopes),
            });
            return Some(Expression::Call(function, args.collect::<Option<_>>()?));
        }
        let input = if self.has_aliases() { self.public(origin) } else { origin };
        let holder = self.holder(input);
        scopes.push((holder != input).then_some(holder));
        Some(Expression::Read(match input {
            KUBE_VERSION => Variable::KubeVersion,
            KUBE_MINOR => Variable::KubeMinor,
            API_VERSIONS => Variable::ApiVersions,
            RELEASE_NAME => Variable::ReleaseName,
            RELEASE_NAMESPACE => Variable::ReleaseNamespace,
            _ if !is_value(input) => return None,
            _ if holder == input => Variable::Value(self.path(input)),
            _ => Variable::Value(self.path_in_item(input)?),
        }))
    }

    /// The input behind a variable of [`Origins::expression`].
    pub fn of_variable(&mut self, variable: &Variable, collection: Option<Origin>) -> Origin {
        match (variable, collection) {
            (Variable::KubeVersion | Variable::KubeMinor, _) => KUBE_VERSION,
            (Variable::ApiVersions, _) => API_VERSIONS,
            (Variable::ReleaseName, _) => RELEASE_NAME,
            (Variable::ReleaseNamespace, _) => RELEASE_NAMESPACE,
            (Variable::Value(path), None) => self.at(path),
            (Variable::Value(path), Some(collection)) => {
                let item = self.step(collection, Step::Item);
                match path.keys() {
                    [first, ..] if first == KEY => self.key_of_item(item).unwrap_or_default(),
                    [_, fields @ ..] => fields
                        .iter()
                        .fold(item, |at, key| self.step(at, Step::Key(&key.as_str().into()))),
                    [] => Origin::NONE,
                }
            }
        }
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
        let (mut both, other) =
            (self.described(first).gathered(), self.described(second).gathered());
        both.absorb(&other);
        both.is_loose |= other.is_loose;
        both.is_cut &= other.is_cut;
        both.is_filled &= other.is_filled;
        let joined = self.intern(both.meaning_only(Meaning::Gathered));
        self.pairs.insert((first, second), joined);
        joined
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

    /// Notes that `over` was merged onto `under`, if that makes them two spellings of the same inputs.
    pub fn alias(&mut self, under: Origin, over: Origin) -> bool {
        let plain = |origin| match &self.inputs(origin)[..] {
            [only] => *only,
            _ => Origin::NONE,
        };
        let (under, over) = (plain(under), plain(over));
        let is_alias = over.is_some()
            && self.entry(under).items == 0
            && self.lineage(under).skip(1).any(|above| above == over);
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
            Some(public) if self.entry(parent).item_key == origin => {
                let item = self.step(public, Step::Item);
                self.key_of_item(item).unwrap_or(origin)
            }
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
