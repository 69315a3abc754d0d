//! Each way in which a template can depend on an input gives a dimension, and a witness that renders.

use permatrix_analysis::permissions::{Permissions, Snapshot};
use permatrix_chart::{Release, Source};
use permatrix_cond::Cond;
use permatrix_explore::{Exploration, Renderer};

const ROLE: &str = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: role\nrules:\n";
const RULE: &str = "\n- {apiGroups: [''], resources: [secrets], verbs: [get]}\n";

/// A chart whose only rule is inside the block that `guard` opens.
fn guarded(guard: &str, more: &[(&str, &str)]) -> Source {
    let role = format!(
        "{ROLE}{guard}{RULE}{}",
        "{{ end }}".repeat(guard.matches("{{ if").count() + guard.matches("{{ range").count())
    );
    crate::chart(&[&[("templates/role.yaml", role.as_str())], more].concat())
}

fn granted(exploration: &Exploration<Permissions>) -> Cond {
    Cond::any(exploration.models[0].facts.permissions.values().map(|grant| grant.when))
}

/// The flags that grant the rule, which the defaults do not.
fn witness(guard: &str, more: &[(&str, &str)]) -> String {
    let (source, values) = (guarded(guard, more), crate::values(&[]));
    let exploration = crate::explored(&source, &values);
    let renders = granted(&exploration) - exploration.models[0].facts_scope().fails;
    let witness = exploration
        .space
        .witness(&exploration.space.simplest(renders).unwrap_or_else(|| panic!("{guard}")));
    let release = Release::new(&source).with_values(values);
    let replayed = Snapshot::replay(&Renderer::new(&release), &witness);
    assert_eq!(replayed.unwrap().permissions.len(), 1, "{guard}");
    witness.args().join(" ")
}

#[test]
fn each_kind_of_test_is_found() {
    let cases = [
        ("{{ if .Values.on }}", "'on': false", "--set on=true"),
        ("{{ if .Values.absent }}", "", "--set absent=true"),
        ("{{ if not (hasKey .Values \"a\") }}", "a: false", "--set a=null"),
        ("{{ if not (dig \"b\" true .Values.a) }}", "a: {}", "--set a.b=false"),
        (
            "{{ if .Values.watchNamespace }}",
            "watchNamespace: ''",
            "--set watchNamespace=my-watch-namespace",
        ),
        ("{{ $m := lower .Values.mode }}{{ if eq $m \"ha\" }}", "mode: dev", "--set mode=ha"),
        ("{{ if not (has .Values.mode (list \"dev\")) }}", "mode: dev", "--set mode=my-mode"),
        (
            "{{ if has \"crd\" .Values.sources }}",
            "sources: [service]",
            "--set sources={service,crd}",
        ),
        ("{{ range .Values.sources }}{{ if eq . \"crd\" }}", "sources: []", "--set sources={crd}"),
        ("{{ range .Values.targets }}", "targets: []", "--set targets={my-targets}"),
        (
            "{{ range .Values.teams }}{{ if .admin }}",
            "teams: []",
            r#"--set-json teams=[{"admin":true}]"#,
        ),
        (
            "{{ range .Values.teams }}{{ if .admin }}",
            "teams: [{admin: false}]",
            r#"--set-json teams=[{"admin":false},{"admin":true}]"#,
        ),
        ("{{ if gt (int .Values.replicas) 1 }}", "replicas: 1", "--set-json replicas=2"),
        ("{{ if semverCompare \"<2.3\" .Values.tag }}", "tag: v3.0.0", "--set tag=v2.2.0"),
        (
            "{{ if semverCompare \"<1.25-0\" .Capabilities.KubeVersion.Version }}",
            "",
            "--kube-version 1.24.0",
        ),
        ("{{ if lt (int .Capabilities.KubeVersion.Minor) 21 }}", "", "--kube-version 1.20.0"),
        ("{{ if .Capabilities.APIVersions.Has \"a.io/v1\" }}", "", "--api-versions a.io/v1"),
        ("{{ range .Values.in }}{{ if ne . \"*\" }}", "in: ['*']", "--set in={*,my-in}"),
        ("{{ range .Values.a }}{{ if contains \"gw\" . }}", "a: [b]", "--set a={b,gw}"),
        ("{{ if gt (int .Values.r) 1 }}", "r: '1'", r#"--set-json r="2""#),
        ("{{ if eq (toString .Values.r) \"0\" }}", "r: 1", "--set-json r=0"),
        ("{{ if has \"gw\" (keys .Values.m) }}", "m: {}", "--set m.gw=my-m"),
        (
            "{{ range .Values.l }}{{ if and (eq .a \"x\") (not .b) }}",
            "l: []",
            r#"--set-json l=[{"a":"x"}]"#,
        ),
        ("{{ if .Release.IsUpgrade }}", "", "--is-upgrade"),
        (
            "{{ if (merge (dict) .Values.own (dict \"x\" false)).x }}",
            "own: {x: false}",
            "--set own.x=true",
        ),
    ];
    for (guard, values, expected) in cases {
        assert_eq!(witness(guard, &[("values.yaml", values)]), expected, "{guard}");
    }
}

#[test]
fn a_name_selects_among_the_charts_files() {
    let guard =
        r#"{{ if (.Files.Get (printf "profiles/%s.yaml" .Values.profile) | fromYaml).secrets }}"#;
    let files = [
        ("values.yaml", "profile: small"),
        ("profiles/small.yaml", "{}"),
        ("profiles/wide.yaml", "secrets: true"),
    ];
    assert_eq!(witness(guard, &files), "--set profile=wide");
}

#[test]
fn what_another_file_requires_is_part_of_the_witness() {
    let workload = "apiVersion: v1\nkind: Pod\nspec: {{ required \"a token\" .Values.token }}\n";
    let files = [("values.yaml", "{a: false, token: ''}"), ("templates/pod.yaml", workload)];
    assert_eq!(witness("{{ if .Values.a }}", &files), "--set a=true --set token=my-token");
}

#[test]
fn a_refusal_of_two_switches_is_followed_up_if_it_hides_a_permission() {
    let notes = "{{ if and .Values.a .Values.b (not .Values.sure) }}{{ fail \"no\" }}{{ end }}";
    let files =
        [("values.yaml", "{a: false, b: false, sure: false}"), ("templates/NOTES.txt", notes)];
    assert_eq!(
        witness("{{ if and .Values.a .Values.b }}", &files),
        "--set a=true --set b=true --set sure=true"
    );
}

#[test]
fn a_schema_adds_and_forbids_choices() {
    let schema = r#"{"properties": {"mode": {"enum": ["dev", "ha"]}}}"#;
    let files = [("values.yaml", "mode: dev"), ("values.schema.json", schema)];
    assert_eq!(witness("{{ if ne .Values.mode \"dev\" }}", &files), "--set mode=ha");
    let forbidden = guarded("{{ if eq .Values.mode \"other\" }}", &files);
    assert!(granted(&crate::explored(&forbidden, &crate::values(&[]))).is_false());
}

#[test]
fn a_global_reaches_subcharts() {
    let role = format!("{ROLE}{{{{ if .Values.global.wide }}}}{RULE}{{{{ end }}}}");
    let files = [
        ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0"),
        ("charts/sub/templates/role.yaml", &role),
    ];
    assert_eq!(witness("{{ if false }}", &files), "--set global.wide=true");
}

#[test]
fn defaults_kept_under_a_key_are_named_as_users_set_them() {
    let prelude =
        r#"{{ $_ := set $ "Values" (mergeOverwrite .Values.defaults (omit .Values "defaults")) }}"#;
    let files = [("values.yaml", "defaults: {a: {b: false}}"), ("templates/zzz.yaml", prelude)];
    assert_eq!(witness("{{ if .Values.a.b }}", &files), "--set a.b=true");
}

#[test]
fn passed_values_are_pinned() {
    let source = guarded("{{ if .Values.a }}", &[("values.yaml", "a: true")]);
    assert!(granted(&crate::explored(&source, &crate::values(&["a=false"]))).is_false());
}

#[test]
fn rules_from_values_are_an_open_input_and_none_is_invented() {
    let role = format!("{ROLE}{{{{- with .Values.extra }}}}\n{{{{ toYaml . }}}}{{{{ end }}}}");
    let source = crate::chart(&[("values.yaml", "extra: []"), ("templates/role.yaml", &role)]);
    let exploration = crate::explored(&source, &crate::values(&[]));
    let paths: Vec<String> =
        exploration.models[0].open_inputs.iter().map(|input| input.path.to_string()).collect();
    assert_eq!(paths, ["extra"]);
    assert!(granted(&exploration).is_false());
}

#[test]
fn what_depends_on_the_clusters_objects_is_inexact_and_explained() {
    let source = guarded(r#"{{ if (lookup "v1" "Secret" "a" "b").data }}"#, &[]);
    let exploration = crate::explored(&source, &crate::values(&[]));
    assert!(
        granted(&exploration).surely().is_false() && !granted(&exploration).possibly().is_false()
    );
    let undecided = &exploration.models[0].undecided;
    assert_eq!((undecided.len(), undecided[0].site.line), (1, 6));
    assert!(undecided[0].reason.contains("Secret a/b"));
}

#[test]
fn many_independent_members_cost_their_sum() {
    let rule = |n| {
        format!(
            "{{{{- if has \"r{n}\" .Values.all }}}}\n- {{apiGroups: [''], resources: [r{n}], verbs: [get]}}{{{{ end }}}}"
        )
    };
    let role = format!(
        "{ROLE}{}\n# {{{{ join \",\" .Values.all }}}}",
        (0..60).map(rule).collect::<String>()
    );
    let source = crate::chart(&[("values.yaml", "all: [r0]"), ("templates/role.yaml", &role)]);
    let exploration = crate::explored(&source, &crate::values(&[]));
    let grants = &exploration.models[0].facts.permissions;
    assert_eq!(grants.len(), 60);
    assert!(grants.values().all(|grant| grant.when.dimensions().len() == 1));
}

#[test]
fn a_test_that_no_condition_can_name_is_undecided_unless_its_input_is_pinned() {
    let guard = r#"{{ range splitList "," .Values.name }}{{ if regexMatch "^a+$" . }}"#;
    let source = guarded(guard, &[("values.yaml", "name: b")]);
    let undecided =
        |set: &[&str]| crate::explored(&source, &crate::values(set)).models[0].undecided.clone();
    assert_eq!(undecided(&[]).iter().map(|doubt| doubt.site.line).collect::<Vec<_>>(), [6]);
    assert_eq!(undecided(&["name=c"]), []);
}
