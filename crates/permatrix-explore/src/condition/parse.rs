use std::cmp::Ordering;

use permatrix_cond::Formula;
use permatrix_functions::semver::Version;
use serde_json::Value as Json;

use super::{Bound, Condition, Literal, Test, ValueCheck};
use crate::expression::{Expression, ITEM, Variable};
use crate::path::ValuesPath;

pub(crate) const MAX_NESTING: usize = 64;

/// A value with one of these names is written `.Values.NAME`.
pub(crate) const KEYWORDS: [&str; 10] =
    ["and", "or", "not", "no", "in", "is", "always", "never", "upgrade", "Kubernetes"];

pub(crate) fn is_word_character(character: char) -> bool {
    !character.is_whitespace() && !"()[]{}\"'=!<>,&|\\".contains(character)
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ConditionError {
    /// In bytes, from the start of the condition.
    pub offset: usize,
    pub message: String,
}

pub(crate) type Parsed<T = Formula<Literal>> = Result<T, ConditionError>;

pub(crate) struct ConditionParser<'a> {
    text: &'a str,
    pub rest: &'a str,
}

impl Condition {
    pub fn parse(text: &str) -> Result<Condition, ConditionError> {
        let mut parser = ConditionParser { text, rest: text.trim_start() };
        let formula = parser.alternatives(0)?;
        match parser.rest {
            "" => Ok(Condition(formula)),
            _ => Err(parser.expected("`and`, `or` or the end")),
        }
    }
}

impl<'a> ConditionParser<'a> {
    fn error(&self, message: String) -> ConditionError {
        ConditionError { offset: self.text.len() - self.rest.len(), message }
    }

    pub fn expected(&self, what: &str) -> ConditionError {
        self.error(match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what}, found the end of the condition"),
        })
    }

    pub fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    /// Takes all of the words and signs in `tokens`, or nothing.
    pub fn take(&mut self, tokens: &str) -> bool {
        let rest = tokens.split(' ').try_fold(self.rest, |rest, token| {
            let rest = rest.strip_prefix(token)?;
            let goes_on = rest.starts_with(|next| is_word_character(next) || next == '\\');
            (!(goes_on && token.ends_with(is_word_character))).then(|| rest.trim_start())
        });
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        self.take(token).then_some(()).ok_or_else(|| self.expected(&format!("`{token}`")))
    }

    /// The next word with its escapes, unless it is a keyword.
    pub fn peek(&self) -> Option<&'a str> {
        let mut is_escaped = false;
        let end = self.rest.find(|character| {
            let is_part = is_escaped || character == '\\' || is_word_character(character);
            is_escaped = !is_escaped && character == '\\';
            !is_part
        });
        let word = &self.rest[..end.unwrap_or(self.rest.len())];
        (!word.is_empty() && !KEYWORDS.contains(&word)).then_some(word)
    }

    fn word(&mut self, what: &str) -> Parsed<&'a str> {
        let word = self.peek().ok_or_else(|| self.expected(what))?;
        Ok(self.advance(word.len()))
    }

    fn alternatives(&mut self, depth: usize) -> Parsed {
        let mut any = Vec::new();
        while any.is_empty() || self.take("or") {
            let mut all = Vec::new();
            while all.is_empty() || self.take("and") {
                all.push(self.term(depth)?);
            }
            any.push(Formula::all(all));
        }
        Ok(Formula::any(any))
    }

    pub fn too_deep(&self) -> ConditionError {
        self.error(format!("the condition passes the limit of {MAX_NESTING} levels"))
    }

    fn term(&mut self, depth: usize) -> Parsed {
        if depth > MAX_NESTING {
            Err(self.too_deep())
        } else if self.take("not") {
            Ok(self.term(depth + 1)?.negated(&Literal::negated))
        } else if self.take("(") {
            let inner = self.alternatives(depth + 1)?;
            self.expect(")").map(|()| inner)
        } else if self.take("always") {
            Ok(Formula::all([]))
        } else if self.take("never") {
            Ok(Formula::any([]))
        } else if let Some(passes) = [true, false]
            .into_iter()
            .find(|it| self.take(if *it { "some item of" } else { "no item of" }))
        {
            if let Some(test) = self.some_computed_item(depth + 1)? {
                return Ok(test.is(passes));
            }
            let collection = self.path()?;
            self.expect("(")?;
            let inner = Condition(self.alternatives(depth + 1)?);
            self.expect(")").map(|()| Test::SomeItem(collection, inner.into()).is(passes))
        } else {
            self.test()
        }
    }

    fn test(&mut self) -> Parsed {
        if self.take("upgrade") {
            return Ok(Test::Upgrade.is(true));
        }
        let start = self.rest;
        let subject = self.operand(0)?;
        let after = self.rest;
        // The short forms compare with a literal. What they cannot read may still be an expression.
        let short = match &subject {
            Expression::Read(Variable::Value(path)) => self.about_value(path),
            Expression::Read(Variable::KubeVersion) => {
                self.bound().map(|bound| Some(Test::Kubernetes(bound?).is(true)))
            }
            Expression::Literal(item) => self.about_item(item),
            _ => Ok(None),
        };
        if let Ok(Some(formula)) = short {
            return Ok(formula);
        }
        self.rest = after;
        let long = self.about(subject.clone());
        match (short, &subject) {
            (Err(error), _) if long.is_err() || self.rest.len() == after.len() => Err(error),
            // A value may be called `true` or `1`.
            (_, Expression::Literal(_)) if self.rest.len() == after.len() => {
                self.rest = start;
                Ok(Test::Value(self.path()?, ValueCheck::Filled).is(true))
            }
            _ => long,
        }
    }

    /// `"x" in hosts[].paths`. Without a `[]`, it is an expression like any other.
    fn about_item(&mut self, item: &Json) -> Parsed<Option<Formula<Literal>>> {
        let passes = !self.take("not");
        if !self.take("in") {
            return Ok(None);
        }
        let (path, within) = (self.path()?, self.within());
        Ok((!within.is_empty())
            .then(|| nested(&path, &within, ValueCheck::Has(item.clone())).is(passes)))
    }

    /// `cluster` and `lookup` may be values too; only what follows tells.
    fn about_value(&mut self, path: &ValuesPath) -> Parsed<Option<Formula<Literal>>> {
        let within = self.within();
        if within.len() > MAX_NESTING {
            return Err(self.too_deep());
        }
        let test = |check| nested(path, &within, check);
        for (is_any, words) in [(true, "has any of"), (false, "has none of")] {
            if self.take(words) {
                let has = |item| test(ValueCheck::Has(item)).is(is_any);
                return Ok(Some(Formula::join(!is_any, self.list()?.into_iter().map(has))));
            }
        }
        let is = |name: &str| path.keys() == [name];
        Ok(match self.check()? {
            Some((check, passes)) => Some(test(check).is(passes)),
            None if is("cluster") && self.take("has") => {
                let passes = !self.take("no");
                Some(Test::Api(self.name("an API such as `apps/v1`", 1)?).is(passes))
            }
            None if is("lookup") && self.take("finds") => {
                let passes = !self.take("no");
                Some(Test::Lookup(self.name("a kind and a name", 2)?).is(passes))
            }
            None => (!within.is_empty()).then(|| test(ValueCheck::Filled).is(true)),
        })
    }

    fn check(&mut self) -> Parsed<Option<(ValueCheck, bool)>> {
        for (passes, equals, not, no) in [(true, "==", "", ""), (false, "!=", "not ", "no ")] {
            let check = if self.take(equals) {
                ValueCheck::Among(vec![self.literal()?])
            } else if self.take(&format!("{not}in")) {
                ValueCheck::Among(self.list()?)
            } else if self.take(&format!("has {no}other items")) {
                ValueCheck::HasOthers
            } else if self.take(&format!("is {not}set by the user")) {
                ValueCheck::Passed
            } else if self.take(&format!("is {not}set to one of")) {
                ValueCheck::SetTo(self.list()?)
            } else if self.take(&format!("is {not}set to")) {
                ValueCheck::SetTo(vec![self.literal()?])
            } else if self.take(&format!("is {not}set")) {
                return Ok(Some((ValueCheck::Unset, !passes)));
            } else if self.take(&format!("is {not}unset")) {
                ValueCheck::Unset
            } else {
                continue;
            };
            return Ok(Some((check, passes)));
        }
        Ok(self.bound()?.map(|bound| (ValueCheck::Within(bound), true)))
    }

    pub fn path(&mut self) -> Parsed<ValuesPath> {
        let word = self.peek().unwrap_or_default();
        let path = ValuesPath::parse(word.strip_prefix(".Values.").unwrap_or(word));
        if path.keys().iter().all(String::is_empty) {
            return Err(self.expected("a values path"));
        }
        self.advance(word.len());
        Ok(if word == ".Values" { ValuesPath::default() } else { path })
    }

    /// For each `[]` of `hosts[].name`, the keys that follow it.
    fn within(&mut self) -> Vec<ValuesPath> {
        let mut within = Vec::new();
        while within.len() <= MAX_NESTING && self.take("[]") {
            let keys = self.peek().filter(|word| word.starts_with('.'));
            let keys = keys.map(|word| ValuesPath::parse(&self.advance(word.len())[1..]));
            within.push(keys.unwrap_or_default());
        }
        within
    }

    pub fn is_at_literal(&self) -> bool {
        self.rest.starts_with(['"', '\'', '[', '{'])
            || self.peek().is_some_and(|word| serde_json::from_str::<Json>(word).is_ok())
    }

    fn bound(&mut self) -> Parsed<Option<Bound>> {
        let signs = [("<", Ordering::Less), (">", Ordering::Greater)];
        let Some((_, side)) = signs.into_iter().find(|(sign, _)| self.take(sign)) else {
            return Ok(None);
        };
        let is_inclusive = self.take("=");
        let is_limit =
            |word: &&str| word.parse().is_ok_and(f64::is_finite) || Version::parse(word).is_ok();
        let limit = self.peek().filter(is_limit);
        let limit = limit.ok_or_else(|| self.expected("a number or a version"))?;
        Ok(Some(Bound { side, is_inclusive, limit: self.advance(limit.len()).into() }))
    }

    /// Quoted text, or up to `most` words.
    fn name(&mut self, what: &str, most: usize) -> Parsed<String> {
        if self.rest.starts_with(['"', '\'']) {
            return Ok(self.literal()?.as_str().unwrap_or_default().into());
        }
        let mut words = vec![self.word(what)?];
        while words.len() < most && self.peek().is_some() {
            words.push(self.word(what)?);
        }
        Ok(words.join(" "))
    }

    fn list(&mut self) -> Parsed<Vec<Json>> {
        self.expect("[")?;
        let mut items = vec![self.literal()?];
        while self.take(",") {
            items.push(self.literal()?);
        }
        self.expect("]").map(|()| items)
    }

    /// JSON, or text in single quotes.
    pub fn literal(&mut self) -> Parsed<Json> {
        if let Some((text, _)) = self.rest.strip_prefix('\'').and_then(|rest| rest.split_once('\''))
        {
            self.advance(text.len() + 2);
            return Ok(text.into());
        }
        let mut values = serde_json::Deserializer::from_str(self.peek().unwrap_or(self.rest))
            .into_iter::<Json>();
        let value = values.next().and_then(Result::ok);
        let value = value.ok_or_else(|| self.expected("quoted text, a number, true or false"))?;
        self.advance(values.byte_offset());
        Ok(value)
    }
}

/// `hosts[].name == "x"` asks whether some item of `hosts` has that name.
fn nested(path: &ValuesPath, within: &[ValuesPath], check: ValueCheck) -> Test {
    let Some((keys, deeper)) = within.split_first() else { return Test::of(path, check) };
    let part: ValuesPath =
        [ITEM].into_iter().chain(keys.keys().iter().map(String::as_str)).collect();
    Test::SomeItem(path.clone(), Condition(nested(&part, deeper, check).is(true)).into())
}
