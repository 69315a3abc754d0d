//! Calls functions, on each possible combination of their arguments' alternatives.

use permatrix_functions::{ArgumentFault, Error, Function, Param};
use permatrix_value::{Cond, Data, Origin, Value};
use smallvec::SmallVec;

use super::expression::Arguments;
use super::functions::{mutation, treatment};
use super::limits::{deep_size, reading_steps, shallow_size};
use super::{Machine, RunResult, Stop, templates};
use crate::failure::{CrashCause, FailureKind};
use crate::guarded::{
    ArgumentDepth, Call, Postponed, ValueSize, VariantLimit, combinations, undecided,
};
use crate::probe::{PathStep, TypeHint};
use crate::syntax::callee::{Callee, CalleeKind, Stateful, is_test, is_unrepeatable};

impl Machine<'_> {
    pub(super) fn call(
        &mut self,
        callee: &Callee,
        receiver: Option<&Value>,
        given: Arguments<'_>,
    ) -> RunResult<Value> {
        let (count, wanted) =
            (given.count() + usize::from(receiver.is_some()), callee.params.len());
        if count < wanted || count > wanted && callee.variadic.is_none() {
            let at_least = if callee.variadic.is_some() { "at least " } else { "" };
            let (name, got) = (callee.name, given.count());
            let wanted = wanted - usize::from(receiver.is_some());
            return Err(self.crash_for(
                CrashCause::ArgumentCount,
                format!("wrong number of args for {name}: want {at_least}{wanted} got {got}"),
            ));
        }
        match callee.kind {
            CalleeKind::ShortCircuit(decisive) => self.short_circuit(decisive, given),
            CalleeKind::Stateful(function) => {
                let args = self.arguments(callee, receiver, given)?;
                self.call_stateful(function, &args)
            }
            CalleeKind::Pure(function) => {
                let (reach, shortcut) = treatment(function.name);
                let args = self.arguments(callee, receiver, given)?;
                let call = Call { function, reach, args: &args };
                match shortcut.filter(|_| self.probe.is_some() || !args.iter().all(Value::is_plain))
                {
                    Some(shortcut) => shortcut(self, &call),
                    None => self.call_on_variants(&call),
                }
            }
        }
    }

    fn call_stateful(&mut self, function: Stateful, args: &[Value]) -> RunResult<Value> {
        match function {
            Stateful::Include => templates::include(self, args),
            Stateful::Tpl => templates::tpl(self, args),
            Stateful::Required => templates::required(self, args),
            Stateful::Fail => templates::fail(self, args),
            Stateful::Lookup => templates::lookup(self, args),
            Stateful::Call => Err(self.crash("call of a non-function")),
            Stateful::Set => mutation::set(self, args),
            Stateful::Unset => mutation::unset(self, args),
            Stateful::Merge => mutation::merge(self, args),
            Stateful::MergeOverwrite => mutation::merge_overwrite(self, args),
            Stateful::DeepCopy => mutation::deep_copy(self, args),
        }
    }

    fn arguments(
        &mut self,
        callee: &Callee,
        receiver: Option<&Value>,
        given: Arguments<'_>,
    ) -> RunResult<SmallVec<[Value; 4]>> {
        let param = |index: usize| {
            callee.params.get(index).copied().or(callee.variadic).unwrap_or(Param::Any)
        };
        let mut args: SmallVec<[Value; 4]> = receiver.into_iter().cloned().collect();
        for operand in given.written {
            args.push(self.argument(operand, param(args.len()), given.dot)?);
        }
        if let Some(piped) = given.piped {
            args.push(self.pass(piped.clone(), param(args.len()))?);
        }
        Ok(args)
    }

    /// Whether a value is plain all the way down. One that is too large, or contains itself, is refused.
    pub(crate) fn check_size(&mut self, value: &Value) -> RunResult<bool> {
        if !matches!(value.data, Data::List(_) | Data::Map(_) | Data::Choice(_)) {
            return Ok(value.is_plain());
        }
        let size = ValueSize::of(value).map_err(|limit| self.limit(limit))?;
        self.spend(size.nodes / 4, 0)?;
        Ok(size.plain)
    }

    /// Runs the function's one implementation on every possible combination of plain arguments,
    /// or postpones the call if there are many.
    pub(crate) fn call_on_variants(&mut self, call: &Call<'_>) -> RunResult<Value> {
        let mut plain = true;
        for (index, arg) in call.args.iter().enumerate() {
            plain &= match call.reach.of_argument(index) {
                ArgumentDepth::Deep => self.check_size(arg)?,
                reach => reach.is_plain(arg),
            };
            if call.reach == ArgumentDepth::Deep {
                self.hint(arg, TypeHint::Printed);
            }
        }
        if plain {
            return self.apply(call.function, call.args);
        }
        self.spend(VariantLimit::EAGER.variants, 0)?;
        // A test is never postponed where it matters, since it must be accounted for.
        let may_wait = Postponed::is_safe(call) && !(self.watched && is_test(call.function.name));
        let traced: SmallVec<[Value; 4]> =
            call.args.iter().map(|arg| self.traced(arg, call)).collect();
        match combinations(
            &traced,
            call.reach,
            self.context,
            if may_wait { self.eager_limit() } else { VariantLimit::FORCED },
        ) {
            // A new map remembers where it was made.
            Ok(cases) if call.function.name == "dict" => {
                self.each_case(cases, |machine, args| machine.apply(call.function, &args))
            }
            Ok(cases) => self.apply_to_each(call.function, cases),
            Err(_) if may_wait => self.postpone(call),
            Err(why) => Ok(undecided(why)),
        }
    }

    pub(crate) fn eager_limit(&self) -> VariantLimit {
        if self.is_accounting() { VariantLimit::WATCHED } else { VariantLimit::EAGER }
    }

    /// Gives an argument the origin that its plain variants are to have.
    fn traced(&self, arg: &Value, call: &Call<'_>) -> Value {
        if matches!(call.reach, ArgumentDepth::Nothing | ArgumentDepth::First | ArgumentDepth::Keys)
        {
            return arg.clone();
        }
        arg.clone().map_alternatives(|case| {
            let origin = match case.data {
                Data::Text(_) => self.derive("toString", std::slice::from_ref(case)),
                Data::Lazy(_) if !case.origin.is_some() => {
                    self.derive("toString", std::slice::from_ref(case))
                }
                _ => self.whole_origin(case),
            };
            (origin != case.origin).then(|| case.clone().with_origin(origin))
        })
    }

    pub(crate) fn postpone(&mut self, call: &Call<'_>) -> RunResult<Value> {
        for arg in call.args {
            self.check_size(arg)?;
            self.spend(0, size_of::<Postponed>() + deep_size(arg))?;
        }
        Ok(Postponed::value(
            call,
            self.env,
            (
                self.context,
                if self.is_accounting() {
                    VariantLimit::FORCED
                } else {
                    VariantLimit::FORCED_UNWATCHED
                },
            ),
            self.derive(call.function.name, call.args),
        ))
    }

    /// Everything that any alternative of the values came from.
    pub(crate) fn joint_origin<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Origin {
        let cases = values.into_iter().flat_map(|value| value.alternatives(Cond::TRUE));
        cases.fold(Origin::NONE, |joint, (_, case)| self.either(joint, case.origin))
    }

    fn apply(&mut self, function: &Function, args: &[Value]) -> RunResult<Value> {
        match (function.call)(&self.env, args) {
            Ok(result) => self.account_for(function, args, result, Cond::TRUE),
            Err(error) => self.fail_call(function, args, error),
        }
    }

    /// Narrowing the context is the costly part of a case, and only a failure needs it.
    fn apply_to_each(
        &mut self,
        function: &Function,
        cases: Vec<(Cond, Vec<Value>)>,
    ) -> RunResult<Value> {
        let mut results = Vec::with_capacity(cases.len());
        for (when, args) in cases {
            match (function.call)(&self.env, &args) {
                Ok(result) => {
                    results.push((when, self.account_for(function, &args, result, when)?))
                }
                Err(error) => {
                    let result =
                        self.under(when, |machine| machine.fail_call(function, &args, error))?;
                    results.extend(result.map(|result| (when, result)));
                }
            }
        }
        if results.is_empty() { Err(Stop::Failed) } else { Ok(Value::choice(results)) }
    }

    /// A test that refuses made-up values is undecided instead, so that what follows it is seen.
    fn fail_call(&mut self, function: &Function, args: &[Value], error: Error) -> RunResult<Value> {
        let (message, cause) = match error {
            Error::Limit(message) => return Err(self.limit(message)),
            Error::Failed(message) => (message, None),
            Error::Argument(ArgumentFault::Nil, message) => {
                (message, Some(CrashCause::NilArgument))
            }
            Error::Argument(ArgumentFault::OutOfRange, message) => {
                (message, Some(CrashCause::OutOfRange))
            }
            Error::Argument(ArgumentFault::WrongType, message) => {
                (message, Some(CrashCause::WrongType))
            }
        };

        args.iter().for_each(|arg| self.note_required(arg));
        let call = self.derive(function.name, args);
        if is_test(function.name) && self.fails_by_chance(call) {
            return Ok(Value::truth(self.decide(call, Cond::TRUE, Cond::FALSE)));
        }
        self.doubt_failure(call, || {
            format!("no value was found with which {} succeeds here", function.name)
        });
        self.blocked.is_about_input = self.varies(call);
        Err(self.stop_for(
            FailureKind::Crash,
            cause,
            format!("error calling {}: {message}", function.name),
        ))
    }

    /// Counts the cost of a result, and traces it to the arguments.
    fn account_for(
        &mut self,
        function: &Function,
        args: &[Value],
        mut result: Value,
        here: Cond,
    ) -> RunResult<Value> {
        // What a function makes of a string alone, by parsing or splitting it, is new throughout.
        let is_new = result.as_str().is_none() && args.iter().all(|arg| arg.as_str().is_some());
        let size = if is_new { deep_size(&result) } else { shallow_size(&result) };
        self.spend(1 + reading_steps(args), size)?;
        let Some(probe) = self.probe else { return Ok(result) };
        match (function.name, &result.data) {
            // With other values, another item would stand at this position.
            ("index", Data::Choice(_)) if args.first().is_some_and(|it| self.varies(it.origin)) => {
                let origin = self.derive("index", args);
                return Ok(result.map_alternatives(|case| Some(case.clone().with_origin(origin))));
            }
            ("list" | "tuple", _) | (_, Data::Choice(_)) => {}
            ("dict", Data::Map(map)) => {
                map.set_made_when(self.context);
                for pair in args.chunks_exact(2) {
                    self.note_dict_entry(map, pair, args.len() > 2);
                }
            }
            (name, Data::Bool(truth)) if is_test(name) => {
                let test = self.derive(name, args);
                return Ok(Value::truth(self.decide(test, here, Cond::from(*truth))));
            }
            (name, _) if is_unrepeatable(name) => result.origin = probe.derive(name, args),
            // A part of the chart's own collection keeps its origin.
            _ if result.origin.is_some() && !args.iter().any(|arg| arg.origin.is_some()) => {}
            (name, _) => {
                result.origin = self.derive(name, args).or(result.origin);
                if is_new && result.origin.is_some() {
                    self.trace_parts(&result);
                }
            }
        }
        Ok(result)
    }

    /// The parts of what was parsed or split take their origins along when they are moved elsewhere.
    fn trace_parts(&self, whole: &Value) {
        let traced = |step: PathStep<'_>, part: Value| {
            let part = self.part(whole.origin, step, part);
            self.trace_parts(&part);
            part
        };
        match &whole.data {
            Data::List(list) => {
                list.replace(
                    list.to_vec().into_iter().map(|it| traced(PathStep::Item, it)).collect(),
                );
            }
            Data::Map(map) => {
                for (key, part) in map.to_vec() {
                    map.insert(key.clone(), traced(PathStep::Key(&key), part));
                }
            }
            _ => {}
        }
    }
}
