use std::fs;

use crate::support::{TempChart, assert_contains, permatrix};

const ROLE: &str = r#"
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules:
  # Finds <b>pods</b> | and
  # their nodes.
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, get]}
  {{- if .Values.events }}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- end }}
"#;

const TABLE: &str = "\
**ClusterRole reader, not bound**

| Resource | Verbs | Condition | Reason |
|---|---|---|---|
| `nodes` `pods` | `get list` | always | Finds &lt;b&gt;pods&lt;/b&gt; \\| and their nodes. |
| `events` | `create` | `events` (default) |  |
";

fn chart() -> TempChart {
    TempChart::new(&[("values.yaml", "events: true"), ("templates/role.yaml", ROLE)])
}

#[test]
fn the_table_has_each_rule_with_its_condition_and_reason() {
    assert_eq!(permatrix(&["docs", chart().path(), "--file", "-"]).success(), TABLE);
}

#[test]
fn the_rest_of_the_readme_keeps_its_bytes() {
    let chart = chart();
    let before = b"\xef\xbb\xbf# Caf\xe9 \r\n<!-- permatrix:start -->\r\n".as_slice();
    let after = b"<!-- permatrix:end -->\nno line break".as_slice();
    let readme = chart.write("README.md", "");
    fs::write(&readme, [before, b"old\r\n", after].concat()).unwrap();
    permatrix(&["docs", chart.path()]).success();
    let table = format!("\n{TABLE}\n").replace('\n', "\r\n");
    assert_eq!(fs::read(&readme).unwrap(), [before, table.as_bytes(), after].concat());
}

#[test]
fn check_trips_on_a_stale_table_and_writes_nothing() {
    let chart = chart();
    let check = || permatrix(&["docs", chart.path(), "--check"]);
    assert_eq!(check().status, 1);
    permatrix(&["docs", chart.path()]).success();
    chart.write("templates/role.yaml", &format!("# Lines may move.\n{ROLE}"));
    check().success();

    chart.write("templates/role.yaml", &ROLE.replace("[create]", "[patch]"));
    assert_contains(&check().stdout, "+| `events` | `patch` |");
    assert_eq!(check().status, 1);
}

#[test]
fn an_unpaired_marker_is_refused() {
    let chart = chart();
    chart.write("README.md", "# Demo\n<!-- permatrix:start -->\nprose\n");
    assert_contains(&permatrix(&["docs", chart.path()]).refusal(), "README.md:2: ");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_when_the_user_names_it() {
    let chart = chart();
    let (target, link) = (chart.write("other.md", "text\n"), format!("{}/README.md", chart.path()));
    std::os::unix::fs::symlink(&target, &link).unwrap();
    assert_contains(&permatrix(&["docs", chart.path()]).refusal(), "is a link");
    permatrix(&["docs", chart.path(), "--file", &link]).success();
    assert_contains(&fs::read_to_string(target).unwrap(), TABLE);
}

#[test]
fn rules_without_a_comment_are_reported_on_request() {
    let chart = chart();
    let report = |args: &[&str]| permatrix(&[&["check", chart.path()], args].concat()).success();
    assert!(!report(&[]).contains("undocumented-rule"));
    let enabled = report(&["--enable", "undocumented-rule"]);
    assert_eq!(enabled.matches("undocumented-rule").count(), 1, "{enabled}");
    assert_contains(&enabled, "templates/role.yaml:10");
    chart.write("permatrix.yaml", "version: 1\nenable: [undocumented-rule]\n");
    assert_eq!(report(&[]), enabled);
}
