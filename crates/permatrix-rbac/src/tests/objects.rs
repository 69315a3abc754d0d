use permatrix_cond::Configuration;
use permatrix_objects::{Collection, Field, UNDECIDED};
use permatrix_yaml::{Kind, Node, parse_first};

use super::*;
use crate::interest::PERMISSIONS;

fn texts(field: &Field) -> Vec<&str> {
    field.words.iter().map(|word| &*word.text).collect()
}

/// Resolves manifests after `change` has been applied to each of their nodes.
fn altered(manifests: &[&str], change: impl Fn(&mut Node)) -> Grants {
    fn walk(node: &mut Node, change: &impl Fn(&mut Node)) {
        change(node);
        match &mut node.kind {
            Kind::Sequence(items) => items.iter_mut().for_each(|(_, item)| walk(item, change)),
            Kind::Mapping(map) => map.iter_mut().for_each(|entry| walk(&mut entry.value, change)),
            _ => {}
        }
    }
    let mut objects = Objects::new(ReadOptions::new(PERMISSIONS, "apps"));
    for manifest in manifests {
        let mut node = parse_first(manifest.as_bytes(), FileId(0)).unwrap();
        walk(&mut node, &change);
        objects.add_parsed([&node]);
    }
    resolve(&objects)
}

/// Resolves manifests in which the string `UNKNOWN` could not be read.
fn with_unknowns(manifests: &[&str]) -> Grants {
    altered(manifests, |node| {
        if node.as_str().is_some_and(|text| text.text() == "UNKNOWN") {
            node.kind = Kind::Unknown("too hard".into());
        }
    })
}

fn assert_only_possible(when: Cond) {
    assert_eq!((when.possibly(), when.surely()), (Cond::TRUE, Cond::FALSE));
}

#[test]
fn lists_are_flattened_and_other_groups_ignored() {
    let item = |version: &str, resource: &str| {
        format!(
            "- {{apiVersion: {version}, kind: Role, metadata: {{name: r}}, {}}}\n",
            getting(resource)
        )
    };
    let ours = item("rbac.authorization.k8s.io/v1", "pods");
    let found = grants(&["kind: List\nitems:\n", &ours, &item("iam.example.com/v1", "nodes")]);
    assert_eq!(listing(&found), ["Role apps/r: get pods in apps"]);
}

#[test]
fn a_document_with_an_unknown_hook_is_dropped() {
    let hook = |name| role("Role", &format!("name: r, annotations: {{helm.sh/hook: {name}}}"), "");
    let objects = read(&[(Cond::TRUE, &(hook("crd-install") + &hook("test")))]);
    assert_eq!(objects.roles.iter().map(|role| role.meta.hook).collect::<Vec<_>>(), [Cond::TRUE]);
}

#[test]
fn workloads_are_found_with_their_accounts() {
    let specs = [
        ("Pod", "{serviceAccount: old}"),
        ("Deployment", "{template: {spec: {}}}"),
        ("CronJob", "{jobTemplate: {spec: {template: {spec: {serviceAccountName: cron}}}}}"),
        ("Prometheus", "{serviceAccountName: direct}"),
        ("Rollout", "{template: {spec: {serviceAccountName: nested}}}"),
        ("Ingress", "{rules: []}"),
        ("ServiceAccount", "{}"),
    ];
    let manifests = specs.map(|(kind, spec)| {
        format!("---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: w}}\nspec: {spec}\n")
    });
    let objects = read(&[(Cond::TRUE, &manifests.concat())]);
    let accounts =
        objects.workloads.iter().map(|workload| texts(&workload.service_account).concat());
    assert_eq!(accounts.collect::<Vec<_>>(), ["old", "", "cron", "direct", "nested"]);
    assert_eq!(texts(&objects.service_accounts[0].meta.namespace), ["apps"]);
}

#[test]
fn a_crd_defines_a_resource() {
    let crd = "kind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\nspec:\n  \
               group: example.com\n  scope: Cluster\n  versions: [{subresources: {status: {}}}]\n  \
               names: {plural: widgets, kind: Widget, shortNames: [wg]}\n";
    let widgets = read(&[(Cond::TRUE, crd)]).crds[0].resources().remove(0);
    assert_eq!(widgets.spellings().collect::<Vec<_>>(), ["widgets", "Widget", "wg"]);
    assert!(!widgets.namespaced && widgets.subresource("status").is_some());
    assert_eq!(widgets.subresource("scale"), None);
}

#[test]
fn a_guarded_rule_gives_a_typed_rule_for_one_configuration() {
    let head = role("Role", "name: r", "rules:\n- verbs:\n  - get");
    let objects = read(&[(Cond::TRUE, &head), (flag(), "  - list\n")]);
    let mut rules = objects.roles.iter().flat_map(|role| &role.policy.rules);
    assert_eq!(rules.find_map(|rule| rule.at(&Configuration::new())).unwrap().verbs, ["get"]);
}

#[test]
fn an_unknown_name_may_be_that_of_any_role() {
    for (role_name, reference) in [("name: UNKNOWN", "Role r"), ("name: r", "Role UNKNOWN")] {
        let found = with_unknowns(&[
            &role("Role", role_name, &getting("pods")),
            &binding("RoleBinding", "name: b", reference, ANN),
        ]);
        assert_only_possible(found.permissions[&within("apps", may("get", "", "pods"))].when);
        assert_only_possible(found.unbound[0]);
        assert_eq!(found.undecided.len(), 1);
    }
}

#[test]
fn an_unknown_rule_or_item_may_allow_anything() {
    let named =
        "rules: [{apiGroups: [''], resources: [pods], verbs: [get], resourceNames: [UNKNOWN]}]";
    for rules in ["rules: UNKNOWN", "rules: [UNKNOWN]", &getting("UNKNOWN"), named] {
        let found = with_unknowns(&[
            &role("ClusterRole", "name: r", rules),
            &binding("ClusterRoleBinding", "name: b", "ClusterRole r", ANN),
        ]);
        assert_only_possible(found.coverage().allowed(&may("get", "", "pods")));
        assert_eq!(found.undecided.len(), 1, "{rules}");
    }
}

#[test]
fn an_unknown_subject_or_document_is_reported() {
    let found = with_unknowns(&[
        &role("Role", "name: r", &getting("pods")),
        &binding("RoleBinding", "name: b", "Role r", "UNKNOWN"),
        "UNKNOWN",
    ]);
    assert_eq!(&*found.permissions.keys().next().unwrap().subject.name, UNDECIDED);
    assert_eq!((found.undecided.len(), found.malformed.len()), (2, 0));
}

#[test]
fn an_unknown_label_matters_only_to_a_selector() {
    let part = role("ClusterRole", "name: part, labels: {to: UNKNOWN}", &getting("pods"));
    let selector = "aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: whole}}]}";
    assert_eq!(with_unknowns(&[&part]).undecided, []);
    let found = with_unknowns(&[&part, &role("ClusterRole", "name: whole", selector)]);
    assert_eq!((found.undecided.len(), found.permissions.len()), (1, 2));
    found.permissions.values().for_each(|grant| assert_only_possible(grant.when));
}

#[test]
fn empty_rules_and_documents_from_inputs_pass_through() {
    let found = altered(&[&role("Role", "name: r", "rules: [{}]"), "{}"], |node| {
        if node.kind == Kind::Mapping(Vec::new()) {
            node.origin = Origin(node.site.line);
        }
    });
    let origins: Vec<Origin> = found.pass_throughs.iter().map(|entry| entry.1).collect();
    assert_eq!(origins, [Origin(5), Origin(1)]);
}
