use super::{RULE, assert_refused, chart};
use crate::pods::deployment;
use crate::support::{TempChart, assert_contains, permatrix};

fn toggles(count: usize) -> String {
    (0..count).map(|index| format!("t{index}: false\n")).collect()
}

fn analysis(chart: &TempChart) -> String {
    permatrix(&["analyze", chart.path()]).success()
}

/// Runs `action` under each of the first toggles.
fn under_each(count: usize, action: &str) -> String {
    let one = |n: usize| {
        format!("{{{{ if .Values.t{n} }}}}{action}{{{{ end }}}}").replace('N', &n.to_string())
    };
    (0..count).map(one).collect()
}

/// Tests one large condition against so many toggles, and lets a rule depend on it.
fn with_costly_tests(count: usize) -> TempChart {
    let pairs: String =
        (1..15).map(|n| format!(" (and .Values.t{n} .Values.t{})", n + 14)).collect();
    let start = format!(
        "{}{{{{ $large := and .Values.t0 (or{pairs}) }}}}{{{{ range $n := until {count} }}}}\
         {{{{ if and (get $.Values (print `t` (add 29 $n))) $large }}}}{{{{ end }}}}{{{{ end }}}}",
        under_each(29, "")
    );
    let rules = [("and $large .Values.t29", "pods"), (".Values.nameOverride", "nodes")]
        .map(|(test, it)| format!("{{{{ if {test} }}}}{}{{{{ end }}}}", RULE.replace("pods", it)));
    chart(&(toggles(29 + count) + "nameOverride: ''"), &start, &rules.concat())
}

#[test]
fn a_diagram_that_grows_too_large_is_inexact() {
    // With all first halves tested before the second ones, the diagram doubles with each pair.
    let order: String =
        (0..36).map(|n| format!("{{{{ if .Values.t{n} }}}}#{{{{ end }}}}")).collect();
    let pairs: String =
        (0..18).map(|n| format!(" (and .Values.t{n} .Values.t{})", n + 18)).collect();
    let chart = chart(&toggles(36), &order, &format!("{{{{ if or{pairs} }}}}{RULE}{{{{ end }}}}"));
    let report = permatrix(&["analyze", chart.path(), "--format", "json"]).success();
    assert_contains(&report, r#""exact": false"#);
    assert_contains(&report, "diagram nodes");
}

#[test]
fn a_permission_whose_rules_together_outgrow_the_diagram_names_the_limit() {
    let order: String =
        (0..60).map(|n| format!("{{{{ if .Values.t{n} }}}}{{{{ end }}}}")).collect();
    let rule = |n| format!("{{{{ if and .Values.t{n} .Values.t{} }}}}{RULE}{{{{ end }}}}", n + 30);
    let chart = chart(&toggles(60), &order, &(0..30).map(rule).collect::<String>());
    let report = permatrix(&["analyze", chart.path()]).success();
    assert_contains(&report, "[inexact]");
    assert_contains(&report, "limit of 100000 diagram nodes");
}

#[test]
fn after_much_work_only_small_conditions_are_exact() {
    let report = analysis(&with_costly_tests(10));
    assert_contains(&report, "limit of 128 diagram nodes");
    assert_contains(&report, "when nameOverride\n");
}

#[test]
fn a_crowded_check_holds_the_overrides_at_their_defaults() {
    let chart = with_costly_tests(10);
    let template = std::fs::read_to_string(format!("{}/templates/t.yaml", chart.path())).unwrap();
    for n in 1..4 {
        let own = template.replace(".Values.t0 ", &format!(".Values.t{} ", 30 + n));
        chart.write(&format!("templates/t{n}.yaml"), &own);
    }
    let verdict = permatrix(&["check", chart.path(), "--fail-on", "never"]).success();
    assert_contains(&verdict, "*Override values give too many combinations");
}

fn long_and_costly() -> TempChart {
    let chart = with_costly_tests(2);
    let template = std::fs::read_to_string(format!("{}/templates/t.yaml", chart.path())).unwrap();
    chart.write("templates/t.yaml", &format!("{{{{ range 2000 }}}}{{{{ end }}}}{template}"));
    chart
}

#[test]
fn a_file_that_costs_too_much_runs_at_its_defaults_unless_more_effort_is_allowed() {
    let chart = long_and_costly();
    let reason = "templates/t.yaml:1  this file is too costly to follow under all values";
    assert_contains(&analysis(&chart), reason);
    let patient = permatrix(&["analyze", chart.path(), "--effort", "4"]).success();
    assert!(!patient.contains("too costly"), "{patient}");
    assert_contains(&patient, "when nameOverride\n");
}

#[test]
fn a_costly_file_behind_a_checksum_does_not_hide_the_pod() {
    let costly = long_and_costly();
    let template = std::fs::read_to_string(format!("{}/templates/t.yaml", costly.path())).unwrap();
    let tests = template.split("apiVersion").next().unwrap();
    let helper = format!(
        r#"{{{{ define "config" }}}}{{{{ $_ := set .Values "seen" 1 }}}}{tests}{{{{ end }}}}"#
    );
    let spec = "hostPID: {{ .Values.host }}\nhostname: {{ include \"config\" . | sha256sum }}";
    let chart = TempChart::new(&[
        ("values.yaml", &(toggles(31) + "host: false")),
        ("templates/_config.tpl", &helper),
        ("templates/pod.yaml", &deployment("app", spec)),
    ]);
    let report = analysis(&chart);
    assert_contains(&report, "privileged when host\n");
    assert_contains(&report, r#""config" has too many variants"#);
}

#[test]
fn a_printed_switch_of_a_pod_varies_when_no_more_tests_are_learnt() {
    let clear = "{{ $ipc = false }}";
    // The computed key takes one more run, which passes the limit before any pod is read.
    let tests = format!(
        "{{{{ $ipc := false }}}}{}{{{{ if get .Values (print `x` .Values.t0) }}}}{clear}{{{{ end }}}}\n",
        under_each(7000, clear)
    );
    let pod = deployment("app", "hostPID: {{ .Values.host }}\nhostIPC: {{ $ipc }}");
    let chart = TempChart::new(&[
        ("values.yaml", &(toggles(7000) + "host: false")),
        ("templates/pod.yaml", &(tests + &pod)),
    ]);
    assert_contains(&analysis(&chart), "privileged when host\n");
}

#[test]
fn a_costly_file_trips_a_gate_only_if_it_changes() {
    let [old, new] = [0; 2].map(|_| long_and_costly());
    let status = || permatrix(&["diff", old.path(), new.path(), "--fail-on", "gained"]).status;
    new.write("templates/other.yaml", "kind: ConfigMap");
    assert_eq!(status(), 0);
    let template = std::fs::read_to_string(format!("{}/templates/t.yaml", new.path())).unwrap();
    new.write("templates/t.yaml", &template.replace("pods", "secrets"));
    assert_eq!(status(), 1);
}

#[test]
fn a_value_with_too_many_variants_is_inexact() {
    let start = "{{ $s := `` }}".to_owned() + &under_each(11, "{{ $s = print $s `xN` }}");
    let report = analysis(&chart(&toggles(11), &start, &RULE.replace("pods", "r{{ sha1sum $s }}")));
    assert_contains(&report, "[inexact]");
    assert_contains(&report, "more than 1024 variants");
}

#[test]
fn a_checksum_with_many_variants_leaves_the_rules_beside_it_exact() {
    let start = "{{ $s := `` }}".to_owned() + &under_each(8, "{{ $s = print $s `xN` }}");
    let chart = chart(&toggles(8), &start, RULE);
    let template = std::fs::read_to_string(format!("{}/templates/t.yaml", chart.path())).unwrap();
    let metadata =
        "metadata:\n  name: r\n  annotations: {{ dict `sum` (sha256sum $s) | toYaml | nindent 4 }}";
    chart.write("templates/t.yaml", &template.replace("metadata: {name: r}", metadata));
    assert_contains(&analysis(&chart), "  always\n    get  pods\n\n1 permission");
}

#[test]
fn a_long_condition_is_widened_and_inexact() {
    let start = "{{ $odd := false }}".to_owned() + &under_each(9, "{{ $odd = not $odd }}");
    let chart = chart(&toggles(9), &start, &format!("{{{{ if $odd }}}}{RULE}{{{{ end }}}}"));
    let report = analysis(&chart);
    assert_contains(&report, "[inexact]");
    assert_contains(&report, "no formula was found");
}

#[test]
fn rules_that_multiply_out_too_far() {
    let words: String = (0..80).map(|n| format!("w{n}, ")).collect();
    let rule = format!("- {{apiGroups: [{words}], resources: [{words}], verbs: [{words}]}}");
    let (chart, limit) = (chart("", "", &rule), "more than 500000 permissions");
    assert_contains(&analysis(&chart), limit);
    assert_contains(&permatrix(&["list", chart.path()]).refusal(), limit);
}

#[test]
fn too_many_undecided_tests() {
    let template = "{{ $found := (lookup `v1` `Secret` `a` `b`).data }}\
                    {{ range until 61000 }}{{ if eq (print .) $found }}{{ end }}{{ end }}";
    assert_refused(&["analyze"], "", template, "limit of 60000 choices and undecided tests");
}

#[test]
fn a_chart_that_keeps_making_literals_is_undecided() {
    let start = "{{ $on := false }}{{ range .Values.l }}{{ if has (sha1sum .) $.Values.l }}{{ $on = true }}{{ end }}{{ end }}";
    let rules = format!("{{{{ if and $on (has `a` .Values.l) }}}}{RULE}{{{{ end }}}}");
    assert_contains(&analysis(&chart("l: []", start, &rules)), "Undecided");
}
