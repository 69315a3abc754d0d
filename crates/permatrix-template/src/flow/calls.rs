//! Functions. Those that only choose or rearrange keep their arguments apart, and all others use them whole.

use permatrix_functions::{Env, lookup};
use permatrix_value::Str;

use super::FlowWalker;
use super::collections::Dict;
use super::constant::Constant;
use super::paths::{Key, PathId};
use super::term::{Term, TermId};
use crate::machine::GuardKind;
use crate::probe::TypeHint;

/// How many terms are searched for the inputs that a test is about.
const MAX_SOURCES: usize = 48;

impl FlowWalker<'_> {
    pub(super) fn call(&mut self, name: &'static str, args: &[TermId]) -> TermId {
        let chosen = self.choose(name, args).or_else(|| self.on_maps(name, args));
        chosen.or_else(|| self.on_lists(name, args)).unwrap_or_else(|| self.compute(name, args))
    }

    pub(super) fn method(&mut self, receiver: TermId, name: &Str, args: &[TermId]) -> TermId {
        match (&self.flow.terms[receiver], args) {
            (Term::BuiltIn(_), &[api]) if *name == "Has" => {
                self.opaque(args);
                self.flow.terms.add(Term::Serves(api))
            }
            _ => self.opaque(&[args, &[receiver]].concat()),
        }
    }

    pub(super) fn opaque(&mut self, args: &[TermId]) -> TermId {
        args.iter().for_each(|it| self.use_whole(*it, None));
        TermId::UNKNOWN
    }

    fn choose(&mut self, name: &str, args: &[TermId]) -> Option<TermId> {
        Some(match (name, args) {
            ("not" | "empty", &[value]) => {
                let test = self.test(value);
                self.flow.terms.not(test)
            }
            ("default", &[fallback, value]) => self.call("or", &[value, fallback]),
            ("or" | "coalesce" | "and", [earlier @ .., last]) => {
                earlier.iter().rev().fold(*last, |later, value| match self.test(*value) {
                    test if name == "and" => self.flow.terms.either(test, later, *value),
                    test => self.flow.terms.either(test, *value, later),
                })
            }
            ("ternary", &[then, otherwise, test]) => {
                self.use_whole(test, Some(TypeHint::Bool));
                let test = self.test(test);
                self.note_both_sides(test);
                self.flow.terms.either(test, then, otherwise)
            }
            ("required", &[message, value]) => {
                self.opaque(&[message]);
                let is_absent = match self.flow.terms[value] {
                    Term::Dict(_) => TermId::FALSE,
                    _ => self.flow.terms.add(Term::Call("required", [value].into())),
                };
                self.file.refusals.push(self.flow.terms.both(self.guard, is_absent));
                value
            }
            ("fail", _) => {
                self.file.refusals.push(self.guard);
                self.opaque(args)
            }
            ("tpl", &[text, context]) => self.tpl(text, context),
            ("kindIs" | "typeIs" | "kindOf" | "typeOf", [.., value]) => {
                self.test(*value);
                self.term_of_call(lookup(name, self.helm)?.name, args)
            }
            _ => return None,
        })
    }

    /// A `ternary` is no branch that a render records, but both of its sides are worth one.
    fn note_both_sides(&mut self, test: TermId) {
        for side in [test, self.flow.terms.not(test)] {
            let guard = self.flow.terms.both(self.guard, side);
            self.file.branches.push((self.site, GuardKind::Include, guard));
        }
    }

    fn on_maps(&mut self, name: &str, args: &[TermId]) -> Option<TermId> {
        Some(match (name, args) {
            ("dict", _) => {
                let dict = self.new_dict(Dict::default());
                for pair in args.chunks_exact(2) {
                    self.store(self.dicts.len() - 1, pair[0], pair[1]);
                }
                dict
            }
            ("index" | "get", [of, keys @ ..]) => {
                keys.iter().fold(*of, |it, key| self.index(it, *key))
            }
            ("dig", [keys @ .., fallback, of]) => {
                let found = keys.iter().fold(*of, |it, key| self.index(it, *key));
                let is_set = self.is_set(found);
                self.flow.terms.either(is_set, found, *fallback)
            }
            ("hasKey", &[of, key]) => {
                let found = self.index(of, key);
                self.is_set(found)
            }
            ("pluck", [key, maps @ ..]) => {
                let found = Vec::from_iter(maps.iter().map(|it| self.index(*it, *key)));
                let items = found.into_iter().map(|it| (self.is_set(it), it)).collect();
                self.flow.terms.add(Term::List(items))
            }
            ("deepCopy" | "mustDeepCopy" | "omit" | "pick", [of, keys @ ..]) => {
                self.opaque(keys);
                let Term::Dict(dict) = self.flow.terms[*of] else {
                    return Some(self.new_dict(Dict::upon(*of)));
                };
                let mut copy = self.dicts[dict].clone();
                copy.unnamed.extend((!keys.is_empty()).then_some(TermId::NIL));
                self.new_dict(copy)
            }
            ("unset", &[of, key]) => {
                self.opaque(&[key]);
                self.blur(of, TermId::NIL);
                of
            }
            ("set", &[of, key, value]) => {
                match self.changed_dict(of, &[value]) {
                    Some(dict) => self.store(dict, key, value),
                    None => _ = self.opaque(&[key]),
                }
                of
            }
            ("merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite", [of, more @ ..]) => {
                let (result, dict) = match self.changed_dict(*of, more) {
                    Some(dict) => (*of, dict),
                    None => (self.new_dict(Dict::upon(*of)), self.dicts.len() - 1),
                };
                let Dict { over, under, .. } = &mut self.dicts[dict];
                let layers = if name.ends_with("Overwrite") { over } else { under };
                layers.extend(Vec::from_iter(more.iter().filter(|it| !layers.contains(it))));
                result
            }
            _ => return None,
        })
    }

    /// The dict that a change goes to. What goes into any other map is lost from sight, and so used.
    fn changed_dict(&mut self, map: TermId, added: &[TermId]) -> Option<usize> {
        self.file.changes_values |=
            map == self.root || matches!(self.flow.terms[map], Term::Input(_));
        let Term::Dict(dict) = self.flow.terms[map] else {
            self.opaque(added);
            self.blur(map, TermId::UNKNOWN);
            return None;
        };
        if self.loops > self.dicts[dict].loops {
            added.iter().for_each(|it| self.keep_for_next_turn(*it));
        }
        Some(dict)
    }

    /// After this, any entry of each dict that `map` may be can also be `other`.
    fn blur(&mut self, map: TermId, other: TermId) {
        self.step((), |walker| match walker.flow.terms[map] {
            Term::Dict(dict) if !walker.dicts[dict].unnamed.contains(&other) => {
                walker.dicts[dict].unnamed.push(other)
            }
            Term::Either(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|it| walker.blur(it, other))
            }
            _ => {}
        });
    }

    fn store(&mut self, dict: usize, key: TermId, value: TermId) {
        let Some(name) = self.flow.terms.as_text(key).cloned() else {
            self.opaque(&[key]);
            return self.dicts[dict].unnamed.push(value);
        };
        let stored = match self.dicts[dict].entries.get(&name) {
            Some(old) if self.may_have_left => self.flow.terms.any_of(value, *old),
            Some(old) if self.guard != TermId::TRUE => {
                self.flow.terms.either(self.guard, value, *old)
            }
            None if self.dicts[dict].guard != self.guard || self.may_have_left => {
                self.flow.terms.either(self.guard, value, TermId::NIL)
            }
            _ => value,
        };
        self.dicts[dict].entries.insert(name, stored);
    }

    fn is_set(&mut self, term: TermId) -> TermId {
        self.step(TermId::UNKNOWN, |walker| match walker.flow.terms[term] {
            Term::Input(path) => {
                walker.flow.paths[path].is_tested = true;
                walker.flow.terms.add(Term::IsSet(path))
            }
            Term::Either(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|it| walker.is_set(it));
                walker.flow.terms.either(test, then, otherwise)
            }
            Term::Constant(Constant::Nil) => TermId::FALSE,
            _ => TermId::UNKNOWN,
        })
    }

    fn on_lists(&mut self, name: &str, args: &[TermId]) -> Option<TermId> {
        let always = |items: &[TermId]| Vec::from_iter(items.iter().map(|it| (TermId::TRUE, *it)));
        let items = match (name, args) {
            ("list" | "tuple", _) => always(args),
            ("append" | "mustAppend" | "push", &[list, item]) => {
                [self.items(&[list]), always(&[item])].concat()
            }
            ("prepend" | "mustPrepend", &[list, item]) => {
                [always(&[item]), self.items(&[list])].concat()
            }
            ("concat" | "values", _) => self.items(args),
            ("compact" | "mustCompact", &[list]) => self.filled_items(list),
            ("without", &[list, blank])
                if self.flow.terms.as_text(blank).is_some_and(|it| it.is_empty()) =>
            {
                self.filled_items(list)
            }
            ("first" | "mustFirst", &[list]) => {
                let start = self.flow.terms.add(Term::Constant(Constant::Int(0)));
                return Some(self.index(list, start));
            }
            ("last" | "mustLast", &[list]) => return Some(self.any_item(list)),
            _ => return None,
        };
        Some(self.flow.terms.add(Term::List(items.into())))
    }

    fn items(&mut self, lists: &[TermId]) -> Vec<(TermId, TermId)> {
        if let [only] = lists
            && let Term::List(items) = &self.flow.terms[*only]
        {
            return items.to_vec();
        }
        let turns = lists.iter().flat_map(|it| self.turns(*it, false));
        turns.filter(|it| it.0 != TermId::FALSE).map(|(test, _, item)| (test, item)).collect()
    }

    fn filled_items(&mut self, list: TermId) -> Vec<(TermId, TermId)> {
        let items = self.items(&[list]);
        let filled = |(test, item)| {
            let is_filled = self.test(item);
            (self.flow.terms.both(test, is_filled), item)
        };
        items.into_iter().map(filled).collect()
    }

    fn compute(&mut self, name: &'static str, args: &[TermId]) -> TermId {
        for (at, arg) in args.iter().enumerate() {
            match (name, &self.flow.terms[*arg]) {
                ("len" | "keys", &Term::Input(PathId::ROOT)) => {
                    _ = self.input(PathId::ROOT, Key::Any)
                }
                _ => self.use_whole(*arg, hint(name, at + 1 == args.len())),
            }
        }
        self.note_literals(name, args);
        self.term_of_call(name, args)
    }

    fn term_of_call(&mut self, name: &'static str, args: &[TermId]) -> TermId {
        let constant = |it: &TermId| match &self.flow.terms[*it] {
            Term::Constant(constant) => Some(constant.to_value()),
            _ => None,
        };
        // Keys and the names of helpers are put together by these.
        if ["print", "printf", "eq", "ne", "lower", "toString"].contains(&name)
            && let Some(values) = args.iter().map(constant).collect::<Option<Vec<_>>>()
            && let Some(function) =
                lookup(name, self.helm).filter(|it| it.params.len() <= args.len())
            && let Ok(result) = (function.call)(&Env { helm: self.helm, stand_ins: true }, &values)
            && let Some(constant) = Constant::of(&result)
        {
            return self.flow.terms.add(Term::Constant(constant));
        }
        let args = args.iter().map(|it| self.plain(*it)).collect();
        self.flow.terms.add(Term::Call(name, args))
    }

    fn note_literals(&mut self, name: &str, args: &[TermId]) {
        let compares = ["eq", "ne", "lt", "le", "gt", "ge", "contains", "hasPrefix", "hasSuffix"];
        let is_search = matches!(name, "has" | "mustHas");
        if !is_search && !compares.contains(&name) {
            return;
        }
        let written = args.iter().flat_map(|it| match &self.flow.terms[*it] {
            Term::List(items) => items.iter().map(|it| it.1).collect(),
            _ => vec![*it],
        });
        let literals = Vec::from_iter(written.filter_map(|it| match &self.flow.terms[it] {
            Term::Constant(Constant::Int(at)) => {
                Some([*at, at.saturating_add(1)].map(Constant::Int).into())
            }
            Term::Constant(constant) => Some(vec![constant.clone()]),
            _ => None,
        }));
        for (at, arg) in args.iter().enumerate() {
            for path in self.sources(*arg) {
                let used = &mut self.flow.paths[path];
                let known =
                    if is_search && at == 1 { &mut used.members } else { &mut used.literals };
                known.extend(Vec::from_iter(
                    literals.concat().into_iter().filter(|it| !known.contains(it)),
                ));
            }
        }
    }

    /// The inputs that a term hands on as they are, or nearly.
    pub(super) fn sources(&self, term: TermId) -> Vec<PathId> {
        let (mut waiting, mut found) = (vec![term], Vec::new());
        for _ in 0..MAX_SOURCES {
            let Some(term) = waiting.pop() else { break };
            match &self.flow.terms[term] {
                Term::Input(path) => found.push(*path),
                Term::Either(_, then, otherwise) => waiting.extend([then, otherwise]),
                Term::Text(parts) if parts.len() < 4 => waiting.extend(parts.iter().map(|it| it.1)),
                Term::Call(
                    "lower" | "upper" | "toString" | "trim" | "int" | "int64" | "float64",
                    args,
                ) => {
                    waiting.extend(args);
                }
                _ => {}
            }
        }
        found
    }
}

/// The type that a function implies for an argument.
fn hint(function: &str, is_last: bool) -> Option<TypeHint> {
    Some(match function {
        "toYaml" | "toJson" | "toPrettyJson" | "toRawJson" | "mustToJson" | "toToml" => {
            TypeHint::Serialized
        }
        "int" | "int64" | "float64" | "add" | "add1" | "sub" | "mul" | "div" | "until" | "lt"
        | "le" | "gt" | "ge" | "max" | "min" => TypeHint::Number,
        "join" | "has" | "uniq" | "sortAlpha" if is_last => TypeHint::List,
        "keys" => TypeHint::Map,
        "b64enc" | "trim" | "trunc" | "indent" | "nindent" | "replace" | "trimSuffix" | "lower"
        | "upper" | "splitList" | "contains" => TypeHint::Text,
        _ => return None,
    })
}
