//! Maps and lists, which the walk looks into, and what it does where it cannot.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_value::Str;
use rustc_hash::FxHashSet;

use super::FlowWalker;
use super::constant::Constant;
use super::paths::{Key, PathId};
use super::term::{Term, TermId};
use crate::machine::ROOT_FIELDS;
use crate::probe::TypeHint;

/// The most turns of one loop that are walked apart.
const MAX_TURNS: usize = 40;
const MAX_ROOT_DEPTH: usize = 3;

#[derive(Clone, Default)]
pub(super) struct Dict {
    pub entries: BTreeMap<Str, TermId>,
    /// The values under keys that were computed.
    pub unnamed: Vec<TermId>,
    /// The maps that were merged in, and win or lose against the entries.
    pub over: Vec<TermId>,
    pub under: Vec<TermId>,
    /// How many loops were running when it was made, and under which test.
    pub loops: usize,
    pub guard: TermId,
    /// A dict may hold itself.
    is_open: bool,
}

impl Dict {
    pub fn of(entries: impl IntoIterator<Item = (Str, TermId)>) -> Dict {
        Dict { entries: entries.into_iter().collect(), ..Dict::default() }
    }

    pub fn upon(under: TermId) -> Dict {
        Dict { under: vec![under], ..Dict::default() }
    }

    fn layers(&self) -> Vec<TermId> {
        [&self.over[..], &self.under].concat()
    }
}

/// The test for a turn of a loop, its key and its item.
type Turn = (TermId, TermId, TermId);

impl FlowWalker<'_> {
    pub(super) fn new_dict(&mut self, dict: Dict) -> TermId {
        self.dicts.push(Dict { loops: self.loops, guard: self.guard, is_open: false, ..dict });
        self.flow.terms.add(Term::Dict(self.dicts.len() - 1))
    }

    pub(super) fn root_object(&mut self, values: PathId) -> TermId {
        let built_in = ["Release", "Chart", "Capabilities", "Files", "Subcharts"]
            .map(|name| (name.into(), self.flow.terms.add(Term::BuiltIn([name.into()].into()))));
        let values = ("Values".into(), self.flow.terms.add(Term::Input(values)));
        self.new_dict(Dict::of(built_in.into_iter().chain([values])))
    }

    pub(super) fn input(&mut self, parent: PathId, key: Key) -> TermId {
        let path = self.flow.paths.child(parent, key, self.site);
        self.file.touched.insert(path);
        self.flow.terms.add(Term::Input(path))
    }

    fn inside<T>(&mut self, dict: usize, fallback: T, action: impl FnOnce(&mut Self) -> T) -> T {
        if std::mem::replace(&mut self.dicts[dict].is_open, true) {
            return fallback;
        }
        let result = action(self);
        self.dicts[dict].is_open = false;
        result
    }

    pub(super) fn field(&mut self, of: TermId, name: &Str) -> TermId {
        self.step(TermId::UNKNOWN, |walker| match walker.flow.terms[of].clone() {
            Term::Input(PathId::ROOT) if *name == "AsMap" => of,
            Term::Input(PathId::ROOT) if *name == "YAML" => walker.opaque(&[of]),
            // The template has lost its root. A sample must not make up for that.
            Term::Input(path)
                if path != PathId::ROOT && ROOT_FIELDS.iter().any(|it| name == it) =>
            {
                walker.opaque(&[of]);
                // What it was meant to read is no second finding.
                let meant = walker.field(walker.root, name);
                walker.flow.terms.any_of(TermId::UNKNOWN, meant)
            }
            Term::Input(path) => walker.input(path, Key::Name(name.clone())),
            Term::BuiltIn(names) if names[0] == "Subcharts" => match walker.subcharts.get(name) {
                Some(values) => walker.root_object(*values),
                None => TermId::UNKNOWN,
            },
            Term::BuiltIn(names) => {
                let names = names.iter().chain([name]).cloned().collect();
                walker.flow.terms.add(Term::BuiltIn(names))
            }
            Term::Either(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|it| walker.field(it, name));
                walker.flow.terms.either(test, then, otherwise)
            }
            Term::Dict(dict) => walker.inside(dict, TermId::NIL, |it| it.entry(dict, name)),
            Term::Constant(_) => TermId::NIL,
            _ => TermId::UNKNOWN,
        })
    }

    fn entry(&mut self, dict: usize, name: &Str) -> TermId {
        let Dict { entries, unnamed, over, under, .. } = &self.dicts[dict];
        let (own, unnamed) = (entries.get(name).copied(), unnamed.clone());
        let (over, under) = (over.clone(), under.clone());
        let mut found = Vec::from_iter(over.into_iter().rev().map(|it| self.field(it, name)));
        found.extend(own);
        found.extend(under.into_iter().map(|it| self.field(it, name)));
        found.retain(|it| *it != TermId::NIL);
        found.dedup();
        let first =
            found.into_iter().rev().reduce(|later, it| self.flow.terms.either(it, it, later));
        unnamed.into_iter().fold(first.unwrap_or(TermId::NIL), |a, b| self.flow.terms.any_of(a, b))
    }

    /// The entry or item under a key that may be computed.
    pub(super) fn index(&mut self, of: TermId, key: TermId) -> TermId {
        self.use_whole(key, None);
        self.step(TermId::UNKNOWN, |walker| {
            match (walker.flow.terms[key].clone(), &walker.flow.terms[of]) {
                (Term::Constant(Constant::Text(name)), _) => walker.field(of, &name),
                (Term::Constant(Constant::Int(at)), Term::List(items))
                    if items.iter().all(|it| it.0 == TermId::TRUE) =>
                {
                    items.get(at as usize).map_or(TermId::NIL, |it| it.1)
                }
                (Term::Either(test, then, otherwise), _) => {
                    let [then, otherwise] = [then, otherwise].map(|it| walker.index(of, it));
                    walker.flow.terms.either(test, then, otherwise)
                }
                _ => walker.any_item(of),
            }
        })
    }

    pub(super) fn any_item(&mut self, of: TermId) -> TermId {
        let items = self.turns(of, false).into_iter().map(|it| it.2);
        items.reduce(|a, b| self.flow.terms.any_of(a, b)).unwrap_or(TermId::NIL)
    }

    /// There is always one, so that the body of a loop is walked.
    pub(super) fn turns(&mut self, of: TermId, names_keys: bool) -> Vec<Turn> {
        let mut turns = Vec::new();
        self.add_turns((TermId::TRUE, of), names_keys, &mut turns);
        let mut seen = FxHashSet::default();
        turns.retain(|it| seen.insert((it.1, it.2)));
        if turns.len() > MAX_TURNS {
            let rest = turns.drain(MAX_TURNS..).map(|it| it.2);
            let item = rest.fold(TermId::UNKNOWN, |a, b| self.flow.terms.any_of(a, b));
            turns.push((TermId::UNKNOWN, TermId::UNKNOWN, item));
        }
        if turns.is_empty() {
            turns.push((TermId::FALSE, TermId::UNKNOWN, TermId::UNKNOWN));
        }
        turns
    }

    fn add_turns(&mut self, (test, of): (TermId, TermId), names_keys: bool, turns: &mut Vec<Turn>) {
        self.step((), |walker| match walker.flow.terms[of].clone() {
            Term::Input(path) => {
                walker.flow.paths[path].has_keys |= names_keys;
                walker.file.uses.push((path, walker.guard));
                let is_filled = walker.flow.terms.both(test, of);
                turns.push((is_filled, TermId::UNKNOWN, walker.input(path, Key::Any)));
            }
            Term::Either(choice, then, otherwise) => {
                for (side, it) in [(choice, then), (walker.flow.terms.not(choice), otherwise)] {
                    let test = walker.flow.terms.both(test, side);
                    walker.add_turns((test, it), names_keys, turns);
                }
            }
            Term::List(items) => turns.extend(items.iter().map(|(is_there, item)| {
                (walker.flow.terms.both(test, *is_there), TermId::UNKNOWN, *item)
            })),
            Term::Dict(at) => walker.inside(at, (), |walker| {
                let dict = walker.dicts[at].clone();
                for layer in dict.layers() {
                    walker.add_turns((test, layer), names_keys, turns);
                }
                turns.extend(dict.unnamed.iter().map(|it| (TermId::UNKNOWN, TermId::UNKNOWN, *it)));
                let named = dict.entries.into_iter();
                turns.extend(named.map(|(key, it)| (test, walker.flow.terms.text(key), it)));
            }),
            Term::Constant(Constant::Nil) => {}
            _ => turns.push((walker.flow.terms.both(test, of), TermId::UNKNOWN, TermId::UNKNOWN)),
        });
    }

    /// The term as it is now, since a dict may change later.
    pub(super) fn plain(&mut self, term: TermId) -> TermId {
        let Term::Dict(at) = self.flow.terms[term] else { return term };
        let dict = &self.dicts[at];
        let own = dict.entries.values().chain(&dict.unnamed);
        let mut parts = Vec::from_iter(own.map(|_| (TermId::TRUE, TermId::UNKNOWN)).take(1));
        let layers = dict.layers();
        let layers =
            self.inside(at, Vec::new(), |it| layers.iter().map(|x| it.plain(*x)).collect());
        if let ([], [only]) = (&parts[..], &layers[..]) {
            return *only;
        }
        parts.extend(layers.into_iter().map(|it| (it, TermId::UNKNOWN)));
        self.flow.terms.add(Term::List(parts.into()))
    }

    pub(super) fn test(&mut self, term: TermId) -> TermId {
        let term = self.plain(term);
        for path in self.sources(term) {
            self.flow.paths[path].is_tested = true;
        }
        term
    }

    /// Notes that all of the term matters, with whatever it holds.
    pub(super) fn use_whole(&mut self, term: TermId, hint: Option<TypeHint>) {
        self.use_inputs(term, hint, true);
    }

    /// For a dict that carries the root object along, as helpers' arguments do.
    pub(super) fn use_all_but_root(&mut self, term: TermId) {
        self.use_inputs(term, None, false);
    }

    /// A loop is walked twice at most, so what later turns do with a stored value is not seen.
    pub(super) fn keep_for_next_turn(&mut self, term: TermId) {
        self.carries = true;
        self.use_all_but_root(term);
    }

    /// The keys under which a term holds all values. Terms that agree in this lead a template to the same paths.
    pub(super) fn roots_in(&self, term: TermId) -> BTreeSet<Vec<Str>> {
        let (mut waiting, mut seen, mut found) =
            (vec![(term, Vec::new())], FxHashSet::default(), BTreeSet::new());
        while let Some((term, keys)) = waiting.pop() {
            let below = |key: Str| [&keys[..], &[key]].concat();
            match &self.flow.terms[term] {
                Term::Input(PathId::ROOT) => _ = found.insert(keys),
                _ if keys.len() > MAX_ROOT_DEPTH || !seen.insert((term, keys.clone())) => {}
                Term::Either(_, one, other) => {
                    waiting.extend([(*one, keys.clone()), (*other, keys)])
                }
                Term::List(items) => waiting.extend(
                    items.iter().zip(0..).map(|(it, at)| (it.1, below(at.to_string().into()))),
                ),
                Term::Dict(at) => {
                    let dict = &self.dicts[*at];
                    waiting.extend(dict.entries.iter().map(|(key, it)| (*it, below(key.clone()))));
                    waiting.extend(dict.layers().into_iter().map(|it| (it, keys.clone())));
                }
                _ => {}
            }
        }
        found
    }

    fn use_inputs(&mut self, term: TermId, hint: Option<TypeHint>, takes_root: bool) {
        let (mut waiting, mut seen) = (vec![(term, hint)], FxHashSet::default());
        while let Some((term, hint)) = waiting.pop() {
            self.steps += 1;
            match &self.flow.terms[term] {
                Term::Input(PathId::ROOT) if !takes_root => {}
                &Term::Input(path) => {
                    let used = &mut self.flow.paths[path];
                    used.is_used_whole = true;
                    used.hints.extend(hint.filter(|it| !used.hints.contains(it)));
                    self.file.used_whole.insert(path);
                    self.file.uses.push((path, self.guard));
                    if path == PathId::ROOT {
                        self.flow.uses_all_at.get_or_insert(self.site);
                    }
                }
                Term::Either(_, a, b) if seen.insert(term) => {
                    waiting.extend([(*a, hint), (*b, hint)])
                }
                Term::List(items) if seen.insert(term) => {
                    waiting.extend(items.iter().map(|it| (it.1, None)));
                }
                Term::Dict(at) if seen.insert(term) => {
                    let dict = &self.dicts[*at];
                    waiting
                        .extend(dict.entries.values().chain(&dict.unnamed).map(|it| (*it, None)));
                    waiting.extend(dict.layers().into_iter().map(|it| (it, hint)));
                }
                _ => {}
            }
        }
    }
}
