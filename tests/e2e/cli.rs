//! What holds for every command.

use crate::support::{TempChart, assert_contains, commands, permatrix, permatrix_with_stdin};

#[test]
fn every_help_has_an_example() {
    assert_contains(&permatrix(&["--help"]).success(), "Example");
    for name in commands() {
        assert_contains(&permatrix(&[&name, "--help"]).success(), "Example");
    }
}

#[test]
fn a_wrong_call_exits_2() {
    assert_contains(&permatrix(&["render"]).refusal(), "<CHART>");
    assert_contains(&permatrix(&["render", "nowhere"]).refusal(), "nowhere: No such file");
    assert_contains(&permatrix(&["render", ".", "--helm-version", "2"]).refusal(), "3, 4");
}

#[test]
fn bad_values_name_their_file_and_line() {
    let chart = TempChart::new(&[]);
    let run = permatrix_with_stdin(&["render", chart.path(), "-f", "-"], "a: 1\nb: c: d\n");
    assert_contains(&run.refusal(), "-:2: ");
}

#[test]
fn text_from_a_chart_cannot_steer_the_terminal() {
    let chart = TempChart::new(&[("charts/\u{1b}[2J\n::error::x", "")]);
    let message = permatrix(&["render", chart.path()]).refusal();
    assert_contains(&message, "\\u{1b}[2J\n  | ::error::x");
}
