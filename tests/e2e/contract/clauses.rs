use super::{WIDGETS, check_with, findings, report};
use crate::support::{TempChart, assert_contains};

const CLASSES: &str = "apiGroups: [example.com], resources: [widgetclasses], verbs: [create]";
const LEASES: &str = "apiGroups: [coordination.k8s.io], resources: [leases]";
const SECRETS: &str = r#"apiGroups: [""], resources: [secrets], verbs: [get]"#;

/// Two parts that come from one line each, and that the values can rename.
const PARTS: &str = r#"
{{- range $part, $resource := dict "reader" "secrets" "writer" "pods" }}
{{- $name := printf "%s-%s" (default $.Release.Name $.Values.nameOverride) $part }}
---
{apiVersion: v1, kind: Pod, metadata: {name: {{ $name }} }, spec: {serviceAccountName: {{ $name }} }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if $.Values.watch }}Role{{ else }}ClusterRole{{ end }}
metadata: {name: {{ $name }} }
rules: [{apiGroups: [""], resources: [{{ $resource }}], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if $.Values.watch }}Role{{ else }}ClusterRole{{ end }}Binding
metadata: {name: {{ $name }} }
roleRef:
  kind: {{ if $.Values.watch }}Role{{ else }}ClusterRole{{ end }}
  name: {{ default $name $.Values.existingRole }}
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace }} }]
{{- end }}
"#;

fn parts() -> TempChart {
    let values = "nameOverride: ''\nexistingRole: ''\nwatch: own\nvault: {enabled: false}\n";
    TempChart::new(&[("values.yaml", values), ("templates/parts.yaml", PARTS)])
}

fn broken(chart: &str, key: &str, entry: &str, args: &[&str]) -> Vec<String> {
    findings(&check_with(chart, "--config", &format!("version: 1\n{key}:\n- {{{entry}}}\n"), args))
}

#[track_caller]
fn assert_witness(findings: &[String], witness: &str) {
    assert!(matches!(findings, [only] if only.ends_with(&format!("[{witness}]"))), "{findings:?}");
}

#[test]
fn a_requirement_gets_its_smallest_counterexample() {
    let expected = "error: Deployment release-name-widget-operator lacks create on widgetclasses.example.com \
                    (given.yaml:3: start-up) [--set crds.maintain=false]";
    assert_eq!(
        broken(WIDGETS, "require", &format!("{CLASSES}, reason: start-up"), &[]),
        [expected]
    );
}

#[test]
fn a_requirement_holds_where_its_condition_does() {
    assert!(broken(WIDGETS, "require", &format!("{CLASSES}, when: crds.maintain"), &[]).is_empty());
    let lease =
        |when| broken(WIDGETS, "require", &format!("{LEASES}, verbs: [create], when: {when}"), &[]);
    assert!(lease("replicas > 1").is_empty());
    assert_witness(&lease("replicas > 0"), "");
}

#[test]
fn a_condition_may_name_a_value_that_no_template_tests() {
    let entry = format!("{SECRETS}, subject: writer, when: vault.enabled");
    assert_witness(&broken(parts().path(), "require", &entry, &[]), "--set vault.enabled=true");
}

#[test]
fn scope_and_names_narrow_what_fulfils_a_requirement() {
    let widgets = "apiGroups: [example.com], resources: [widgets], verbs: [list]";
    let require = |entry: String| broken(WIDGETS, "require", &entry, &["--set", "replicas=2"]);
    assert!(require(format!("{widgets}, scope: namespace")).is_empty());
    assert_witness(&require(format!("{widgets}, scope: cluster")), "--set scope=namespace");
    assert_witness(&require(format!("{widgets}, namespace: other")), "--set scope=namespace");
    assert!(require(format!("{LEASES}, verbs: [get], resourceNames: ['*-lock']")).is_empty());
    assert_witness(&require(format!("{LEASES}, verbs: [get]")), "");
}

#[test]
fn a_role_that_the_user_brings_is_exempt() {
    assert!(
        broken(parts().path(), "require", &format!("{SECRETS}, workload: reader"), &[]).is_empty()
    );
}

#[test]
fn a_requirement_that_applies_nowhere_says_so() {
    let contract = format!("version: 1\nrequire: [{{{CLASSES}}}]");
    let run = check_with(WIDGETS, "--config", &contract, &["--set", "rbac.create=false"]);
    assert_contains(&report(&run)["notes"][0].to_string(), "given.yaml:2 was not checked");
}

#[test]
fn a_prohibition_gets_its_smallest_counterexample() {
    assert_witness(&broken(WIDGETS, "forbid", SECRETS, &[]), "--set sources={service,secret}");
    assert!(
        broken(WIDGETS, "forbid", &format!(r#"{SECRETS}, when: not "secret" in sources"#), &[])
            .is_empty()
    );
    let cluster_wide = broken(parts().path(), "forbid", &format!("{SECRETS}, scope: cluster"), &[]);
    assert_witness(&cluster_wide, "--set watch=");
}

#[test]
fn names_keep_matching_when_the_release_is_renamed() {
    let chart = parts();
    for args in [&[][..], &["--release", "prod", "-n", "ops"], &["--set", "nameOverride=other"]] {
        let forbid = |who| broken(chart.path(), "forbid", &format!("{SECRETS}, {who}"), args).len();
        assert_eq!(forbid("subject: reader"), 1, "{args:?}");
        assert_eq!(forbid("workload: Pod/release-name-reader"), 1, "{args:?}");
        assert_eq!(forbid("subject: writer"), 0, "{args:?}");
    }
    let entry = format!("{CLASSES}, subject: release-name");
    let renamed = broken(WIDGETS, "require", &entry, &["--set", "serviceAccount.name=robot"]);
    assert_witness(&renamed, "--set crds.maintain=false");
}

#[test]
fn a_forbidden_namespace_is_tried_for_the_value_that_gives_it() {
    let binding =
        "name: {{ $name }}, namespace: {{ $.Values.target | default $.Release.Namespace }} }";
    let template =
        PARTS.replace("\nmetadata: {name: {{ $name }} }", &format!("\nmetadata: {{{binding}"));
    let chart = parts();
    chart.write("templates/parts.yaml", &template);
    let entry = format!("{SECRETS}, namespace: kube-system, when: watch");
    assert_witness(&broken(chart.path(), "forbid", &entry, &[]), "--set target=kube-system");
}

#[test]
fn a_prohibition_that_could_never_match_is_refused_or_noted() {
    let forbid = |entry: &str| {
        check_with(WIDGETS, "--config", &format!("version: 1\nforbid:\n- {{{entry}}}\n"), &[])
    };
    assert_contains(&forbid(&SECRETS.replace("get", "read")).refusal(), "did you mean get?");
    assert_contains(
        &forbid(&SECRETS.replace("secrets", "pods/exce")).refusal(),
        "did you mean exec?",
    );
    assert_contains(&forbid(&SECRETS.replace("secrets", "'pods/*'")).refusal(), "no wildcard");
    let custom = forbid(&CLASSES.replace("widgetclasses", "widgetclases"));
    assert_contains(&custom.stdout, "did you mean widgetclasses?");
}

#[test]
fn a_breach_that_needs_blanked_names_is_a_warning() {
    let name = r#"{{- $name := printf "app%s" (index $.Values $part).name }}"#;
    let lines: Vec<&str> =
        PARTS.lines().map(|line| if line.starts_with("{{- $name") { name } else { line }).collect();
    let template = lines.join("\n").replace(
        ".name }}",
        r#".name | trimSuffix (ternary "" "-" (empty (index $.Values $part).name)) }}"#,
    );
    let values = "{reader: {name: r}, writer: {name: w}}";
    let chart = TempChart::new(&[("values.yaml", values), ("templates/parts.yaml", &template)]);
    let found = broken(chart.path(), "forbid", &format!("workload: appw, {SECRETS}"), &[]);
    assert!(matches!(&found[..], [only] if only.starts_with("warning")), "{found:?}");
}

#[test]
fn a_workload_whose_account_is_unknown_is_undecided() {
    let chart = parts();
    let switches: String = (0..40).map(|index| format!(" .Values.s.n{index}")).collect();
    let name = format!("{{{{ sha256sum (print{switches}) }}}}");
    let guards: String =
        (0..40).map(|it| format!("{{{{ if .Values.s.n{it} }}}}{{{{ end }}}}")).collect();
    let values: String = (0..40).map(|index| format!("n{index}: false, ")).collect();
    chart.write("values.yaml", &format!("s: {{{values}}}"));
    let pod = format!("{guards}apiVersion: v1\nkind: Pod\nspec:\n  serviceAccountName: {name}\n");
    chart.write("templates/pod.yaml", &pod);
    let run = check_with(chart.path(), "--config", "version: 1", &[]);
    assert_contains(&report(&run)["undecided"].to_string(), "the account of this Pod");
}

#[test]
fn a_packaged_contract_applies() {
    let chart = parts();
    chart.write("permatrix.yaml", &format!("version: 1\nforbid:\n- {{{SECRETS}}}\n"));
    let folder = TempChart::new(&[]);
    let archive = folder.write("chart.tgz", "");
    let (parent, name) = chart.path().rsplit_once('/').unwrap();
    let tar =
        std::process::Command::new("tar").args(["czf", &archive, "-C", parent, name]).status();
    assert!(tar.unwrap().success());
    assert_contains(
        &crate::support::permatrix(&["check", &archive]).stdout,
        "forbidden-permission",
    );
}
