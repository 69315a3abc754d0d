use super::*;
use crate::builtin::BuiltinRole;
use crate::catalogue::{Availability, Catalogue};
use crate::risk::{RISKS, RiskLevel, RiskPattern, label_risks, risks};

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
    assert_eq!(severities, [RiskLevel::Critical, RiskLevel::High, RiskLevel::Medium]);
}

#[test]
fn risks_name_only_resources_that_exist() {
    for pattern in RISKS.iter().flat_map(|risk| risk.patterns) {
        let RiskPattern::Access { group, resources, verbs } = pattern else { continue };
        // Constrained impersonation borrows its names from the core group.
        let group = |resource: &str| match Catalogue::kubernetes().get("", resource) {
            Some(_) if verbs[0].starts_with("impersonate:") => "",
            _ => group,
        };
        for resource in resources.iter().filter(|resource| **resource != "*") {
            let group = group(resource);
            let typed = crate::qualified(group, resource);
            assert!(Catalogue::kubernetes().has_group(group), "{typed}");
            assert!(Catalogue::kubernetes().targets(&typed).is_ok(), "{typed}");
        }
    }
}

#[test]
fn constrained_impersonation_is_a_risk() {
    let identity = |verb, resource| may(verb, "authentication.k8s.io", resource);
    for held in [
        identity("impersonate:user-info", "users"),
        identity("impersonate:user-info", "groups"),
        identity("impersonate:arbitrary-node", "nodes"),
        identity("impersonate:associated-node", "nodes"),
        within("x", identity("impersonate:serviceaccount", "serviceaccounts")),
        within("x", may("impersonate-on:user-info:list", "", "pods")),
    ] {
        assert_eq!(risk_ids(&held), ["impersonate"], "{held}");
    }
    assert_eq!(risk_ids(&identity("*", "users")), ["impersonate", "wildcard"]);
    assert_eq!(risk_ids(&within("x", identity("impersonate:user-info", "users"))), [""; 0]);
    // Whoever may do anything to pods gains nothing by doing it as someone else.
    assert_eq!(risk_ids(&may("*", "example.com", "pods")), ["wildcard"]);
}

#[test]
fn writing_admission_policies_and_api_services_is_a_risk() {
    let admission = |verb, resource| may(verb, "admissionregistration.k8s.io", resource);
    for resource in ["mutatingadmissionpolicies", "validatingadmissionpolicybindings"] {
        assert_eq!(risk_ids(&admission("delete", resource)), ["write-admission-policies"]);
        assert_eq!(risk_ids(&admission("watch", resource)), [""; 0]);
        assert_eq!(risk_ids(&within("x", admission("create", resource))), [""; 0]);
    }
    let services = |resource| may("patch", "apiregistration.k8s.io", resource);
    assert_eq!(risk_ids(&services("apiservices")), ["write-api-services"]);
    assert_eq!(risk_ids(&services("apiservices/status")), [""; 0]);
}

#[test]
fn a_privileged_or_unnamed_security_context_constraint_is_a_risk() {
    let any = |verb| may(verb, "security.openshift.io", "securitycontextconstraints");
    let rated = |held: Permission| risks(&held).first().map(|it| (it.risk.id, it.severity()));
    let risk = |severity| Some(("use-privileged-scc", severity));
    assert_eq!(rated(any("use")), risk(RiskLevel::Critical));
    assert_eq!(rated(named("privileged", any("use"))), risk(RiskLevel::Critical));
    assert_eq!(rated(within("x", named("hostaccess", any("use")))), risk(RiskLevel::High));
    assert_eq!(rated(named("nonroot-v2", any("use"))), None);
    assert_eq!(rated(any("get")), None);
}

#[test]
fn entries_have_their_versions() {
    let minors = |group, resource| Catalogue::kubernetes().minors(group, resource);
    assert_eq!(minors("", "pods"), 0..u32::MAX);
    assert_eq!(minors("", "pods/resize").start, 32);
    assert_eq!(minors("scheduling.k8s.io", "workloads").start, 35);
    assert_eq!(minors("scheduling.k8s.io", "podgroups/status").start, 36);
    assert_eq!(minors("resource.k8s.io", "resourceclaims/driver").start, 36);
    assert_eq!(minors("resource.k8s.io", "resourceclasses"), 26..31);
    assert_eq!(minors("networking.k8s.io", "networkpolicies/status"), 24..28);
}

#[test]
fn versions_name_only_resources_that_exist() {
    let lines = include_str!("../../data/versions.txt").lines().filter(|it| !it.starts_with('#'));
    for name in lines.flat_map(|line| line.split(' ').skip(1)) {
        let targets = Catalogue::kubernetes().targets(name).unwrap();
        assert_eq!(targets[0].to_string(), name);
        let group = name.split('/').next().unwrap().split_once('.').map_or("", |it| it.1);
        assert!(Catalogue::kubernetes().has_group(group), "{name}");
    }
}

#[test]
fn a_resource_that_is_only_known_from_a_rule_shares_the_spellings_of_its_namesake() {
    let mut catalogue = Catalogue::kubernetes().clone();
    catalogue.add(crate::Resource::custom("example.com", "workloads"));
    let targets = catalogue.targets("workload").unwrap();
    let targets = Vec::from_iter(targets.iter().map(ToString::to_string));
    assert_eq!(targets, ["workloads.example.com", "workloads.scheduling.k8s.io"]);
}
