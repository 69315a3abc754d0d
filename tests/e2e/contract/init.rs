use std::fs;

use super::{WIDGETS, check_with, findings};
use crate::support::{TempChart, assert_contains, permatrix};

#[test]
fn the_chart_fulfils_its_starting_contract() {
    let contract = permatrix(&["init", WIDGETS, "--config", "-"]).success();
    assert_contains(
        &contract,
        "    when: crds.maintain\n    reason: Keep the operator's own definitions up to date.\n",
    );
    assert_contains(&contract, "resources: [nodes/proxy]");
    assert!(findings(&check_with(WIDGETS, "--config", &contract, &[])).is_empty());

    let regardless = contract.replace("    when: crds.maintain\n", "");
    assert_eq!(findings(&check_with(WIDGETS, "--config", &regardless, &[])).len(), 2);
}

#[test]
fn it_never_overwrites_a_contract() {
    let chart = TempChart::new(&[]);
    permatrix(&["init", chart.path()]).success();
    permatrix(&["check", chart.path()]).success();
    let file = chart.write("permatrix.yaml", "# Mine.\n");
    assert_contains(&permatrix(&["init", chart.path()]).refusal(), "permatrix.yaml exists");
    assert_eq!(fs::read_to_string(file).unwrap(), "# Mine.\n");
}
