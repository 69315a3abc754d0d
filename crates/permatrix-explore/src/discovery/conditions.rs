//! A written condition tests inputs just as a template does.

use permatrix_template::TypeHint;
use permatrix_value::Origin;

use super::knowledge::{Knowledge, Observation};
use super::origins;
use super::origins::Origins;
use crate::condition::{Bound, Condition, Test, ValueCheck};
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
    let (input, observations) = match test {
        Test::Value(path, check) => (input(path), observations(check)),
        Test::SomeItem(path, inner) if collection.is_none() => {
            let own = input(path);
            inner.tests().for_each(|test| learn_test(test, Some(own), knowledge));
            (own, vec![Observation::Iterated])
        }
        Test::SomeItem(path, _) => (input(path), vec![Observation::Iterated]),
        Test::Kubernetes(bound) => (origins::KUBE_VERSION, vec![version(bound)]),
        Test::Api(api) => (origins::API_VERSIONS, vec![Observation::Contains(api.as_str().into())]),
        Test::Upgrade => (origins::UPGRADE, vec![Observation::Truth]),
        Test::Holds(_) | Test::Lookup(_) => (Origin::NONE, Vec::new()),
    };
    for observation in &observations {
        knowledge.learn(input, observation);
    }
    for expression in test.expressions() {
        knowledge.account(expression, collection);
    }
}

fn version(bound: &Bound) -> Observation {
    Observation::Version(format!("{}{}", bound.operator(), bound.limit))
}

fn observations(check: &ValueCheck) -> Vec<Observation> {
    match check {
        ValueCheck::Filled | ValueCheck::Passed | ValueCheck::HasOthers => vec![Observation::Truth],
        ValueCheck::Unset => vec![Observation::Presence],
        ValueCheck::Among(values) | ValueCheck::SetTo(values) => {
            let like = values.iter().any(|value| value.is_boolean());
            let like = like.then_some(Observation::Like(TypeHint::Bool));
            values.iter().cloned().map(Observation::Equals).chain(like).collect()
        }
        ValueCheck::Has(item) => vec![Observation::Contains(item.clone())],

        ValueCheck::Within(bound) => match bound.limit.parse::<f64>() {
            Ok(number) => vec![Observation::Compared(number.into())],
            Err(_) => vec![version(bound)],
        },
    }
}
