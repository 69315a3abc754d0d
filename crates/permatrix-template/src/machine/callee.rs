//! What a function name means to the interpreter.

use permatrix_functions::{Function, Param};
use permatrix_value::{Helm, Value};

use super::call::Call;
use super::{Machine, Outcome, templates};
use crate::guarded::{Reach, comparison, lists, maps, mutation, serial, strings, truth};

/// A function that needs the interpreter's state.
type Stateful = fn(&mut Machine<'_>, &[Value]) -> Outcome<Value>;
/// A pure function on guarded arguments, without enumerating them. It also reports what it tests.
pub(crate) type Shortcut = fn(&mut Machine<'_>, &Call<'_>) -> Outcome<Value>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Body {
    /// `and` and `or`, with the truth that ends them.
    ShortCircuit(bool),
    Stateful(Stateful),
    Pure(&'static Function, Reach, Option<Shortcut>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Callee {
    pub name: &'static str,
    pub(super) params: &'static [Param],
    pub(super) variadic: Option<Param>,
    pub(super) body: Body,
}

impl Callee {
    pub fn named(name: &str, helm: Helm) -> Option<Callee> {
        use Param::{Any, Map, Str};
        let own = |name, params, variadic, body| Some(Callee { name, params, variadic, body });
        let stateful = |name, params, variadic, function: Stateful| {
            own(name, params, variadic, Body::Stateful(function))
        };
        match name {
            "and" => own("and", &[Any], Some(Any), Body::ShortCircuit(false)),
            "or" => own("or", &[Any], Some(Any), Body::ShortCircuit(true)),
            "include" => stateful("include", &[Str, Any], None, templates::include),
            "tpl" => stateful("tpl", &[Str, Any], None, templates::tpl),
            "required" => stateful("required", &[Str, Any], None, templates::required),
            "fail" => stateful("fail", &[Str], None, templates::fail),
            "lookup" => stateful("lookup", &[Str, Str, Str, Str], None, templates::lookup),
            "call" => stateful("call", &[Any], Some(Any), |machine, _| {
                Err(machine.crash("call of a non-function"))
            }),
            "set" => stateful("set", &[Map, Str, Any], None, mutation::set),
            "unset" => stateful("unset", &[Map, Str], None, mutation::unset),
            "merge" | "mustMerge" => stateful("merge", &[Map], Some(Map), mutation::merge),
            "mergeOverwrite" | "mustMergeOverwrite" => {
                stateful("mergeOverwrite", &[Map], Some(Map), mutation::merge_overwrite)
            }
            "deepCopy" | "mustDeepCopy" => stateful("deepCopy", &[Any], None, mutation::deep_copy),
            _ => permatrix_functions::lookup(name, helm)
                .map(|function| Callee::pure(function, treatment(name))),
        }
    }

    pub(super) fn method(function: &'static Function) -> Callee {
        let treatment: Treatment = match function.name {
            "Has" => (Reach::Deep, Some(lists::has_api_version)),
            "Get" | "GetBytes" | "Lines" | "Glob" => (Reach::Top, Some(comparison::file)),
            "AsMap" => (Reach::Top, None),
            _ => (Reach::Deep, None),
        };
        Callee::pure(function, treatment)
    }

    pub(super) fn is_stateful(&self) -> bool {
        matches!(self.body, Body::Stateful(_))
    }

    fn pure(function: &'static Function, (reach, shortcut): Treatment) -> Callee {
        let Function { name, params, variadic, .. } = *function;
        Callee { name, params, variadic, body: Body::Pure(function, reach, shortcut) }
    }
}

type Treatment = (Reach, Option<Shortcut>);

/// How far a function looks into its arguments, and its shortcut. Any other function is enumerated.
fn treatment(name: &str) -> Treatment {
    match name {
        "not" | "empty" => (Reach::Top, Some(truth::not)),
        "all" => (Reach::Top, Some(truth::all)),
        "any" => (Reach::Top, Some(truth::any)),
        "default" => (Reach::Top, Some(truth::default)),
        "coalesce" => (Reach::Top, Some(truth::coalesce)),
        "ternary" => (Reach::Top, Some(truth::ternary)),

        "eq" | "ne" => (Reach::Top, Some(comparison::equal)),
        "deepEqual" => (Reach::Deep, Some(comparison::equal)),
        "lt" | "le" | "gt" | "ge" => (Reach::Top, Some(comparison::order)),
        "semverCompare" => (Reach::Top, Some(comparison::version)),
        "contains" | "hasPrefix" | "hasSuffix" => (Reach::Top, Some(comparison::substring)),
        "regexMatch" | "mustRegexMatch" => (Reach::Top, None),
        "kindIs" | "kindOf" | "typeIs" | "typeIsLike" | "typeOf" => {
            (Reach::Top, Some(comparison::kind))
        }

        "list" | "tuple" => (Reach::Nothing, None),
        "append" | "mustAppend" | "push" | "mustPush" | "prepend" | "mustPrepend" => {
            (Reach::First, Some(lists::moved))
        }
        "concat" => (Reach::Top, Some(lists::concat)),
        "reverse" | "mustReverse" => (Reach::Top, Some(lists::moved)),
        "first" | "mustFirst" | "last" | "mustLast" => (Reach::Shape, Some(lists::end)),
        "rest" | "mustRest" | "initial" | "mustInitial" => (Reach::Shape, Some(lists::moved)),
        "slice" | "mustSlice" | "chunk" | "mustChunk" => (Reach::Shape, None),
        "len" => (Reach::Shape, Some(lists::len)),
        "has" | "mustHas" => (Reach::Deep, Some(lists::has)),
        "without" | "mustWithout" => (Reach::Deep, Some(lists::without)),
        "uniq" | "mustUniq" => (Reach::Deep, Some(lists::uniq)),
        "compact" | "mustCompact" => (Reach::Deep, Some(lists::compact)),
        "sortAlpha" => (Reach::Deep, Some(lists::sort_alpha)),

        "dict" => (Reach::Keys, None),
        "pick" | "omit" => (Reach::Top, Some(maps::subset)),
        "get" => (Reach::Top, Some(maps::get)),
        "hasKey" => (Reach::Top, Some(maps::has_key)),
        "index" => (Reach::Top, Some(maps::index)),
        "dig" => (Reach::Top, Some(maps::dig)),
        "pluck" => (Reach::Top, Some(maps::pluck)),
        "keys" => (Reach::Top, Some(maps::keys)),
        "values" => (Reach::Top, Some(maps::values)),

        "indent" | "nindent" => (Reach::Top, Some(strings::indent)),
        "trim" => (Reach::Top, Some(strings::trim)),
        "trimPrefix" | "trimSuffix" => (Reach::Top, Some(strings::trim_affix)),
        "toString" | "print" => (Reach::Deep, Some(strings::print)),
        "printf" => (Reach::Deep, Some(strings::printf)),
        "join" => (Reach::Deep, Some(strings::join)),
        "sha1sum" | "sha256sum" | "sha512sum" | "adler32sum" => (Reach::Top, Some(strings::hash)),

        "toYaml" | "mustToYaml" | "toYamlPretty" | "toJson" | "mustToJson" | "toRawJson"
        | "mustToRawJson" | "toPrettyJson" | "mustToPrettyJson" => {
            (Reach::Deep, Some(serial::write))
        }
        "fromYaml" | "fromYamlArray" | "fromJson" | "fromJsonArray" | "mustFromJson" => {
            (Reach::Top, Some(serial::read))
        }
        _ => (Reach::Deep, None),
    }
}
