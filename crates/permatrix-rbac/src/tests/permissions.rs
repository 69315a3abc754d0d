use super::*;
use crate::coverage::Coverage;
use crate::fold::{Row, fold, policy_rules};

fn url(path: &str) -> Permission {
    Permission::on_url(Subject::new("User", None, "ann"), "get", path)
}

#[test]
fn covering_follows_the_authorizer_and_the_index_agrees() {
    let pods = || may("get", "", "pods");
    let cases = [
        (may("*", "*", "*"), may("bind", "apps", "deployments/scale"), true),
        (may("get", "", "*/scale"), may("get", "", "pods/scale"), true),
        (may("get", "", "*/scale"), may("get", "", "*/scale"), true),
        (may("get", "", "*/scale"), may("get", "", "scale"), false),
        (may("get", "", "pods/*"), may("get", "", "pods/log"), false),
        (pods(), may("get", "", "pods/log"), false),
        (pods(), may("*", "", "pods"), false),
        (pods(), within("x", named("one", pods())), true),
        (within("x", pods()), pods(), false),
        (named("*", pods()), named("one", pods()), false),
        (Permission { subject: Subject::new("Group", None, "ann"), ..pods() }, pods(), false),
        (url("/healthz*"), url("/healthz"), true),
        (url("/healthz/*"), url("/healthz"), false),
        (may("*", "*", "*"), url("/healthz"), false),
        (url("*"), pods(), false),
    ];
    for (held, wanted, expected) in cases {
        assert_eq!(held.covers(&wanted), expected, "{held} against {wanted}");
        assert_eq!(Coverage::from_iter([&held]).allowed(&wanted), expected.into(), "{held}");
    }
}

#[test]
fn what_is_allowed_is_the_union_of_all_that_cover() {
    let (first, second) = (flag(), flag());
    let held = [may("get", "", "pods"), may("*", "", "*"), may("list", "", "pods")];
    let coverage: Coverage = held.iter().zip([first, second, Cond::TRUE]).collect();
    assert_eq!(coverage.allowed(&held[0]), first | second);
}

#[test]
fn json_has_the_documented_field_names() {
    let expected = serde_json::json!({
        "subject": {"kind": "User", "namespace": null, "name": "ann"},
        "namespace": null, "apiGroup": null, "resource": null, "resourceName": null,
        "nonResourceURL": "/metrics", "verb": "get", "builtinRole": null,
    });
    assert_eq!(serde_json::to_value(url("/metrics")).unwrap(), expected);
}

#[test]
fn folding_joins_verbs_then_names_and_loses_nothing() {
    let mut held = ["use", "delete", "watch", "get"].map(|verb| may(verb, "", "pods")).to_vec();
    held.extend(["b", "a"].map(|name| named(name, may("get", "apps", "deployments/scale"))));
    held.push(url("/metrics"));
    let rows: Vec<Row> =
        fold(held.iter().map(|held| (held, ()))).into_iter().map(|(row, ())| row).collect();
    let shown = rows.iter().map(|row| {
        format!("{} [{}] {}", row.target(), row.resource_names.join(" "), row.verbs.join(" "))
    });
    let expected =
        ["pods [] get watch delete use", "deployments.apps/scale [a b] get", "/metrics [] get"];
    assert_eq!(shown.collect::<Vec<_>>(), expected);

    let rules = serde_json::to_string(&policy_rules(&rows)).unwrap();
    let again = grants(&[
        &role("ClusterRole", "name: r", &format!("rules: {rules}")),
        &binding("ClusterRoleBinding", "name: b", "ClusterRole r", ANN),
    ]);
    held.sort();
    assert_eq!(again.permissions.into_keys().collect::<Vec<_>>(), held);
}
