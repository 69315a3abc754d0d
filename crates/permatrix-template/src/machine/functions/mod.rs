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
mod serial;
mod strings;
mod truth;

use permatrix_value::Value;

use super::{Machine, Outcome};
use crate::guarded::{Call, Reach};

/// A pure function on guarded arguments, without enumerating them. It also reports what it tests.
type Shortcut = fn(&mut Machine<'_>, &Call<'_>) -> Outcome<Value>;

/// How far a function or a method looks into its arguments, and its shortcut. Any other is enumerated.
pub(super) fn treatment(name: &str) -> (Reach, Option<Shortcut>) {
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

        "Has" => (Reach::Deep, Some(lists::has_api_version)),
        "Get" | "GetBytes" | "Lines" | "Glob" => (Reach::Top, Some(comparison::file)),
        "AsMap" => (Reach::Top, None),
        _ => (Reach::Deep, None),
    }
}
