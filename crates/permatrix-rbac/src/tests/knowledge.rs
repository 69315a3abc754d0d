use super::*;
use crate::{Availability, BuiltinRole, Catalogue, Pattern, RISKS, Severity, label_risks, risks};

fn risk_ids(permission: &Permission) -> Vec<&'static str> {
    risks(permission).iter().map(|exposure| exposure.risk.id).collect()
}

#[test]
fn the_catalogue_has_served_removed_and_virtual_resources() {
    let get = |group, plural| Catalogue::kubernetes().get(group, plural).unwrap();
    assert_eq!(get("", "pods").subresource("exec"), Some(&["create", "get"][..]));
    assert!(!get("", "nodes").namespaced && get("", "nodes").subresource("metrics").is_some());
    assert_eq!(get("policy", "podsecuritypolicies").availability, Availability::Removed("1.25"));
    assert_eq!(get("", "users").availability, Availability::Virtual);
    assert_eq!(get("", "serviceaccounts").availability, Availability::Served);
    assert!(get("rbac.authorization.k8s.io", "roles").verbs.contains(&"escalate"));
}

#[test]
fn every_builtin_role_parses_and_has_rules() {
    assert!(BuiltinRole::all().iter().all(|role| !role.policy().rules.is_empty()));
    assert_eq!(BuiltinRole::find(None, "admin").unwrap().policy().selectors.len(), 1);
}

#[test]
fn resources_are_understood_as_kubectl_spells_them() {
    let cases = [
        ("po", "pods"),
        ("pod/exec", "pods/exec"),
        ("Deployment", "deployments.apps deployments.extensions"),
        ("deployments.v1.apps/scale", "deployments.apps/scale"),
        ("events", "events events.events.k8s.io"),
        ("widgets.example.com", "widgets.example.com"),
        ("/metrics", "/metrics"),
        ("*", "*.*"),
    ];
    for (typed, expected) in cases {
        let targets = Catalogue::kubernetes().targets(typed).unwrap();
        assert_eq!(targets.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    let cases = [
        ("secrts", Some("secrets")),
        ("pods/exce", Some("pods/exec")),
        ("deployments.app", Some("deployments.apps")),
        ("zebras", None),
    ];
    for (typed, expected) in cases {
        let unknown = Catalogue::kubernetes().targets(typed).unwrap_err();
        assert_eq!(unknown.suggestion.as_deref(), expected);
    }
}

#[test]
fn risks_honour_wildcards_and_scope() {
    assert_eq!(risk_ids(&may("get", "", "pods")), [""; 0]);
    assert_eq!(risk_ids(&may("list", "*", "secrets")), ["read-secrets", "wildcard"]);
    assert_eq!(risk_ids(&may("*", "*", "*"))[0], "cluster-admin");
    assert_eq!(risk_ids(&may("get", "", "nodes/proxy")), ["node-proxy"]);
    assert_eq!(risk_ids(&within("x", may("get", "", "nodes/proxy"))), [""; 0]);
    assert_eq!(risk_ids(&within("x", may("patch", "", "namespaces"))), ["change-namespaces"]);
    assert_eq!(risk_ids(&may("patch", "", "configmaps")), ["aws-auth"]);
    assert_eq!(risk_ids(&named("other", may("patch", "", "configmaps"))), [""; 0]);
    let everyone = Subject::new("Group", None, "system:serviceaccounts:x");
    assert_eq!(risk_ids(&Permission::on_url(everyone, "get", "/a")), ["broad-group"]);
    assert_eq!(label_risks("rbac.authorization.k8s.io/aggregate-to-view", "true").count(), 1);
}

#[test]
fn cluster_wide_ranks_above_namespaced_above_named() {
    let secrets = || may("get", "", "secrets");
    let held = [secrets(), within("x", secrets()), named("one", secrets())];
    let severities = held.map(|permission| risks(&permission)[0].severity());
    assert_eq!(severities, [Severity::Critical, Severity::High, Severity::Medium]);
}

#[test]
fn risks_name_only_resources_that_exist() {
    for pattern in RISKS.iter().flat_map(|risk| risk.patterns) {
        let Pattern::Access { group, resources, .. } = pattern else { continue };
        for resource in resources.iter().filter(|resource| **resource != "*") {
            let typed = crate::qualified(group, resource);
            assert!(Catalogue::kubernetes().has_group(group), "{typed}");
            assert!(Catalogue::kubernetes().targets(&typed).is_ok(), "{typed}");
        }
    }
}
