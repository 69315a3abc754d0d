//! The rules of the tables that tie the fields of one type together.

use permatrix_yaml::Scalar;

use super::constraint::{Constraint, is_among};
use crate::fault::FaultKind;
use crate::place::Place;
use crate::report::{Report, alternatives};
use crate::rules::{self, Rule};

#[derive(Clone)]
pub enum Conditional {
    /// How many of these fields may be set.
    Count {
        fields: Vec<&'static str>,
        needs_one: bool,
        allows_more: bool,
    },
    If {
        tests: Vec<Test>,
        field: &'static str,
        constraint: Constraint,
    },
    Code(Rule),
}

/// `field`, `!field`, `field=A|B` or `field!=A|B`.
#[derive(Clone)]
pub struct Test {
    pub field: &'static str,
    members: Option<&'static str>,
    is_negated: bool,
}

impl Conditional {
    /// None if the line is no such rule.
    pub fn parse(first: &str, rest: &'static str) -> Option<Conditional> {
        let count = |needs_one, allows_more| {
            Some(Conditional::Count { fields: rest.split(' ').collect(), needs_one, allows_more })
        };
        match first {
            "exactly-one" => count(true, false),
            "at-most-one" => count(false, false),
            "at-least-one" => count(true, true),
            "check" => rules::named(rest).map(Conditional::Code),
            "if" => {
                let (tests, demand) = rest.split_once(": ")?;
                let (field, words) = demand.split_once(' ')?;
                let mut constraint = *Constraint::NONE;
                constraint.extend(words)?;
                let tests = tests.split(' ').map(Test::parse).collect();
                Some(Conditional::If { tests, field, constraint })
            }
            _ => None,
        }
    }

    pub fn check(&self, at: &Place, report: &mut Report) {
        match self {
            Conditional::Code(rule) => rule(at, report),
            Conditional::Count { fields, needs_one, allows_more } => {
                let set = at.entries().iter().filter(|entry| {
                    fields.iter().any(|name| entry.key == *name) && !at.field(&entry.key).is_zero()
                });
                match set.clone().next() {
                    None if *needs_one => {
                        let clause = format_args!("needs one of {}", alternatives(fields));
                        report.add(FaultKind::MissingField, at, None, &clause);
                    }
                    Some(first) if !allows_more => {
                        for other in set.filter(|other| other.key != first.key) {
                            let clause = format_args!("cannot be set together with {}", first.key);
                            report.add(
                                FaultKind::BadValue,
                                &at.entry(other),
                                Some(first.site),
                                &clause,
                            );
                        }
                    }
                    _ => {}
                }
            }
            Conditional::If { tests, field, constraint } => {
                if tests.iter().all(|test| test.holds(at)) {
                    at.below(field, |place| demand(constraint, tests, place, report));
                }
            }
        }
    }
}

fn demand(constraint: &Constraint, tests: &[Test], at: &Place, report: &mut Report) {
    let reason = || tests.iter().map(Test::words).collect::<Vec<_>>().join(" and ");
    if constraint.is_unset(at) {
        if constraint.is_required {
            report.missing_because(at, format_args!(" when {}", reason()));
        }
    } else if constraint.is_forbidden {
        report.bad(at, format_args!("cannot be set when {}", reason()));
    } else {
        let known = report.faults.len();
        constraint.check(at, false, report);
        for fault in report.faults.iter_mut().skip(known) {
            fault.message += &format!(" when {}", reason());
        }
    }
}

impl Test {
    fn parse(word: &'static str) -> Test {
        let (field, members) =
            word.split_once('=').map_or((word, None), |(it, all)| (it, Some(all)));
        Test { field: field.trim_matches('!'), members, is_negated: field.contains('!') }
    }

    fn holds(&self, at: &Place) -> bool {
        let is_so = at.below(self.field, |place| match (self.members, place.scalar()) {
            (None, _) => !place.is_zero(),
            (Some(members), Some(Scalar::Bool(truth))) => {
                members == if *truth { "true" } else { "false" }
            }
            (Some(members), _) => is_among(place.text(), members),
        });
        is_so != self.is_negated
    }

    fn words(&self) -> String {
        let members = self.members.map_or("set".into(), |members| {
            alternatives(members.split('|').map(|it| if it.is_empty() { "unset" } else { it }))
        });
        format!("{} is {}{members}", self.field, if self.is_negated { "not " } else { "" })
    }
}
