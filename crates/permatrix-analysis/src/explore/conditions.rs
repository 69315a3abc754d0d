//! A written condition tests inputs just as a template does.

use permatrix_template::Shape;

use super::facts::Fact;
use super::origins;
use super::survey::Knowledge;
use crate::Condition;
use crate::condition::{Bound, Check, Test};

pub(super) fn learn(condition: &Condition, knowledge: &mut Knowledge) {
    for test in condition.tests() {
        let (input, facts) = match test {
            Test::Value(operand, _) if !operand.within.is_empty() => {
                (knowledge.origins.at(&operand.path), vec![Fact::Truth])
            }
            Test::Value(operand, check) => (knowledge.origins.at(&operand.path), facts(check)),
            Test::Kubernetes(bound) => (origins::KUBE_VERSION, vec![version(bound)]),
            Test::Api(api) => (origins::API_VERSIONS, vec![Fact::Contains(api.as_str().into())]),
            Test::Upgrade => (origins::UPGRADE, vec![Fact::Truth]),
            Test::Lookup(_) => continue,
        };
        for fact in &facts {
            knowledge.learn(input, fact);
        }
    }
}

fn version(bound: &Bound) -> Fact {
    Fact::Version(format!("{}{}", bound.operator(), bound.limit))
}

fn facts(check: &Check) -> Vec<Fact> {
    match check {
        Check::Filled | Check::Passed | Check::HasOthers => vec![Fact::Truth],
        Check::Unset => vec![Fact::Presence],
        Check::Among(values) | Check::SetTo(values) => {
            let like = values.iter().any(|value| value.is_boolean());
            let like = like.then_some(Fact::Like(Shape::Bool));
            values.iter().cloned().map(Fact::Equals).chain(like).collect()
        }
        Check::Has(item) => vec![Fact::Contains(item.clone())],
        Check::Length(count) => vec![Fact::Truth, Fact::Compared((*count).into())],
        Check::Within(bound) => match bound.limit.parse::<f64>() {
            Ok(number) => vec![Fact::Compared(number.into())],
            Err(_) => vec![version(bound)],
        },
    }
}
