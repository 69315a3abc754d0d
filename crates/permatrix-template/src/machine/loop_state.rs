//! What a loop over an input leaves behind. A run sees one item of each class in one order, while users
//! can give any number in any order, so only what does not depend on that may be trusted afterwards.

use permatrix_value::{Cond, Data, Map, Origin, Str, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Machine, VariableState, idioms};
use crate::syntax::ast::{Node, Operand, Pipeline};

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

/// The entries that the running loops have read and set, by the map's identity and the key.
#[derive(Default)]
pub(super) struct LoopEntries {
    pub read: FxHashSet<(usize, Str)>,
    /// With the first value, and whether another followed.
    written: FxHashMap<(usize, Str), (Map, Value, bool)>,
}

/// What one loop has done to a variable.
#[derive(Clone)]
pub(super) struct LoopAssignments {
    serial: usize,
    /// The one value that it sets, or else a missing one.
    goal: Value,
    /// It may empty the variable again, so that the last item decides.
    empties: bool,
}

impl Machine<'_> {
    /// The value that a variable from outside the loop gets. It stays exact if the loop only ever raises
    /// a flag, only lowers it, or only writes one literal.
    pub(super) fn assigned_in_loop(
        &mut self,
        slot: usize,
        value: Value,
        written: &Pipeline,
    ) -> Value {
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
        let is_computed = |(_, it): (Cond, &Value)| {
            self.varies(it.origin) && self.probe.is_some_and(|probe| !probe.is_input(it.origin))
        };
        let is_computed = value.alternatives(self.context).any(is_computed);
        let may_empty = !is_growing && (is_computed || !self.context.implies(self.truth(&value)));
        let (serial, loop_assignments) =
            (self.loops.serial, &mut self.variables[slot].loop_assignments);
        let earlier = loop_assignments.take().filter(|it| it.serial == serial);
        let is_steady = goal
            .as_ref()
            .is_some_and(|goal| earlier.as_ref().is_none_or(|it| it.goal.interchangeable(goal)));
        let empties = may_empty || earlier.is_some_and(|it| it.empties);
        *loop_assignments = Some(LoopAssignments {
            serial,
            goal: goal.filter(|_| is_steady).unwrap_or_default(),
            empties,
        });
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

    /// Marks the variables that the loop both reads and sets: what a turn finds in them depends on the
    /// turns before it.
    pub(super) fn unsettle_variables(&mut self, body: &[Node]) {
        for slot in fed_back(body) {
            if let Some(variable) = self.variables.get_mut(self.frame_start + slot) {
                variable.unsettled_in = Some(self.loops.serial);
            }
        }
    }

    /// A variable as a turn finds it. Lists and maps know themselves that they grow.
    pub(super) fn read_in_loop(&self, slot: usize) -> Value {
        let VariableState { value, unsettled_in, depth, .. } = &self.variables[slot];
        let is_unsettled = *depth < self.loops.depth && *unsettled_in == Some(self.loops.serial);
        let is_scalar = |it: &Value| it.as_list().is_none() && it.as_map().is_none();
        value.clone().map_alternatives(|case| {
            (is_unsettled && is_scalar(case)).then(|| self.obscured(case.clone()))
        })
    }

    /// Follows an entry that a loop sets. If the loop has read it, the next turn may go otherwise.
    pub(crate) fn note_loop_entry(&mut self, map: &Map, key: &Str, value: &Value) {
        if self.loops.depth == 0 {
            return;
        }
        let place = (map.identity(), key.clone());
        self.loops.keys += usize::from(self.loop_entries.read.contains(&place));
        let (_, first, differs) = self
            .loop_entries
            .written
            .entry(place)
            .or_insert_with(|| (map.clone(), value.clone(), false));
        *differs |= !first.interchangeable(value);
    }

    /// After the outermost loop: an entry that got several values has that of whichever item came last.
    pub(super) fn settle_entries(&mut self) {
        for ((_, key), (map, _, differs)) in std::mem::take(&mut self.loop_entries).written {
            let Some(entry) = map.get(&key).filter(|_| differs) else { continue };
            let is_scalar =
                |it: &Value| !it.is_missing() && it.as_list().is_none() && it.as_map().is_none();
            map.insert(
                key,
                entry.map_alternatives(|case| is_scalar(case).then(|| self.obscured(case.clone()))),
            );
        }
    }

    pub(crate) fn count_computed_key(&mut self) {
        self.loops.keys += 1;
    }

    /// The value that an entry of a map gets. Counters and growing lists depend on the number of turns.
    pub(crate) fn entry_set_in_loop(&mut self, value: Value) -> Value {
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

/// The variables that a loop's body assigns, and reads elsewhere than in that assignment.
fn fed_back(body: &[Node]) -> Vec<usize> {
    fn collect<'n>(nodes: &'n [Node], all: &mut Vec<&'n Pipeline>) {
        for node in nodes {
            match node {
                Node::Action(pipeline) | Node::Template { argument: Some(pipeline), .. } => {
                    all.push(pipeline)
                }
                Node::If(block) | Node::With(block) | Node::Range(block) => {
                    all.extend((!idioms::is_separator(block)).then_some(&block.test));
                    collect(&block.body, all);
                    collect(&block.otherwise, all);
                }
                _ => {}
            }
        }
    }
    let mut all = Vec::new();
    collect(body, &mut all);
    let mut slots: Vec<usize> = all.iter().filter_map(|it| it.assigned()).collect();
    slots.retain(|slot| all.iter().any(|it| it.assigned() != Some(*slot) && it.reads(*slot)));
    slots
}
