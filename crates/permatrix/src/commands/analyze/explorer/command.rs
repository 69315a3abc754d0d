//! The `helm template` that prints what the page shows.

use std::path::Path;

use permatrix_analysis::analyze::ChartAnalysis;
use permatrix_chart::Source;
use serde_json::{Value as Json, json};

use crate::args::SourceArgs;
use crate::output::shell_line;

/// In parts that are quoted for a shell, to which the page adds its choices. Null for plain manifests.
pub fn helm_template(analysis: &ChartAnalysis, args: &SourceArgs) -> Json {
    let Source::Chart(chart) = analysis.release.source else { return Json::Null };
    let typed = args.chart.to_string_lossy();
    let mut source = vec![if is_shareable(&typed) { &*typed } else { "CHART" }];
    if !args.chart.exists() {
        source.extend(["--version", &chart.metadata.version]);
        let repo = args.helm.repo.as_deref().map(|it| if is_shareable(it) { it } else { "URL" });
        source.extend(repo.into_iter().flat_map(|url| ["--repo", url]));
        source.extend(args.helm.plain_http.then_some("--plain-http"));
    }

    let passed = args.helm.value_flags();
    let files: Vec<&String> = passed.files.iter().filter(|file| is_shareable(file)).collect();
    let sets =
        [&passed.set, &passed.set_string, &passed.set_json, &passed.set_file, &passed.set_literal];
    json!({
        "chart": shell_line(source),
        "files": Vec::from_iter(files.iter().map(|file| shell_line(["--values", file]))),
        "flags": flags(analysis),
        "lacksValues": files.len() < passed.files.len() || sets.iter().any(|it| !it.is_empty()),
    })
}

/// A pipe cannot be read again, and a URL may hold a password or a token.
fn is_shareable(path: &str) -> bool {
    let is_pipe =
        path == "-" || ["/dev/stdin", "/dev/fd/", "/proc/"].iter().any(|it| path.starts_with(it));
    let may_hold_secret = path.contains("://") && path.contains(['@', '?']);
    !is_pipe && !may_hold_secret
}

/// The defaults are spelled out too, since Helm's depend on its version and on the user's context.
fn flags(analysis: &ChartAnalysis) -> Vec<String> {
    let settings = &analysis.release.settings;
    let given = [
        ["--name-template", &settings.release],
        ["--namespace", &settings.namespace],
        ["--kube-version", settings.cluster_version().trim_start_matches('v')],
    ];
    let apis = settings.api_versions.iter().map(|api| ["--api-versions", api]);
    let switches = [
        ("--is-upgrade", settings.is_upgrade),
        ("--skip-schema-validation", settings.skip_schema_validation),
        ("--include-crds", has_rbac_in_crds(analysis)),
    ];
    let switches = switches.into_iter().filter(|it| it.1).map(|it| it.0.to_owned());
    given.into_iter().chain(apis).map(shell_line).chain(switches).collect()
}

fn has_rbac_in_crds(analysis: &ChartAnalysis) -> bool {
    let objects = &analysis.model.objects;
    let roles = objects.roles.iter().map(|role| role.meta.site);
    roles.chain(objects.bindings.iter().map(|binding| binding.meta.site)).any(|site| {
        let path = Path::new(&analysis.model.sources.get(site.file).path);
        path.iter().all(|folder| folder != "templates")
    })
}
