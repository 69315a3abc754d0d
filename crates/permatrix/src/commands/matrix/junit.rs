//! The matrix as JUnit XML: a test case for each scenario, compared with the first that renders.

use permatrix_analysis::matrix::{Matrix, ScenarioResult};
use permatrix_rbac::fold;
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::output;

#[derive(Serialize)]
struct Case<'a> {
    name: &'a str,
    /// Holds the lines, if there are any.
    element: &'static str,
    message: Option<String>,
    lines: Vec<String>,
}

/// A difference is a failure only if it is what the exit status is gated on.
pub fn render(matrix: &Matrix, chart: &str, fail_on_diff: bool) -> Result<String> {
    let cases: Vec<Case> =
        matrix.scenarios.iter().map(|scenario| case(matrix, scenario, fail_on_diff)).collect();
    let count = |element| cases.iter().filter(|case| case.element == element).count();
    let context = json!({"chart": chart, "failures": count("failure"), "errors": count("error"), "cases": cases});
    output::xml(include_str!("../../../templates/matrix.junit.jinja"), context)
}

fn case<'a>(matrix: &Matrix, scenario: &'a ScenarioResult, fail_on_diff: bool) -> Case<'a> {
    let (element, message, lines) = match scenario.column {
        None => {
            let reason = scenario.error.iter().flat_map(|reason| reason.lines());
            ("error", Some("fails to render".into()), reason.map(str::to_owned).collect())
        }
        Some(column) if column > 0 && fail_on_diff => {
            let message = format!("permissions differ from {}", matrix.columns[0].scenarios[0]);
            ("failure", Some(message), differences(matrix, column))
        }
        Some(column) => ("system-out", None, differences(matrix, column)),
    };
    Case { name: &scenario.name, element, message, lines }
}

fn differences(matrix: &Matrix, column: usize) -> Vec<String> {
    let differing = matrix.permissions.iter().filter(|row| row.allowed[column] != row.allowed[0]);
    let rows = fold(differing.map(|row| (&row.permission, row.allowed[column])));
    let mut lines = Vec::new();
    for section in output::sections(rows) {
        lines.push(section.heading);
        lines.extend(section.lines.iter().map(|line| {
            let change = if line.detail { "gains" } else { "loses" };
            format!("  {change} {} on {}", line.verbs, line.resource)
        }));
    }
    lines
}
