//! `dead-value` and `ineffective-value`

use super::{assert_mended, assert_silent, chart, config_map, findings, report};
use crate::support::assert_contains;

#[test]
fn a_value_whose_twin_is_read() {
    let data = "  a: {{ .Values.service.afinity | quote }}";
    assert_mended(
        "service: {affinity: a}",
        &config_map(data),
        "error dead-value always",
        ["afinity", "affinity"],
    );
}

#[test]
fn a_dead_map_is_one_finding_that_names_its_values() {
    let found = report(
        &chart("live: a\nold:\n  one: 1\n  two: 2", &config_map("  a: {{ .Values.live }}")),
        &[],
    );
    assert_eq!(found["findings"].as_array().unwrap().len(), 1);
    assert_eq!(found["findings"][0]["line"], 2);
    assert_contains(found["findings"][0]["message"].as_str().unwrap(), "old.one, old.two");
}

/// Each way to read `a.b` leaves `unread` dead, so the walk has neither missed it nor given up.
#[test]
fn a_value_is_live_however_it_is_reached() {
    for reading in [
        r#"{{ with .Values.a }}{{ .b }}{{ end }}"#,
        r#"{{ index .Values "a" (printf "%s" "b") }}{{ .Values.a.b }}"#,
        r#"{{ range $key := list "a" }}{{ (get $.Values $key).b }}{{ end }}"#,
        r#"{{ range .Values.a }}{{ . }}{{ end }}"#,
        r#"{{ dig "b" "x" .Values.a }}"#,
        r#"{{ (merge (dict) .Values.a).b }}"#,
        r#"{{ $d := dict }}{{ $_ := set $d "c" .Values.a }}{{ $d.c.b }}"#,
        r#"{{ $p := dict }}{{ range until 2 }}{{ $p.b }}{{ $p = $.Values.a }}{{ end }}"#,
        r#"{{ (toYaml .Values.a | fromYaml).b }}"#,
        r#"{{ include "h" (list . 1) }}{{ define "h" }}{{ (first .).Values.a.b }}{{ end }}"#,
        r#"{{ include (print .Chart.Name ".h") . }}{{ define "demo.h" }}{{ .Values.a.b }}{{ end }}"#,
        r#"{{ tpl "{{ .Values.a.b }}" . }}"#,
    ] {
        let found =
            report(&chart("a: {b: x}\nunread: 1", &config_map(&format!("  a: x{reading}"))), &[]);
        let messages =
            Vec::from_iter(found["findings"].as_array().unwrap().iter().map(|it| &it["message"]));
        assert_eq!(messages, ["no template reads unread"], "{reading}");
    }
}

#[test]
fn globals_anchors_and_text_for_tpl_are_live() {
    let values = "global: {a: 1}\nbase: &base x\nname: y\ntext: '{{ .Values.name }}'\ncopy: *base";
    assert_silent(values, &config_map("  a: {{ tpl .Values.text . }}{{ .Values.copy }}"));
}

#[test]
fn a_use_of_all_values_is_said() {
    let found = report(&chart("a: 1", &config_map("  a: {{ toJson .Values | quote }}")), &[]);
    assert_contains(found["notes"][0].as_str().unwrap(), "dead values, since templates/all.yaml:6");
}

#[test]
fn a_key_of_the_user_s_file_that_does_nothing() {
    let data = "  a: {{ .Values.replicas | quote }}\n{{- if .Values.tls.enabled }}\n  b: {{ .Values.tls.password }}\n{{- end }}";
    let chart = chart("replicas: 1\ntls: {enabled: false, password: a}", &config_map(data));
    let file = chart.write("mine.yaml", "\u{feff}replikas: 2\r\ntls:\r\n  password: hunter2\r\n");
    let found = report(&chart, &["-f", &file]);
    let [misspelt, off] = [0, 1].map(|at| &found["findings"][at]);
    assert_contains(misspelt["message"].as_str().unwrap(), "did you mean replicas?");
    assert_contains(off["message"].as_str().unwrap(), "only when tls.enabled");
    assert_eq!((&off["line"], &off["severity"]), (&3.into(), &"warning".into()));
    assert!(!found.to_string().contains("hunter2"));
    let sound = chart.write("mine.yaml", "replicas: 2\ntls: {enabled: true, password: b}");
    assert_eq!(findings(&chart, &["-f", &sound]), [""; 0]);
}
