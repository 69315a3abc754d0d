//! Conditions that differ only in the member of a list that they ask about.

use std::collections::BTreeSet;

use permatrix_cond::Formula;
use serde_json::Value as Json;

use super::{Condition, Literal, Test, ValueCheck};
use crate::expression::Expression;
use crate::path::ValuesPath;

/// A condition with a variable in the place of one member.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemberPattern {
    pub member: String,
    pub variable: String,
    pub condition: Condition,
    /// The same for all conditions of a family, in whatever order they have their tests.
    pub key: String,
}

impl Condition {
    /// One for each text that it looks for in a list.
    pub fn patterns(&self) -> Vec<MemberPattern> {
        let asked = self.tests().filter_map(|test| match test {
            Test::Value(list, ValueCheck::Has(Json::String(member))) => Some((member, list)),
            _ => None,
        });
        let asked: BTreeSet<(&String, &ValuesPath)> = asked.collect();
        let mut patterns: Vec<MemberPattern> = Vec::new();
        for (member, list) in asked {
            if patterns.last().is_none_or(|last| last.member != *member) {
                let variable = self.free_variable(list);
                let formula = replaced(&self.0, member, &ValuesPath::default().join(&variable));
                let (key, member) = (key(&formula), member.clone());
                patterns.push(MemberPattern {
                    member,
                    variable,
                    key,
                    condition: Condition(formula),
                });
            }
        }
        patterns
    }

    /// The list's initial, lengthened until no value in the condition has that name.
    fn free_variable(&self, list: &ValuesPath) -> String {
        let initial = list.last().chars().next().filter(char::is_ascii_lowercase).unwrap_or('x');
        let (mut variable, paths) = (initial.to_string(), self.all_paths());
        while paths.iter().any(|path| path.keys().first() == Some(&variable)) {
            variable.push('_');
        }
        variable
    }

    /// Some charts take a lone text for a list of one. To a reader `"a" in x` says that too, so
    /// this drops `x == "a"` beside it, and `x != "a"` beside its opposite.
    pub fn with_lone_texts_as_lists(&self) -> Condition {
        Condition(without_lone_texts(&self.0))
    }

    /// What all of the conditions require, and what is left of each.
    pub fn factored(conditions: &[Condition]) -> (Condition, Vec<Condition>) {
        let conjuncts = |condition: &Condition| match &condition.0 {
            Formula::All(parts) => parts.clone(),
            other => vec![other.clone()],
        };
        let all: Vec<Vec<Formula<Literal>>> = conditions.iter().map(conjuncts).collect();
        let mut shared = all.first().cloned().unwrap_or_default();
        shared.retain(|part| all.iter().all(|parts| parts.contains(part)));
        let rest =
            |parts: Vec<_>| Formula::all(parts.into_iter().filter(|it| !shared.contains(it)));
        let rests = all.into_iter().map(rest).map(Condition).collect();
        (Condition(Formula::all(shared)), rests)
    }

    /// How many tests it makes.
    pub fn size(&self) -> usize {
        self.tests().count()
    }
}

fn replaced(formula: &Formula<Literal>, member: &str, variable: &ValuesPath) -> Formula<Literal> {
    let each = |parts: &[Formula<Literal>]| -> Vec<_> {
        parts.iter().map(|part| replaced(part, member, variable)).collect()
    };
    match formula {
        Formula::All(parts) => Formula::All(each(parts)),
        Formula::Any(parts) => Formula::Any(each(parts)),
        Formula::Atom(Literal { test: Test::Value(list, ValueCheck::Has(item)), passes })
            if item == member =>
        {
            let operands = [variable, list].map(|path| Expression::value(path.clone()));
            Test::Holds(Expression::call("has", operands)).is(*passes)
        }
        Formula::Atom(_) => formula.clone(),
    }
}

fn key(formula: &Formula<Literal>) -> String {
    let (parts, joint) = match formula {
        Formula::Atom(literal) => return literal.to_string(),
        Formula::All(parts) => (parts, " and "),
        Formula::Any(parts) => (parts, " or "),
    };
    format!("({})", Vec::from_iter(parts.iter().map(key).collect::<BTreeSet<_>>()).join(joint))
}

fn without_lone_texts(formula: &Formula<Literal>) -> Formula<Literal> {
    let (is_all, parts) = match formula {
        Formula::All(parts) => (true, parts),
        Formula::Any(parts) => (false, parts),
        Formula::Atom(_) => return formula.clone(),
    };
    let is_said = |part: &&Formula<Literal>| match part {
        Formula::Atom(Literal {
            test: Test::Value(list, ValueCheck::Among(texts) | ValueCheck::SetTo(texts)),
            passes,
        }) if *passes != is_all => texts.iter().all(|text| {
            text.is_string()
                && parts.contains(&Test::of(list, ValueCheck::Has(text.clone())).is(*passes))
        }),
        _ => false,
    };
    Formula::join(is_all, parts.iter().filter(|part| !is_said(part)).map(without_lone_texts))
}
