//! `render-failure` and `invalid-object`

use super::{assert_mended, assert_silent, chart, config_map, findings, pod, report};
use crate::support::{assert_contains, permatrix};

#[test]
fn a_lost_root_behind_a_switch_and_a_list() {
    let data = "{{- if .Values.extra }}{{ range .Values.keys }}\n  {{ . }}: {{ .Release.Name }}\n{{- end }}{{ end }}";
    let finding = "error render-failure extra and keys";
    assert_mended(
        "extra: false\nkeys: []",
        &config_map(data),
        finding,
        [" .Release", " $.Release"],
    );
}

#[test]
fn an_indent_that_only_a_filled_list_shows() {
    let rest = "{{- with .Values.env }}\n    env:\n      {{ toYaml . | indent 6 }}\n{{- end }}";
    assert_mended(
        "env: []",
        &pod(rest),
        "error render-failure env",
        ["{{ toYaml . | indent", "{{- toYaml . | nindent"],
    );
}

#[test]
fn a_missing_helper_in_one_mode() {
    let data = "{{- if eq .Values.mode \"b\" }}\n  a: {{ include \"nmae\" . }}\n{{- end }}{{ define \"name\" }}x{{ end }}";
    assert_mended(
        "mode: a",
        &config_map(data),
        "error render-failure mode == \"b\"",
        ["nmae", "name"],
    );
}

#[test]
fn a_refusal_is_no_finding_and_hides_none() {
    let refusal = "{{- if .Values.tls }}\n  host: {{ required \"give a host\" .Values.host }}\n  port: 443\n{{- end }}";
    assert_mended(
        "tls: false\nhost: ''",
        &config_map(refusal),
        "error invalid-object tls and host",
        ["443", "'443'"],
    );
}

#[test]
fn a_guess_at_a_type_is_no_finding() {
    assert_silent(
        "a:\nb: ''",
        &config_map(
            "{{- with .Values.a }}{{ toYaml . | nindent 2 }}{{ end }}\n{{- .Values.b | nindent 2 }}",
        ),
    );
}

#[test]
fn a_value_that_passes_through_is_valid_where_it_lands() {
    let blocks = ["tolerations", "affinity", "volumes", "nodeSelector"]
        .map(|it| format!("{{{{- with .Values.{it} }}}}\n  {it}: {{{{- toYaml . | nindent 4 }}}}\n{{{{- end }}}}\n"));
    let values = "tolerations: []\naffinity: {}\nvolumes: []\nnodeSelector: {}";
    assert_mended(
        values,
        &pod(&blocks.concat().replace("  affinity:", "  afinity:")),
        "error invalid-object affinity",
        ["afinity", "affinity"],
    );
}

#[test]
fn an_example_in_a_comment_gives_the_type() {
    let data = "{{- if .Values.wait }}\n  wait: {{ .Values.wait }}\n{{- end }}";
    assert_mended(
        "# wait: 10\nwait:",
        &config_map(data),
        "error invalid-object wait",
        ["wait: {{ ", "wait: {{ quote "],
    );
}

#[test]
fn two_blocks_that_clash_only_together() {
    let rest = "{{- if .Values.a }}\n    args: [a]\n{{- end }}\n{{- if .Values.b }}\n    args: [b]\n{{- end }}";
    assert_mended(
        "a: false\nb: false",
        &pod(rest),
        "error invalid-object a and b",
        ["args: [b]", "command: [b]"],
    );
}

#[test]
fn a_mount_under_a_wider_condition_than_its_volume() {
    let rest = "{{- if .Values.tls }}\n    volumeMounts:\n    - name: tls\n      mountPath: /tls\n{{- end }}\n\
        {{- if and .Values.tls (not .Values.lean) }}\n  volumes:\n  - name: tls\n    emptyDir: {}\n{{- end }}";
    let mended = ["if .Values.tls }}", "if and .Values.tls (not .Values.lean) }}"];
    assert_mended(
        "tls: false\nlean: false",
        &pod(rest),
        "error invalid-object tls and lean",
        mended,
    );
}

const DEFINITION: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names:
    kind: Widget
    plural: widgets
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}
";

#[test]
fn a_custom_resource_is_judged_only_by_its_definition() {
    let chart =
        chart("", "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {sise: 1}");
    assert_eq!(findings(&chart, &[]), [""; 0]);
    assert_contains(report(&chart, &[])["notes"][0].as_str().unwrap(), "the fields of Widget");
    let given = chart
        .write("elsewhere/widget.yaml", &format!("\u{feff}{}", DEFINITION.replace('\n', "\r\n")));
    assert_eq!(findings(&chart, &["--crds", &given]), ["error invalid-object always"]);
    let broken = chart.write("elsewhere/broken.yaml", "a: 1\n b: [");
    assert_contains(
        &permatrix(&["lint", chart.path(), "--crds", &broken]).refusal(),
        "broken.yaml:2",
    );
    chart.write("crds/widget.yaml", DEFINITION);
    assert_eq!(findings(&chart, &[]), ["error invalid-object always"]);
}

#[test]
fn an_api_is_judged_for_the_cluster_s_version() {
    let chart =
        chart("", "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}");
    assert_eq!(findings(&chart, &[]), ["error invalid-object always"]);
    assert_eq!(findings(&chart, &["--kube-version", "1.24.0"]), [""; 0]);
}
