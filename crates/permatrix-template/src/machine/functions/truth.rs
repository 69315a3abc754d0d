//! Truth, and the functions that choose by it.

use permatrix_value::{Body, Cond, Data, Lazy, Piece, Text, Value};

use crate::guarded::{Call, join};
use crate::machine::{Machine, RunResult};
use crate::probe::{InputUse, TypeHint, with_guess};

pub(super) fn any_present<'a>(parts: impl Iterator<Item = &'a Value>) -> Cond {
    let mut guarded = Vec::new();
    for part in parts {
        match part.presence() {
            Cond::TRUE => return Cond::TRUE,
            when => guarded.push(when),
        }
    }
    Cond::any(guarded)
}

impl Machine<'_> {
    /// Where a value counts as true.
    pub(crate) fn truth(&mut self, value: &Value) -> Cond {
        match &value.data {
            Data::List(list) => any_present(list.items().iter()),
            Data::Map(map) => any_present(map.entries().values()),
            Data::Choice(_) => Cond::any(
                value
                    .alternatives(self.context)
                    .map(|(when, case)| when & self.truth(case))
                    .collect::<Vec<_>>(),
            ),
            Data::Lazy(lazy) => self.lazy_truth(lazy),
            Data::Text(text) => {
                let has_bytes =
                    |piece: &&Piece| piece.literal().is_some_and(|text| !text.is_empty());
                let mut filled =
                    Cond::any(text.pieces().iter().filter(has_bytes).map(|piece| piece.when));
                for piece in text.pieces() {
                    if let Body::Lazy { text, .. } = &piece.body
                        && !(piece.when & self.context).implies(filled)
                    {
                        filled |= piece.when & self.lazy_truth(text);
                    }
                }
                filled
            }
            _ => value.is_truthy().into(),
        }
    }

    fn lazy_truth(&mut self, lazy: &Lazy) -> Cond {
        if lazy.is_never_blank() {
            return Cond::TRUE;
        }
        match lazy.force() {
            Ok(value) => self.truth(&value),
            Err(why) => self.guess(&why),
        }
    }

    /// Where a value counts as true, under any values that the inputs' choices stand for.
    pub(crate) fn decided_truth(&mut self, value: &Value) -> Cond {
        let computed = self.truth(value);
        let (mut decided, context) = (computed, self.context);
        for (when, case) in value.alternatives(context) {
            let outcome = match &case.data {
                Data::Text(text) => self.decided_text(text, when, computed),
                _ => self.decide(self.whole_origin(case), when, computed),
            };
            if outcome != computed {
                decided = (decided - when) | (when & outcome);
            }
        }
        decided
    }

    /// A text is filled by its own pieces, or else by any input that it prints.
    fn decided_text(&mut self, text: &Text, here: Cond, computed: Cond) -> Cond {
        let (printed, own): (Vec<&Piece>, Vec<&Piece>) =
            text.pieces().iter().partition(|piece| piece.origin.is_some());
        let own = own.into_iter().filter(|piece| piece.literal().is_some());
        let certain = Cond::any(own.map(|piece| piece.when));
        if printed.is_empty() || (self.context & here).implies(certain) {
            return computed;
        }
        let mut filled = computed - Cond::any(printed.iter().map(|piece| piece.when));
        for piece in printed {
            let test = self.derive("printed", &[Value::from("?").with_origin(piece.origin)]);
            filled |= piece.when & self.decide(test, here & piece.when, computed);
        }
        filled | certain
    }

    /// The truth of a value that decides a branch.
    pub(crate) fn test(&mut self, value: &Value) -> Cond {
        if self.probe.is_none() {
            return self.truth(value);
        }
        let truth = self.decided_truth(value);
        for (_, case) in value.alternatives(Cond::TRUE).filter(|(_, case)| case.as_bool().is_some())
        {
            self.notice(case.origin, || InputUse::Like(TypeHint::Bool));
        }
        with_guess(truth, self.notice_all(value, &InputUse::Truth))
    }

    /// `given` where it is not empty, and `fallback` elsewhere.
    fn or_else(&mut self, given: &Value, fallback: Value) -> Value {
        if let Some(shape) =
            fallback.alternatives(self.context).find_map(|(_, case)| shape_of(case))
        {
            self.hint(given, shape);
        }
        let filled =
            with_guess(self.decided_truth(given), self.notice_all(given, &InputUse::Fallback));
        if self.context.implies(filled) {
            return given.clone();
        }
        if !self.context.intersects(filled) {
            // Whatever is done with the fallback would be done with the input, were it set.
            return self.in_place_of(fallback, self.joint_origin([given]));
        }
        Value::either(filled, given.clone(), fallback)
    }
}

fn shape_of(value: &Value) -> Option<TypeHint> {
    match value.data {
        Data::Bool(_) => Some(TypeHint::Bool),
        Data::Int(_) | Data::Int64(_) | Data::Float(_) => Some(TypeHint::Number),
        Data::Str(_) | Data::Text(_) => Some(TypeHint::Text),
        Data::List(_) => Some(TypeHint::List),
        Data::Map(_) => Some(TypeHint::Map),
        _ => None,
    }
}

pub(crate) fn not(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    Ok(Value::truth(!machine.test(&call.args[0])))
}

pub(crate) fn all(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    Ok(Value::truth(Cond::all(call.args.iter().map(|arg| machine.test(arg)))))
}

pub(crate) fn any(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    Ok(Value::truth(Cond::any(call.args.iter().map(|arg| machine.test(arg)))))
}

pub(crate) fn default(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let fallback = call.args[0].clone();
    Ok(match call.args.get(1) {
        Some(given) => machine.or_else(given, fallback),
        None => fallback,
    })
}

pub(crate) fn coalesce(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    Ok(call.args.iter().rev().fold(Value::NIL, |later, given| machine.or_else(given, later)))
}

pub(crate) fn ternary(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let (then, otherwise, truth) = (&call.args[0], &call.args[1], machine.test(&call.args[2]));
    Ok(match (machine.context.intersects(truth), machine.context.implies(truth)) {
        (false, _) => otherwise.clone(),
        (true, true) => then.clone(),
        (true, false) => join(truth, then.clone(), otherwise.clone()),
    })
}
