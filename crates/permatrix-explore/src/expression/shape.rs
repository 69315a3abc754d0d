//! One spelling for tests that ask the same, and which tests samples can be trusted with.

use super::Expression;
use crate::path::ValuesPath;

/// They keep a value's type or spelling recognisable, so that equality can be worked backwards.
const RESPELLINGS: [&str; 16] = [
    "toString",
    "print",
    "printf",
    "quote",
    "squote",
    "lower",
    "upper",
    "title",
    "trim",
    "trimAll",
    "trimPrefix",
    "trimSuffix",
    "trunc",
    "replace",
    "printed",
    "nospace",
];
const LOSSLESS: [&str; 6] = ["toString", "printed", "print", "printf", "quote", "squote"];
const CONVERSIONS: [&str; 6] = ["int", "int64", "float64", "atoi", "toString", "printed"];

impl Expression {
    /// The usual spelling of a test, and whether that passes where this one does.
    pub fn normalized(self) -> (Expression, bool) {
        let Expression::Call(name, mut args) = self else { return (self, true) };
        let mut name = match name {
            "mustRegexMatch" => "regexMatch",
            "mustHas" => "has",
            other => other,
        };
        let mirrored = match name {
            "eq" | "ne" | "deepEqual" => Some(name),
            "lt" => Some("gt"),
            "le" => Some("ge"),
            "gt" => Some("lt"),
            "ge" => Some("le"),
            _ => None,
        };
        if let Some(mirrored) = mirrored.filter(|_| args.len() == 2 && args[0].is_literal()) {
            args.swap(0, 1);
            name = mirrored;
        }
        match (name, &args[..]) {
            ("not" | "empty", [tested]) => negated(tested.clone().normalized()),
            ("ne", [_, _]) => negated(Expression::Call("eq", args).normalized()),
            ("eq", [value, Expression::Literal(serde_json::Value::Null)]) => {
                (Expression::call("kindIs", [Expression::literal("invalid"), value.clone()]), true)
            }
            (_, [Expression::Call("len", of), Expression::Literal(count)]) if of.len() == 1 => {
                let test = count.as_i64().and_then(|count| length_test(name, &of[0], count));
                test.unwrap_or((Expression::Call(name, args), true))
            }
            ("len", [of]) => of.clone().normalized(),
            _ => (Expression::Call(name, args), true),
        }
    }

    fn is_literal(&self) -> bool {
        self.as_literal().is_some()
    }

    /// Whether it asks for emptiness, a type, a literal or a bound, of one input. The samples of that
    /// input then show every way in which such tests can come out together.
    pub fn is_elementary(&self) -> bool {
        let Expression::Call(name, args) = self else { return true };
        let Some(subject) = only_subject(args) else { return false };
        let is_about_type = matches!(subject, Expression::Call("kindOf" | "typeOf", _));
        match *name {
            _ if is_about_type => subject.is_chain_of(&["kindOf", "typeOf"]),
            "hasKey" if self.as_presence().is_some() => true,
            "has" | "hasKey" => {
                args[usize::from(*name == "has")].is_literal() && subject.is_respelling()
            }
            "eq" | "deepEqual"
                if args.iter().any(|it| it.as_literal().is_some_and(is_filled_collection)) =>
            {
                false
            }
            "semverCompare" if args[0].as_literal().is_some_and(names_prerelease) => false,
            // No sample is the collection that prints like this.
            "eq" if subject.as_path().is_none()
                && args.iter().any(|it| it.as_literal().is_some_and(prints_collection)) =>
            {
                false
            }
            "eq" | "deepEqual" | "kindIs" | "typeIs" | "typeIsLike" | "semverCompare" => {
                subject.is_respelling() && (*name != "semverCompare" || args[0].is_literal())
            }
            "lt" | "le" | "gt" | "ge" => {
                args.iter().filter_map(Expression::as_literal).all(|it| it.is_number())
                    && subject.is_chain_of(&CONVERSIONS)
            }
            _ => self.is_respelling(),
        }
    }

    /// The input and the word, if it only asks whether the one prints as the other, and only a string can.
    pub fn as_spelling(&self) -> Option<(&ValuesPath, &serde_json::Value)> {
        let Expression::Call("eq", args) = self else { return None };
        let [Expression::Call("toString" | "printed", of), Expression::Literal(word)] = &args[..]
        else {
            return None;
        };
        let is_word = |text: &str| {
            !text.contains(['[', '<'])
                && !["true", "false"].contains(&text)
                && text.parse::<f64>().is_err()
        };
        of.first()?.as_path().filter(|_| word.as_str().is_some_and(is_word)).zip(Some(word))
    }

    /// Whether it looks for a literal at the start, at the end or anywhere in one input.
    pub fn is_fragment_test(&self) -> bool {
        matches!(self, Expression::Call("contains" | "hasPrefix" | "hasSuffix", args)
            if args.len() == 2 && args[0].is_literal() && args[1].is_respelling())
    }

    /// For an equality with a text: what is compared, without the functions that lose nothing of a text.
    /// Samples show how such tests combine only if they all compare the same.
    pub fn compared(&self) -> Option<&Expression> {
        let Expression::Call("eq" | "deepEqual", args) = self else { return None };
        args.get(1)?.as_literal()?.as_str().filter(|it| !it.is_empty())?;
        let mut subject = args.first()?;
        while let Expression::Call(name, args) = subject
            && LOSSLESS.contains(name)
        {
            subject = only_subject(args)?;
        }
        Some(subject).filter(|it| !matches!(it, Expression::Call("kindOf" | "typeOf", _)))
    }

    /// Whether all that it prints around its input stands in its literals as it is printed.
    pub fn has_plain_frame(&self) -> bool {
        let Expression::Call(name, args) = self else { return true };
        let format =
            args.first().and_then(|it| it.as_literal()?.as_str()).filter(|_| *name == "printf");
        let mut verbs = format.unwrap_or_default().split('%').skip(1);
        verbs.all(|it| it.starts_with(['s', 'v', 'q']))
            && args.iter().all(|arg| {
                arg.as_literal().map_or_else(|| arg.has_plain_frame(), |it| it.is_string())
            })
    }

    /// Whether it only changes how one input is written.
    pub fn is_respelling(&self) -> bool {
        self.is_chain_of(&[&RESPELLINGS[..], &CONVERSIONS].concat())
    }

    fn is_chain_of(&self, functions: &[&str]) -> bool {
        match self {
            Expression::Call(name, args) => {
                functions.contains(name)
                    && only_subject(args).is_some_and(|it| it.is_chain_of(functions))
            }
            _ => true,
        }
    }

    /// Whether it could give this text, as far as the literals around its inputs tell.
    pub fn may_spell(&self, text: &str) -> bool {
        fn written(arg: Option<&Expression>) -> &str {
            arg.and_then(|arg| arg.as_literal()?.as_str()).unwrap_or_default()
        }
        let (start, end) = match self {
            Expression::Call("print", args) => (written(args.first()), written(args.last())),
            Expression::Call("printf", args) => {
                let format = written(args.first());
                let after_verb = format.rsplit('%').next().unwrap_or_default();
                let end = after_verb.strip_prefix(['s', 'v', 'd']).unwrap_or_default();
                (format.split('%').next().unwrap_or_default(), end)
            }
            _ => ("", ""),
        };
        text.starts_with(start) && text.ends_with(end)
    }
}

/// The one argument that is no literal.
fn only_subject(args: &[Expression]) -> Option<&Expression> {
    let mut subjects = args.iter().filter(|arg| !arg.is_literal());
    subjects.next().filter(|_| subjects.next().is_none())
}

fn is_filled_collection(literal: &serde_json::Value) -> bool {
    literal.as_array().is_some_and(|it| !it.is_empty())
        || literal.as_object().is_some_and(|it| !it.is_empty())
}

/// Apart from `-0`, which only admits prereleases.
fn names_prerelease(constraint: &serde_json::Value) -> bool {
    let mut suffixes = constraint.as_str().unwrap_or_default().split('-').skip(1);
    suffixes.any(|it| !it.starts_with(' ') && it.split([' ', ',', '|']).next() != Some("0"))
}

fn prints_collection(text: &serde_json::Value) -> bool {
    text.as_str().is_some_and(|text| text.contains('[') && !["[]", "map[]"].contains(&text))
}

fn negated((test, passes): (Expression, bool)) -> (Expression, bool) {
    (test, !passes)
}

fn length_test(comparison: &str, of: &Expression, count: i64) -> Option<(Expression, bool)> {
    let (least, passes) = match comparison {
        "ge" => (count, true),
        "gt" => (count.checked_add(1)?, true),
        "lt" => (count, false),
        "le" => (count.checked_add(1)?, false),
        "eq" if count == 0 => (1, false),
        _ => return None,
    };
    let (test, agrees) = match least {
        ..=0 => (Expression::literal(true), true),
        1 => of.clone().normalized(),
        _ => {
            let length = Expression::call("len", [of.clone()]);
            (Expression::call("ge", [length, Expression::literal(least)]), true)
        }
    };
    Some((test, passes == agrees))
}
