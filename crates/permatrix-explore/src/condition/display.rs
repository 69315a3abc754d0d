use std::fmt::{self, Display, Formatter};

use permatrix_cond::Formula;
use serde_json::Value as Json;

use super::expressions::write_test;
use super::parse::{KEYWORDS, is_word_character};
use super::written_path::Written;
use super::{Bound, Condition, Literal, Test, ValueCheck};
use crate::path::ValuesPath;

/// So many items of one list are named together.
const MIN_LISTED: usize = 3;

/// With `{:#}` it has the brackets that it needs to follow an "and".
impl Display for Condition {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&text(&self.0, out.alternate() && matches!(self.0, Formula::Any(_))))
    }
}

/// "And" within "or" gets brackets too, so that nobody needs to know which binds tighter.
fn text(formula: &Formula<Literal>, is_nested: bool) -> String {
    let (parts, joint, if_empty) = match formula {
        Formula::Atom(literal) => return literal.to_string(),
        Formula::All(parts) => (parts, " and ", Condition::ALWAYS),
        Formula::Any(parts) => (parts, " or ", "never"),
    };
    let is_any = matches!(formula, Formula::Any(_));
    let mut texts = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let Some((list, _)) = membership(part, is_any) else {
            texts.push(text(part, true));
            continue;
        };
        let of_list = |part| membership(part, is_any).filter(|it| it.0 == list).map(|it| it.1);
        let items: Vec<Json> = parts.iter().filter_map(of_list).cloned().collect();
        if items.len() < MIN_LISTED {
            texts.push(text(part, true));
        } else if parts[..index].iter().all(|earlier| of_list(earlier).is_none()) {
            let quantity = if is_any { "any" } else { "none" };
            texts.push(format!("{} has {quantity} of {}", Written(list), self::list(&items)));
        }
    }
    match texts.len() {
        0 => if_empty.into(),
        2.. if is_nested => format!("({})", texts.join(joint)),
        _ => texts.join(joint),
    }
}

/// The list and the item, if the formula says that the one has the other, or with `passes` false, lacks it.
fn membership(formula: &Formula<Literal>, passes: bool) -> Option<(&ValuesPath, &Json)> {
    match formula {
        Formula::Atom(Literal { test: Test::Value(list, ValueCheck::Has(item)), passes: own }) => {
            (*own == passes).then_some((list, item))
        }
        _ => None,
    }
}

impl Display for Literal {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (not, no) = if self.passes { ("", "") } else { ("not ", "no ") };
        let (operand, check) = match &self.test {
            Test::Value(path, check) => (Written(path), check),
            Test::Holds(expression) => return write_test(out, expression, self.passes),
            Test::SomeItem(path, inner) => {
                let quantity = if self.passes { "some" } else { "no" };
                return write!(out, "{quantity} item of {} ({inner})", Written(path));
            }
            Test::Kubernetes(bound) => return write!(out, "{not}Kubernetes {bound}"),
            Test::Api(api) => return write!(out, "cluster has {no}{}", words(api, 1)),
            Test::Upgrade => return write!(out, "{not}upgrade"),
            Test::Lookup(object) => return write!(out, "lookup finds {no}{}", words(object, 2)),
        };
        match check {
            ValueCheck::Filled => write!(out, "{not}{operand}"),
            ValueCheck::Unset if self.passes => write!(out, "{operand} is unset"),
            ValueCheck::Unset => write!(out, "{operand} is set"),
            ValueCheck::Among(values) => match &values[..] {
                [value] => {
                    write!(out, "{operand} {} {value}", if self.passes { "==" } else { "!=" })
                }
                _ => write!(out, "{operand} {not}in {}", list(values)),
            },
            ValueCheck::Has(item) => write!(out, "{item} {not}in {operand}"),
            ValueCheck::HasOthers => write!(out, "{operand} has {no}other items"),
            ValueCheck::Within(bound) => write!(out, "{not}{operand} {bound}"),
            ValueCheck::Passed => write!(out, "{operand} is {not}set by the user"),
            ValueCheck::SetTo(values) => match &values[..] {
                [value] => write!(out, "{operand} is {not}set to {value}"),
                _ => write!(out, "{operand} is {not}set to one of {}", list(values)),
            },
        }
    }
}

fn list(values: &[Json]) -> String {
    format!("[{}]", values.iter().map(Json::to_string).collect::<Vec<_>>().join(", "))
}

/// Quoted, unless it reads back as up to `most` plain words.
fn words(text: &str, most: usize) -> String {
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(is_word_character) && !KEYWORDS.contains(&word)
    };
    match text.split(' ').count() <= most && text.split(' ').all(is_plain) {
        true => text.into(),
        false => Json::from(text).to_string(),
    }
}

impl Display for Bound {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.operator(), self.limit)
    }
}
