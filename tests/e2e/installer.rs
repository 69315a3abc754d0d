//! `tests/cluster` holds these roles against the real Helm. Here is what needs no cluster.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::support::{Run, TempChart, assert_contains, permatrix};

const RBAC: &str = "apiVersion: rbac.authorization.k8s.io/v1";

fn installer(chart: &str, flags: &[&str]) -> Run {
    permatrix(
        &[&["installer", chart, "--subject", "User/ci", "--release", "r", "-n", "apps"], flags]
            .concat(),
    )
}

fn of_template(template: &str) -> TempChart {
    TempChart::new(&[
        ("templates/all.yaml", template),
        ("values.yaml", "on: false\nhome: \"\"\nname: plain"),
    ])
}

fn objects(manifests: &str) -> Vec<Json> {
    serde_yaml::Deserializer::from_str(manifests).map(|it| Json::deserialize(it).unwrap()).collect()
}

/// Each rule for a resource, as `namespace verbs names`.
fn rules(chart: &TempChart, flags: &[&str], resource: &str) -> Vec<String> {
    let words = |list: &Json| {
        Vec::from_iter(list.as_array().into_iter().flatten().map(|it| it.as_str().unwrap()))
            .join(",")
    };
    let mut found = Vec::new();
    for role in objects(&installer(chart.path(), flags).success()) {
        let own = role["rules"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| words(&it["resources"]).split(',').any(|it| it == resource));
        let namespace = role["metadata"]["namespace"].as_str().unwrap_or("*");
        found.extend(own.map(|it| {
            format!("{namespace} {} {}", words(&it["verbs"]), words(&it["resourceNames"]))
                .trim()
                .to_owned()
        }));
    }
    found
}

fn map(metadata: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  {metadata}\n")
}

#[test]
fn json_holds_the_same_objects_as_the_manifests() {
    let report: Json =
        serde_json::from_str(&installer("charts-testdata/ledger", &["--format", "json"]).success())
            .unwrap();
    assert_eq!(
        report["items"],
        json!(objects(&installer("charts-testdata/ledger", &[]).success()))
    );
}

#[test]
fn a_name_limits_a_rule_unless_it_can_change() {
    let named = ["apps list,watch,create", "apps get,patch,delete plain"];
    let chart = of_template(&map("name: {{ .Values.name }}"));
    assert_eq!(rules(&chart, &[], "configmaps"), named);
    let any = ["apps get,list,watch,create,patch,delete"];
    assert_eq!(rules(&chart, &["--all-values"], "configmaps"), any);
    for name in ["a-{{ .Release.Revision }}", "{{ printf \"a-%s\" (randAlpha 4) | lower }}"] {
        assert_eq!(rules(&of_template(&map(&format!("name: {name}"))), &[], "configmaps"), any);
    }
}

#[test]
fn what_only_an_upgrade_or_a_lookup_brings_is_covered() {
    for test in [
        ".Release.IsUpgrade",
        "lookup \"v1\" \"Node\" \"\" \"a\"",
        ".Capabilities.APIVersions.Has \"apps/v1/Deployment\"",
    ] {
        let chart = of_template(&format!("{{{{ if {test} }}}}\n{}{{{{ end }}}}", map("name: a")));
        assert_eq!(rules(&chart, &[], "configmaps").len(), 2, "{test}");
    }
}

#[test]
fn a_lookup_counts_wherever_it_stands() {
    let lookup =
        "{{ if .Values.on }}{{ lookup \"v1\" \"Service\" \"other\" \"a\" | len }}{{ end }}";
    let chart = of_template(&format!("{}data:\n  a: x{lookup}", map("name: a")));
    assert_eq!(rules(&chart, &[], "services"), [""; 0]);
    assert_eq!(rules(&chart, &["--all-values"], "services"), ["other get a"]);
    let hashed =
        format!("{{{{ define \"found\" }}}}{lookup}{{{{ end }}}}{}data:\n  a: x", map("name: a"));
    chart.write("templates/all.yaml", &(hashed + "{{ include \"found\" . | sha256sum }}"));
    assert_eq!(rules(&chart, &["--all-values"], "services"), ["other get a"]);
    chart.write("templates/all.yaml", "");
    chart.write("templates/NOTES.txt", lookup);
    assert_eq!(rules(&chart, &["--set", "on=true"], "services"), ["other get a"]);
}

#[test]
fn all_values_give_each_rule_its_condition() {
    let chart = of_template(&format!(
        "{{{{ if .Values.on }}}}\n{}{{{{ end }}}}",
        map("name: a\n  namespace: {{ .Values.home }}")
    ));
    assert_eq!(rules(&chart, &[], "configmaps"), [""; 0]);
    assert_contains(
        &installer(chart.path(), &["--all-values"]).success(),
        "  # When on and home\n",
    );
    assert!(rules(&chart, &["--all-values"], "configmaps")[0].starts_with("* "));
    assert!(
        rules(&chart, &["--all-values", "--pin", "home"], "configmaps")[0].starts_with("apps ")
    );
}

#[test]
fn tests_are_left_out_and_it_says_so() {
    let chart = of_template(&map("name: a\n  annotations: {helm.sh/hook: test}"));
    assert_contains(&installer(chart.path(), &[]).success(), "--tests adds them");
    assert_eq!([&[][..], &["--tests"]].map(|it| rules(&chart, it, "configmaps").len()), [0, 2]);
}

#[test]
fn escalate_takes_the_place_of_holding_and_costs_the_cluster() {
    let chart = of_template(&format!(
        "{RBAC}\nkind: ClusterRole\nmetadata: {{name: a}}\nrules: [{{apiGroups: [\"\"], resources: [nodes], verbs: [get]}}]\n---\n\
         {RBAC}\nkind: ClusterRoleBinding\nmetadata: {{name: a}}\nroleRef: {{kind: ClusterRole, name: a}}"
    ));
    assert_eq!(rules(&chart, &[], "nodes"), ["* get"]);
    assert_eq!(installer(chart.path(), &[]).stderr, "");
    assert_eq!(rules(&chart, &["--escalate"], "nodes"), [""; 0]);
    assert_eq!(rules(&chart, &["--escalate"], "clusterroles")[2..], ["* escalate", "* bind a"]);
    let run = installer(chart.path(), &["--escalate"]);
    assert_contains(&run.stderr, "These roles amount to cluster-admin");
    assert_contains(&run.stdout, "# These roles amount to cluster-admin");
}

#[test]
fn text_from_the_chart_stays_in_its_comment_or_its_string() {
    let chart = of_template(
        "apiVersion: example.com/v1\nkind: \"A\\nkind: B ##[x]\"\nmetadata: {name: \"a\\n::b\u{202e}\", namespace: \"c\\n::d\"}",
    );
    let manifests = installer(chart.path(), &[]).success();
    assert_eq!(objects(&manifests).len(), 4);
    assert!(
        !manifests.contains("##[")
            && !manifests.contains('\u{202e}')
            && !manifests.lines().any(|it| it.trim_start().starts_with("::")),
        "{manifests}"
    );
}

#[test]
fn a_wrong_call_names_its_cause() {
    let refusal = |chart, subject| permatrix(&["installer", chart, "--subject", subject]).refusal();
    assert_contains(&refusal("charts-testdata/ledger", "Robot/ci"), "write User/NAME");
    assert_contains(
        &refusal("tests/e2e/snapshots/inputs/manifests.yaml", "User/ci"),
        "plain manifests",
    );
}

#[test]
fn diff_notes_what_an_upgrade_needs_and_trips_no_gate() {
    let (old, new) = (
        of_template(&map("name: a")),
        of_template(&format!("{}---\n{}", map("name: a"), map("name: b"))),
    );
    let diff = |old: &TempChart, new: &TempChart| {
        permatrix(&["diff", old.path(), new.path(), "--fail-on", "any", "--format", "json"])
            .success()
    };
    assert_contains(&diff(&old, &new), "it needs get, patch, delete on configmaps named b.");
    assert!(!diff(&new, &old).contains("installer-needs"));
    new.write(
        "templates/all.yaml",
        &format!("{{{{ if .Release.IsUpgrade }}}}{}{{{{ end }}}}", map("name: c")),
    );
    assert_contains(&diff(&old, &new), "configmaps named c.");
}

#[test]
fn a_subchart_that_is_called_crds_has_ordinary_objects() {
    let definition = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.example.com}";
    for (path, verbs) in [("templates", "get,patch,delete"), ("crds", "get,patch")] {
        let chart = of_template("");
        chart.write("charts/crds/Chart.yaml", "apiVersion: v2\nname: crds\nversion: 1.0.0");
        chart.write(&format!("charts/crds/{path}/a.yaml"), definition);
        let named = rules(&chart, &[], "customresourcedefinitions").pop().unwrap();
        assert!(named.ends_with(&format!(" {verbs} a.example.com")), "{named}");
    }
}

#[test]
fn a_printed_key_stays_with_the_rest_of_its_line() {
    let data = "data:\n{{ \"a.yaml\" | indent 2 }}: |\n    text\n";
    let chart = of_template(&(map("name: a") + data));
    assert_eq!(rules(&chart, &["--all-values"], "configmaps"), rules(&chart, &[], "configmaps"));
}
