//! The explorer: one HTML page that evaluates the conditions for the values that its reader picks.
//!
//! `explorer/types.d.ts` describes the data from the page's side.

mod caveats;
mod command;
mod controls;
mod grounds;
mod paths;
mod tables;
mod workloads;

use std::cell::RefCell;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use permatrix_analysis::analyze::{ChartAnalysis, Filter};
use permatrix_analysis::paths::PathFilter;
use permatrix_chart::Source;
use permatrix_cond::{Cond, Diagram};
use permatrix_rbac::{Catalogue, RISKS};
use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};

use super::{Args, data};
use crate::error::Result;
use crate::output;
use grounds::Grounds;
use tables::Tables;

const STYLE: &str = include_str!("../../../../explorer/explorer.css");
const SCRIPT: &str = concat!(
    include_str!("../../../../explorer/model.js"),
    include_str!("../../../../explorer/values.js"),
    include_str!("../../../../explorer/dom.js"),
    include_str!("../../../../explorer/wildcards.js"),
    include_str!("../../../../explorer/nearest.js"),
    include_str!("../../../../explorer/address.js"),
    include_str!("../../../../explorer/effects.js"),
    include_str!("../../../../explorer/proposals.js"),
    include_str!("../../../../explorer/controls.js"),
    include_str!("../../../../explorer/grid.js"),
    include_str!("../../../../explorer/details.js"),
    include_str!("../../../../explorer/notices.js"),
    include_str!("../../../../explorer/findings.js"),
    include_str!("../../../../explorer/workloads.js"),
    include_str!("../../../../explorer/graph.js"),
    include_str!("../../../../explorer/paths.js"),
    include_str!("../../../../explorer/views.js"),
    include_str!("../../../../explorer/main.js"),
);

pub fn page(analysis: &ChartAnalysis, filter: &Filter, args: &Args) -> Result<String> {
    let (name, version) = match analysis.release.source {
        Source::Chart(chart) => (chart.metadata.name.as_str(), chart.metadata.version.as_str()),
        Source::Manifests(_) => ("Manifests", ""),
    };
    let settings = &analysis.release.settings;
    let context = json!({
        "name": name,
        "version": version,
        "release": settings.release,
        "namespace": settings.namespace,
        "passed": analysis.release.values.paths().len(),
        "filter": output::shell_line(args.filter.words()),
        "style": STYLE,
        "script": SCRIPT,
        "styleHash": hash(STYLE),
        "scriptHash": hash(SCRIPT),
        // Nothing without a `<` can end a script element, and CI runners obey `##[command]`.
        "data": data(analysis, filter, args)?.to_string().replace('<', "\\u003c").replace('#', "\\u0023"),
    });
    output::xml(include_str!("../../../../explorer/page.html.jinja"), context)
}

/// How a Content-Security-Policy names inline code. Browsers drop carriage returns first.
fn hash(code: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(code.replace("\r\n", "\n")))
}

fn data(analysis: &ChartAnalysis, filter: &Filter, args: &Args) -> Result<Json> {
    let (axes, usual_names) = (data::axes(analysis), analysis.usual_names());
    let diagram = RefCell::new(Diagram::default());
    let node = &|cond: Cond| diagram.borrow_mut().add(analysis.on_choices(cond));
    let risks = RISKS.iter().map(|it| (it.id.into(), json!({"title": it.title, "why": it.why})));
    let start = axes.iter().map(|(dimension, _)| analysis.usual.get(dimension).unwrap_or(&0));
    let all_paths = analysis.pods.iter().flat_map(|_| analysis.paths(&PathFilter::default()));
    let all_paths = Vec::from_iter(all_paths);
    let paths = Vec::from_iter(all_paths.iter().filter(|it| filter.admits_subject(&it.subject)));
    let mut grounds = Grounds::default();
    let pods = analysis
        .pods
        .as_ref()
        .map(|it| workloads::pods((analysis, it), filter, &mut grounds, node));
    let mut data = json!({
        "dimensions": controls::dimensions(analysis, &usual_names, &all_paths, &axes),
        "start": start.collect::<Vec<_>>(),
        "tables": Tables::new(analysis, &usual_names, filter).into_json(node),
        "isFiltered": !args.filter.words().is_empty(),
        "risks": risks.collect::<Map<String, Json>>(),
        "resources": known_resources(),
        "command": command::helm_template(analysis, &args.source),
        "failures": caveats::failures(analysis, node)?,
        "failedRenders": caveats::failed_renders(analysis, &usual_names, node)?,
        "openInputs": caveats::open_inputs(analysis),
        "outsideRoles": caveats::outside_roles(analysis, filter, node),
        "undecided": caveats::undecided(analysis, node),
        "unread": caveats::unread(analysis),
        "pods": pods,
        "escalation": paths::escalation(&paths, &mut grounds),
    });
    data["grounds"] = grounds.into_json(analysis, node);
    data["nodes"] = serde_json::to_value(data::nodes(&diagram.borrow(), &axes))?;
    Ok(data)
}

/// By group, so that the page's filter can tell what a wildcard stands for.
fn known_resources() -> BTreeMap<&'static str, Vec<String>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for resource in Catalogue::kubernetes().resources() {
        let parts = resource.subresources.keys().map(|part| format!("{}/{part}", resource.plural));
        groups.entry(&*resource.group).or_default().extend(parts.chain([resource.plural.clone()]));
    }
    groups
}
