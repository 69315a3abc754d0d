//! Changes that the permissions alone would hide or misstate.

use crate::diff::{bound, rule};
use crate::support::{Run, TempChart, assert_contains, permatrix};

const ACCOUNT: &str =
    "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: app, namespace: apps}\n";

fn chart(template: &str) -> TempChart {
    TempChart::new(&[("templates/rbac.yaml", template)])
}

fn app() -> String {
    bound("app", &rule("pods", "get"))
}

fn diff(old: &TempChart, new: &TempChart, gate: &str) -> Run {
    permatrix(&["diff", old.path(), new.path(), "--fail-on", gate])
}

#[track_caller]
fn assert_trips(old: &TempChart, new: &TempChart, gate: &str, words: &str) {
    let run = diff(old, new, gate);
    assert_contains(&run.stdout, words);
    assert_eq!(run.status, 1);
}

#[test]
fn a_subject_that_leaves_its_account_behind_is_no_rename() {
    let old = chart(&(app() + ACCOUNT));
    let new = chart(&(bound("typo", &rule("pods", "get")) + ACCOUNT));
    assert_trips(&old, &new, "lost", "1 removed");
}

#[test]
fn a_deleted_binding_is_only_a_loss() {
    let unbound = chart(app().split_once("---\n").unwrap().1);
    let report = diff(&chart(&app()), &unbound, "gained,risk").success();
    assert_contains(&report, "1 permission removed, nothing gained.");
}

#[test]
fn a_binding_to_a_role_from_outside_is_named_in_every_report() {
    let binding = app().split_once("---").unwrap().0.replace("name: role", "name: scc");
    let new = chart(&format!("{}---\n{}", app(), binding.replace("{name: app}", "{name: more}")));
    assert_trips(&chart(&app()), &new, "risk", "is now bound to ClusterRole scc");
    assert_trips(&new, &chart(&app()), "lost", "is no longer bound to ClusterRole scc");
    assert_contains(&permatrix(&["analyze", new.path()]).success(), "ClusterRole scc");
    assert_contains(
        &permatrix(&["list", new.path()]).stderr,
        "ClusterRole scc is not defined here",
    );
}

#[test]
fn an_open_input_is_found_whatever_its_name_and_compared_by_its_holders() {
    let open = app() + "{{- with .Values.extraRBAC }}\n{{ toYaml . }}\n{{- end }}\n";
    assert_trips(&chart(&app()), &chart(&open), "gained", "The open input extraRBAC is new");
    let wider = open.replace("subjects:\n", "subjects:\n- {kind: Group, name: all}\n");
    assert_trips(&chart(&open), &chart(&wider), "gained", "extraRBAC now also grants to Group all");
    let renamed = chart(&open.replace("  name: app", "  name: other"));
    assert_contains(&diff(&chart(&open), &renamed, "gained,lost").success(), "1 subject renamed");
}

#[test]
fn an_object_that_the_server_now_refuses_is_an_upgrade_warning() {
    let broken = chart(&(app() + "- {resources: [nodes], verbs: [get]}\n"));
    assert_trips(&chart(&app()), &broken, "any", "now refuses an object: a rule has no apiGroups");
    assert_contains(&permatrix(&["list", broken.path()]).stderr, "a rule has no apiGroups");
}

#[test]
fn rbac_among_the_crds_is_a_gain() {
    let new = chart(&app());
    new.write("crds/rbac.yaml", &app().replace("app", "other"));
    assert_trips(&chart(&app()), &new, "gained", "crds/rbac.yaml:");
}
