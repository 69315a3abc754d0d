//! A chart that asks for too much gets a refusal that names the limit.

mod analysis;
mod files;
mod templates;

use crate::support::{TempChart, assert_contains, permatrix};

const BINDING: &str = "
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: b}
roleRef: {kind: ClusterRole, name: r}
subjects: [{kind: ServiceAccount, name: s, namespace: ns}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: r}
rules:
";
const RULE: &str = "\n- {apiGroups: [''], resources: [pods], verbs: [get]}\n";
const ALL: &[&str] = &["render", "list", "analyze"];

fn chart(values: &str, start: &str, rules: &str) -> TempChart {
    let template = [start, BINDING, rules].concat();
    TempChart::new(&[("values.yaml", values), ("templates/t.yaml", &template)])
}

#[track_caller]
fn assert_refused(commands: &[&str], values: &str, template: &str, limit: &str) {
    let chart = chart(values, template, RULE);
    for command in commands {
        assert_contains(&permatrix(&[command, chart.path()]).refusal(), limit);
    }
}

#[test]
fn time_and_memory() {
    let chart = chart("", "{{ range 9999999 }}{{ $_ := list 1 }}{{ end }}", RULE);
    for flag in ["--max-seconds", "--max-memory"] {
        assert_contains(&permatrix(&["render", chart.path(), flag, "0"]).refusal(), flag);
    }
}
