use super::*;

#[test]
fn a_role_binding_limits_a_cluster_role_to_its_namespace_and_drops_urls() {
    let rules = "rules:\n- {apiGroups: [''], resources: [pods], verbs: [get]}\n\
                 - {nonResourceURLs: [/metrics], verbs: [get]}";
    let found = grants(&[
        &role("ClusterRole", "name: r", rules),
        &binding(
            "RoleBinding",
            "name: b, namespace: x",
            "ClusterRole r",
            "{kind: ServiceAccount, name: s}",
        ),
        &binding(
            "ClusterRoleBinding",
            "name: b",
            "ClusterRole r",
            "{kind: User, name: ann, namespace: z}",
        ),
    ]);
    let expected =
        ["ServiceAccount x/s: get pods in x", "User ann: get /metrics", "User ann: get pods"];
    assert_eq!(listing(&found), expected);
    assert_eq!(found.malformed, []);
}

#[test]
fn a_role_in_another_namespace_stays_unbound() {
    let found = grants(&[
        &role("Role", "name: r", &getting("pods")),
        &binding("RoleBinding", "name: b, namespace: x", "Role r", ANN),
    ]);
    assert_eq!(listing(&found), ["Role apps/r: get pods in apps"]);
    assert_eq!((found.unbound, found.resolved), (vec![Cond::TRUE], vec![Cond::FALSE]));
}

#[test]
fn a_binding_without_subjects_still_uses_its_role() {
    let found = grants(&[
        &role("Role", "name: r", &getting("pods")),
        &binding("RoleBinding", "name: b", "Role r", "null, {}"),
    ]);
    assert!(found.permissions.is_empty() && found.malformed.is_empty());
}

#[test]
fn aggregation_is_transitive_survives_cycles_and_overwrites_rules() {
    let selecting = |test: &str| {
        format!("aggregationRule: {{clusterRoleSelectors: [{test}]}}\n{}", getting("lost"))
    };
    let expression = "{matchExpressions: [{key: to, operator: NotIn, values: [top, none]}, \
                      {key: to, operator: Exists}]}";
    let found = grants(&[
        &role(
            "ClusterRole",
            "name: top, labels: {to: mid}",
            &selecting("{matchLabels: {to: top}}"),
        ),
        &role("ClusterRole", "name: mid, labels: {to: top}", &selecting(expression)),
        &role("ClusterRole", "name: leaf, labels: {to: mid}", &getting("pods")),
        &role("ClusterRole", "name: apart, labels: {to: none}", &getting("nodes")),
        &binding("ClusterRoleBinding", "name: b", "ClusterRole top", ANN),
    ]);
    assert_eq!(listing(&found), ["ClusterRole apart: get nodes", "User ann: get pods"]);
}

#[test]
fn an_aggregate_keeps_its_own_rules_until_it_selects_some() {
    let held = |selector: &str| {
        let body = format!("aggregationRule: {{clusterRoleSelectors: [{selector}]}}");
        listing(&grants(&[
            &role("ClusterRole", "name: whole", &format!("{body}\n{}", getting("pods"))),
            &role("ClusterRole", "name: part, labels: {to: whole}", &getting("nodes")),
            &binding("ClusterRoleBinding", "name: b", "ClusterRole whole", ANN),
        ]))
    };
    assert_eq!(held("{matchLabels: {to: whole}}"), ["User ann: get nodes"]);
    assert_eq!(
        held("{matchLabels: {to: no-one}}"),
        ["ClusterRole part: get nodes", "User ann: get pods"]
    );
}

#[test]
fn a_builtin_role_brings_its_rules_and_those_that_the_chart_aggregates_into_it() {
    let labels = "name: r, labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}";
    let found = grants(&[
        &role("ClusterRole", labels, &getting("widgets")),
        &binding("ClusterRoleBinding", "name: b", "ClusterRole edit", ANN),
    ]);
    for resource in ["widgets", "secrets", "pods/log"] {
        let wanted = Permission { builtin_role: Some("edit".into()), ..may("get", "", resource) };
        assert!(found.permissions.contains_key(&wanted), "{resource}");
    }
    assert_eq!(listing(&found)[0], "ClusterRole r: get widgets");
}

#[test]
fn a_role_of_the_chart_replaces_the_builtin_one_of_its_name() {
    let found = grants(&[
        &role("ClusterRole", "name: view", &getting("widgets")),
        &binding("ClusterRoleBinding", "name: b", "ClusterRole view", ANN),
    ]);
    assert_eq!(listing(&found), ["User ann: get widgets"]);
}

#[test]
fn a_builtin_role_in_a_namespace_is_found_only_there() {
    let reader = "Role extension-apiserver-authentication-reader";
    let there = grants(&[&binding("RoleBinding", "name: b, namespace: kube-system", reader, ANN)]);
    assert_eq!(there.permissions.len(), 3);
    assert!(grants(&[&binding("RoleBinding", "name: b", reader, ANN)]).permissions.is_empty());
}

#[test]
fn a_way_leads_to_the_rule_the_role_and_the_binding() {
    let rules = "rules:\n- apiGroups: ['']\n  resources: [pods]\n  verbs: [get]";
    let found = grants(&[
        &binding("ClusterRoleBinding", "name: b", "ClusterRole r", ANN),
        &role("ClusterRole", "name: r", rules),
    ]);
    let way = found.permissions[&may("get", "", "pods")].ways[0];
    let links = [way.role, way.binding, way.subject].map(|link| link.unwrap().site.line);
    assert_eq!([way.site.line, way.resource_site.line, way.verb_site.line], [12, 13, 14]);
    assert_eq!(links, [8, 2, 6]);
}

#[test]
fn shapes_that_cannot_be_decoded_are_named() {
    let found = grants(&[
        &role("Role", "name: r", "rules: [{verbs: get, resourceNames: [1]}, text]"),
        &role("ClusterRole", "labels: {a: true}", ""),
        &binding(
            "ClusterRoleBinding",
            "name: b",
            "ClusterRole r",
            "{kind: ServiceAccount, name: s}",
        ),
        &role("Rolebinding", "name: b", ""),
    ]);
    let messages: Vec<&str> = found.malformed.iter().map(|note| note.message.as_str()).collect();
    let expected = [
        "an item of rules must be a mapping, not a string",
        "verbs must be a list, not a string",
        "an item of resourceNames must be a string, not the number 1",
        "ClusterRole has no name",
        "a must be a string, not the boolean true",
        "a ServiceAccount in a ClusterRoleBinding needs a namespace",
        "RBAC has no kind Rolebinding",
    ];
    assert_eq!(messages, expected);
}

#[test]
fn a_rule_that_multiplies_out_too_far_is_undecided() {
    let many = (0..100).map(|index| format!("x{index}")).collect::<Vec<_>>().join(",");
    let rules = format!("rules: [{{apiGroups: [{many}], resources: [{many}], verbs: [{many}]}}]");
    let found = grants(&[&role("Role", "name: r", &rules)]);
    assert!(found.undecided[0].reason.contains("more than 500000 permissions"));
}
