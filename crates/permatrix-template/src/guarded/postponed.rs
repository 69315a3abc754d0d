//! A call with too many combinations to run unless its result is needed.

use std::cell::OnceCell;
use std::rc::Rc;

use permatrix_functions::{Env, Function};
use permatrix_value::{Body, Cond, Data, Deferred, Lazy, Origin, Undecided, Value};

use super::call::Call;
use super::expand::{ArgumentDepth, VariantLimit, combinations};

/// How many postponed calls may wait on each other. Forcing them recurses.
const MAX_CHAIN: usize = 200;

#[derive(Debug)]
pub(crate) struct Postponed {
    function: &'static Function,
    reach: ArgumentDepth,
    args: Vec<Value>,
    env: Env,
    context: Cond,
    origin: Origin,
    budget: VariantLimit,
    one_line: bool,
    result: OnceCell<Result<Value, Undecided>>,
}

pub(crate) fn undecided(why: Undecided) -> Value {
    Value::from(Rc::new(why) as Lazy)
}

impl Postponed {
    /// Whether the call gives the same result later. A map that is only passed on must stay that very map.
    pub fn is_safe(call: &Call<'_>) -> bool {
        let is_scalar =
            |(_, case): (Cond, &Value)| !matches!(case.data, Data::Map(_) | Data::List(_));
        call.reach == ArgumentDepth::Deep
            || call.args.iter().flat_map(|arg| arg.alternatives(Cond::TRUE)).all(is_scalar)
    }

    pub fn value(
        call: &Call<'_>,
        env: Env,
        (context, budget): (Cond, VariantLimit),
        origin: Origin,
    ) -> Value {
        let name = call.function.name;
        let adds_lines =
            ["nindent", "println", "wrap", "wrapWith", "b64dec", "b32dec", "toToml", "mustToToml"]
                .contains(&name)
                || ["Yaml", "YAML", "Pretty", "from", "From", "gen"]
                    .iter()
                    .any(|part| name.contains(part));
        let removes_lines = is_hash(name)
            || ["quote", "b64enc", "b32enc"].contains(&name)
            || name.ends_with("Json");
        let postponed = Postponed {
            function: call.function,
            reach: call.reach,
            args: call.args.iter().map(Value::deep_copy).collect(),
            env,
            context,
            origin,
            budget,
            one_line: !adds_lines && (removes_lines || call.args.iter().all(is_one_line)),
            result: OnceCell::new(),
        };
        Value::from(Rc::new(postponed) as Lazy).with_origin(origin)
    }

    fn run(&self) -> Result<Value, Undecided> {
        thread_local!(static CHAIN: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
        if CHAIN.get() > MAX_CHAIN {
            return Err(Undecided::new(format!(
                "more than {MAX_CHAIN} calls on varying values build on each other"
            )));
        }
        CHAIN.set(CHAIN.get() + 1);
        let cases = combinations(&self.args, self.reach, self.context, self.budget);
        CHAIN.set(CHAIN.get() - 1);
        // A combination on which the function fails does not render, so it needs no result.
        let result = |(when, args): (Cond, Vec<Value>)| {
            let value = (self.function.call)(&self.env, &args).ok()?;
            Some((when, Value { origin: value.origin.or(self.origin), ..value }))
        };
        Ok(Value::choice(cases?.into_iter().filter_map(result)))
    }
}

impl Drop for Postponed {
    fn drop(&mut self) {
        permatrix_value::drop_iteratively(std::mem::take(&mut self.args));
    }
}

impl Deferred for Postponed {
    fn force(&self) -> Result<Value, Undecided> {
        self.result.get_or_init(|| self.run()).clone()
    }

    fn ingredients(&self) -> &[Value] {
        &self.args
    }

    fn is_one_line(&self) -> bool {
        self.one_line
    }

    fn is_hash(&self) -> bool {
        is_hash(self.function.name)
    }

    fn is_never_blank(&self) -> bool {
        is_hash(self.function.name)
            || self.function.name.ends_with("Json") && self.function.name.contains("to")
    }
}

fn is_hash(name: &str) -> bool {
    name.ends_with("sum")
}

fn is_one_line(value: &Value) -> bool {
    match &value.data {
        Data::Str(text) | Data::Bytes(text) => !text.contains(&b'\n'),
        Data::List(list) => list.items().iter().all(is_one_line),
        Data::Map(map) => {
            map.entries().iter().all(|(key, entry)| !key.contains(&b'\n') && is_one_line(entry))
        }
        Data::Choice(choice) => choice.alternatives().iter().all(|(_, case)| is_one_line(case)),
        Data::Lazy(lazy) => lazy.is_one_line(),
        Data::Text(text) => text.pieces().iter().all(|piece| match &piece.body {
            Body::Source(text) | Body::Printed(text) => !text.contains(&b'\n'),
            Body::Lazy { text, .. } => text.is_one_line(),
        }),
        Data::Record(_) => false,
        _ => true,
    }
}
