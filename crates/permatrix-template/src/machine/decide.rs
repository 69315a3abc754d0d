//! Every test of a dependent value goes through here, so that the probe can account for it.

use permatrix_cond::Dimension;
use permatrix_functions::kind_name;
use permatrix_value::{Cond, Data, Origin, Str, Undecided, Value};

use super::Machine;
use crate::guarded::Call;
use crate::probe::{Decision, InputUse, TestVerdict, with_guess};

/// The most names that are tried for one that the probe cannot work backwards from.
const MAX_GUESSED_NAMES: usize = 24;
/// Beyond this many combinations of arguments, a test is taken as a whole.
const MAX_COMBINATIONS: usize = 256;

impl Machine<'_> {
    /// The outcome of a test, which is `computed` for the inputs' own choices. It is made where `here` holds.
    pub(crate) fn decide(&mut self, test: Origin, here: Cond, computed: Cond) -> Cond {
        let Some(probe) = self.probe.filter(|_| test.is_some() && !self.skips_accounting) else {
            return computed;
        };
        if !self.watched {
            self.dependencies.add(test, InputUse::Decides);
        }
        let (context, is_watched) = (self.context, self.watched);
        match probe.decide(Decision { test, context, here, computed, is_watched }) {
            TestVerdict::AsComputed => computed,
            TestVerdict::ReversedWhere(reversed) => {
                self.blocked.reversals.extend(reversed.dimensions().last());
                with_guess(computed, reversed)
            }
            TestVerdict::Unknown(why) => {
                let unknown = self.assume(&why);
                self.blame(test);
                with_guess(computed, unknown)
            }
        }
    }

    /// An unknown for "it goes otherwise than with the values of this run".
    pub(crate) fn assume(&mut self, why: &Undecided) -> Cond {
        let unknown = self.guess(why);
        self.assumptions.extend(unknown.dimensions());
        unknown
    }

    /// Whether only guesses and assumptions lead here.
    pub(super) fn is_supposed(&self) -> bool {
        self.is_guessed(&self.assumptions)
    }

    pub(super) fn is_guessed(&self, also: &[Dimension]) -> bool {
        self.probe.is_some_and(|probe| {
            let supposed = [&probe.guesses(), also].concat();
            !supposed.is_empty() && self.context.at_baseline(&supposed).is_false()
        })
    }

    /// Runs `action` with every test taken as it is computed.
    pub(crate) fn without_accounting<T>(
        &mut self,
        is_on: bool,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.skips_accounting;
        self.skips_accounting |= is_on;
        let result = action(self);
        self.skips_accounting = outer;
        result
    }

    pub(crate) fn derive(&self, function: &'static str, args: &[Value]) -> Origin {
        let may_depend = |arg: &Value| {
            arg.origin.is_some()
                || !arg.is_plain()
                || matches!(arg.data, Data::List(_) | Data::Map(_))
        };
        match self.probe {
            Some(probe) if args.iter().any(may_depend) => probe.derive(function, args),
            _ => Origin::NONE,
        }
    }

    /// Decides a test that a shortcut has computed for all alternatives of its arguments at once.
    pub(crate) fn decide_call(&mut self, call: &Call<'_>, computed: Cond) -> Cond {
        let mut cases = vec![(Cond::TRUE, Vec::new())];
        for arg in call.args {
            let longer = cases.iter().flat_map(|(when, args): &(Cond, Vec<Value>)| {
                let possible = arg.alternatives(self.context & *when);
                possible
                    .map(|(also, it)| (*when & also, args.iter().chain([it]).cloned().collect()))
            });
            cases = longer.collect();
            if cases.len() > MAX_COMBINATIONS {
                cases = vec![(Cond::TRUE, call.args.to_vec())];
                break;
            }
        }
        let outcomes = cases.into_iter().map(|(when, args)| {
            when & self.decide(self.derive(call.function.name, &args), when, computed)
        });
        Cond::any(outcomes.collect::<Vec<_>>())
    }

    /// Makes the inputs behind a value be of this kind, and of others.
    pub(crate) fn decide_kind(&mut self, value: &Value, kind: &str) {
        for (when, case) in value.alternatives(self.context).filter(|it| it.1.origin.is_some()) {
            let test = self.derive("kindIs", &[kind.into(), case.clone()]);
            self.decide(test, when, Cond::from(kind_name(case) == kind));
        }
    }

    /// Whether the value can be another one under values that are no choice of this run.
    pub(crate) fn varies(&self, origin: Origin) -> bool {
        origin.is_some() && self.probe.is_some_and(|probe| probe.varies(origin))
    }

    /// Whether it varies, or changes with the release.
    pub(crate) fn is_dependent(&self, origin: Origin) -> bool {
        origin.is_some() && self.probe.is_some_and(|probe| probe.is_dependent(origin))
    }

    /// A value of which nothing is known but where it came from.
    pub(crate) fn obscured(&self, value: Value) -> Value {
        let Some(probe) = self.probe else { return value };
        value.map_alternatives(|case| Some(case.clone().with_origin(probe.obscured(case.origin))))
    }

    /// A value that a loop has put together. It is empty if the loop's items are, and no more is known.
    pub(crate) fn accumulated(&self, value: Value) -> Value {
        let Some(probe) = self.probe else { return value };
        let traced = |case: &Value| case.clone().with_origin(probe.accumulated(case.origin));
        value.map_alternatives(|case| (!case.is_missing()).then(|| traced(case)))
    }

    /// What a computed name can be: each of those that exist, or itself.
    pub(crate) fn possible_names(
        &mut self,
        name: &Value,
        existing: impl FnOnce() -> Vec<Str>,
    ) -> Vec<(Cond, Value)> {
        let as_computed = || vec![(Cond::TRUE, name.clone())];
        let (Some(probe), Some(own)) = (self.probe, name.as_str()) else { return as_computed() };
        if !self.is_dependent(name.origin) {
            return as_computed();
        }
        let mut existing = existing();
        let is_invertible = probe.narrow_names(name.origin, &mut existing);
        let exists = existing.contains(own);
        if !is_invertible && existing.len() > MAX_GUESSED_NAMES {
            if self.varies(name.origin) {
                self.give_up(&Undecided::new(format!(
                    "this name is computed, and more than {MAX_GUESSED_NAMES} exist that it could be"
                )));
            }
            return as_computed();
        }
        let (mut cases, mut taken) = (Vec::new(), Cond::FALSE);
        existing.sort_by_key(|other| other == own);
        for other in existing {
            let computed = Cond::from(other == *own);
            let spelling = Value::from(other.clone());
            let test = self.derive("eq", &[name.clone(), other.into()]);
            let is_it = self.decide(test, Cond::TRUE, computed) - taken;
            taken |= is_it;
            cases.extend((!is_it.is_false()).then_some((is_it, spelling)));
        }
        let absent = match exists {
            true => Value::from(format!("{own}?")).with_origin(name.origin),
            false => name.clone(),
        };
        cases.extend((!taken.is_true()).then_some((!taken, absent)));
        cases
    }
}
