//! What each function can give, by the forms of its arguments.

use permatrix_value::Str;

use super::forms::{ANY, EMPTY, Form, FormId, Forms, LINE, Spread, YAML};

/// `width` is the first argument, if that is a literal number.
pub(super) fn result(
    forms: &mut Forms,
    name: &str,
    arguments: &[FormId],
    width: Option<i64>,
) -> FormId {
    let last = arguments.last().copied().unwrap_or(LINE);
    let first = arguments.first().copied().unwrap_or(LINE);
    match name {
        "indent" | "nindent" => {
            let text = match width {
                Some(1..) => forms.indented(last),
                Some(0) => last,
                _ => ANY,
            };
            let start = if name == "nindent" { forms.literal("\n") } else { EMPTY };
            forms.sequence(vec![start, text])
        }
        "trim" if indented(forms, last).is_some() => {
            let rest = forms.indented(last);
            forms.sequence(vec![LINE, rest])
        }
        // Only the chart's own text is expected to hold an action that prints lines.
        "tpl" if indented(forms, first).is_some_and(|spread| spread < Spread::Any) => first,

        "quote" | "toJson" | "mustToJson" | "toRawJson" | "mustToRawJson" | "b64enc" | "b32enc"
        | "sha1sum" | "sha256sum" | "sha512sum" | "adler32sum" | "urlquery" | "nospace" | "not"
        | "empty" | "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "len" | "int" | "int64"
        | "float64" | "atoi" | "has" | "hasKey" | "contains" | "hasPrefix" | "hasSuffix"
        | "regexMatch" | "kindIs" | "kindOf" | "typeIs" | "typeOf" | "keys" => LINE,
        "fail" => EMPTY,
        "toYaml" | "mustToYaml" | "toYamlPretty" => match forms.spread(last) {
            Spread::Line => YAML,
            Spread::Yaml => built_yaml(forms),
            Spread::Any => ANY,
        },
        // What was parsed counts as a value.
        "fromYaml" | "fromYamlArray" => LINE,
        // What a value decodes to is a value.
        "b64dec" | "b32dec" if last == LINE => LINE,
        // These make line breaks that no argument shows.
        "println" | "wrap" | "wrapWith" | "toPrettyJson" | "mustToPrettyJson" | "toToml"
        | "mustToToml" | "b64dec" | "b32dec" | "decryptAES" | "urlParse" | "buildCustomCert" => ANY,
        _ if name.starts_with("gen") => ANY,

        "default" | "coalesce" | "and" | "or" => forms.one_of(arguments.to_vec()),
        "ternary" => forms.one_of(arguments.iter().take(2).copied().collect()),
        "required" | "toString" | "deepCopy" => last,
        // A space comes only between two operands that are no strings, and so within unknown text.
        "print" => forms.sequence(arguments.to_vec()),
        "printf" => printf(forms, arguments).unwrap_or(ANY),
        // The context only lends its entries, which count as values.
        "tpl" => forms.blurred(&[first]),

        "dict" => dict(forms, arguments),
        "set" => {
            let entry = dict(forms, arguments.get(1..).unwrap_or_default());
            forms.merged(&[first, entry])
        }
        "merge" | "mergeOverwrite" => forms.merged(arguments),
        "unset" | "pick" | "omit" => first,
        "index" | "get" => arguments.iter().skip(1).fold(first, |whole, key| {
            let key = forms.as_literal(*key).cloned();
            forms.part(whole, key.as_ref())
        }),
        _ => forms.blurred(arguments),
    }
}

/// A serialised map that the chart built: its later keys stand in column 0.
fn built_yaml(forms: &mut Forms) -> FormId {
    let start = forms.literal("\n");
    forms.sequence(vec![YAML, start, YAML])
}

/// The spread of the text that was given to `indent` or `nindent`, if this is their result.
fn indented(forms: &Forms, id: FormId) -> Option<Spread> {
    match &**forms.get(id) {
        Form::Indented(spread) => Some(*spread),
        Form::Sequence(parts) => match parts[..] {
            [start, text] if forms.as_literal(start)? == "\n" => indented(forms, text),
            _ => None,
        },
        _ => None,
    }
}

fn dict(forms: &mut Forms, arguments: &[FormId]) -> FormId {
    let pairs = arguments.chunks_exact(2).filter(|pair| forms.spread(pair[1]) > Spread::Line);
    let entries: Option<Vec<(Str, FormId)>> =
        pairs.map(|pair| Some((forms.as_literal(pair[0])?.clone(), pair[1]))).collect();
    match entries {
        Some(entries) => forms.map(entries),
        None => forms.blurred(arguments),
    }
}

/// `None` if a verb can make any character.
fn printf(forms: &mut Forms, arguments: &[FormId]) -> Option<FormId> {
    let (format, values) = arguments.split_first()?;
    let Some(format) = forms.as_literal(*format).cloned() else {
        return Some(forms.blurred(arguments));
    };
    let mut pieces = format.split(|byte| *byte == b'%');
    let mut parts = vec![forms.literal(pieces.next()?)];
    let (mut values, mut is_plain) = (values.iter(), true);
    for piece in pieces {
        match (piece.split_first(), values.next()) {
            (Some((b's' | b'v', rest)), Some(value)) => parts.extend([*value, forms.literal(rest)]),
            (Some((b'd' | b'q', rest)), Some(_)) => parts.extend([LINE, forms.literal(rest)]),
            _ if piece.iter().find(|byte| byte.is_ascii_alphabetic()) == Some(&b'c') => {
                return None;
            }
            _ => is_plain = false,
        }
    }
    let is_plain = is_plain && values.next().is_none();
    Some(if is_plain { forms.sequence(parts) } else { forms.blurred(arguments) })
}
