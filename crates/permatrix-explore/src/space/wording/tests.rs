use permatrix_cond::{Cond, Dimension};
use serde_json::{Value as Json, json};

use super::{Condition, Phrase};
use crate::path::ValuesPath;
use crate::space::evaluate::FixedInputs;
use crate::space::{Axis, Choice, Input, Space};

fn space() -> Space {
    permatrix_cond::reset();
    let value = |path: &str, real: Json, made_up: Json| {
        let each = |values: Json| values.as_array().cloned().unwrap().into_iter();
        let choices = each(real).map(Choice::of).chain(each(made_up).map(Choice::placeholder));
        Axis::new(Input::Value(ValuesPath::parse(path)), choices.collect())
    };
    let ordered = |input: Input, choices: [(Json, Option<&str>); 3]| {
        let choice = |(value, from): (Json, Option<&str>)| Choice {
            from: from.map(Into::into),
            ..Choice::of(value)
        };
        Axis { is_ordered: true, ..Axis::new(input, choices.map(choice).into()) }
    };
    let sources = ValuesPath::parse("sources");

    let mut axes =
        Vec::from(["a", "b", "c", "d"].map(|it| value(it, json!([false, true]), json!([]))));
    axes.extend([
        value("upgrade", json!([true, false, null]), json!([])),
        value(r"odd key\.x", json!([true, false]), json!([])),
        value("mode", json!(["solo", "ha", "edge", ""]), json!(["my-mode"])),
        value("spaces", json!([[], ["default"]]), json!([["my-a"]])),
        Axis::yes_or_no(Input::Member(sources.clone(), "ingress".into()), false),
        Axis::yes_or_no(Input::Member(sources.clone(), "pod".into()), false),
        Axis::yes_or_no(Input::Member(sources.clone(), "node".into()), false),
        Axis::new(
            Input::Member(sources.clone(), "my-source".into()),
            vec![Choice::of(false), Choice::placeholder(true)],
        ),
        Axis { defaults_differ: true, ..value("moved", json!([true, false, true]), json!([])) },
        ordered(
            Input::Value(ValuesPath::parse("replicas")),
            [(1.into(), Some("1")), (0.into(), None), (2.into(), Some("2"))],
        ),
        ordered(
            Input::KubeVersion,
            [("1.33.0", Some("1.25.0")), ("1.20.0", None), ("1.21.0", Some("1.21.0"))]
                .map(|(value, from)| (value.into(), from)),
        ),
        Axis::yes_or_no(Input::ApiVersion("route.example.com/v1".into()), false),
        Axis::yes_or_no(Input::Upgrade, false),
        Axis::yes_or_no(Input::Lookup("Secret ns/name".into()), false),
    ]);
    let axes = axes.into_iter().map(|axis| (Dimension::new(axis.choices.len()).unwrap(), axis));
    Space { axes: axes.collect(), lists: [(sources, Vec::new())].into(), ..Space::default() }
}

fn meaning(text: &str, space: &Space) -> Cond {
    let fixed = FixedInputs { values: json!({"pinned": "x"}), ..FixedInputs::default() };
    Condition::parse(text).unwrap_or_else(|error| panic!("{text}: {error}")).evaluate(space, &fixed)
}

#[test]
fn plain_conditions_read_back_as_written() {
    let space = space();
    for text in [
        "always",
        "never",
        "a and not b",
        "a and (b or c)",
        "(a or b) and (c or d)",
        "(a and b) or (c and d)",
        ".Values.upgrade is unset",
        r#"mode == "ha""#,
        r#"mode in ["ha", "edge"]"#,
        r#""ingress" not in sources"#,
        "sources",
        r#"a and sources has any of ["ingress", "pod", "node"]"#,
        r#"sources has none of ["ingress", "pod", "node"]"#,
        r#"mode == "ha" or (a and mode == "edge")"#,
        "not spaces",
        "moved is not set by the user",
        "moved is set to false",
        "replicas >= 2",
        "replicas == 1",
        "Kubernetes >= 1.25",
        "cluster has route.example.com/v1",
        "upgrade and lookup finds no Secret ns/name",
    ] {
        assert_eq!(space.phrase(meaning(text, &space), Cond::TRUE).to_string(), text);
    }
}

#[test]
fn computed_tests_print_as_they_are_written() {
    for text in [
        "len(zones) >= 3",
        r#"image.tag matches "^v2""#,
        r#"name does not start with "x""#,
        "a.name == b.name",
        "x is not a map",
        r#""k" in keys(labels)"#,
        r#"release namespace == "kube-system""#,
        r#"lower(trimSuffix("-", mode)) == "ha""#,
        r#"some item of roles (item.wide and key != "a")"#,
        r#"no item of roles (item.name contains "x")"#,
    ] {
        assert_eq!(Condition::parse(text).unwrap().to_string(), text);
    }
}

#[test]
fn the_short_spelling_of_an_items_test_still_parses() {
    assert_eq!(
        Condition::parse("roles[].wide"),
        Condition::parse("some item of roles (item.wide)")
    );
}

#[test]
fn assumptions_shorten_a_phrase() {
    let space = space();
    let phrase =
        |cond, care| space.phrase(meaning(cond, &space), meaning(care, &space)).to_string();
    assert_eq!(phrase("a and b", "b or not a"), "a");
    assert_eq!(phrase("a or b", "(a or b) and (c or d)"), "always");
    assert_eq!(phrase("a and pinned == 'x' and not absent", "always"), "a");
}

#[test]
fn a_mistake_is_located() {
    for (text, offset) in [("a and", 5), ("a && b", 2), ("mode ==", 7), ("(a", 2), ("f(x)", 0)] {
        assert_eq!(Condition::parse(text).unwrap_err().offset, offset, "{text}");
    }
    assert!(Condition::parse(&"(".repeat(10_000)).unwrap_err().message.contains("limit"));
}

#[test]
fn a_parity_is_too_long_to_be_exact() {
    permatrix_cond::reset();
    let axis = |index: usize| Axis::yes_or_no(Input::Value([index].into_iter().collect()), false);
    let axes = (0..20).map(|index| (Dimension::new(2).unwrap(), axis(index)));
    let space = Space { axes: axes.collect(), ..Space::default() };
    let parity = space.axes().fold(Cond::FALSE, |odd, (at, _)| (odd - at.is(1)) | (at.is(1) - odd));
    assert!(matches!(space.phrase(parity, Cond::TRUE), Phrase::Wider(_)));
}

fn random_cond(
    dimensions: &[Dimension],
    depth: usize,
    below: &mut impl FnMut(usize) -> usize,
) -> Cond {
    if depth == 0 {
        let dimension = dimensions[below(dimensions.len())];
        return Cond::any((0..=below(2)).map(|_| dimension.is(below(dimension.choices()))));
    }
    let [left, right] = [(); 2].map(|()| random_cond(dimensions, depth - 1, below));
    [left & right, left | right, left - right, !(left & right)][below(4)]
}

#[test]
fn a_phrase_means_its_condition_wherever_that_matters() {
    let space = space();
    let dimensions: Vec<Dimension> = space.axes().map(|(dimension, _)| dimension).collect();
    let mut state = 7_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for round in 0..400 {
        let cond = random_cond(&dimensions, round % 4, &mut below);
        let care = random_cond(&dimensions, round % 3, &mut below) | Cond::from(round % 5 == 0);
        let text = space.phrase(cond, care).to_string();
        assert_eq!(meaning(&text, &space) & care, cond & care, "{text}");
    }
}

#[test]
fn an_empty_path_is_refused() {
    for text in ["\\", ".Values.", "a or \\"] {
        assert!(Condition::parse(text).unwrap_err().message.contains("expected a values path"));
    }
}

#[test]
fn a_call_needs_its_arguments() {
    for text in ["has(list)", "hasKey(map)", "semverCompare()", "printed()"] {
        let error = Condition::parse(text).unwrap_err();
        assert!(error.message.starts_with("expected another argument"), "{text}: {error}");
    }
}

#[test]
fn an_abridged_case_does_not_contradict_itself() {
    let whole = Condition::parse("(a or longer.b) and (not a or much.longer.c) and d").unwrap();
    let short = whole.abridged(0, &|_| false).unwrap();
    assert_eq!(short.to_string(), "(longer.b and not a and d) or …");
}

#[test]
fn a_lone_text_is_dropped_only_beside_its_membership() {
    let brief = |text| Condition::parse(text).unwrap().with_lone_texts_as_lists().to_string();
    assert_eq!(brief(r#"x == "a" or "a" in x"#), r#""a" in x"#);
    assert_eq!(brief(r#"x != "a" and "a" not in x"#), r#""a" not in x"#);
    assert_eq!(brief(r#"x != "a" or "a" in x"#), r#"x != "a" or "a" in x"#);
}

#[test]
fn a_variable_is_named_like_no_value() {
    let patterns = Condition::parse(r#"k.on and "a" in kinds"#).unwrap().patterns();
    assert_eq!(patterns[0].condition.to_string(), "k.on and k_ in kinds");
}
