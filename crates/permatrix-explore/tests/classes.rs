//! Samples must show what tests tell apart, and classes must group what they do not.

use std::collections::BTreeSet;

use permatrix_chart::Settings;
use permatrix_explore::{Classes, Expression, Predicate, Purpose, ValuesPath, Variable, samples};
use serde_json::{Value as Json, json};

fn input() -> Expression {
    Expression::value(ValuesPath::parse("a.b"))
}

fn call(function: &'static str, args: impl Into<Vec<Expression>>) -> Expression {
    Expression::call(function, args)
}

fn literal(value: impl Into<Json>) -> Expression {
    Expression::literal(value)
}

fn with_classes<T>(tests: &[Expression], purpose: Purpose, action: impl Fn(Classes<'_>) -> T) -> T {
    let predicate = |it: &Expression| Predicate { expression: it.clone(), purpose };
    action(Classes {
        input: &Variable::Value(ValuesPath::parse("a.b")),
        predicates: &tests.iter().map(predicate).collect::<Vec<_>>(),
        settings: &Settings::default(),
    })
}

/// The ways in which the tests come out together on their samples, where none fails.
fn combinations(tests: &[Expression]) -> BTreeSet<Vec<bool>> {
    with_classes(tests, Purpose::Partition, |classes| {
        let samples = samples::for_tests(classes.input, tests, "my-word", classes.settings);
        let outcomes = samples.iter().map(|sample| classes.outcomes(Some(sample)).0);
        outcomes.filter_map(|it| it.into_iter().collect()).collect()
    })
}

#[test]
fn samples_pass_and_fail_a_computed_test() {
    let trimmed = call("lower", [call("trimSuffix", [literal("-x"), input()])]);
    for test in [
        call("ge", [call("len", [input()]), literal(7)]),
        call("regexMatch", [literal(r"^v2\.[0-9]+-(rc|beta)$"), input()]),
        call("eq", [trimmed, literal("ha")]),
        call("eq", [call("mul", [input(), literal(3)]), literal(21)]),
        call("eq", [call("b64dec", [input()]), literal("secret")]),
        call("eq", [call("first", [input()]), literal("dev")]),
        call("has", [literal("dev"), call("splitList", [literal(","), input()])]),
        call("semverCompare", [literal(">=2.3.1 <2.4.0"), input()]),
        call("kindIs", [literal("map"), input()]),
    ] {
        assert_eq!(combinations(std::slice::from_ref(&test)).len(), 2, "{test:?}");
    }
}

#[test]
fn samples_combine_searches_for_fragments() {
    let tests = [("hasPrefix", "ab"), ("contains", "cd"), ("hasSuffix", "ef")];
    assert_eq!(combinations(&tests.map(|(name, it)| call(name, [literal(it), input()]))).len(), 8);
}

#[test]
fn a_choice_stands_for_the_values_that_pass_the_same_tests() {
    let tests = [input(), call("eq", [input(), literal("ha")])];
    with_classes(&tests, Purpose::Partition, |classes| {
        let stands_for = |choice: Json, value: Json| {
            classes.stands_for(&classes.outcomes(Some(&choice)), &classes.outcomes(Some(&value)))
        };
        assert!(stands_for(json!("my-word"), json!("other")));
        assert!(!stands_for(json!("my-word"), json!("ha")));
        assert!(!stands_for(json!("my-word"), json!("")));
        // `eq` refuses a number, which therefore cannot speak for a text that it takes.
        assert!(!stands_for(json!(1), json!("other")));
    });
}

#[test]
fn a_named_test_makes_no_class() {
    with_classes(&[call("contains", [literal("x"), input()])], Purpose::Named, |classes| {
        let [with, without] = ["x", "y"].map(|it| classes.outcomes(Some(&it.into())));
        assert!(classes.stands_for(&with, &without));
        assert!(!classes.shows(&with, &without));
    });
}

#[test]
fn tests_that_ask_the_same_are_spelt_the_same() {
    let length = || call("len", [input()]);
    let at_least_three = call("ge", [length(), literal(3)]);
    assert_eq!(call("lt", [literal(2), length()]).normalized(), (at_least_three.clone(), true));
    assert_eq!(call("le", [length(), literal(2)]).normalized(), (at_least_three, false));
    assert_eq!(call("eq", [length(), literal(0)]).normalized(), (input(), false));
    assert_eq!(call("not", [call("empty", [input()])]).normalized(), (input(), true));
}
