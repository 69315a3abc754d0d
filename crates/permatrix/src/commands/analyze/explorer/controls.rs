//! The dimensions, as the page's controls need them.

use permatrix_analysis::analyze::{ChartAnalysis, Influences};
use permatrix_analysis::paths::Path;
use permatrix_analysis::permissions::UsualNames;
use permatrix_cond::{Configuration, Dimension};
use permatrix_explore::{Axis, Choice, Input};
use serde_json::{Value as Json, json};

use crate::output::shell_line;

pub fn dimensions(
    analysis: &ChartAnalysis,
    usual_names: &UsualNames,
    paths: &[Path],
    axes: &[(Dimension, &Axis)],
) -> Vec<Json> {
    let influences =
        Influences::new(analysis, usual_names, &Vec::from_iter(paths.iter().map(|it| it.when)));
    let costs = analysis.flag_costs(usual_names);
    let entry = |&(dimension, axis): &(Dimension, &Axis)| {
        let choices = axis.choices.iter().enumerate();
        let choices = choices.map(|(index, it)| choice(analysis, (dimension, axis), index, it));
        let mut entry = json!({
            "name": axis.name(),
            "path": axis.path(),
            "effect": influences.of(dimension),
            "rank": dimension.index(),
            "costs": Vec::from_iter((0..axis.choices.len()).map(|it| costs.of(dimension, it))),
            "choices": choices.collect::<Vec<_>>(),
        });
        if let Input::Entry(path, key) = &axis.input {
            entry["path"] = json!(path.join(key));
        }
        if let Input::Member(path, item) = &axis.input {
            let list = analysis.space.list(path).unwrap_or_default();
            // Of a list that was passed, only the items that have a switch are in the page.
            let has_switch = |item: &&Json| {
                let input = Input::Member(path.clone(), (*item).clone());
                axes.iter().any(|(_, axis)| axis.input == input)
            };
            let is_passed = is_passed(analysis, axis);
            let shown = Vec::from_iter(list.iter().filter(|it| !is_passed || has_switch(it)));
            entry["member"] =
                json!({"item": item, "of": shown, "lacksItems": shown.len() < list.len()});
        }
        entry
    };
    axes.iter().map(entry).collect()
}

/// Whether its baseline comes from the user. That stays out of the page, which is made to be handed on.
fn is_passed(analysis: &ChartAnalysis, axis: &Axis) -> bool {
    axis.path().is_some_and(|path| {
        let is_above = |keys: &Vec<permatrix_value::Str>| {
            keys.iter().zip(path.keys()).all(|(passed, own)| passed.text() == *own)
        };
        analysis.release.values.paths().iter().any(is_above)
    })
}

fn choice(
    analysis: &ChartAnalysis,
    (dimension, axis): (Dimension, &Axis),
    index: usize,
    it: &Choice,
) -> Json {
    if index == 0 && !it.value.is_boolean() && is_passed(analysis, axis) {
        return json!({"label": "as passed"});
    }
    let mut choice = json!({"label": axis.label(index), "value": it.value});
    if it.is_placeholder {
        choice["placeholder"] = true.into();
    }
    if axis.path().is_none() {
        let witness = analysis.space.witness(&Configuration::from([(dimension, index)]));
        choice["flags"] = shell_line(witness.args()).into();
    }
    choice
}
