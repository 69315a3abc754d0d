//! The functions that change a map. A change takes effect in the current context only.

use permatrix_value::{Cond, Data, MAX_DEPTH, Map, MapKind, Origin, Str, Undecided, Value};
use rustc_hash::FxHashSet;

use crate::guarded::{join, private_copy, undecided};
use crate::machine::limits::{ENTRY_BYTES, deep_size};
use crate::machine::{Machine, RunResult};
use crate::probe::{InputUse, PathStep};

impl Machine<'_> {
    /// Sets an entry, or with a missing value removes it.
    fn store(&mut self, map: &Map, key: &Str, value: Value) {
        self.note_change(map, key);
        let is_everywhere = map.made_when() == self.context;
        let entry = if is_everywhere {
            value
        } else {
            join(self.context, value, map.get(key).unwrap_or_default())
        };
        match entry.is_missing() {
            true => drop(map.remove(key)),
            false => map.insert(key.clone(), entry),
        }
    }

    fn change_entry(&mut self, args: &[Value], value: &Value) -> RunResult<Value> {
        self.spend(0, ENTRY_BYTES)?;
        let changed = self.each_top(&args[..2], |machine, args| {
            match (args[0].as_map(), args[1].as_str()) {
                (Some(map), _) if map.kind() == MapKind::Nil && value.is_missing() => {}
                (Some(map), Some(key)) if map.kind() != MapKind::Nil => {
                    if let Some(probe) = machine.probe.filter(|_| args[0].origin.is_some()) {
                        // The map is no longer just what the user gave.
                        let origin = probe.merged(machine.whole_origin(&args[0]), Origin::NONE);
                        map.set_origin(if value.is_missing() {
                            probe.thinned(origin)
                        } else {
                            origin
                        });
                    }
                    let value = machine.entry_set_in_loop(value.clone());
                    machine.note_key(map, &args[1], &value);
                    machine.note_loop_entry(map, key, &value);
                    if machine.varies(args[1].origin) {
                        machine.count_computed_key();
                    }
                    machine.store(map, key, value)
                }
                _ => {
                    machine.notice(args[0].origin, || InputUse::Required);
                    return Err(machine.crash("error calling set: assignment to entry in nil map"));
                }
            }
            Ok(plain_view(&args[0]))
        })?;
        self.give_up_if_undecided(&changed);
        Ok(changed)
    }

    fn give_up_if_undecided(&mut self, value: &Value) -> Option<Undecided> {
        let Data::Lazy(lazy) = &value.data else { return None };
        lazy.force().err().inspect(|why| self.give_up(why))
    }

    fn merge_all(&mut self, args: &[Value], overwrite: bool) -> RunResult<Value> {
        self.each(&args[0], &mut |machine, first| {
            let Some(target) = first.as_map() else { return Ok(first.clone()) };
            let mut target = target.as_kind(MapKind::Any);
            if first.as_map().is_some_and(|map| map.kind() == MapKind::Nil) {
                target = Map::default();
                target.set_made_when(machine.context);
            }
            target.set_origin(machine.whole_origin(first));
            let mut doubt = None;
            for source in &args[1..] {
                machine.each(source, &mut |machine, source| {
                    doubt = doubt.take().or(machine.give_up_if_undecided(source));
                    machine.merge_map(&target, source, overwrite, 0).map(|()| Value::MISSING)
                })?;
            }
            Ok(doubt.map_or_else(|| Value::from(target).with_origin(first.origin), undecided))
        })
    }

    fn merge_map(
        &mut self,
        target: &Map,
        source: &Value,
        overwrite: bool,
        depth: usize,
    ) -> RunResult<()> {
        self.trace_nested_maps(target, source);
        if source.is_nil() {
            // Users can give a map here, whose entries would then count.
            self.probe.inspect(|it| target.set_origin(it.merged(target.origin(), source.origin)));
        }
        let Some(entries) = source.as_map().filter(|map| !map.same(target)).map(Map::to_vec) else {
            return Ok(());
        };
        if depth > MAX_DEPTH {
            return Err(self.limit(format!(
                "a value contains itself, or passes the limit of {MAX_DEPTH} nested levels"
            )));
        }
        self.spend(entries.len(), entries.len() * ENTRY_BYTES)?;
        if let Some(probe) = self.probe {
            target.set_origin(probe.merged(target.origin(), self.whole_origin(source)));
            self.inherit_keys(target, source);
        }
        for (key, entry) in entries {
            let old = target.get(&key).unwrap_or_default();
            // The entries of users' own maps are accounted for where they are read.
            if !overwrite && !self.varies(self.whole_origin(source)) {
                self.decide_kind(&entry, "invalid");
                self.decided_truth(&old);
            }
            let holds_map = |value: &Value| {
                value.alternatives(Cond::TRUE).any(|(_, case)| case.as_map().is_some())
            };
            if !(holds_map(&old) && holds_map(&entry)) {
                self.merge_leaf(target, &key, &old, &entry, overwrite)?;
                continue;
            }
            for (new_when, new) in entry.alternatives(self.context) {
                for (old_when, old) in old.alternatives(self.context & new_when) {
                    self.under(new_when & old_when, |machine| {
                        match (old.as_map(), new.as_map()) {
                            (Some(inner), Some(_)) if inner.kind() != MapKind::Nil => {
                                machine.merge_map(inner, new, overwrite, depth + 1)
                            }
                            _ => machine.merge_leaf(target, &key, old, new, overwrite),
                        }
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Users can add to a source what it lacks, and that would land in the target's nested maps. One that is also held
    /// elsewhere, as a subchart's values are, is not read through the target, so it must know that itself.
    fn trace_nested_maps(&self, target: &Map, source: &Value) {
        let origin = self.whole_origin(source);
        let Some(probe) = self.probe.filter(|_| origin.is_some()) else { return };
        // The source may itself lie in the target.
        let mut seen =
            FxHashSet::from_iter(source.as_map().into_iter().chain([target]).map(Map::identity));
        let mut pending = vec![(target.clone(), Vec::new())];
        while let Some((map, path)) = pending.pop() {
            let given = source.as_map().filter(|_| path.is_empty());
            for (key, entry) in map.entries().iter() {
                for (_, case) in entry.alternatives(self.context) {
                    let Some(inner) = case.as_map().filter(|it| !it.is_nil()) else { continue };
                    if given.is_some_and(|it| it.get(key).is_some())
                        || !seen.insert(inner.identity())
                    {
                        continue;
                    }
                    let path = [&path[..], std::slice::from_ref(key)].concat();
                    if inner.is_shared() {
                        let step = |at, key| probe.part(at, PathStep::Key(key), &Value::MISSING);
                        inner.set_origin(
                            probe.merged(self.whole_origin(case), path.iter().fold(origin, step)),
                        );
                    }
                    pending.push((inner.clone(), path));
                }
            }
        }
    }

    fn merge_leaf(
        &mut self,
        target: &Map,
        key: &Str,
        old: &Value,
        new: &Value,
        overwrite: bool,
    ) -> RunResult<()> {
        let takes = match overwrite {
            true => new.presence(),
            false => {
                let not_nil = new.alternatives(self.context).filter(|(_, case)| !case.is_nil());
                Cond::any(not_nil.map(|(when, _)| when)) - self.truth(old)
            }
        };
        self.under(takes, |machine| {
            machine.store(target, key, new.within(machine.context));
            Ok(())
        })
        .map(drop)
    }
}

/// The functions return Go's plain map type, whichever they were given.
fn plain_view(map: &Value) -> Value {
    match map.as_map().filter(|map| map.kind() == MapKind::Values) {
        Some(values) => Value::from(values.as_kind(MapKind::Any)).with_origin(map.origin),
        None => map.clone(),
    }
}

pub(crate) fn set(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    machine.note_changed_map(&args[0]);
    machine.change_entry(args, &args[2])
}

pub(crate) fn unset(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    machine.note_changed_map(&args[0]);
    machine
        .each_top(args, |machine, args| {
            let keys = match machine.varies(machine.whole_origin(&args[0])) {
                true => vec![(Cond::TRUE, args[1].clone())],
                // A computed key can take out each of the chart's own entries.
                false => machine.keys_of(&args[0], &args[1]),
            };
            machine.each_case(keys, |machine, key| {
                machine.change_entry(&[args[0].clone(), key], &Value::MISSING)
            })
        })
        .inspect(|changed| _ = machine.give_up_if_undecided(changed))
}

pub(crate) fn merge(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    machine.note_changed_map(&args[0]);
    machine.merge_all(args, false)
}

pub(crate) fn merge_overwrite(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    machine.note_changed_map(&args[0]);
    machine.merge_all(args, true)
}

pub(crate) fn deep_copy(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    let original = machine.each(&args[0], &mut |machine, original| {
        machine.note_required(original);
        if original.is_nil() {
            Err(machine.crash("error calling deepCopy: nil cannot be copied"))
        } else {
            Ok(original.clone())
        }
    })?;
    machine.check_size(&original)?;
    machine.spend(0, deep_size(&original))?;
    let copy = private_copy(&original, machine.context);
    copy.as_map().inspect(|map| machine.inherit_keys(map, &original));
    Ok(copy)
}
