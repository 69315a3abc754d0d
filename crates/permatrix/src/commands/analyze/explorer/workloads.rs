//! The workloads, with the controls that they break and the accounts that they borrow.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use permatrix_analysis::analyze::{ChartAnalysis, Filter};
use permatrix_analysis::pods::{PodSummary, Workload};
use permatrix_cond::Cond;
use permatrix_rbac::pods::{CONTROLS, Level};
use serde_json::{Value as Json, json};

use super::grounds::Grounds;

pub fn pods(
    (analysis, pods): (&ChartAnalysis, &PodSummary),
    filter: &Filter,
    grounds: &mut Grounds,
    node: &dyn Fn(Cond) -> usize,
) -> Json {
    let shown = pods.workloads.iter().filter(|it| filter.admits_workload(it.0, it.1));
    let workloads = shown.map(|(name, workload)| {
        let [privileged, unrestricted] = [Level::Baseline, Level::Restricted].map(|level| {
            let when = workload.falls_short_of(level);
            json!({"when": node(when.possibly()), "surely": node(when.surely())})
        });
        let mut entry = json!(name);
        entry["condition"] = grounds.condition(workload.runs.when).into();
        entry["lines"] = grounds.lines(&workload.runs.sources).into();
        entry["privileged"] = privileged;
        entry["unrestricted"] = unrestricted;
        entry["breaches"] = breaches(workload, grounds, node).into();
        entry["borrowed"] = borrowed(workload, grounds).into();
        entry
    });
    let controls = CONTROLS.iter().map(|it| {
        let severity = it.risk.map(|(_, severity)| severity);
        (it.id, json!({"title": it.title, "why": it.why, "level": it.level, "severity": severity}))
    });
    let open = pods.open_inputs.iter();
    let open =
        open.map(|it| json!({"place": it.location.to_string(), "text": it.path.to_string()}));
    let undecided = analysis.undecided_pods().into_iter().map(
        |it| json!({"place": it.location.to_string(), "text": it.reason, "whenText": it.when_text}),
    );
    json!({
        "workloads": Vec::from_iter(workloads),
        "controls": BTreeMap::from_iter(controls),
        "openInputs": Vec::from_iter(open),
        "undecided": Vec::from_iter(undecided),
    })
}

/// A baseline control has an entry for each condition, since it matters which host path a value adds.
fn breaches(workload: &Workload, grounds: &mut Grounds, node: &dyn Fn(Cond) -> usize) -> Vec<Json> {
    let mut entries = Vec::new();
    for (control, details) in workload.causes() {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for detail in details {
            let key = (control.level == Level::Baseline).then_some(detail.1.when);
            groups.entry(key).or_default().push(detail);
        }
        for group in groups.values() {
            let condition = grounds.condition(Cond::any(group.iter().map(|it| it.1.when)));
            let details = group.iter().map(|(text, it)| {
                let lines = grounds.lines(&it.sources);
                json!({"text": text, "when": node(it.when.possibly()), "lines": lines})
            });
            let details = Vec::from_iter(details);
            entries
                .push(json!({"control": control.id, "condition": condition, "details": details}));
        }
    }
    entries
}

fn borrowed(workload: &Workload, grounds: &mut Grounds) -> Vec<Json> {
    let entries = workload.borrowed.iter().map(|it| {
        json!({
            "account": it.account.to_string(),
            "reason": it.reason.words(),
            "hasOtherNames": it.has_other_names,
            "condition": grounds.condition(it.grounds.when),
            "lines": grounds.lines(&it.grounds.sources),
        })
    });
    entries.collect()
}
