//! The files in `expected/` are the output of Helm 4.2.0 and 3.19.0.

use std::process::Stdio;

use crate::support::{Run, TempChart, assert_contains, command, permatrix, permatrix_with_stdin};

const STOREFRONT: &str = "charts-testdata/storefront";

fn storefront(flags: &[&str]) -> Run {
    permatrix(&[&["render", "shop", STOREFRONT], flags].concat())
}

#[test]
fn prints_what_helm_prints() {
    assert_eq!(
        storefront(&["--include-crds"]).success(),
        include_str!("expected/storefront.helm4.yaml")
    );
    assert_eq!(
        storefront(&["--include-crds", "--helm-version", "3"]).success(),
        include_str!("expected/storefront.helm3.yaml")
    );
}

#[test]
fn flags_reach_the_templates_and_the_last_one_wins() {
    let flags = "-n first -n last --kube-version 1.30 -a x/v1,route.openshift.io/v1 --is-upgrade";
    let output = storefront(&Vec::from_iter(flags.split(' '))).success();
    for line in ["namespace: last", "cluster: v1.30", "openShift: \"true\"", "upgrade: \"true\""] {
        assert_contains(&output, line);
    }
}

#[test]
fn the_name_and_the_namespace_have_fallbacks() {
    let output = Run::of(command(&["render", STOREFRONT]).env("HELM_NAMESPACE", "tools")).success();
    assert_contains(&output, "name: release-name-storefront\n  namespace: tools");
    assert_contains(&permatrix(&["render", "Shop", STOREFRONT]).refusal(), "lower-case DNS name");
}

#[test]
fn values_switch_subcharts() {
    let args = ["render", STOREFRONT, "--set", "tags.acceleration=true", "-f", "-"];
    let output = permatrix_with_stdin(&args, "sessions: {enabled: false}").success();
    assert_contains(&output, "# Source: storefront/charts/pages/templates/service.yaml");
    assert!(!output.contains("session"), "{output}");
}

#[test]
fn documents_can_be_left_out() {
    let kinds = |flags| {
        let output = storefront(flags).success();
        output.lines().filter_map(|line| line.strip_prefix("kind: ")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(kinds(&["--no-hooks"]), "ServiceAccount ConfigMap Role RoleBinding Service");
    assert_eq!(kinds(&["--skip-tests"]), "ServiceAccount ConfigMap Role RoleBinding Service Job");
    assert_eq!(kinds(&["-s", "templates/r*.yaml"]), "ServiceAccount Role RoleBinding");
}

#[test]
fn the_schema_and_the_cluster_version_are_enforced() {
    assert_contains(&storefront(&["--set", "replicas=0"]).refusal(), "replicas: must be >=1");
    let unchecked = storefront(&["--set", "replicas=0", "--skip-schema-validation"]);
    assert_contains(&unchecked.success(), "replicas: \"0\"");
    assert_contains(&storefront(&["--kube-version", "1.24"]).refusal(), "requires kubeVersion");
}

#[test]
fn a_failing_template_shows_its_line_and_its_callers() {
    let chart = TempChart::new(&[
        ("templates/_a.tpl", "{{ define \"a\" }}\r\né\u{1b} {{ .Values.a.b }}\r\n{{ end }}"),
        ("templates/out.yaml", "\n\n{{ include \"a\" . }}"),
    ]);
    let message = permatrix(&["render", chart.path()]).refusal();
    assert_contains(&message, "error: templates/_a.tpl:2: ");
    assert_contains(&message, "2 | é\\u{1b} {{ .Values.a.b }}\n");
    assert_contains(&message, "included from templates/out.yaml:3");
}

#[test]
fn runaway_recursion_gives_a_short_message() {
    let template = "{{ define \"a\" }}{{ include \"a\" . }}{{ end }}\n{{ include \"a\" . }}";
    let chart = TempChart::new(&[("templates/out.yaml", template)]);
    let message = permatrix(&["render", chart.path()]).refusal();
    assert!(message.lines().count() < 25, "{message}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(command(&["render", STOREFRONT]).stdout(Stdio::from(writer)));
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}
