//! A written condition tests inputs just as a template does.

use permatrix_template::Shape;
use permatrix_value::Origin;

use super::knowledge::{Fact, Knowledge};
use super::origins;
use super::origins::Origins;
use crate::condition::{Bound, Check, Condition, Test};
use crate::expression::Variable;
use crate::path::ValuesPath;

pub(super) fn learn(condition: &Condition, knowledge: &mut Knowledge) {
    condition.tests().for_each(|test| learn_test(test, None, knowledge));
}

/// The values that the conditions name and the chart was seen to read.
pub(super) fn read_paths(conditions: &[Condition], origins: &mut Origins) -> Vec<ValuesPath> {
    let is_read = |path: &ValuesPath| {
        let input = origins.at(path);
        origins.is_read(input)
    };
    conditions.iter().flat_map(Condition::all_paths).filter(is_read).collect()
}

/// With a `collection`, the test is about one of its items.
fn learn_test(test: &Test, collection: Option<Origin>, knowledge: &mut Knowledge) {
    let mut input = |path: &ValuesPath| {
        knowledge.origins.of_variable(&Variable::Value(path.clone()), collection)
    };
    let (input, facts) = match test {
        Test::Value(path, check) => (input(path), facts(check)),
        Test::SomeItem(path, inner) if collection.is_none() => {
            let own = input(path);
            inner.tests().for_each(|test| learn_test(test, Some(own), knowledge));
            (own, vec![Fact::Iterated])
        }
        Test::SomeItem(path, _) => (input(path), vec![Fact::Iterated]),
        Test::Kubernetes(bound) => (origins::KUBE_VERSION, vec![version(bound)]),
        Test::Api(api) => (origins::API_VERSIONS, vec![Fact::Contains(api.as_str().into())]),
        Test::Upgrade => (origins::UPGRADE, vec![Fact::Truth]),
        Test::Holds(_) | Test::Lookup(_) => (Origin::NONE, Vec::new()),
    };
    for fact in &facts {
        knowledge.learn(input, fact);
    }
    for expression in test.expressions() {
        knowledge.account(expression, collection);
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

        Check::Within(bound) => match bound.limit.parse::<f64>() {
            Ok(number) => vec![Fact::Compared(number.into())],
            Err(_) => vec![version(bound)],
        },
    }
}
