//! Repositories of releases that take no other program than git. `tests/integrations` has those that do.

mod argo;
mod flux;
mod questions;

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::diff::{bound, rule};
use crate::diff_inputs::Site;

/// A repository with these files, and a chart in `charts/app` that reads secrets with `audit`.
pub fn fleet(files: &[(&str, &str)]) -> Site {
    let site = Site::new();
    site.write("repo/charts/app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    site.write("repo/charts/app/values.yaml", "audit: false\n");
    let secrets =
        format!("{{{{- if .Values.audit }}}}\n{}{{{{- end }}}}\n", rule("secrets", "list"));
    site.write(
        "repo/charts/app/templates/rbac.yaml",
        &bound("app", &(rule("pods", "get") + &secrets)),
    );
    files.iter().for_each(|(path, content)| site.write(&format!("repo/{path}"), content));
    site
}

/// A HelmRelease of the chart in `charts/app`, with more of its `spec` in flow style.
pub fn helm_release(name: &str, more: &str) -> String {
    let chart =
        "{spec: {chart: ./charts/app, sourceRef: {kind: GitRepository, name: flux-system}}}";
    format!(
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n\
         metadata: {{name: {name}, namespace: apps}}\nspec: {{chart: {chart}, {more}}}\n"
    )
}

pub fn kustomization(name: &str, path: &str, more: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: apps}}\n\
         spec: {{path: {path}, sourceRef: {{kind: GitRepository, name: flux-system}}, {more}}}\n"
    )
}

pub fn report(site: &Site, line: &str) -> Json {
    let run = site.run(&format!("{line} --format json"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

/// One field of each entry of a list.
pub fn each<'r>(list: &'r Json, field: &str) -> Vec<&'r str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

/// The values of each release by its id. Nothing is to be unread.
#[track_caller]
pub fn values(site: &Site, flags: &str) -> Json {
    let report = report(site, format!("releases {flags}").trim());
    assert_eq!(report["unread"], Json::Array(Vec::new()));
    let releases = report["releases"].as_array().unwrap().iter();
    let by_id = BTreeMap::from_iter(releases.map(|it| (it["id"].as_str().unwrap(), &it["values"])));
    serde_json::to_value(by_id).unwrap()
}

#[track_caller]
pub fn only_unread(site: &Site) -> String {
    let report = report(site, "releases");
    let reasons = each(&report["unread"], "reason");
    assert_eq!(reasons.len(), 1, "{report}");
    reasons[0].to_owned()
}
