//! The explorer: one HTML page that evaluates the conditions for the values that its reader picks.
//!
//! `explorer/types.d.ts` describes the data from the page's side.

mod controls;
mod tables;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use permatrix_analysis::Source;
use permatrix_cond::{Cond, Diagram};
use permatrix_rbac::RISKS;
use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};

use super::data;
use super::filter::Filter;
use crate::error::Result;
use crate::output;
use crate::study::Study;
use tables::Tables;

const STYLE: &str = include_str!("../../../../explorer/explorer.css");
const SCRIPT: &str = concat!(
    include_str!("../../../../explorer/model.js"),
    include_str!("../../../../explorer/values.js"),
    include_str!("../../../../explorer/dom.js"),
    include_str!("../../../../explorer/controls.js"),
    include_str!("../../../../explorer/grid.js"),
    include_str!("../../../../explorer/details.js"),
    include_str!("../../../../explorer/main.js"),
);

pub fn page(study: &Study, filter: &Filter) -> Result<String> {
    let (name, version) = match &study.source {
        Source::Chart(chart) => (chart.metadata.name.as_str(), chart.metadata.version.as_str()),
        Source::Manifests(_) => ("Manifests", ""),
    };
    let settings = &study.options.settings;
    let context = json!({
        "name": name,
        "version": version,
        "release": settings.release,
        "namespace": settings.namespace,
        "passed": study.values.paths().len(),
        "style": STYLE,
        "script": SCRIPT,
        "styleHash": hash(STYLE),
        "scriptHash": hash(SCRIPT),
        // Nothing without a `<` can end a script element, and CI runners obey `##[command]`.
        "data": data(study, filter)?.to_string().replace('<', "\\u003c").replace('#', "\\u0023"),
    });
    output::xml(include_str!("../../../../explorer/page.html.jinja"), context)
}

/// How a Content-Security-Policy names inline code. Browsers drop carriage returns first.
fn hash(code: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(code.replace("\r\n", "\n")))
}

fn data(study: &Study, filter: &Filter) -> Result<Json> {
    let (axes, renames) = (data::axes(study), study.renames());
    let mut diagram = Diagram::default();
    let tables = Tables::new(study, &renames, filter, &mut diagram);
    let mut add = |cond: Cond| diagram.add(study.on_choices(cond));
    let mut seen = BTreeSet::from([0]);
    let mut failures = Vec::new();
    for failure in &study.world.failures {
        let when = add(failure.when.surely());
        if seen.insert(when) {
            let place = failure.frames.first().map(|frame| {
                format!("{}:{}", study.world.sources.get(frame.file).path, frame.line)
            });
            failures.push(json!({"when": when, "place": place, "text": failure.message}));
        }
    }
    let place = |site| study.world.locate(site).to_string();
    let open =
        study.open_inputs().map(|it| json!({"place": place(it.site), "text": it.path.to_string()}));
    let undecided = study.world.undecided.iter().map(
        |it| json!({"when": add(it.when.possibly()), "place": place(it.site), "text": it.reason}),
    );
    let undecided: Vec<Json> = undecided.collect();

    let risks = RISKS.iter().map(|it| (it.id.into(), json!({"title": it.title, "why": it.why})));
    let start = axes.iter().map(|(dimension, _)| study.usual.get(dimension).unwrap_or(&0));
    Ok(json!({
        "dimensions": controls::dimensions(study, &renames, &axes),
        "start": start.collect::<Vec<_>>(),
        "nodes": serde_json::to_value(data::nodes(&diagram, &axes))?,
        "tables": tables.into_json(),
        "risks": risks.collect::<Map<String, Json>>(),
        "failures": failures,
        "openInputs": open.collect::<Vec<_>>(),
        "undecided": undecided,
    }))
}
