//! Random roles and bindings, from few words so that they often overlap and often just miss.

use fastrand::Rng;
use permatrix_objects::Name;
use permatrix_rbac::{Permission, Subject};
use serde_json::{Value as Json, json};

use crate::access::{Examiner, Hints, listed};
use crate::{Result, Tally, pick};

const ROUNDS: usize = 12;
const REQUESTS: usize = 500;

pub const VERBS: &[&str] = &["get", "list", "create", "delete", "bind", "*", "get*", "GET"];
pub const GROUPS: &[&str] = &["", "", "apps", "batch", "example.com", "*", "*.com", "apps/v1"];
#[rustfmt::skip]
pub const RESOURCES: &[&str] = &[
    "pods", "pods/log", "pods/status", "deployments", "deployments/scale", "secrets", "nodes",
    "nodes/proxy", "*", "*/scale", "*/status", "pods/*", "*/*", "pod*", "Pods",
];
pub const NAMES: &[&str] = &["one", "two", "", "*", "on*"];
pub const URLS: &[&str] =
    &["/metrics", "/metrics/*", "/metrics*", "/logs", "/logs/**", "/debug/*/heap", "/", "/*", "*"];
pub const NAMESPACES: &[&str] = &["default", "red", "blue", "kube-system"];

const ROLES: &[&str] = &["r0", "r1", "r2", "r3", "r4", "r5"];
#[rustfmt::skip]
const OTHER_ROLES: &[&str] = &[
    "lower", "middle", "top", "lower", "middle", "top", "view", "edit", "admin", "cluster-admin",
    "system:auth-delegator", "system:monitoring", "missing",
];

pub fn compare(examiner: &Examiner, rng: &mut Rng) -> Result<Tally> {
    let mut tally = Tally::default();
    for _ in 0..ROUNDS {
        let objects = objects(rng);
        let granted = listed(&objects)?;
        let hints = Hints::new(&granted, misattributed(&objects, rng));
        tally.add(examiner.examine(&objects, &granted, &hints, REQUESTS, rng)?);
    }
    Ok(tally)
}

/// A valid object of each kind, and many of most.
pub fn objects(rng: &mut Rng) -> Vec<Json> {
    let mut objects = aggregates(rng);
    for name in ROLES {
        let mut role = object("ClusterRole", name, rng);
        role["metadata"]["labels"] = labels(rng);
        role["rules"] = several(rng, 3, |rng| rule(true, rng));
        objects.push(role);
        let mut role = object("Role", name, rng);
        role["metadata"]["labels"] = labels(rng);
        role["rules"] = several(rng, 3, |rng| rule(false, rng));
        objects.push(role);
    }
    objects.extend((0..12).map(|index| binding(index, rng)));
    objects
}

fn several(rng: &mut Rng, most: usize, mut one: impl FnMut(&mut Rng) -> Json) -> Json {
    (0..rng.usize(1..=most)).map(|_| one(rng)).collect()
}

fn words(rng: &mut Rng, words: &[&str]) -> Json {
    several(rng, 3, |rng| pick(rng, words).into())
}

fn object(kind: &str, name: &str, rng: &mut Rng) -> Json {
    let mut metadata = json!({"name": name});
    // On a cluster-scoped object, a namespace means nothing.
    if rng.u8(..3) > 0 {
        metadata["namespace"] = pick(rng, NAMESPACES).into();
    }
    json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": metadata})
}

fn rule(may_have_urls: bool, rng: &mut Rng) -> Json {
    let mut rule = json!({"verbs": words(rng, VERBS)});
    if may_have_urls && rng.u8(..5) == 0 {
        rule["nonResourceURLs"] = words(rng, URLS);
        return rule;
    }
    rule["apiGroups"] = words(rng, GROUPS);
    rule["resources"] = words(rng, RESOURCES);
    match rng.u8(..12) {
        0..4 => rule["resourceNames"] = words(rng, NAMES),
        4 => rule["resourceNames"] = json!([]),
        5 => rule["resourceNames"] = json!([null]),
        _ => {}
    }
    rule
}

fn labels(rng: &mut Rng) -> Json {
    let builtin = pick(rng, &["view", "edit", "admin"]);
    let labels = [
        ("tier".to_owned(), pick(rng, &["a", "b", ""])),
        ("team".to_owned(), pick(rng, &["a", "b"])),
        (format!("rbac.authorization.k8s.io/aggregate-to-{builtin}"), pick(rng, &["true", "True"])),
    ];
    labels.into_iter().filter(|_| rng.u8(..3) > 0).collect()
}

/// Three levels, without a cycle: what a cycle keeps depends on the controller's timing.
fn aggregates(rng: &mut Rng) -> Vec<Json> {
    let expression = |rng: &mut Rng| {
        let key = pick(rng, &["tier", "team"]);
        match pick(rng, &["In", "NotIn", "Exists", "DoesNotExist"]) {
            operator @ ("In" | "NotIn") => {
                json!({"key": key, "operator": operator, "values": words(rng, &["a", "b", ""])})
            }
            operator => json!({"key": key, "operator": operator}),
        }
    };
    let plain = |rng: &mut Rng| {
        let labels = json!({"tier": pick(rng, &["a", "b"])});
        json!({"matchLabels": labels, "matchExpressions": [expression(rng)]})
    };
    let free = |rng: &mut Rng| match rng.u8(..8) {
        0 => json!({}),
        _ => json!({"matchExpressions": several(rng, 3, expression)}),
    };
    let levels = [
        ("lower", json!({"level": "lower"}), several(rng, 2, plain)),
        (
            "middle",
            json!({"rbac.authorization.k8s.io/aggregate-to-edit": rng.bool().to_string()}),
            json!([{"matchLabels": {"level": "lower"}}, {"matchLabels": {"team": "a"}}]),
        ),
        ("top", json!({}), several(rng, 2, free)),
    ];
    let roles = levels.map(|(name, labels, selectors)| {
        let mut role = object("ClusterRole", name, rng);
        role["metadata"]["labels"] = labels;
        role["aggregationRule"] = json!({"clusterRoleSelectors": selectors});
        // The controller overwrites these, unless it finds no others.
        role["rules"] = json!([rule(true, rng)]);
        role
    });
    roles.into()
}

fn binding(index: usize, rng: &mut Rng) -> Json {
    let is_namespaced = !index.is_multiple_of(3);
    let kind = if is_namespaced { "RoleBinding" } else { "ClusterRoleBinding" };
    let mut binding = object(kind, &format!("b{index}"), rng);
    let (kind, name) = match rng.u8(..10) {
        0..4 if is_namespaced => ("Role", pick(rng, ROLES)),
        4 if is_namespaced => ("Role", "extension-apiserver-authentication-reader"),
        0..7 => ("ClusterRole", pick(rng, ROLES)),
        _ => ("ClusterRole", pick(rng, OTHER_ROLES)),
    };
    binding["roleRef"] =
        json!({"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": name});
    binding["subjects"] = several(rng, 2, |rng| {
        let Subject { kind, namespace, name } = subject(rng);
        let namespace = match namespace {
            Some(_) if is_namespaced && rng.bool() => None,
            None if rng.u8(..4) == 0 => Some("ignored".into()),
            namespace => namespace,
        };
        json!({"kind": kind, "name": name, "namespace": namespace})
    });
    binding
}

fn subject(rng: &mut Rng) -> Subject {
    let (namespace, name) = (pick(rng, NAMESPACES), pick(rng, &["ann", "bob", "cy"]));
    match rng.u8(..12) {
        0..6 => Subject::new("ServiceAccount", Some(namespace), name),
        6 => Subject::new("User", None, &format!("system:serviceaccount:{namespace}:{name}")),
        7 => Subject::new("Group", None, &format!("system:serviceaccounts:{namespace}")),
        8 => Subject::new(pick(rng, &["User", "Group"]), None, "*"),
        _ => Subject::new(pick(rng, &["User", "Group"]), None, name),
    }
}

/// Each rule in the hands of anyone, anywhere. These are found without permatrix.
fn misattributed(objects: &[Json], rng: &mut Rng) -> Vec<Permission> {
    let all = |key| objects.iter().filter_map(move |object| object[key].as_array()).flatten();
    let mut permissions = Vec::new();
    for (rule, bound) in all("rules").flat_map(|rule| all("subjects").map(move |it| (rule, it))) {
        let mut any = |key: &str| {
            let item = rng.choice(rule[key].as_array()?)?;
            Some(Name::from(item.as_str().unwrap_or_default()))
        };
        let text = |key: &str| bound[key].as_str().unwrap_or_default();
        let mut permission = Permission {
            subject: Subject::new(text("kind"), None, text("name")),
            namespace: None,
            api_group: any("apiGroups"),
            resource: any("resources"),
            resource_name: any("resourceNames"),
            non_resource_url: any("nonResourceURLs"),
            verb: any("verbs").unwrap_or_default(),
            builtin_role: None,
        };
        if text("kind") == "ServiceAccount" {
            let namespace = bound["namespace"].as_str().unwrap_or(pick(rng, NAMESPACES));
            permission.subject.namespace = Some(namespace.into());
        }
        permissions.push(permission);
    }
    permissions
}
