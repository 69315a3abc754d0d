//! Reports for people speak of causes: families are one row, and collisions one line.

use serde_json::Value;

use crate::analyze::{binding, chart, guarded, rule};
use crate::support::{TempChart, assert_contains, permatrix};

const POINTER: &str = "Left out";
const KINDS: [&str; 4] = ["nodes", "pods", "secrets", "services"];

fn run(command: &str, chart: &TempChart, flags: &[&str]) -> String {
    permatrix(&[&[command, chart.path()], flags].concat()).success()
}

fn role(name: &str, rules: &str) -> String {
    let head = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole";
    format!("{head}\nmetadata:\n  name: {name}\nrules:\n{rules}---\n")
}

fn pod(account: &str) -> String {
    let head = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: {account}, namespace: apps}}");
    format!("---\n{head}\nspec: {{serviceAccountName: {account}}}\n---\n")
}

/// Two components, whose roles are both called `app` once their names are blank.
fn components(vault_rules: &str) -> TempChart {
    let component = |key: &str, rules: &str| {
        let name = format!(
            r#"{{{{ if .Values.{key}.name }}}}{{{{ .Values.{key}.name }}}}-{{{{ end }}}}app"#
        );
        role(&name, rules) + &binding(&name, key) + &pod(key)
    };
    let rbac = component("web", &rule("get", "pods")) + &component("vault", vault_rules);
    let values = "web: {name: web}\nvault: {name: vault}\nextra: false";
    TempChart::new(&[("values.yaml", values), ("templates/rbac.yaml", &rbac)])
}

#[test]
fn a_collision_is_one_line_in_reports_for_people() {
    let chart = components(&rule("get", "secrets"));
    let reports = [
        run("analyze", &chart, &[]),
        run("analyze", &chart, &["--format", "markdown"]),
        run("why", &chart, &["get", "secrets"]),
        run("docs", &chart, &["--file", "-"]),
        run("init", &chart, &["--config", "-"]),
    ];
    for report in reports {
        assert!(!report.contains("not web.name"), "{report}");
        assert_eq!(report.matches(POINTER).count(), 1, "{report}");
        assert_contains(&report, "permatrix check");
    }
    assert!(!run("why", &chart, &["get", "nodes"]).contains(POINTER));
}

#[test]
fn json_keeps_what_a_collision_grants() {
    let chart = components(&rule("get", "secrets"));
    let json = |command, flags: &[&str]| -> Value {
        serde_json::from_str(&run(command, &chart, &[flags, &["--format", "json"]].concat()))
            .unwrap()
    };
    let (all, why) = (json("analyze", &[]), json("why", &["get", "secrets"]));
    for permissions in [&all["permissions"], &why["grants"]] {
        let is_it = |it: &&Value| it["subject"]["name"] == "web" && it["resource"] == "secrets";
        let gained = permissions.as_array().unwrap().iter().find(is_it).unwrap();
        assert_contains(gained["whenText"].as_str().unwrap(), "not web.name");
    }
}

#[test]
fn a_contract_without_collisions_still_holds() {
    let chart =
        components(&(rule("get", "secrets") + &guarded(".Values.extra", &rule("get", "pods"))));
    run("init", &chart, &[]);
    assert_contains(&run("init", &chart, &["--config", "-"]), "when: extra");
    let findings = run("check", &chart, &["--fail-on", "never"]);
    assert!(!findings.contains("missing-permission"), "{findings}");
}

#[test]
fn a_contract_counts_every_binding_that_is_meant_for_a_workload() {
    let name = "{{ if .Values.create }}app{{ else }}default{{ end }}";
    let bindings = guarded(".Values.create", &binding("app", "app"))
        + &guarded("not .Values.create", &binding("app", "default"));
    let rbac = role("app", &rule("get", "pods")) + &bindings;
    let pod =
        pod("app").replace("{serviceAccountName: app}", &format!("\n  serviceAccountName: {name}"));
    let chart =
        TempChart::new(&[("values.yaml", "create: true"), ("templates/rbac.yaml", &(rbac + &pod))]);
    let contract = run("init", &chart, &["--config", "-"]);
    assert_contains(&contract, "resources: [pods]");
    assert!(!contract.contains("when:"), "{contract}");
}

#[test]
fn a_rule_that_only_a_collision_brings_about_is_still_shown() {
    let hidden = guarded("not (or .Values.web.name .Values.vault.name)", &rule("delete", "nodes"));
    assert_contains(
        &run("analyze", &components(&(rule("get", "secrets") + &hidden)), &[]),
        "delete  nodes",
    );
}

#[test]
fn a_choice_between_roles_is_no_collision() {
    let roles = role("viewer", &rule("get", "pods")) + &role("reader", &rule("get", "secrets"));
    let rbac = roles + &binding(r#"{{ if .Values.level }}viewer{{ else }}reader{{ end }}"#, "app");
    let chart = TempChart::new(&[("values.yaml", "level: low"), ("templates/rbac.yaml", &rbac)]);
    let report = run("analyze", &chart, &[]);
    assert_contains(&report, "when not level\n    get  secrets");
    assert!(!report.contains(POINTER), "{report}");
}

#[test]
fn a_blanked_name_that_merges_two_accounts_is_a_collision() {
    let name = r#"app{{ if .Values.suffix }}-{{ .Values.suffix }}{{ end }}"#;
    let chart = chart("suffix: hook", "app", &rule("get", "pods"));
    chart.write(
        "templates/hook.yaml",
        &(role("hook", &rule("get", "secrets")) + &binding("hook", name)),
    );
    let report = run("analyze", &chart, &[]);
    assert_contains(&report, "apps/app-hook, cluster-wide\n  always\n    get  secrets");
    assert_contains(&report, "names collide (suffix)");

    let old = crate::analyze::chart("suffix: hook", "app", &rule("get", "pods"));
    let report = run("diff", &old, &[chart.path()]);
    assert!(!report.contains("suffix"), "{report}");
    assert_contains(&report, "make names collide: 1 gained");
}

#[test]
fn a_mode_that_names_a_role_hides_no_object() {
    let named = r#"  resourceNames: [{{ if eq .Values.mode "wide" }}root{{ else }}own{{ end }}]"#;
    let rbac = role("app-{{ .Values.mode }}", &format!("{}{named}\n", rule("get", "secrets")));
    let chart = TempChart::new(&[("values.yaml", "mode: narrow"), ("templates/rbac.yaml", &rbac)]);
    assert_contains(&run("analyze", &chart, &[]), "secrets (root)");
}

#[test]
fn a_role_keeps_its_usual_name_when_a_name_is_blanked() {
    let rbac = role(r#"{{ .Values.nameOverride | default .Chart.Name }}"#, &rule("get", "pods"));
    let chart =
        TempChart::new(&[("values.yaml", "nameOverride: app"), ("templates/rbac.yaml", &rbac)]);
    let report = run("analyze", &chart, &[]);
    assert_contains(&report, "ClusterRole app, not bound\n  always\n");
    assert!(!report.contains("ClusterRole demo"), "{report}");
}

#[test]
fn a_diff_counts_what_only_a_collision_changes() {
    let old = components(&rule("get", "nodes"));
    let new = components(&(rule("get", "nodes") + &rule("get", "secrets")));
    let report = run("diff", &old, &[new.path()]);
    assert!(!report.contains("apps/web"), "{report}");
    assert_contains(&report, "make names collide: 1 gained, 1 of them risky");
    assert_contains(&run("diff", &old, &[new.path(), "--format", "json"]), "not web.name");
}

/// One rule for each kind, behind a test in which `KIND` stands for it.
fn collector(values: &str, test: &str) -> TempChart {
    let rules =
        KINDS.map(|it| guarded(&test.replace("KIND", &format!("{it:?}")), &rule("list", it)));
    chart(values, "app", &guarded(".Values.create", &(rule("get", "events") + &rules.concat())))
}

#[test]
fn a_family_is_one_branch_and_one_row() {
    let chart = collector("create: true\nkinds: []", "has KIND .Values.kinds");
    let report = run("analyze", &chart, &[]);
    assert_contains(
        &report,
        "and, for each resource k below, k in kinds\n      list  nodes, pods, services\n",
    );
    assert_contains(&report, "!! read-secrets");
    assert_contains(&run("analyze", &chart, &["--all"]), "and \"pods\" in kinds");
    let row =
        "| each resource `k` of `nodes` `pods` `secrets` `services` | `list` | `k in kinds` |";
    assert_contains(&run("docs", &chart, &["--file", "-"]), row);
}

#[test]
fn a_member_that_is_not_its_resource_is_named() {
    let test = r#"or (has "x-KIND" .Values.kinds) (has "x-KIND" .Values.more)"#;
    let rules = KINDS.map(|kind| guarded(&test.replace("KIND", kind), &rule("list", kind)));
    let chart = chart("kinds: []\nmore: []", "app", &rules.concat());
    assert_contains(&run("analyze", &chart, &[]), "k = \"x-pods\"      list  pods");
    assert_contains(&run("docs", &chart, &["--file", "-"]), "`pods` for `k = \"x-pods\"`");
}

#[test]
fn a_diff_says_what_two_new_lists_do() {
    let values = "create: true\nkinds: [nodes, secrets]";
    let old = collector(values, "has KIND .Values.kinds");
    let test =
        "or (has KIND .Values.more) (and (has KIND .Values.kinds) (not (has KIND .Values.less)))";
    let new = collector(&format!("{values}\nmore: []\nless: []"), test);
    let comment = run("diff", &old, &[new.path(), "--format", "markdown"]);
    let rows: Vec<&str> = comment.lines().filter(|line| line.contains("`list`")).collect();
    assert_eq!(rows.len(), 2, "{comment}");
    for part in [
        "`nodes` `pods` `secrets` `services`",
        "k in more",
        "Reads secrets, on `secrets`",
        "--set 'more={pods}'`",
    ] {
        assert_contains(rows[0], part);
    }
    assert_contains(rows[1], "the same 4 as above");
    assert_contains(rows[1], "k in less");
}

#[test]
fn a_list_that_may_be_one_text_is_never_compared_as_a_whole() {
    let listed = r#"(ternary (list .Values.kinds) .Values.kinds (kindIs "string" .Values.kinds))"#;
    let chart = collector("create: true\nkinds: [nodes, pods]", &format!("has KIND {listed}"));
    for flags in [&["--all"][..], &["--by", "value", "--all"]] {
        let report = run("analyze", &chart, flags);
        assert!(!report.contains("= ["), "{report}");
    }
}

#[test]
fn one_text_in_place_of_a_list_is_compared_with_the_items_of_another() {
    let template = format!(
        "{{{{- $less := .Values.less }}}}
{{{{- if kindIs `string` $less }}}}{{{{ $less = list $less }}}}{{{{ end }}}}
{{{{- $kept := list }}}}
{{{{- range .Values.kinds }}}}{{{{ if not (has . $less) }}}}{{{{ $kept = append $kept . }}}}{{{{ end }}}}{{{{ end }}}}
{}{{{{- if has `secrets` $kept }}}}\n{}{{{{- end }}}}",
        role("app", "").trim_end_matches("---\n"),
        rule("get", "secrets")
    );
    let values = "kinds: [secrets]\nless: []";
    let chart = TempChart::new(&[("values.yaml", values), ("templates/rbac.yaml", &template)]);
    assert_contains(&run("analyze", &chart, &["--all"]), r#"less != "secrets""#);
}

#[test]
fn a_namespace_in_a_list_is_worded_as_a_member() {
    let binding = binding("app", "app").replacen(
        "kind: ClusterRoleBinding\nmetadata:",
        "kind: RoleBinding\nmetadata:\n  namespace: {{ . }}",
        1,
    );
    let rbac = format!(
        "{}{{{{- range .Values.namespaces }}}}\n---\n{binding}{{{{- end }}}}\n",
        role("app", &rule("get", "pods"))
    );
    let chart =
        TempChart::new(&[("values.yaml", "namespaces: []"), ("templates/rbac.yaml", &rbac)]);
    let report = run("analyze", &chart, &["--format", "json"]);
    assert_contains(&report, r#"\"default\" in namespaces"#);
    assert!(!report.contains("== ["), "{report}");
}

#[test]
fn a_witness_blanks_no_default_where_plain_values_do() {
    let rules = guarded("or (not .Values.url) (and .Values.a .Values.b)", &rule("get", "secrets"));
    let values = "url: example.com\na: false\nb: false";
    let (old, new) = (chart(values, "app", ""), chart(values, "app", &rules));
    let plain = "--set a=true --set b=true";
    assert_contains(&run("why", &new, &["get", "secrets"]), plain);
    assert_contains(&run("diff", &old, &[new.path()]), plain);
}
