//! What a loop over an input leaves behind. A run sees one item of each class in one order, while users
//! can give any number in any order, so only what does not depend on that may be trusted afterwards.

use permatrix_value::{Cond, Data, Origin, Value};

use super::Machine;
use crate::syntax::ast::{Operand, Pipeline};

/// The running loops over inputs.
#[derive(Clone, Copy, Default)]
pub(super) struct InputLoops {
    pub depth: usize,
    /// What the innermost one goes through.
    pub collection: Origin,
    /// Counts the outermost ones.
    pub serial: usize,
    /// Counts the changes that outlive a turn.
    pub changes: usize,
    /// Counts the entries stored under a key from an input, which a later item may share.
    pub keys: usize,
}

/// What one loop has done to a variable.
#[derive(Clone)]
pub(super) struct Drift {
    serial: usize,
    /// The one value that it sets, or else a missing one.
    goal: Value,
    /// It may empty the variable again, so that the last item decides.
    empties: bool,
}

impl Machine<'_> {
    /// The value that a variable from outside the loop gets. It stays exact if the loop only ever raises
    /// a flag, only lowers it, or only writes one literal.
    pub(super) fn carried(&mut self, slot: usize, value: Value, written: &Pipeline) -> Value {
        self.loops.changes += 1;
        let head = match &written.commands[..] {
            [command] if command.arguments.is_empty() => Some(&command.head),
            _ => None,
        };
        let is_flag = value.alternatives(self.context).all(|(_, it)| it.as_bool().is_some());
        let goal = match head {
            Some(Operand::Bool(_) | Operand::Str(_) | Operand::Number(_)) => Some(value.clone()),
            _ if is_flag && written.reads(slot - self.frame_start) => {
                written.raises(slot - self.frame_start).map(Value::from)
            }
            _ if is_flag => {
                let truth = self.truth(&value);
                [true, false]
                    .into_iter()
                    .find(|it| self.context.implies(if *it { truth } else { !truth }))
                    .map(Value::from)
            }
            _ => None,
        };
        let is_growing = written.reads(slot - self.frame_start);
        let may_empty = !is_growing && !self.context.implies(self.truth(&value));
        let (serial, drift) = (self.loops.serial, &mut self.variables[slot].drift);
        let earlier = drift.take().filter(|it| it.serial == serial);
        let is_steady = goal
            .as_ref()
            .is_some_and(|goal| earlier.as_ref().is_none_or(|it| it.goal.interchangeable(goal)));
        let empties = may_empty || earlier.is_some_and(|it| it.empties);
        *drift =
            Some(Drift { serial, goal: goal.filter(|_| is_steady).unwrap_or_default(), empties });
        let is_record = |(_, case): (Cond, &Value)| case.as_map().is_some();
        match () {
            _ if is_steady => value,
            _ if is_flag
                || empties
                || head.is_some() && value.alternatives(self.context).any(is_record) =>
            {
                self.obscured(value)
            }
            _ => self.accumulated(value),
        }
    }

    /// Whether each item of the list gets a turn of its own, in which it is found. Other items that might
    /// be equal to one then add nothing.
    pub(crate) fn sorts_into(&self, list: &Value, sought: &Value) -> bool {
        let is_item = |(_, case): (Cond, &Value)| {
            self.turn.alternatives(Cond::TRUE).any(|(_, own)| own.origin == case.origin)
        };
        self.is_sorting
            && sought.alternatives(self.context).all(is_item)
            && self.probe.is_some_and(|probe| probe.gathers(self.loops.collection, list.origin))
    }

    pub(crate) fn count_computed_key(&mut self) {
        self.loops.keys += 1;
    }

    /// The value that an entry of a map gets. Counters and growing lists depend on the number of turns.
    pub(crate) fn carried_entry(&mut self, value: Value) -> Value {
        if self.loops.depth == 0 {
            return value;
        }
        self.loops.changes += 1;
        let grows = |(_, case): (Cond, &Value)| {
            matches!(case.data, Data::Int(_) | Data::Int64(_) | Data::List(_))
        };
        if value.alternatives(self.context).any(grows) { self.accumulated(value) } else { value }
    }
}
