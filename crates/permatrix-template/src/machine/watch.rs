//! Reports to the probe. Without one, none of this does anything.

use permatrix_value::{Cond, Map, Origin, Value};

use super::Machine;
use crate::{Shape, Step, Usage};

impl Machine<'_> {
    /// Notes a use, and returns where the test should be taken to come out the other way.
    pub(crate) fn notice(&mut self, origin: Origin, usage: impl FnOnce() -> Usage) -> Cond {
        if let Some(probe) = self.probe.filter(|_| origin.is_some()) {
            let usage = usage();
            if self.watched || probe.wants(origin, &usage) {
                return probe.observe(origin, &usage);
            }
            self.unreported.push((origin, usage));
        }
        Cond::FALSE
    }

    /// Notes the same use of each alternative.
    pub(crate) fn notice_all(&mut self, value: &Value, usage: &Usage) -> Cond {
        let mut guess = Cond::FALSE;
        if self.probe.is_some() {
            for (when, case) in value.alternatives(self.context) {
                guess |= when & self.notice(case.origin, || usage.clone());
            }
        }
        guess
    }

    /// Hints at the type of an input that does not show one itself.
    pub(crate) fn hint(&mut self, value: &Value, shape: Shape) {
        if self.probe.is_some() {
            for (_, case) in value.alternatives(Cond::TRUE) {
                if case.is_nil() || case.as_bool() == Some(true) && shape != Shape::Bool {
                    self.notice(case.origin, || Usage::Like(shape));
                }
            }
        }
    }

    /// Before a failure: the value was needed, if it is absent.
    pub(crate) fn miss(&mut self, value: &Value) {
        if value.is_nil() {
            self.notice(value.origin, || Usage::Required);
        }
    }

    /// The current statement matters beyond its file, and so does everything that it depends on.
    pub(crate) fn report_dependencies(&mut self) {
        if let Some(probe) = self.probe {
            self.unreported.drain(..).for_each(|(origin, usage)| probe.adopt(origin, &usage));
        }
    }

    /// Notes that a map is about to change.
    pub(crate) fn changing(&mut self, map: &Map) {
        self.assignments += 1;
        self.mutations += 1;
        if !map.is_local() {
            self.report_dependencies();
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

    /// The origin under which a value's parts are found.
    pub(crate) fn whole_origin(&self, whole: &Value) -> Origin {
        self.either(whole.origin, whole.as_map().map(Map::origin).unwrap_or_default())
    }

    /// A part of a value, marked with where it came from.
    pub(crate) fn part(&self, whole: Origin, step: Step<'_>, part: Value) -> Value {
        let Some(probe) = self.probe.filter(|_| whole.is_some()) else { return part };
        let origin = |case: &Value| probe.part(whole, step, case.origin);
        part.map_alternatives(|case| {
            (origin(case) != case.origin).then(|| case.clone().with_origin(origin(case)))
        })
    }
}
