//! The expected text is what Helm 4.2 prints.

use std::rc::Rc;

use fastrand::Rng;
use permatrix_cond::Configuration;
use permatrix_value::{Cond, Data, Map, Origin, Text, Value};
use permatrix_yaml::{Kind, read, to_yaml, to_yaml_guarded, to_yaml_pretty};
use serde_json::{Value as Json, json};

use crate::support::{Probe, configurations, flags, json_at, source, text_at};

fn yaml(json: Json) -> String {
    to_yaml(&Value::from(&json)).unwrap().to_string()
}

#[test]
fn layout_and_key_order() {
    let data = json!({"a10": [[1, 2], {"x": [], "z": {}}], "a2": null, "A": 1e6, "10": 1e20, "9": 0.5, "_z": true});
    assert_eq!(
        yaml(data),
        "_z: true\n\"9\": 0.5\n\"10\": 1e+20\nA: 1000000\na2: null\na10:\n- - 1\n  - 2\n- x: []\n  z: {}"
    );
    let pretty = to_yaml_pretty(&Value::from(&json!({"a": [1e6]}))).unwrap();
    assert_eq!(pretty, "a:\n  - 1e+06");
    assert_eq!(yaml(json!({"a\nb": 1})), "? |-\n  a\n  b\n: 1");
}

#[test]
fn strings_are_quoted_only_when_they_must_be() {
    let cases = [
        ("pods/*", "pods/*"),
        ("80:80", "80:80"),
        ("2001-02-30", "2001-02-30"),
        ("*", "'*'"),
        ("it's: x", "'it''s: x'"),
        ("", r#""""#),
        ("on", r#""on""#),
        ("12:30", r#""12:30""#),
        ("2001-02-03", r#""2001-02-03""#),
        ("a\t😀", r#""a\t\U0001F600""#),
        ("a \nb", r#""a \nb""#),
        ("a\nb\n", "|\n  a\n  b"),
        (" a\n\n", "|2+\n   a\n"),
    ];
    for (text, expected) in cases {
        assert_eq!(yaml(text.into()), expected);
    }
}

#[test]
fn long_strings_fold_after_eighty_columns() {
    let words = |count| vec!["word"; count].join(" ");
    assert_eq!(yaml(json!({"k": words(20)})), format!("k: {}\n  {}", words(16), words(4)));
}

#[test]
fn what_cannot_be_written_is_refused() {
    assert!(to_yaml(&f64::NAN.into()).is_err() && to_yaml(&"\x7f".into()).is_err());
    let cycle = Map::default();
    cycle.insert("self", cycle.clone());
    assert!(to_yaml(&cycle.into()).unwrap_err().is_limit);
}

fn guarded_value(rng: &mut Rng, flags: &[Cond], depth: usize) -> Value {
    let flag = flags[rng.usize(..flags.len())];
    let member = |rng: &mut Rng| {
        let when = flags.get(rng.usize(..flags.len() + 2)).copied().unwrap_or(Cond::TRUE);
        guarded_value(rng, flags, depth - 1).only(when)
    };
    match rng.usize(if depth == 0 { 3..6 } else { 0..6 }) {
        0 => (0..rng.usize(..4)).map(|_| member(rng)).collect::<Vec<_>>().into(),
        1 => ["a", "10", "9", "x\ny"]
            .map(|key| (key, member(rng)))
            .into_iter()
            .collect::<Map>()
            .into(),
        2 => Value::either(
            flag,
            guarded_value(rng, flags, depth - 1),
            guarded_value(rng, flags, depth - 1),
        ),
        3 => Text::from(vec![source(Cond::TRUE, 1, "1"), source(flag, 1, ": x")]).into(),
        4 => "word ".repeat(rng.usize(..30)).into(),
        _ => ["a\nb", "c\n\n", "*"][rng.usize(..3)].into(),
    }
}

fn value_at(value: &Value, at: &Configuration) -> Value {
    match &value.data {
        Data::Choice(choice) => {
            value_at(&choice.alternatives().iter().find(|(when, _)| when.holds(at)).unwrap().1, at)
        }
        Data::Text(text) => text_at(text, at).into(),
        Data::List(list) => {
            let items = list.to_vec().into_iter().map(|item| value_at(&item, at));
            items.filter(|item| !item.is_missing()).collect::<Vec<_>>().into()
        }
        Data::Map(map) => {
            let entries = map.to_vec().into_iter().map(|(key, item)| (key, value_at(&item, at)));
            entries.filter(|(_, item)| !item.is_missing()).collect::<Map>().into()
        }
        _ => value.clone(),
    }
}

#[test]
fn guarded_output_matches_plain_output_and_reads_back() {
    let flags = flags(4);
    for seed in 0..300 {
        let value = guarded_value(&mut Rng::with_seed(seed), &flags, 3);
        let compact = to_yaml_guarded(&value, Cond::TRUE, false).unwrap();
        let pretty = to_yaml_guarded(&value, flags[0], true).unwrap();
        let ended = [compact.pieces(), &[source(Cond::TRUE, 1, "\n")]].concat();
        let (node, _) = read(&ended.into(), Cond::TRUE);
        for at in &configurations(&flags) {
            let plain = value_at(&value, at);
            assert_eq!(text_at(&compact, at), to_yaml(&plain).unwrap().to_string(), "seed {seed}");
            if flags[0].holds(at) {
                assert_eq!(text_at(&pretty, at), to_yaml_pretty(&plain).unwrap().to_string());
            }
            assert_eq!(json_at(&node, at), Ok(plain.to_json()), "seed {seed}");
            assert_eq!(value_at(&node.to_value(), at).to_json(), plain.to_json(), "seed {seed}");
        }
    }
}

#[test]
fn optional_items_cost_their_sum_and_keep_their_origins() {
    let item = |(index, flag)| Value::from(format!("r{index}")).with_origin(Origin(2)).only(flag);
    let list = Value::from(flags(35).into_iter().enumerate().map(item).collect::<Vec<_>>());
    let text = to_yaml_guarded(&list.with_origin(Origin(1)), Cond::TRUE, false).unwrap();
    assert!(text.pieces().len() <= 3 * 35);
    let (node, _) = read(&text, Cond::TRUE);
    assert!(node.alternatives().iter().all(|(_, list)| list.origin == Origin(1)));
    assert_eq!(
        node.items().iter().map(|(_, item)| item.origin).collect::<Vec<_>>(),
        [Origin(2); 35]
    );
}

#[test]
fn an_undecided_string_spoils_only_its_own_scalar() {
    let undecided = Value::new(Data::Lazy(Rc::new(Probe::default())));
    let map: Map = [("a", undecided), ("b", "x".into())].into_iter().collect();
    let (node, _) = read(&to_yaml_guarded(&map.into(), Cond::TRUE, false).unwrap(), Cond::TRUE);
    assert_eq!(node.get("a")[0].1.kind, Kind::Unknown("too costly".into()));
    assert_eq!(node.get("b")[0].1.as_str().unwrap(), "x");
}
