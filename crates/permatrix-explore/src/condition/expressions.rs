//! How the tests that call template functions are written and read.

use std::fmt::{self, Display, Formatter};

use permatrix_cond::Formula;
use permatrix_value::Helm;

use super::parse::{ConditionParser, MAX_NESTING, Parsed};
use super::written_path::Written;
use super::{Literal, Test};
use crate::expression::{Expression, SOME_ITEM, Variable};

const VARIABLES: [(&str, Variable); 5] = [
    ("Kubernetes minor", Variable::KubeMinor),
    ("Kubernetes", Variable::KubeVersion),
    ("cluster APIs", Variable::ApiVersions),
    ("release name", Variable::ReleaseName),
    ("release namespace", Variable::ReleaseNamespace),
];

/// A function of two arguments that reads as a verb between them.
struct Verb {
    function: &'static str,
    words: &'static str,
    /// Without one, `not` goes in front.
    negation: Option<&'static str>,
    /// The function takes its subject last.
    is_reversed: bool,
}

const fn verb(
    function: &'static str,
    words: &'static str,
    negation: Option<&'static str>,
    is_reversed: bool,
) -> Verb {
    Verb { function, words, negation, is_reversed }
}

/// A sign comes before the shorter ones that it starts with.
const VERBS: [Verb; 11] = [
    verb("eq", "==", Some("!="), false),
    verb("ge", ">=", None, false),
    verb("gt", ">", None, false),
    verb("le", "<=", None, false),
    verb("lt", "<", None, false),
    verb("has", "in", Some("not in"), false),
    verb("regexMatch", "matches", Some("does not match"), true),
    verb("contains", "contains", Some("does not contain"), true),
    verb("hasPrefix", "starts with", Some("does not start with"), true),
    verb("hasSuffix", "ends with", Some("does not end with"), true),
    verb("semverCompare", "satisfies", Some("does not satisfy"), true),
];

/// Go's name of a kind, and the language's.
const KINDS: [(&str, &str); 5] = [
    ("map", "map"),
    ("slice", "list"),
    ("string", "string"),
    ("bool", "boolean"),
    ("float64", "number"),
];

struct WrittenOperand<'a>(&'a Expression);

impl Display for WrittenOperand<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Expression::Literal(literal) => write!(out, "{literal}"),
            Expression::Read(Variable::Value(path)) => write!(out, "{}", Written(path)),
            Expression::Read(variable) => {
                out.write_str(VARIABLES.iter().find(|it| it.1 == *variable).map_or("", |it| it.0))
            }
            Expression::Call(function, args) => {
                let args: Vec<String> =
                    args.iter().map(|arg| WrittenOperand(arg).to_string()).collect();
                write!(out, "{function}({})", args.join(", "))
            }
        }
    }
}

/// What is asked of each item of a computed collection.
struct OfItem<'a>(&'a Expression);

impl Display for OfItem<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Expression::Call(joint @ ("and" | "or"), parts) => {
                let parts = parts.iter().map(|part| match part {
                    Expression::Call("and" | "or", _) => format!("({})", OfItem(part)),
                    _ => OfItem(part).to_string(),
                });
                out.write_str(&Vec::from_iter(parts).join(&format!(" {joint} ")))
            }
            Expression::Call("not", args) if let [test] = &args[..] => write_test(out, test, false),
            test => write_test(out, test, true),
        }
    }
}

pub(crate) fn write_test(out: &mut Formatter<'_>, test: &Expression, passes: bool) -> fmt::Result {
    let not = if passes { "" } else { "not " };
    let Expression::Call(function, args) = test else {
        return write!(out, "{not}{}", WrittenOperand(test));
    };
    let [first, second] = &args[..] else { return write!(out, "{not}{}", WrittenOperand(test)) };
    if *function == SOME_ITEM {
        let quantity = if passes { "some" } else { "no" };
        return write!(out, "{quantity} item of {} ({})", WrittenOperand(first), OfItem(second));
    }
    let kind = KINDS.iter().find(|(name, _)| first.as_literal().is_some_and(|it| it == name));
    let is_length = matches!(first, Expression::Call("len", _)) && second.as_literal().is_some();
    let (first, second) = (WrittenOperand(first), WrittenOperand(second));
    match (*function, kind, VERBS.iter().find(|verb| verb.function == *function)) {
        ("hasKey", ..) => write!(out, "{second} {not}in keys({first})"),
        ("kindIs", Some((_, kind)), _) => write!(out, "{second} is {not}a {kind}"),
        ("ge", ..) if is_length && !passes => write!(out, "{first} < {second}"),
        (_, _, Some(verb)) => {
            let (subject, object) =
                if verb.is_reversed { (second, first) } else { (first, second) };
            match verb.negation.filter(|_| !passes) {
                Some(words) => write!(out, "{subject} {words} {object}"),
                None => write!(out, "{not}{subject} {} {object}", verb.words),
            }
        }
        _ => write!(out, "{not}{}", WrittenOperand(test)),
    }
}

impl ConditionParser<'_> {
    /// A literal, an input, or a function of those.
    pub(crate) fn operand(&mut self, depth: usize) -> Parsed<Expression> {
        if depth > MAX_NESTING {
            return Err(self.too_deep());
        }
        if let Some((_, variable)) = VARIABLES.into_iter().find(|(words, _)| self.take(words)) {
            return Ok(Expression::Read(variable));
        }
        let word = self.peek().unwrap_or_default();
        if self.is_at_literal() {
            return self.literal().map(Expression::Literal);
        }
        if word.is_empty() || !self.rest[word.len()..].starts_with('(') {
            return self.path().map(Expression::value);
        }
        let known = permatrix_functions::lookup(word, Helm::V4);
        let function = known.map(|it| it.name).or((word == "printed").then_some("printed"));
        let function = function.ok_or_else(|| self.expected("the name of a template function"))?;
        self.advance(word.len() + 1);
        let mut args = Vec::new();
        // Whoever reads a call counts on the arguments that its function cannot do without.
        while args.len() < known.map_or(1, |it| it.params.len()) || !self.take(")") {
            if self.rest.starts_with(')') {
                return Err(self.expected(&format!("another argument of `{function}`")));
            }
            if !args.is_empty() {
                self.expect(",")?;
            }
            args.push(self.operand(depth + 1)?);
        }
        Ok(Expression::Call(function, args))
    }

    /// What follows `some item of`, if a call gives the collection.
    pub(crate) fn some_computed_item(&mut self, depth: usize) -> Parsed<Option<Test>> {
        let start = self.rest;
        match self.operand(depth) {
            Ok(collection @ Expression::Call(..)) if self.rest.starts_with('(') => {
                let test = self.item_term(depth)?.usual_item_test();
                Ok(Some(Test::Holds(Expression::call(SOME_ITEM, [collection, test]))))
            }
            _ => {
                self.rest = start;
                Ok(None)
            }
        }
    }

    fn item_term(&mut self, depth: usize) -> Parsed<Expression> {
        let not = |test| Expression::call("not", [test]);
        if depth > MAX_NESTING {
            return Err(self.too_deep());
        } else if self.take("not") {
            return self.item_term(depth + 1).map(not);
        } else if !self.take("(") {
            let subject = self.operand(depth)?;
            return self
                .said_of(subject)
                .map(|(test, passes)| if passes { test } else { not(test) });
        }
        let mut any = Vec::new();
        while any.is_empty() || self.take("or") {
            let mut all = Vec::new();
            while all.is_empty() || self.take("and") {
                all.push(self.item_term(depth + 1)?);
            }
            any.push(Expression::Call("and", all));
        }
        self.expect(")").map(|()| Expression::Call("or", any))
    }

    pub(crate) fn about(&mut self, subject: Expression) -> Parsed {
        self.said_of(subject).map(|(test, passes)| holds(test, passes))
    }

    /// A test of `subject`, and whether it is said to pass. With nothing more, that it is not empty.
    fn said_of(&mut self, subject: Expression) -> Parsed<(Expression, bool)> {
        for (passes, not) in [(true, ""), (false, "not ")] {
            let kind = KINDS.iter().find(|(_, word)| self.take(&format!("is {not}a {word}")));
            if let Some((kind, _)) = kind {
                let test = Expression::call("kindIs", [Expression::literal(*kind), subject]);
                return Ok((test, passes));
            }
        }
        for Verb { function, words, negation, is_reversed } in VERBS {
            let passes = self.take(words);
            if passes || negation.is_some_and(|words| self.take(words)) {
                let test = match (function, self.operand(0)?) {
                    ("has", Expression::Call("keys", mut maps)) if maps.len() == 1 => {
                        Expression::call("hasKey", [maps.remove(0), subject])
                    }
                    (_, object) if is_reversed => Expression::call(function, [object, subject]),
                    (_, object) => Expression::call(function, [subject, object]),
                };
                return Ok((test, passes));
            }
        }
        Ok((subject, true))
    }
}

fn holds(test: Expression, passes: bool) -> Formula<Literal> {
    match test.normalized() {
        (Expression::Call("has", args), agrees) if args.len() == 2 => {
            let known = args[0].as_literal().zip(args[1].as_path());
            let has =
                known.map(|(item, list)| Test::of(list, super::ValueCheck::Has(item.clone())));
            has.unwrap_or(Test::Holds(Expression::Call("has", args))).is(passes == agrees)
        }
        (test, agrees) => Test::from_expression(&test).is(passes == agrees),
    }
}
