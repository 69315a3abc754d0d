//! What the name of a function stands for.

use permatrix_functions::{Function, Param};
use permatrix_value::Helm;

/// A function that needs the interpreter's state.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stateful {
    Include,
    Tpl,
    Required,
    Fail,
    Lookup,
    Call,
    Set,
    Unset,
    Merge,
    MergeOverwrite,
    DeepCopy,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum CalleeKind {
    /// `and` and `or`, with the truth that ends them.
    ShortCircuit(bool),
    Stateful(Stateful),
    Pure(&'static Function),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Callee {
    pub name: &'static str,
    pub params: &'static [Param],
    pub variadic: Option<Param>,
    pub kind: CalleeKind,
}

impl Callee {
    pub fn named(name: &str, helm: Helm) -> Option<Callee> {
        use Param::{Any, Map, Str};
        let own = |name, params, variadic, kind| Some(Callee { name, params, variadic, kind });
        let stateful = |name, params, variadic, function| {
            own(name, params, variadic, CalleeKind::Stateful(function))
        };
        match name {
            "and" => own("and", &[Any], Some(Any), CalleeKind::ShortCircuit(false)),
            "or" => own("or", &[Any], Some(Any), CalleeKind::ShortCircuit(true)),
            "include" => stateful("include", &[Str, Any], None, Stateful::Include),
            "tpl" => stateful("tpl", &[Str, Any], None, Stateful::Tpl),
            "required" => stateful("required", &[Str, Any], None, Stateful::Required),
            "fail" => stateful("fail", &[Str], None, Stateful::Fail),
            "lookup" => stateful("lookup", &[Str, Str, Str, Str], None, Stateful::Lookup),
            "call" => stateful("call", &[Any], Some(Any), Stateful::Call),
            "set" => stateful("set", &[Map, Str, Any], None, Stateful::Set),
            "unset" => stateful("unset", &[Map, Str], None, Stateful::Unset),
            "merge" | "mustMerge" => stateful("merge", &[Map], Some(Map), Stateful::Merge),
            "mergeOverwrite" | "mustMergeOverwrite" => {
                stateful("mergeOverwrite", &[Map], Some(Map), Stateful::MergeOverwrite)
            }
            "deepCopy" | "mustDeepCopy" => stateful("deepCopy", &[Any], None, Stateful::DeepCopy),
            _ => permatrix_functions::lookup(name, helm).map(Callee::pure),
        }
    }

    pub fn pure(function: &'static Function) -> Callee {
        let Function { name, params, variadic, .. } = *function;
        Callee { name, params, variadic, kind: CalleeKind::Pure(function) }
    }

    pub fn is_stateful(&self) -> bool {
        matches!(self.kind, CalleeKind::Stateful(_))
    }

    pub fn changes_a_map(&self) -> bool {
        use Stateful::{Merge, MergeOverwrite, Set, Unset};
        matches!(self.kind, CalleeKind::Stateful(Set | Unset | Merge | MergeOverwrite))
    }
}

/// Whether the function answers yes or no, rather than handing on a value that may be a boolean.
pub(crate) fn is_test(function: &str) -> bool {
    matches!(function, "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "contains" | "deepEqual")
        || ["has", "mustHas", "kindIs", "typeIs"].iter().any(|it| function.starts_with(it))
        || ["Match", "Compare", "sAbs"].iter().any(|it| function.ends_with(it))
}

/// Whether the function gives another result at each render.
pub fn is_unrepeatable(function: &str) -> bool {
    matches!(function, "uuidv4" | "shuffle" | "now" | "ago" | "getHostByName")
        || function.starts_with("rand")
}
