//! Lists whose items each have a condition.

use permatrix_functions::display;
use permatrix_value::{Cond, Data, List, ListKind, Origin, Str, Undecided, Value};
use rustc_hash::FxHashSet;

use super::comparison::equals_usage;
use crate::guarded::{ArgumentDepth, Call, join, undecided};
use crate::machine::{Machine, RunResult};
use crate::probe::{InputUse, TypeHint};

/// Counting more guarded items than this gives up, as the cost grows with the square.
const MAX_COUNT_ALTERNATIVES: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Compare {
    Decided,
    /// The caller accounts for the test in another way.
    AsComputed,
    /// It does so for the items of inputs, but not for a whole value that was put into the list.
    WholeValues,
}

/// A count, plus one where `present` holds.
pub(crate) fn count_one_more(count: &Value, present: Cond) -> Value {
    if count.alternatives(Cond::TRUE).count() > MAX_COUNT_ALTERNATIVES {
        return undecided(Undecided::new(format!(
            "a count has more than {MAX_COUNT_ALTERNATIVES} variants"
        )));
    }
    let more = count
        .clone()
        .map_alternatives(|case| case.as_integer().map(|number| Value::int(number + 1)));
    Value::either(present, more, count.clone())
}

impl Machine<'_> {
    /// Computes from each alternative of argument `index` that is a list. The function itself judges the others.
    fn each_list(
        &mut self,
        call: &Call<'_>,
        index: usize,
        mut compute: impl FnMut(&mut Self, &Value, &List) -> RunResult<Value>,
    ) -> RunResult<Value> {
        self.hint(&call.args[index], TypeHint::List);
        self.each(&call.args[index], &mut |machine, case| match &case.data {
            Data::List(list) => compute(machine, case, list),
            _ => {
                let mut args = call.args.to_vec();
                args[index] = case.clone();
                machine.call_on_variants(&call.with(&args))
            }
        })
    }

    /// Where two values, either of which may be an absent item, are present and equal.
    fn same_item(&mut self, left: &Value, right: &Value, compares: Compare) -> RunResult<Cond> {
        let mut same = Cond::FALSE;
        for (left_when, left) in
            left.alternatives(Cond::TRUE).filter(|(_, case)| !case.is_missing())
        {
            for (right_when, right) in
                right.alternatives(Cond::TRUE).filter(|(_, case)| !case.is_missing())
            {
                let equal = match (left.as_str(), right.as_str()) {
                    (Some(left), Some(right)) => Cond::from(left == right),
                    _ => {
                        let args = [Value::new(left.data.clone()), Value::new(right.data.clone())];
                        let equal = self.call_named("deepEqual", &args)?;
                        self.truth(&equal)
                    }
                };
                let is_decided = match compares {
                    Compare::WholeValues => {
                        self.has_inputs(left.origin)
                            && self.probe.is_some_and(|it| {
                                !it.is_of_items(left.origin) && it.is_literal(right)
                            })
                    }
                    other => other == Compare::Decided,
                };
                let test = match is_decided {
                    true => {
                        let is_word = |it: &Value| it.as_str().is_some() && !self.varies(it.origin);
                        let function =
                            if is_word(left) || is_word(right) { "eq" } else { "deepEqual" };
                        self.derive(function, &[left.clone(), right.clone()])
                    }
                    false => Origin::NONE,
                };
                if equal.is_false() && !self.is_dependent(test) {
                    continue;
                }
                let here = left_when & right_when;
                if here.intersects(self.context) {
                    same |= here & self.decide(test, here, equal);
                }
            }
        }
        Ok(same)
    }

    fn member(&mut self, needle: &Value, whole: &Value, items: &[Value]) -> RunResult<Value> {
        // A needle that is itself an input is looked for in the list as a whole.
        let is_sought_whole = self.varies(whole.origin) && self.varies(self.joint_origin([needle]));
        let compares = match (self.has_own_items(whole.origin), is_sought_whole) {
            (true, false) => Compare::Decided,
            (true, true) => Compare::WholeValues,
            (false, _) => Compare::AsComputed,
        };
        let mut found = Vec::new();
        for (when, case) in
            needle.alternatives(self.context).filter(|(_, case)| case.is_plain() && !case.is_nil())
        {
            found.push(when & self.notice(whole.origin, || InputUse::Contains(case.clone())));
        }
        // The list may have been put together from other inputs than the one that it is traced to.
        let mut told = FxHashSet::default();
        for item in items {
            let origin = self.joint_origin([item]);
            if !whole.origin.is_some() || origin.is_some() && told.insert(origin) {
                found.push(self.notice_pair(&item.within(item.presence()), needle, equals_usage));
            }
            found.push(self.same_item(item, needle, compares)?);
        }
        let mut found = Cond::any(found);
        if self.varies(whole.origin) {
            // Items that this run lacks could be equal to it too.
            let computed = found;
            for (when, case) in needle.alternatives(self.context) {
                let test = self.derive("has", &[case.clone(), whole.clone()]);
                let outcome = self.decide(test, when, computed);
                if outcome != computed {
                    found = (found - when) | (when & outcome);
                }
            }
        }
        Ok(Value::truth(found))
    }

    fn has_own_items(&self, list: Origin) -> bool {
        !list.is_some() || self.probe.is_none_or(|probe| probe.has_own_items(list))
    }

    fn items(&self, whole: &Value, list: &List) -> Vec<Value> {
        list.items().iter().map(|item| self.item(whole.origin, item)).collect()
    }

    /// The list with each item absent where `drops` says so.
    fn filter(
        &mut self,
        call: &Call<'_>,
        mut drops: impl FnMut(&mut Self, &Value, &[Value]) -> RunResult<Cond>,
    ) -> RunResult<Value> {
        self.each_list(call, 0, |machine, whole, list| {
            let items = machine.items(whole, list);
            let mut kept = Vec::with_capacity(items.len());
            machine.spend(items.len() * items.len() / 64, 0)?;
            for (index, item) in items.iter().enumerate() {
                kept.push(item.clone().only(!drops(machine, item, &items[..index])?));
            }
            kept.retain(|item| !item.presence().is_false());
            let args: Vec<Value> = [whole].into_iter().chain(&call.args[1..]).cloned().collect();
            Ok(Value::from(kept).with_origin(machine.derive(call.function.name, &args)))
        })
    }
}

/// A function that moves items without looking at them.
pub(crate) fn moved(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.hint(&call.args[0], TypeHint::List);
    machine.call_on_variants(call)
}

pub(crate) fn concat(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    call.args.iter().for_each(|arg| machine.hint(arg, TypeHint::List));
    // A choice of lists becomes one list of guarded items, so that the arguments do not multiply.
    let flatten = |arg: &Value| {
        let mut cases = arg
            .alternatives(machine.context)
            .map(|(when, case)| (when, Value::new(case.data.clone())));
        let first = cases.next().map(|(_, case)| case).unwrap_or_default();
        let joined = cases.fold(first, |old, (when, new)| join(when, new, old));
        if joined.as_list().is_some() {
            joined.with_origin(machine.joint_origin([arg]))
        } else {
            arg.clone()
        }
    };
    let args: Vec<Value> = call.args.iter().map(flatten).collect();
    machine.call_on_variants(&call.with(&args))
}

pub(crate) fn end(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.each_list(call, 0, |machine, whole, list| {
        machine.notice(whole.origin, || InputUse::Iterated);
        let mut items = list.to_vec();
        if matches!(call.function.name, "first" | "mustFirst") {
            items.reverse();
        }
        let end = items
            .into_iter()
            .fold(Value::NIL, |other, item| Value::either(item.presence(), item, other));
        if !machine.varies(whole.origin) {
            return Ok(machine.item(whole.origin, &end));
        }
        let origin = machine.derive(call.function.name, std::slice::from_ref(whole));
        Ok(end.map_alternatives(|case| Some(case.clone().with_origin(origin))))
    })
}

pub(crate) fn len(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.each(&call.args[0], &mut |machine, whole| {
        machine.notice(whole.origin, || InputUse::Truth);
        let presences: Vec<Cond> = match &whole.data {
            Data::List(list) => list.items().iter().map(Value::presence).collect(),
            Data::Map(map) => map.entries().values().map(Value::presence).collect(),
            _ => return machine.call_on_variants(&call.with(std::slice::from_ref(whole))),
        };
        let (certain, guarded): (Vec<Cond>, Vec<Cond>) =
            presences.into_iter().partition(|when| when.is_true());
        let count = guarded
            .into_iter()
            .fold(Value::int(certain.len() as i64), |count, when| count_one_more(&count, when));
        let origin = machine.derive("len", std::slice::from_ref(whole));
        Ok(count
            .map_alternatives(|case| origin.is_some().then(|| case.clone().with_origin(origin))))
    })
}

pub(crate) fn has(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let needles = || call.args[0].alternatives(machine.context);
    let varying = needles().filter(|(_, it)| machine.varies(it.origin)).count();
    // A literal is looked for among the items, and an input in the list as a whole.
    if varying > 0
        && varying < needles().count()
        && machine.varies(machine.joint_origin([&call.args[1]]))
    {
        let literals =
            Cond::any(needles().filter(|(_, it)| !machine.varies(it.origin)).map(|it| it.0));
        return machine.each_case([(literals, ()), (!literals, ())], |machine, ()| {
            let args = [call.args[0].within(machine.context), call.args[1].clone()];
            has_alike(machine, &call.with(&args))
        });
    }
    has_alike(machine, call)
}

/// For needles that are all literals, or all inputs.
fn has_alike(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.hint(&call.args[1], TypeHint::List);
    machine.each(&call.args[1], &mut |machine, whole| match &whole.data {
        Data::List(list) => {
            let is_sorted =
                machine.varies(whole.origin) && machine.sorts_into(whole, &call.args[0]);
            machine.without_accounting(is_sorted, |machine| {
                machine.member(&call.args[0], whole, &list.to_vec())
            })
        }
        Data::Nil => machine.member(&call.args[0], whole, &[]),
        _ => machine.call_on_variants(&call.with(&[call.args[0].clone(), whole.clone()])),
    })
}

pub(crate) fn has_api_version(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.each_list(call, 0, |machine, whole, list| {
        machine.member(&call.args[1], whole, &list.items())
    })
}

pub(crate) fn without(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.filter(call, |machine, item, _| {
        call.args[1..].iter().try_fold(Cond::FALSE, |drops, unwanted| {
            Ok(drops | machine.same_item(item, unwanted, Compare::Decided)?)
        })
    })
}

pub(crate) fn uniq(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.filter(call, |machine, item, earlier| {
        earlier.iter().try_fold(Cond::FALSE, |drops, other| {
            Ok(drops | machine.same_item(item, other, Compare::AsComputed)?)
        })
    })
}

pub(crate) fn compact(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.filter(call, |machine, item, _| Ok(!machine.test(item)))
}

pub(crate) fn sort_alpha(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    // Anything else becomes a list of one.
    machine.decide_kind(&call.args[0], "slice");
    let is_other = |it: &Value| it.as_list().is_none() && machine.varies(it.origin);
    let args = [call.args[0].clone().map_alternatives(|case| {
        is_other(case)
            .then(|| {
                vec![machine.obscured(Value::from(display(case)).with_origin(case.origin))].into()
            })
            .filter(|_| ArgumentDepth::Deep.is_plain(case))
    })];
    let call = &call.with(&args);
    machine.each_list(call, 0, |machine, whole, list| {
        let items = list.to_vec();
        let cases = items
            .iter()
            .flat_map(|item| item.alternatives(machine.context))
            .filter(|(_, case)| !case.is_missing());
        let keyed: Option<Vec<(&Str, Value)>> =
            cases.map(|(when, case)| Some((case.as_str()?, case.clone().only(when)))).collect();
        match keyed.filter(|_| !ArgumentDepth::Deep.is_plain(whole)) {
            Some(mut keyed) => {
                keyed.sort_by_key(|(key, _)| *key);
                let sorted =
                    List::new(ListKind::Strings, keyed.into_iter().map(|(_, item)| item).collect());
                Ok(Value::from(sorted)
                    .with_origin(machine.derive("sortAlpha", std::slice::from_ref(whole))))
            }
            None => machine.call_on_variants(&call.with(std::slice::from_ref(whole))),
        }
    })
}
