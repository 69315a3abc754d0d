//! Comparisons. Each tells the probe what an input was compared with.

use permatrix_value::{Cond, Data, Text, Undecided, Value};

use crate::guarded::{Call, text_search, undecided};
use crate::machine::{Machine, RunResult};
use crate::probe::{InputUse, with_guess};

impl Machine<'_> {
    /// Reports that `left` and `right` meet. An input is tested against the other side; of two inputs, the left.
    pub(super) fn notice_pair(
        &mut self,
        left: &Value,
        right: &Value,
        usage: impl Fn(&Value) -> Option<InputUse>,
    ) -> Cond {
        let mut guess = Cond::FALSE;
        if self.probe.is_none() {
            return guess;
        }
        for (left_when, left) in left.alternatives(self.context) {
            for (right_when, right) in right.alternatives(self.context) {
                let (input, other) =
                    if self.has_inputs(left.origin) { (left, right) } else { (right, left) };
                if let Some(usage) =
                    usage(other).filter(|_| input.origin.is_some() && !self.varies(other.origin))
                {
                    let differs = self.notice(input.origin, || usage);
                    guess |= differs & left_when & right_when;
                }
            }
        }
        guess
    }

    /// The result of a test, reversed where the probe guesses.
    fn guessed(&mut self, result: RunResult<Value>, guess: Cond) -> RunResult<Value> {
        match guess {
            Cond::FALSE => result,
            _ => Ok(Value::truth(with_guess(
                result.map_or(Cond::FALSE, |result| self.truth(&result)),
                guess,
            ))),
        }
    }
}

pub(super) fn equals_usage(other: &Value) -> Option<InputUse> {
    match other.data {
        Data::Nil | Data::Missing => Some(InputUse::Presence),
        Data::Bool(_) | Data::Int(_) | Data::Int64(_) | Data::Float(_) | Data::Str(_) => {
            Some(InputUse::Equals(other.clone()))
        }
        Data::List(_) | Data::Map(_) => Some(InputUse::Truth),
        _ => None,
    }
}

impl Machine<'_> {
    fn scanned(&mut self, call: &Call<'_>, result: Result<Cond, Undecided>) -> Value {
        result.map_or_else(undecided, |computed| Value::truth(self.decide_call(call, computed)))
    }
}

pub(crate) fn equal(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let others = call.args.get(1..).unwrap_or_default();
    let guess = Cond::any(
        others.iter().map(|other| machine.notice_pair(&call.args[0], other, equals_usage)),
    );
    let result = match call.args {
        [Value { data: Data::Text(text), .. }, Value { data: Data::Str(wanted), .. }]
        | [Value { data: Data::Str(wanted), .. }, Value { data: Data::Text(text), .. }] => {
            let equal = text_search::equals(text, wanted, machine.context);
            Ok(machine.scanned(
                call,
                equal.map(|equal| if call.function.name == "ne" { !equal } else { equal }),
            ))
        }
        _ => machine.call_on_variants(call),
    };
    machine.guessed(result, guess)
}

pub(crate) fn order(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let guess = machine.notice_pair(&call.args[0], &call.args[1], |other| match &other.data {
        Data::Int(number) | Data::Int64(number) => Some(InputUse::Compared(*number as f64)),
        Data::Float(number) => Some(InputUse::Compared(*number)),
        Data::Str(text) => text.text().parse().ok().map(InputUse::Compared),
        _ => None,
    });
    let result = machine.call_on_variants(call);
    machine.guessed(result, guess)
}

/// A test of the second argument, described by the first.
fn test_by_string(
    machine: &mut Machine<'_>,
    call: &Call<'_>,
    usages: impl Fn(&Value) -> Vec<InputUse>,
    result: impl FnOnce(&mut Machine<'_>) -> RunResult<Value>,
) -> RunResult<Value> {
    let tests = call.args[0].alternatives(machine.context).flat_map(|(_, test)| usages(test));
    let guess =
        Cond::any(tests.map(|usage| machine.notice_all(&call.args[1], &usage)).collect::<Vec<_>>());
    let result = result(machine);
    machine.guessed(result, guess)
}

pub(crate) fn version(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let usages = |constraint: &Value| {
        constraint.as_str().cloned().map(InputUse::Version).into_iter().collect()
    };
    test_by_string(machine, call, usages, |machine| machine.call_on_variants(call))
}

pub(crate) fn substring(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    // A test for `{{` asks whether a value is a template, which is no mode of its own.
    let asks_for_template = call.args[0].as_str().is_some_and(|text| text.starts_with(b"{{"));
    machine.without_accounting(asks_for_template, |machine| {
        find_part(machine, call, !asks_for_template)
    })
}

fn find_part(machine: &mut Machine<'_>, call: &Call<'_>, is_mode: bool) -> RunResult<Value> {
    let usages = |part: &Value| {
        let literal = part.as_str().filter(|_| is_mode && !part.origin.is_some());
        literal.cloned().map(InputUse::Substring).into_iter().collect()
    };
    test_by_string(machine, call, usages, |machine| {
        let is_guarded_text =
            |(_, case): (Cond, &Value)| matches!(case.data, Data::Text(_) | Data::Lazy(_));
        let Some(part) = call.args[0]
            .as_str()
            .filter(|_| call.args[1].alternatives(machine.context).any(is_guarded_text))
        else {
            return machine.call_on_variants(call);
        };
        let test = match call.function.name {
            "hasPrefix" => text_search::starts_with,
            "hasSuffix" => text_search::ends_with,
            _ => text_search::contains,
        };
        let text = Text::from(machine.pieces(&call.args[1])?);
        Ok(machine.scanned(call, test(&text, part, machine.context)))
    })
}

pub(crate) fn kind(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let mut args = call.args.to_vec();
    let Some(tested) = args.pop() else { return machine.call_on_variants(call) };
    let guess = match args.first().and_then(Value::as_str).map(|kind| kind.as_bytes()) {
        Some(b"invalid" | b"<nil>") => machine.notice_all(&tested, &InputUse::Presence),
        Some(b"bool") => machine.notice_all(&tested, &InputUse::Equals(true.into())),
        _ => Cond::FALSE,
    };
    // Any text is a string, whatever its variants.
    args.push(tested.map_alternatives(|case| match &case.data {
        Data::Text(_) => Some("".into()),
        Data::Lazy(lazy) if lazy.serialized().is_some() => Some("".into()),

        _ => None,
    }));
    let result = machine.call_on_variants(&call.with(&args));
    machine.guessed(result, guess)
}

/// The methods of `.Files` that take a path.
pub(crate) fn file(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let [files, path] = call.args else { return machine.call_on_variants(call) };
    machine.each(path, &mut |machine, path| {
        if call.function.name == "Glob" && machine.varies(path.origin) {
            machine
                .give_up(&Undecided::new("the pattern is computed, and could match other files"));
        }
        let existing = || match files.as_map().filter(|_| call.function.name != "Glob") {
            Some(files) => files.entries().keys().cloned().collect(),
            None => Vec::new(),
        };
        let paths = machine.possible_names(path, existing);
        // The content is the chart's, though an input chose it.
        machine.each_case(paths, |machine, path| {
            machine.call_on_variants(&call.with(&[files.clone(), Value::new(path.data)]))
        })
    })
}
