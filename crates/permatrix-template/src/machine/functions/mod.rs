//! Functions on values that differ between configurations.
//!
//! Any pure function can be run on each combination of its arguments' alternatives. The modules here
//! add shortcuts for the functions that only test or rearrange, so that `n` independent items cost `n`
//! and not `2^n`. The functions that change a map are here too.

mod comparison;
pub(super) mod computed_keys;
pub(super) mod lists;
mod maps;
pub(super) mod mutation;
mod serialization;
mod strings;
mod truth;

use permatrix_value::Value;

use super::{Machine, RunResult};
use crate::guarded::{ArgumentDepth, Call};

/// A pure function on guarded arguments, without enumerating them. It also reports what it tests.
type Shortcut = fn(&mut Machine<'_>, &Call<'_>) -> RunResult<Value>;

/// How far a function or a method looks into its arguments, and its shortcut. Any other is enumerated.
pub(super) fn treatment(name: &str) -> (ArgumentDepth, Option<Shortcut>) {
    match name {
        "not" | "empty" => (ArgumentDepth::Top, Some(truth::not)),
        "all" => (ArgumentDepth::Top, Some(truth::all)),
        "any" => (ArgumentDepth::Top, Some(truth::any)),
        "default" => (ArgumentDepth::Top, Some(truth::default)),
        "coalesce" => (ArgumentDepth::Top, Some(truth::coalesce)),
        "ternary" => (ArgumentDepth::Top, Some(truth::ternary)),

        "eq" | "ne" => (ArgumentDepth::Top, Some(comparison::equal)),
        "deepEqual" => (ArgumentDepth::Deep, Some(comparison::equal)),
        "lt" | "le" | "gt" | "ge" => (ArgumentDepth::Top, Some(comparison::order)),
        "semverCompare" => (ArgumentDepth::Top, Some(comparison::version)),
        "contains" | "hasPrefix" | "hasSuffix" => (ArgumentDepth::Top, Some(comparison::substring)),
        "regexMatch" | "mustRegexMatch" => (ArgumentDepth::Top, None),
        "kindIs" | "kindOf" | "typeIs" | "typeIsLike" | "typeOf" => {
            (ArgumentDepth::Top, Some(comparison::kind))
        }

        "list" | "tuple" => (ArgumentDepth::Nothing, None),
        "append" | "mustAppend" | "push" | "mustPush" | "prepend" | "mustPrepend" => {
            (ArgumentDepth::First, Some(lists::moved))
        }
        "concat" => (ArgumentDepth::Top, Some(lists::concat)),
        "reverse" | "mustReverse" => (ArgumentDepth::Top, Some(lists::moved)),
        "first" | "mustFirst" | "last" | "mustLast" => (ArgumentDepth::Members, Some(lists::end)),
        "rest" | "mustRest" | "initial" | "mustInitial" => {
            (ArgumentDepth::Members, Some(lists::moved))
        }
        "slice" | "mustSlice" | "chunk" | "mustChunk" => (ArgumentDepth::Members, None),
        "len" => (ArgumentDepth::Members, Some(lists::len)),
        "has" | "mustHas" => (ArgumentDepth::Deep, Some(lists::has)),
        "without" | "mustWithout" => (ArgumentDepth::Deep, Some(lists::without)),
        "uniq" | "mustUniq" => (ArgumentDepth::Deep, Some(lists::uniq)),
        "compact" | "mustCompact" => (ArgumentDepth::Deep, Some(lists::compact)),
        "sortAlpha" => (ArgumentDepth::Deep, Some(lists::sort_alpha)),

        "dict" => (ArgumentDepth::Keys, None),
        "pick" | "omit" => (ArgumentDepth::Top, Some(maps::subset)),
        "get" => (ArgumentDepth::Top, Some(maps::get)),
        "hasKey" => (ArgumentDepth::Top, Some(maps::has_key)),
        "index" => (ArgumentDepth::Top, Some(maps::index)),
        "dig" => (ArgumentDepth::Top, Some(maps::dig)),
        "pluck" => (ArgumentDepth::Top, Some(maps::pluck)),
        "keys" => (ArgumentDepth::Top, Some(maps::keys)),
        "values" => (ArgumentDepth::Top, Some(maps::values)),

        "indent" | "nindent" => (ArgumentDepth::Top, Some(strings::indent)),
        "trim" => (ArgumentDepth::Top, Some(strings::trim)),
        "trimPrefix" | "trimSuffix" => (ArgumentDepth::Top, Some(strings::trim_affix)),
        "toString" | "print" => (ArgumentDepth::Deep, Some(strings::print)),
        "printf" => (ArgumentDepth::Deep, Some(strings::printf)),
        "join" => (ArgumentDepth::Deep, Some(strings::join)),
        "sha1sum" | "sha256sum" | "sha512sum" | "adler32sum" => {
            (ArgumentDepth::Top, Some(strings::hash))
        }

        "toYaml" | "mustToYaml" | "toYamlPretty" | "toJson" | "mustToJson" | "toRawJson"
        | "mustToRawJson" | "toPrettyJson" | "mustToPrettyJson" => {
            (ArgumentDepth::Deep, Some(serialization::write))
        }
        "fromYaml" | "fromYamlArray" | "fromJson" | "fromJsonArray" | "mustFromJson" => {
            (ArgumentDepth::Top, Some(serialization::read))
        }

        "Has" => (ArgumentDepth::Deep, Some(lists::has_api_version)),
        "Get" | "GetBytes" | "Lines" | "Glob" => (ArgumentDepth::Top, Some(comparison::file)),
        "AsMap" => (ArgumentDepth::Top, None),
        _ => (ArgumentDepth::Deep, None),
    }
}
