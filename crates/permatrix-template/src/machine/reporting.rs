//! Reports to the probe. Without one, none of this does anything.

use permatrix_value::{Cond, Map, Origin, Str, Undecided, Value};

use super::Machine;
use crate::failure::{Failure, Stumble};
use crate::probe::{InputUse, PathStep, Prospect, TypeHint};
use crate::syntax::ast::Pipeline;

impl Machine<'_> {
    /// Notes a use, and returns where the test should be taken to come out the other way.
    pub(crate) fn notice(&mut self, origin: Origin, usage: impl FnOnce() -> InputUse) -> Cond {
        if let Some(probe) = self.probe.filter(|_| origin.is_some()) {
            let usage = usage();

            if self.only_suggests
                && (matches!(usage, InputUse::Shows | InputUse::Fails)
                    || !probe.takes_suggestions())
            {
                return Cond::FALSE;
            }
            let is_lead = self.is_leading
                && !matches!(usage, InputUse::Shows | InputUse::Fails)
                && probe.takes_suggestions();
            if self.watched || is_lead || probe.wants(origin, &usage) {
                return probe.observe(origin, &usage);
            }
            self.dependencies.add(origin, usage);
        }
        Cond::FALSE
    }

    /// Notes the same use of each alternative.
    pub(crate) fn notice_all(&mut self, value: &Value, usage: &InputUse) -> Cond {
        let mut guess = Cond::FALSE;
        if self.probe.is_some() {
            for (when, case) in value.alternatives(self.context) {
                guess |= when & self.notice(case.origin, || usage.clone());
            }
        }
        guess
    }

    /// Hints at the type of an input that does not show one itself.
    pub(crate) fn hint(&mut self, value: &Value, shape: TypeHint) {
        if self.probe.is_some() {
            for (_, case) in value.alternatives(Cond::TRUE) {
                if case.is_nil() || case.as_bool() == Some(true) && shape != TypeHint::Bool {
                    self.notice(case.origin, || InputUse::Like(shape));
                }
            }
        }
    }

    /// Before a failure: the value was needed, if it is absent.
    pub(crate) fn note_required(&mut self, value: &Value) {
        if value.is_nil() {
            self.notice(value.origin, || InputUse::Required);
        }
    }

    /// Before a failure: `function` would not take the value either, and others might do.
    pub(crate) fn refuse_type(&mut self, function: &'static str, value: &Value) {
        let call = self.derive(function, std::slice::from_ref(value));
        self.doubt_failure(call, || "no value was found of a type that this line takes".into());
    }

    /// Before a call fails: values that were not found might get past it.
    pub(super) fn doubt_failure(&mut self, call: Origin, why: impl FnOnce() -> String) {
        self.notice(call, || InputUse::Fails);
        let probe = self.probe.filter(|_| !self.only_suggests && call.is_some());
        let prospect = probe.map_or(Prospect::Fails, |probe| probe.prospect(call, self.context));
        self.blocked.has_escape = prospect != Prospect::Fails;
        match prospect {
            _ if !self.watched => {}
            Prospect::Fails => {}
            Prospect::Unclear(inputs) | Prospect::Unnamed(inputs) => {
                let file = self.callers.first().unwrap_or(&self.here).file;
                let (when, site) = (self.context, self.site());
                self.record.stumbles.push(Stumble { when, inputs, site, file, reason: why() });
            }
            Prospect::Open => {
                self.give_up(&Undecided::new(why()));
                self.blame(call);
            }
        }
    }

    /// Whether only made-up values lead to this failed call, and no better ones will be looked for.
    pub(super) fn fails_by_chance(&self, call: Origin) -> bool {
        let probe = self.probe.filter(|_| self.watched && !self.only_suggests && call.is_some());
        probe
            .is_some_and(|probe| matches!(probe.prospect(call, self.context), Prospect::Unnamed(_)))
    }

    /// Tells the probe what could avert the failure of the current statement, if it asks. Returns
    /// whether it then knows.
    pub(super) fn report_escapes(&mut self, failure: &Failure) -> bool {
        let Some(probe) = self.probe.filter(|_| !self.watched) else { return true };
        let uses = self.dependencies.read_changes();
        let is_sought = probe.needs_escape(failure)
            || probe.seeks_escape(failure) && self.dependencies.has_few_remote();
        if is_sought {
            self.dependencies.report(|origin, usage| probe.adopt(origin, usage));
        }
        self.dependencies.forget_uses(uses);
        is_sought
    }

    /// After a statement's own pipeline has run, and been tested.
    pub(super) fn report_dependencies(&mut self, statement: &Pipeline) {
        if let Some(probe) = self.probe.filter(|_| self.statements.has(statement)) {
            self.dependencies.report(|origin, usage| probe.adopt(origin, usage));
        }
    }

    pub(crate) fn note_change(&mut self, map: &Map, key: &Str) {
        self.dependencies.change_entry(map, key);
    }

    /// A watched file depends on whatever an earlier one's change of this entry did.
    pub(super) fn note_reading(&mut self, map: &Map, key: &Str) {
        self.dependencies.read_entry(map, key);
        if !self.watched {
            self.dependencies.read_key(key);
        }
        self.loop_entries
            .read
            .extend((self.loops.depth > 0).then(|| (map.identity(), key.clone())));
        if let Some(probe) = self.probe.filter(|_| self.watched && self.dependencies.mark() > 0) {
            self.dependencies.report(|origin, usage| probe.adopt(origin, usage));
            self.dependencies.begin_file();
        }
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.watched
    }

    pub(crate) fn either(&self, first: Origin, second: Origin) -> Origin {
        match self.probe {
            Some(probe) if first.is_some() && second.is_some() && first != second => {
                probe.either(first, second)
            }
            _ => first.or(second),
        }
    }

    pub(crate) fn has_inputs(&self, origin: Origin) -> bool {
        origin.is_some() && self.probe.is_some_and(|probe| probe.has_inputs(origin))
    }

    /// A value that is used where `input` is not set.
    pub(crate) fn in_place_of(&self, value: Value, input: Origin) -> Value {
        let Some(probe) = self.probe.filter(|_| self.has_inputs(input)) else { return value };
        value.map_alternatives(|case| {
            Some(case.clone().with_origin(probe.in_place_of(case.origin, input)))
        })
    }

    /// The origin under which a value's parts are found.
    pub(crate) fn whole_origin(&self, whole: &Value) -> Origin {
        let own = whole.as_map().map(Map::origin).unwrap_or_default();
        match self.probe {
            Some(probe) if own.is_some() && whole.origin.is_some() && own != whole.origin => {
                probe.whole(whole)
            }
            _ => whole.origin.or(own),
        }
    }

    /// A part of a value, marked with where it came from.
    pub(crate) fn part(&self, whole: Origin, step: PathStep<'_>, part: Value) -> Value {
        let Some(probe) = self.probe.filter(|_| whole.is_some()) else { return part };
        part.map_alternatives(|case| {
            let origin = probe.part(whole, step, case);
            (origin != case.origin).then(|| case.clone().with_origin(origin))
        })
    }
}
