use std::cmp::Ordering;

use permatrix_cond::Formula;
use permatrix_functions::semver::Version;
use serde_json::Value as Json;

use super::{Bound, Check, Condition, Literal, Operand, Test};
use crate::ValuesPath;

const MAX_NESTING: usize = 64;

/// A value with one of these names is written `.Values.NAME`.
pub(super) const KEYWORDS: [&str; 10] =
    ["and", "or", "not", "no", "in", "is", "always", "never", "upgrade", "Kubernetes"];

pub(super) fn is_word_character(character: char) -> bool {
    !character.is_whitespace() && !"()[]{}\"'=!<>,&|\\".contains(character)
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// In bytes, from the start of the condition.
    pub offset: usize,
    pub message: String,
}

type Parsed<T = Formula<Literal>> = Result<T, SyntaxError>;

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Condition {
    pub fn parse(text: &str) -> Result<Condition, SyntaxError> {
        let mut parser = Parser { text, rest: text.trim_start() };
        let formula = parser.alternatives(0)?;
        match parser.rest {
            "" => Ok(Condition(formula)),
            _ => Err(parser.expected("`and`, `or` or the end")),
        }
    }
}

impl<'a> Parser<'a> {
    fn error(&self, message: String) -> SyntaxError {
        SyntaxError { offset: self.text.len() - self.rest.len(), message }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        self.error(match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what}, found the end of the condition"),
        })
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    /// Takes all of the words and signs in `tokens`, or nothing.
    fn take(&mut self, tokens: &str) -> bool {
        let rest = tokens.split(' ').try_fold(self.rest, |rest, token| {
            let rest = rest.strip_prefix(token)?;
            let goes_on = rest.starts_with(|next| is_word_character(next) || next == '\\');
            (!(goes_on && token.ends_with(is_word_character))).then(|| rest.trim_start())
        });
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        self.take(token).then_some(()).ok_or_else(|| self.expected(&format!("`{token}`")))
    }

    /// The next word with its escapes, unless it is a keyword.
    fn peek(&self) -> Option<&'a str> {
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

    fn term(&mut self, depth: usize) -> Parsed {
        if depth > MAX_NESTING {
            Err(self.error(format!("the condition passes the limit of {MAX_NESTING} levels")))
        } else if self.take("not") {
            Ok(self.term(depth + 1)?.negated(&Literal::negated))
        } else if self.take("(") {
            let inner = self.alternatives(depth + 1)?;
            self.expect(")").map(|()| inner)
        } else if self.take("always") {
            Ok(Formula::all([]))
        } else if self.take("never") {
            Ok(Formula::any([]))
        } else {
            self.test()
        }
    }

    fn test(&mut self) -> Parsed {
        if self.take("upgrade") {
            Ok(Test::Upgrade.is(true))
        } else if self.take("Kubernetes") {
            let bound = self.bound()?.ok_or_else(|| self.expected("`>=`, `>`, `<=` or `<`"))?;
            Ok(Test::Kubernetes(bound).is(true))
        } else if self.rest.starts_with(['"', '\'']) {
            let item = self.literal()?;
            let passes = !self.take("not");
            self.expect("in")?;
            Ok(Test::Value(self.operand()?, Check::Has(item)).is(passes))
        } else if self.take("len (") {
            self.length()
        } else {
            self.about_name()
        }
    }

    /// `cluster` and `lookup` may be values too; only what follows tells.
    fn about_name(&mut self) -> Parsed {
        let operand = self.operand()?;
        for (is_any, words) in [(true, "has any of"), (false, "has none of")] {
            if self.take(words) {
                let has = |item| Test::Value(operand.clone(), Check::Has(item)).is(is_any);
                return Ok(Formula::join(!is_any, self.list()?.into_iter().map(has)));
            }
        }
        let is = |name: &str| operand.path.keys() == [name];
        let (check, passes) = match self.check()? {
            Some(found) => found,
            None if is("cluster") && self.take("has") => {
                let passes = !self.take("no");
                return Ok(Test::Api(self.name("an API such as `apps/v1`", 1)?).is(passes));
            }
            None if is("lookup") && self.take("finds") => {
                let passes = !self.take("no");
                return Ok(Test::Lookup(self.name("a kind and a name", 2)?).is(passes));
            }
            None => (Check::Filled, true),
        };
        Ok(Test::Value(operand, check).is(passes))
    }

    fn check(&mut self) -> Parsed<Option<(Check, bool)>> {
        for (passes, equals, not, no) in [(true, "==", "", ""), (false, "!=", "not ", "no ")] {
            let check = if self.take(equals) {
                Check::Among(vec![self.literal()?])
            } else if self.take(&format!("{not}in")) {
                Check::Among(self.list()?)
            } else if self.take(&format!("has {no}other items")) {
                Check::HasOthers
            } else if self.take(&format!("is {not}set by the user")) {
                Check::Passed
            } else if self.take(&format!("is {not}set to one of")) {
                Check::SetTo(self.list()?)
            } else if self.take(&format!("is {not}set to")) {
                Check::SetTo(vec![self.literal()?])
            } else if self.take(&format!("is {not}set")) {
                return Ok(Some((Check::Unset, !passes)));
            } else if self.take(&format!("is {not}unset")) {
                Check::Unset
            } else {
                continue;
            };
            return Ok(Some((check, passes)));
        }
        Ok(self.bound()?.map(|bound| (Check::Within(bound), true)))
    }

    fn length(&mut self) -> Parsed {
        let operand = self.operand()?;
        self.expect(")")?;
        let expected = self.expected("a comparison with a whole number, such as `>= 2`");
        let bound = self.bound()?.ok_or_else(|| expected.clone())?;
        let count: usize = bound.limit.parse().map_err(|_| expected)?;
        let is_above = bound.side == Ordering::Greater;
        let least = count.saturating_add((is_above != bound.is_inclusive).into());
        Ok(Test::Value(operand, Check::Length(least)).is(is_above))
    }

    fn operand(&mut self) -> Parsed<Operand> {
        let word = self.peek().unwrap_or_default();
        let path = ValuesPath::parse(word.strip_prefix(".Values.").unwrap_or(word));
        if path.keys().iter().all(String::is_empty) {
            return Err(self.expected("a values path"));
        }
        self.advance(word.len());
        let mut within = Vec::new();
        while self.take("[]") {
            let keys = self.peek().filter(|word| word.starts_with('.'));
            let keys = keys.map(|word| ValuesPath::parse(&self.advance(word.len())[1..]));
            within.push(keys.unwrap_or_default());
        }
        Ok(Operand { path, within })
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
    fn literal(&mut self) -> Parsed<Json> {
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
