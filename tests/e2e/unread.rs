//! No gate passes on what was not read.

use std::fs;
use std::process::Command;

use serde_json::Value as Json;

use crate::diff::{bound, rule};
use crate::diff_inputs::Site;
use crate::support::assert_contains;

const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n";
const FLUX: &str = "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db, namespace: shop}
spec:
  interval: 5m
  chart: {spec: {chart: db, version: VERSION, sourceRef: {kind: HelmRepository, name: store}}}
  valuesFrom: [{kind: ConfigMap, name: db-values}]
";
const ARGO: &str = "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: db}
spec:
  source: {chart: db, targetRevision: 'VERSION', helm: {valueFiles: [$values/prod/db.yaml]}}
";
const HELMFILE: &str = "releases:
{{ range .Values.tenants }}
- {name: {{ . }}, chart: store/db, version: VERSION, values: ['{{ . }}-values.yaml']}
{{ end }}
";
const RELEASES: [(&str, &str, &str); 8] = [
    ("release.yaml", FLUX, "Flux HelmRelease shop/db"),
    ("app.yaml", ARGO, "Argo CD Application db"),
    ("helmfile.yaml", HELMFILE, "helmfile"),
    ("helmfile.d/db.yaml.gotmpl", HELMFILE, "helmfile"),
    ("kustomization.yaml", "helmCharts: [{name: db, version: VERSION}]", "kustomization"),
    ("Kustomization", "resources: ['https://git.example/db?ref=VERSION']", "kustomization"),
    ("main.tf", r#"resource "helm_release" "db" { version = "VERSION" }"#, "file"),
    ("role.yaml.j2", "apiVersion: rbac.authorization.k8s.io/v1\n{% VERSION %}", "file"),
];

/// Writes `repo/old` and `repo/new`, in which `VERSION` is 1.0.0 and 2.0.0.
fn folders(files: &[(&str, &str)]) -> Site {
    let site = Site::new();
    for (side, version) in [("old", "1.0.0"), ("new", "2.0.0")] {
        for (name, content) in files.iter().chain(&[("namespace.yaml", NAMESPACE)]) {
            site.write(&format!("repo/{side}/{name}"), &content.replace("VERSION", version));
        }
    }
    site
}

#[track_caller]
fn tripped(site: &Site, line: &str) -> String {
    let run = site.run(line);
    assert_eq!(run.status, 1, "{line}: {run:?}");
    run.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn pack(site: &Site, version: &str, resources: &str, folder: &str) {
    site.publish(version, resources);
    let name = format!("db-{version}.tgz");
    fs::rename(site.path(&name), site.path(&format!("{folder}/{name}"))).unwrap();
}

#[test]
fn a_release_is_named_and_its_change_trips_every_gate() {
    for (file, content, what) in RELEASES {
        let site = folders(&[(file, content)]);
        for gate in ["gained", "lost", "risk", "any"] {
            let report = tripped(&site, &format!("diff old new --fail-on {gate}"));
            assert_contains(&report, &format!("Unread: the {what} changed"));
            assert!(!report.contains("No change"), "{report}");
        }
        assert_contains(&tripped(&site, "check new"), &format!("the {what} is unread"));
        for command in ["list new", "analyze new", "analyze new --format html", "why new get pods"]
        {
            let run = site.run(command);
            assert_contains(&(run.stdout + &run.stderr), "is unread");
        }
        let analysis = site.run("analyze new --format json").success();
        assert_eq!(serde_json::from_str::<Json>(&analysis).unwrap()["unread"][0]["file"], file);
        site.run("diff new new --fail-on any").success();
    }
}

#[test]
fn a_release_changes_with_what_it_takes_its_chart_and_values_from() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\n\
        metadata: {name: store}\nspec: {url: 'https://VERSION.example'}";
    let values = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db-values}\ndata: {a: VERSION}";
    for (release, input) in [
        (RELEASES[0], ("source.yaml", source)),
        (RELEASES[0], ("values.yaml", values)),
        (RELEASES[1], ("prod/db.yaml", "tag: VERSION")),
        (RELEASES[2], ("acme-values.yaml", "tag: VERSION")),
    ] {
        let site = folders(&[(release.0, &release.1.replace("VERSION", "1.0.0")), input]);
        let expected = format!("{} changed with its input in {}", release.2, input.0);
        assert_contains(&tripped(&site, "diff old new --fail-on risk"), &expected);
    }
}

#[test]
fn generated_data_counts_only_where_a_release_refers_to_it() {
    for (name, status) in [("db-values", 1), ("dashboard", 0)] {
        let generator = format!("configMapGenerator: [{{name: {name}, files: [a=data.json]}}]");
        let site = folders(&[
            ("release.yaml", &FLUX.replace("VERSION", "1.0.0")),
            ("kustomization.yaml", &generator),
            ("data.json", r#"{"tag": "VERSION"}"#),
        ]);
        assert_eq!(site.run("diff old new --fail-on any").status, status, "{name}");
    }
}

#[test]
fn a_change_that_cannot_reach_a_release_passes() {
    let flux = FLUX.replace("VERSION", "1.0.0").replace("5m", "VERSION # VERSION");
    let site = folders(&[
        ("release.yaml", &flux),
        ("app.yaml", &ARGO.replace("VERSION", "1.0.0")),
        ("prod/db.yaml", "tag: 1 # VERSION"),
        ("staging/db.yaml", "tag: VERSION"),
        ("other.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: VERSION}"),
        (
            "kustomization.yaml",
            "resources: [release.yaml, other.yaml]\nimages: [{newTag: VERSION}]",
        ),
    ]);
    let report = site.run("diff old new --fail-on any --format json").success();
    let report: Json = serde_json::from_str(&report).unwrap();
    assert_eq!(report["unread"].as_array().unwrap().len(), 2, "{report}");
}

#[test]
fn a_kustomization_of_the_files_beside_it_matters_only_when_it_picks_others() {
    let rbac = bound("app", &rule("pods", "get"));
    let site = folders(&[("rbac.yaml", &rbac), ("kustomization.yaml", "resources: [rbac.yaml]")]);
    site.run("check new").success();
    site.write("repo/new/kustomization.yaml", "resources: [rbac.yaml, namespace.yaml]");
    site.run("diff old new --fail-on any").success();
    site.write("repo/new/kustomization.yaml", "resources: [namespace.yaml]");
    assert_contains(&tripped(&site, "diff old new --fail-on lost"), "kustomization");
}

#[test]
fn check_takes_a_reason_for_a_release_and_a_base_knows_an_unchanged_one() {
    let site = folders(&[("release.yaml", FLUX)]);
    site.commit();
    site.run("check new --base main").success();
    site.write("repo/new/release.yaml", &FLUX.replace("VERSION", "3.0.0"));
    tripped(&site, "check new --base main");
    site.write("repo/new/release.yaml", &format!("# permatrix:ignore unread reviewed\n{FLUX}"));
    assert_contains(&site.run("check new").success(), "1 ignored");
}

#[test]
fn the_archives_in_a_folder_are_read() {
    let site = folders(&[]);
    pack(&site, "1.0.0", "pods", "repo/old");
    pack(&site, "2.0.0", "pods, secrets", "repo/new");
    let report = tripped(&site, "check new --fail-on note");
    assert_contains(&report, "read-secrets");
    assert_contains(&report, "db-2.0.0.tgz/templates/rbac.yaml");
    assert_eq!(site.changes("old new"), ["gained added get secrets"]);
    site.run("diff new new --fail-on any").success();
    assert_contains(&site.run("list new").stderr, "db-2.0.0.tgz: the archive is unread");

    let ignore = "version: 1\nignore: [{rule: read-secrets, file: 'db-*', reason: It has to.}]";
    site.write("repo/new/permatrix.yaml", ignore);
    assert_contains(&site.run("check new").success(), "1 ignored");

    site.write("more/rbac.yaml", &bound("app", &rule("nodes", "get")));
    site.succeed(Command::new("tar").args(["czf", "old/more.tar.gz", "-C", "..", "more"]));
    assert!(site.changes("old new").contains(&"lost removed get nodes".to_owned()));
    site.write("repo/new/broken.tgz", "no archive");
    assert_contains(&tripped(&site, "check new"), "not a chart archive");
}

#[test]
fn files_beside_the_charts_of_a_repository_trip_the_gates() {
    let site = Site::new();
    site.chart("repo/charts/app", "", "pods");
    site.write("repo/deploy/release.yaml", &FLUX.replace("VERSION", "1.0.0"));
    site.write("repo/deploy/rbac.yaml", &bound("app", &rule("pods", "get")));
    site.write("repo/examples/rbac.yaml", &bound("app", &rule("nodes", "get")));
    site.write("repo/hack/broken.yaml", "a: [");
    site.commit();
    site.write("repo/charts/app/tests/rbac.yaml", &bound("test", &rule("nodes", "get")));
    site.run("diff . --base main --fail-on any").success();
    site.commit();
    site.write("repo/hack/broken.yaml", "b: [");
    assert_contains(&site.run("diff . --base main --fail-on any").success(), "No change in");

    site.write("repo/deploy/rbac.yaml", &bound("app", &rule("pods, nodes", "get")));
    assert_eq!(site.changes(". --base main"), ["gained added get nodes"]);
    site.commit();
    site.write("repo/deploy/release.yaml", &FLUX.replace("VERSION", "2.0.0"));
    let report = tripped(&site, "diff . --base main --fail-on risk --format json");
    assert_contains(&report, "Flux HelmRelease shop/db");
    assert_contains(&report, "\"charts\": []");
}

#[test]
fn a_release_that_a_chart_prints_is_unread_under_any_values() {
    let site = Site::new();
    let application = ARGO.replace("VERSION", "{{ .Values.db.version }}");
    for (side, version, resources) in
        [("old", 1, "pods"), ("new", 2, "pods"), ("other", 1, "nodes")]
    {
        site.chart(&format!("repo/{side}/apps"), "", resources);
        let template = format!("{{{{ if .Values.db.enabled }}}}\n{application}{{{{ end }}}}");
        site.write(&format!("repo/{side}/apps/templates/db.yaml"), &template);
        let values = format!("db: {{enabled: false, version: {version}}}");
        site.write(&format!("repo/{side}/apps/values.yaml"), &values);
    }
    let report = tripped(&site, "diff old/apps new/apps --fail-on risk");
    assert_contains(&report, "Unread: the Argo CD Application");
    site.run("diff old/apps other/apps --fail-on risk").success();
    assert_contains(&site.run("check new/apps").success(), "warning[unread]");
    assert_contains(&tripped(&site, "check new/apps --set db.enabled=true"), "error[unread]");
    tripped(&site, "matrix new/apps --vary db.enabled --fail-on-diff");
}

#[test]
fn a_helmfile_changes_with_its_lock_and_with_what_its_files_name() {
    let helmfile = ("helmfile.yaml", "bases: [base.yaml]");
    let base = ("base.yaml", "environments: {default: {values: [env/default.yaml]}}");
    for changed in [("env/default.yaml", "v: VERSION"), ("helmfile.lock", "version: VERSION")] {
        tripped(&folders(&[helmfile, base, changed]), "diff old new --fail-on risk");
    }
}

#[test]
fn a_patch_counts_unless_it_is_for_a_workload() {
    for (kind, field, status) in [
        ("Deployment", "/spec/replicas", 0),
        ("Deployment", "/kind", 1),
        ("ClusterRole", "/rules", 1),
    ] {
        let patch = format!("[{{op: replace, path: {field}, value: VERSION}}]");
        let patches = format!("patches: [{{target: {{kind: {kind}}}, patch: '{patch}'}}]");
        let site = folders(&[("kustomization.yaml", &patches)]);
        for line in ["diff old new --fail-on any", "check new"] {
            assert_eq!(site.run(line).status, status, "{line}: {kind} {field}");
        }
    }
}

#[test]
fn a_copy_in_another_file_hides_no_gain() {
    for with_chart in [false, true] {
        let site = Site::new();
        if with_chart {
            site.chart("repo/app", "", "pods");
        }
        let [narrow, wide] = ["pods", "pods, nodes"].map(|it| bound("app", &rule(it, "get")));
        site.write("repo/prod/rbac.yaml", &narrow);
        site.write("repo/staging/rbac.yaml", &wide);
        site.commit();
        site.write("repo/prod/rbac.yaml", &wide);
        assert_eq!(site.changes(". --base main"), ["gained added get nodes"]);
        site.write("repo/staging/rbac.yaml", &format!("# Promoted.\n{wide}"));
        assert_eq!(site.changes(". --base main"), ["gained added get nodes"]);
    }
}

#[test]
fn a_changed_role_beside_the_charts_is_read_with_its_unchanged_binding() {
    let site = Site::new();
    site.chart("repo/app", "", "pods");
    let write = |resources| {
        for (index, document) in bound("app", &rule(resources, "get")).split("---").enumerate() {
            site.write(&format!("repo/deploy/{index}.yaml"), document);
        }
    };
    write("pods");
    site.commit();
    write("pods, nodes");
    assert_contains(&tripped(&site, "diff . --base main --fail-on gained"), "ServiceAccount");
}

#[test]
fn a_folder_with_an_archive_is_still_listed_for_the_action_to_check() {
    let site = folders(&[]);
    site.write("repo/.gitignore", "/*/db-2*\n");
    pack(&site, "1.0.0", "pods", "repo/new");
    site.commit();
    pack(&site, "2.0.0", "secrets", "repo/new");
    let report = site.run("diff new --base main --fail-on any --format json").success();
    assert_eq!(serde_json::from_str::<Json>(&report).unwrap()["charts"][0]["path"], "new");
}

#[test]
fn a_finding_shows_no_value_of_a_release() {
    let release = r#"{"apiVersion": "argoproj.io/v1", "kind": "Application", "spec": "hunter2"}"#;
    let report = tripped(&folders(&[("app.json", release)]), "check new --format json");
    assert!(!report.contains("hunter2"), "{report}");
}

#[test]
fn a_release_of_a_chart_changes_with_whatever_feeds_it() {
    let fixed = FLUX.replace("VERSION", "1.0.0");
    let values = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db-values}\ndata: {a: VERSION}";
    let from_file = r#"{{ if .Values.db }}{{ .Files.Get "db.yaml" }}{{ end }}"#;
    let computed = "{{ if .Values.db }}\napiVersion: {{ .Values.api }}\nkind: HelmRelease\nspec: VERSION\n{{ end }}";
    for files in [
        &[("templates/db.yaml", &*fixed), ("templates/values.yaml", values)][..],
        &[("templates/db.yaml", &*fixed), ("values-production.yaml", "tag: VERSION")],
        &[("templates/db.yaml", from_file), ("db.yaml", FLUX)],
        &[("templates/db.yaml", computed)],
        &[("crds/db.yaml", FLUX)],
    ] {
        let site = folders(files);
        ["old", "new"].iter().for_each(|side| site.chart(&format!("repo/{side}"), "", "pods"));
        let report = tripped(&site, "diff old new --fail-on risk");
        assert_contains(&report, "Unread: the Flux HelmRelease of this file changed");
    }
}

#[test]
fn listing_a_component_or_other_values_is_a_change() {
    let component = "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, \
        patches: [{target: {kind: ClusterRole}, patch: '[{op: remove, path: /rules/0}]'}]}";
    let values = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db-values}";
    for listed in ["components: [admin]", "resources: [values.yaml]"] {
        let site = folders(&[
            ("admin/kustomization.yaml", component),
            ("release.yaml", &FLUX.replace("VERSION", "1.0.0")),
            ("values.yaml", values),
            ("kustomization.yaml", "resources: [namespace.yaml]"),
        ]);
        site.write("repo/new/kustomization.yaml", listed);
        tripped(&site, "diff old new --fail-on risk");
    }
}

#[test]
fn a_computed_name_and_a_variable_of_terraform_are_inputs() {
    let helmfile = r#"values: [{{ printf "values/%s.yaml" .Environment.Name }}]"#;
    let terraform = r#"resource "helm_release" "db" { version = var.db }"#;
    for files in [
        [("helmfile.yaml", helmfile), ("values/prod.yaml", "tag: VERSION")],
        [("main.tf", terraform), ("prod.tfvars", "db = VERSION")],
    ] {
        assert_contains(&tripped(&folders(&files), "diff old new --fail-on risk"), files[1].0);
    }
}

#[test]
fn neither_a_new_file_name_nor_a_namesake_in_another_namespace_changes_a_release() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\n\
        metadata: {name: store, namespace: other}\nspec: {url: 'https://VERSION.example'}";
    let site = folders(&[("source.yaml", source), ("a.yaml", &FLUX.replace("VERSION", "1.0.0"))]);
    fs::rename(site.path("repo/new/a.yaml"), site.path("repo/new/db.yaml")).unwrap();
    site.run("diff old new --fail-on any").success();
}

#[test]
fn a_newly_published_archive_is_compared_with_the_version_before() {
    let site = Site::new();
    site.write("repo/.gitignore", "");
    site.chart("repo/app", "", "pods");
    site.write("repo/docs/index.yaml", "");
    pack(&site, "1.9.0", "pods, nodes", "repo/docs");
    pack(&site, "1.10.0", "pods", "repo/docs");
    site.commit();
    pack(&site, "2.0.0", "pods, nodes", "repo/docs");
    for path in [".", "docs"] {
        assert_eq!(site.changes(&format!("{path} --base main")), ["gained added get nodes"]);
    }
}
