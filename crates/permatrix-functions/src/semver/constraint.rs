//! Ranges of versions, such as `>=1.2 <2`.

use super::version::{Version, split_suffix};

/// A range of versions such as `>=1.20-0 <2 || ^3.1`.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// A version matches if it meets every term of one branch.
    branches: Vec<Vec<Term>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Greater,
    AtLeast,
    Less,
    AtMost,
    Tilde,
    Caret,
}

/// Longer spellings come before their prefixes.
const OPERATORS: [(&str, Operator); 11] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("~>", Operator::Tilde),
    ("=", Operator::Equal),
    (">", Operator::Greater),
    ("<", Operator::Less),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

#[derive(Clone, Debug)]
struct Term {
    operator: Operator,
    /// With zeros for wildcards and missing numbers.
    bound: Version,
    /// How many numbers come before the first wildcard or missing one.
    given: usize,
}

impl Constraint {
    pub fn parse(text: &str) -> Result<Constraint, String> {
        let branches = text.split("||").map(|branch| {
            parse_branch(branch).ok_or_else(|| format!("improper constraint: {branch:?}"))
        });
        Ok(Constraint { branches: branches.collect::<Result<_, _>>()? })
    }

    pub fn matches(&self, version: &Version) -> bool {
        self.branches.iter().any(|terms| {
            let allows_prereleases = terms.iter().any(|term| !term.bound.prerelease.is_empty());
            (allows_prereleases || version.prerelease.is_empty())
                && terms.iter().all(|term| term.matches(version))
        })
    }

    /// Every bound, written or implied, in ascending order. The answer is the same for all releases from
    /// one of them up to, but not including, the next.
    pub fn mentioned_versions(&self) -> Vec<Version> {
        let terms = self.branches.iter().flatten();
        let mut versions: Vec<Version> =
            terms.flat_map(|term| [Some(term.bound.clone()), term.end()]).flatten().collect();
        versions.sort();
        versions.dedup();
        versions
    }
}

fn parse_branch(text: &str) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    let mut rest = text.trim_ascii_start();
    // `1 - 2` is a range only at the start or after a comma.
    let mut range_allowed = true;
    loop {
        let written = OPERATORS.iter().find(|(spelling, _)| rest.starts_with(spelling));
        let (spelling, operator) = written.copied().unwrap_or(("", Operator::Equal));
        let (version, after) = split_word(&rest[spelling.len()..]);
        rest = after;
        match split_word(after) {
            ("-", after_dash) if written.is_none() && range_allowed => {
                let (upper, after) = split_word(after_dash);
                terms.push(Term::parse(Operator::AtLeast, version)?);
                terms.push(Term::parse(Operator::AtMost, upper)?);
                rest = after;
            }
            _ => terms.push(Term::parse(operator, version)?),
        }
        rest = rest.trim_ascii_start();
        if rest.is_empty() {
            return Some(terms);
        }
        range_allowed = rest.starts_with(',');
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start();
    }
}

fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.find(|c: char| c == ',' || c.is_ascii_whitespace()).unwrap_or(text.len()))
}

impl Term {
    fn parse(operator: Operator, text: &str) -> Option<Term> {
        let (core, _) = split_suffix(split_suffix(text, '+')?.0, '-')?;
        let parts: Vec<&str> = core.strip_prefix('v').unwrap_or(core).split('.').collect();
        let well_formed =
            |part: &&str| !part.is_empty() && part.bytes().all(|b| b"0123456789xX*|".contains(&b));
        if parts.len() > 3 || !parts.iter().all(well_formed) {
            return None;
        }
        let given = parts.iter().take_while(|part| !matches!(**part, "x" | "X" | "*")).count();
        let numbers = if given == 0 { "0".to_owned() } else { parts[..given].join(".") };
        Some(Term {
            operator,
            bound: Version::parse(&(numbers + &text[core.len()..])).ok()?,
            given,
        })
    }

    /// How many leading numbers a version must share with the bound to count as the same.
    fn fixed_parts(&self) -> usize {
        let Version { major, minor, patch, .. } = self.bound;
        match (self.operator, self.given) {
            (Operator::Equal | Operator::Tilde, 0) => 0,
            (Operator::Tilde, 3) if [major, minor, patch] == [0; 3] => 0,
            (Operator::Tilde, given) => given.min(2),
            (Operator::Caret, given) if major > 0 || given == 1 => 1,
            (Operator::Caret, given) if minor > 0 || given == 2 => 2,
            (Operator::AtMost, 0) => 2,
            (Operator::Caret, _) | (_, 0) => 3,
            (_, given) => given,
        }
    }

    /// The first release past those that count as the bound, where that matters.
    fn end(&self) -> Option<Version> {
        match (self.operator, self.fixed_parts()) {
            (Operator::AtLeast | Operator::Less, _) | (_, 0) => None,
            (_, parts) => Some(self.bound.next(parts)),
        }
    }

    fn matches(&self, version: &Version) -> bool {
        let (bound, parts) = (&self.bound, self.fixed_parts());
        let leading = version.numbers()[..parts].cmp(&bound.numbers()[..parts]);
        match (self.operator, parts) {
            (Operator::AtLeast, _) => version >= bound,
            (Operator::Less, _) => version < bound,
            (Operator::Equal, 3) => version == bound,
            (Operator::NotEqual, 3) => version != bound,
            (Operator::Greater, 3) => version > bound,
            (Operator::AtMost, 3) => version <= bound,
            (Operator::NotEqual, 2) => leading.is_ne() || version.prerelease != bound.prerelease,
            (Operator::NotEqual, _) => leading.is_ne(),
            (Operator::Greater, _) => leading.is_gt(),
            (Operator::AtMost, _) => leading.is_le(),
            (Operator::Equal | Operator::Tilde | Operator::Caret, _) => {
                version >= bound && leading.is_eq()
            }
        }
    }
}
