//! Reads roles and bindings.

use permatrix_cond::Cond;
use permatrix_objects::{Field, FieldReader, Malformation, Meta, NodeCursor, Word};
use permatrix_yaml::Node;

use crate::model::{Binding, BoundSubject, Label, Policy, Requirement, Role, RoleRule, Selector};

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

pub(super) fn role(fields: &mut FieldReader, meta: Meta, at: &NodeCursor, node: &Node) -> Role {
    let labels = match meta.is_cluster_scoped() {
        true => fields.in_labels(|fields| labels(fields, at.path(&["metadata", "labels"]))),
        false => Vec::new(),
    };
    let aggregation = fields.mapping(at.get("aggregationRule"));
    let unknown = fields.unknowns(&aggregation).into_iter().map(|word| word.when & word.doubt);
    let aggregates = aggregation.has_entries() | Cond::any(unknown);
    let selectors = fields.list(&aggregation.get("clusterRoleSelectors"));
    let selectors = selectors.into_iter().map(|at| selector(fields, at)).collect();
    let earlier = std::mem::take(&mut fields.pass_throughs);
    fields.passed_keys(at);
    let rules = fields.open_records(at, "rules").iter().map(|at| rule(fields, at)).collect();
    let pass_throughs = std::mem::replace(&mut fields.pass_throughs, earlier);
    fields.pass_throughs.extend(&pass_throughs);
    let policy = Policy { labels, rules, aggregates, selectors };
    Role { meta, policy, pass_throughs, node: node.clone() }
}

pub(super) fn binding(
    fields: &mut FieldReader,
    meta: Meta,
    at: &NodeCursor,
    node: &Node,
) -> Binding {
    fields.passed_keys(at);
    let role = fields.mapping(at.get("roleRef"));
    fields.passed_keys(&role);
    let role_kind = fields.required(&role.get("kind"), "roleRef");
    let role_name = fields.required(&role.get("name"), "roleRef");
    let subjects = fields.open_records(at, "subjects");
    let subjects = subjects.iter().map(|at| subject(fields, at, &meta)).collect();
    Binding { meta, role_kind, role_name, subjects, node: node.clone() }
}

fn rule(fields: &mut FieldReader, at: &NodeCursor) -> RoleRule {
    RoleRule {
        when: at.context,
        site: at.site,
        verbs: fields.strings(&at.get("verbs")),
        api_groups: fields.strings(&at.get("apiGroups")),
        resources: fields.strings(&at.get("resources")),
        resource_names: fields.strings(&at.get("resourceNames")),
        non_resource_urls: fields.strings(&at.get("nonResourceURLs")),
    }
}

fn subject(fields: &mut FieldReader, at: &NodeCursor, binding: &Meta) -> BoundSubject {
    let kind = fields.required(&at.get("kind"), "a subject");
    let name = fields.required(&at.get("name"), "a subject");
    let account = at.within(kind.has("ServiceAccount"));
    let namespace = fields.string(&account.get("namespace"));
    let namespace = namespace.or_else(account.context, &binding.namespace.words);
    let message = "a ServiceAccount in a ClusterRoleBinding needs a namespace";
    let unplaced = account.context - namespace.present();
    fields.note_malformed(unplaced, at.site, Malformation::MissingNamespace, message);
    BoundSubject { when: at.context, site: at.site, kind, name, namespace }
}

fn labels(fields: &mut FieldReader, at: NodeCursor) -> Vec<Label> {
    let at = fields.mapping(at);
    let mut labels = Vec::new();
    for field in at.fields() {
        let value = fields.element(&field);
        labels.push(Label { key: Word::new(value.present(), &*field.label, field.site), value });
    }
    for key in fields.unknowns(&at) {
        labels.push(Label { value: Field { site: key.site, words: vec![key.clone()] }, key });
    }
    labels
}

fn selector(fields: &mut FieldReader, at: NodeCursor) -> Selector {
    let at = fields.mapping(at);
    // A text would seem to require nothing. An input that prints one is meant to print a selector.
    let text = at.wherever(|node| node.as_str().is_some());
    fields.passed_through(&at.within(text));
    let at = at.within(!text);
    let mut requirements = Vec::new();
    for Label { key, value } in labels(fields, at.get("matchLabels")) {
        let operator = Field { site: key.site, words: vec![Word::new(key.when, "In", key.site)] };
        requirements.push(Requirement { key, operator, values: value });
    }
    for test in fields.records(&at.get("matchExpressions")) {
        let operator = fields.required(&test.get("operator"), "a match expression");
        for word in operator.words.iter().filter(|word| !word.is_undecided()) {
            if !OPERATORS.contains(&&*word.text) {
                let message = format!("operator must be one of {}", OPERATORS.join(", "));
                fields.note_malformed(word.when, word.site, Malformation::WrongValue, message);
            }
        }
        let values = fields.strings(&test.get("values"));
        for key in fields.required(&test.get("key"), "a match expression").words {
            let (operator, values) = (operator.clone(), values.clone());
            requirements.push(Requirement { key, operator, values });
        }
    }
    // Null decodes as the empty selector, which matches every role.
    Selector { when: at.context, site: at.site, requirements }
}
