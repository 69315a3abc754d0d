//! What holds for every command.

use crate::support::{TempChart, assert_contains, permatrix, permatrix_with_stdin};

#[test]
fn every_help_has_an_example() {
    let help = permatrix(&["--help"]).success();
    assert_contains(&help, "Example");
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<&str> = (listed.take_while(|line| !line.is_empty()))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"))
        .collect();
    assert!(commands.contains(&"render"));
    for name in commands {
        assert_contains(&permatrix(&[name, "--help"]).success(), "Example");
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
