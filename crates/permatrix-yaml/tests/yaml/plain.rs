//! The expected values are what Helm 4.2 gives.

use permatrix_yaml::{format_float, parse, parse_first, parse_value};
use serde_json::{Value as Json, json};

use crate::support::FILE;

fn data(text: impl AsRef<[u8]>) -> Json {
    parse_value(text.as_ref()).unwrap().to_json()
}

#[test]
fn scalars_follow_yaml_1_1() {
    assert_eq!(data("[y, Off, yEs, ~, NULL, 'on']"), json!([true, false, "yEs", null, null, "on"]));
    assert_eq!(
        data("[010, 0o10, 089, 0x1f, 0b11, 1_000, +5, .5, 5., 1e3]"),
        json!([8, 8, 89, 31, 3, 1000, 5, 0.5, 5, 1000])
    );
    assert_eq!(data("[12:30, 2001-02-03, 1e400]"), json!(["12:30", "2001-02-03", "1e400"]));
    assert_eq!(data("[!!str 1, !!int '2', !!binary aGk=, !own 3]"), json!(["1", 2, "hi", "3"]));
}

#[test]
fn keys_become_strings_and_the_last_one_wins() {
    assert_eq!(
        data("on: 1\nn: 2\n010: 3\n1.23456789: 4\na: {x: 1}\na: {z: 2}"),
        json!({"true": 1, "false": 2, "8": 3, "1.2345679": 4, "a": {"z": 2}})
    );
}

#[test]
fn merges_apply_in_place() {
    let text = "a: &a {x: 1}\nb: &b {x: 2, z: 2}\nc:\n  x: 0\n  <<: [*a, *b]\nd:\n  <<: *b\n  z: 3";
    assert_eq!(data(text)["c"], json!({"x": 1, "z": 2}));
    assert_eq!(data(text)["d"], json!({"x": 2, "z": 3}));
}

#[test]
fn files_read_the_same_however_they_are_saved() {
    let expected = json!({"a": "x\nz\n"});
    assert_eq!(data("\u{feff}a: |\r\n  x\r\n  z\r\n"), expected);
    let utf16 = "\u{feff}a: |\n  x\n  z\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(data(utf16.collect::<Vec<u8>>()), expected);
}

#[test]
fn go_decides_where_libyaml_differs() {
    assert_eq!(data("a: |\n  x"), json!({"a": "x"}));
    assert_eq!(
        data(r#"["it\'s", 'a\', "b\\'", 'c!', d:]"#),
        json!(["it's", "a\\", "b\\'", "c!", "d:"])
    );
    for text in ["\"\\", "[!tag, x]", "[!<tag>, x]", "[a?]", r#""\/""#] {
        assert!(parse_value(text.as_bytes()).is_err(), "{text}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let cases: [(&[u8], u32, &str); 8] = [
        (b"a: 1\nb: c: d\n", 2, "mapping values are not allowed"),
        (b"a: 1\nstray\n\n\nb: 2\n", 2, "could not find expected ':'"),
        (b"a: 1\nb: \xff\n", 2, "invalid UTF-8"),
        (b"\n\na: \x01\n", 3, "control characters"),
        (b"a: *x\n", 1, "unknown anchor"),
        (b"a: &x [*x]\n", 1, "contains itself"),
        (b"a: 1\n~: 2\n", 2, "map key"),
        (b"a: .inf\n", 1, "unsupported value"),
    ];
    for (text, line, cause) in cases {
        let error = parse(text, FILE).unwrap_err();
        assert!(
            error.line == line && error.message.contains(cause) && !error.is_limit,
            "{error:?}"
        );
    }
}

#[test]
fn limits_refuse_depth_and_expansion() {
    let mut laughs = "a0: &a0 [x]\n".to_owned();
    for level in 1..30 {
        laughs += &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1);
    }
    for text in ["[".repeat(100_000), "- ".repeat(100_000), laughs] {
        assert!(parse(text.as_bytes(), FILE).unwrap_err().is_limit);
    }
}

#[test]
fn documents_and_lines_are_counted() {
    let documents = parse(b"a: 1\n---\n# empty\n---\nb:\n  - x\n", FILE).unwrap();
    assert_eq!(
        documents.iter().map(|node| node.is_null()).collect::<Vec<_>>(),
        [false, true, false]
    );
    assert_eq!(documents[2].get("b")[0].1.items()[0].1.site.line, 6);
    assert!(parse_first(b"a: 1\n---\nb: [\n", FILE).is_ok());
}

#[test]
fn floats_print_as_in_go() {
    let printed = [999999.0, 1e6, 1234567.0, 1e-4, 1e-5, -0.5, 1e100].map(format_float);
    assert_eq!(printed, ["999999", "1e+06", "1.234567e+06", "0.0001", "1e-05", "-0.5", "1e+100"]);
}
