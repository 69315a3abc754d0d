//! Reads roles and bindings.

use permatrix_cond::Cond;
use permatrix_yaml::{Node, Select};

use super::cursor::Cursor;
use super::notes::Notes;
use super::{HOOK, METADATA};
use crate::field::{Field, Word};
use crate::model::{Binding, BoundSubject, Label, Meta, Policy, Requirement, Role, Rule, Selector};

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

pub(super) const ROLE: Select = Select::Keys(&[
    ("metadata", METADATA),
    ("rules", Select::All),
    ("aggregationRule", Select::All),
]);

pub(super) const CLUSTER_ROLE: Select = Select::Keys(&[
    (
        "metadata",
        Select::Keys(&[("name", Select::All), ("annotations", HOOK), ("labels", Select::All)]),
    ),
    ("rules", Select::All),
    ("aggregationRule", Select::All),
]);

pub(super) const BINDING: Select =
    Select::Keys(&[("metadata", METADATA), ("roleRef", Select::All), ("subjects", Select::All)]);

impl Notes {
    pub(super) fn role(&mut self, meta: Meta, at: &Cursor, node: &Node) -> Role {
        let labels = match meta.is_cluster_scoped() {
            true => self.in_labels(|notes| notes.labels(at.path(&["metadata", "labels"]))),
            false => Vec::new(),
        };
        let aggregation = self.mapping(at.get("aggregationRule"));
        let unknown = self.unknowns(&aggregation).into_iter().map(|word| word.when & word.doubt);
        let aggregates = aggregation.has_entries() | Cond::any(unknown);
        let selectors = self.list(&aggregation.get("clusterRoleSelectors"));
        let selectors = selectors.into_iter().map(|at| self.selector(at)).collect();
        let earlier = std::mem::take(&mut self.pass_throughs);
        let rules = self.open_records(at, "rules").iter().map(|at| self.rule(at)).collect();
        let pass_throughs = std::mem::replace(&mut self.pass_throughs, earlier);
        self.pass_throughs.extend(&pass_throughs);
        let policy = Policy { labels, rules, aggregates, selectors };
        Role { meta, policy, pass_throughs, node: node.clone() }
    }

    pub(super) fn binding(&mut self, meta: Meta, at: &Cursor, node: &Node) -> Binding {
        let role = self.mapping(at.get("roleRef"));
        self.passed_keys(&role);
        let role_kind = self.required(&role.get("kind"), "roleRef");
        let role_name = self.required(&role.get("name"), "roleRef");
        let subjects = self.open_records(at, "subjects");
        let subjects = subjects.iter().map(|at| self.subject(at, &meta)).collect();
        Binding { meta, role_kind, role_name, subjects, node: node.clone() }
    }

    /// The records of a list that an input may supply, as a whole or item by item.
    fn open_records<'a>(&mut self, object: &Cursor<'a>, key: &str) -> Vec<Cursor<'a>> {
        let list = object.get(key);
        let written = list.within(object.wherever(|node| !node.origin.is_some()));
        let whole = self.passed_through(&written);
        for item in written.within(!whole).items() {
            self.passed_through(&item);
            self.passed_keys(&item);
        }
        self.records(&list)
    }

    fn rule(&mut self, at: &Cursor) -> Rule {
        Rule {
            when: at.context,
            site: at.site,
            verbs: self.strings(&at.get("verbs")),
            api_groups: self.strings(&at.get("apiGroups")),
            resources: self.strings(&at.get("resources")),
            resource_names: self.strings(&at.get("resourceNames")),
            non_resource_urls: self.strings(&at.get("nonResourceURLs")),
        }
    }

    fn subject(&mut self, at: &Cursor, binding: &Meta) -> BoundSubject {
        let kind = self.required(&at.get("kind"), "a subject");
        let name = self.required(&at.get("name"), "a subject");
        let account = at.within(kind.has("ServiceAccount"));
        let namespace = self.string(&account.get("namespace"));
        let namespace = namespace.or_else(account.context, &binding.namespace.words);
        let message = "a ServiceAccount in a ClusterRoleBinding needs a namespace";
        self.malformed(account.context - namespace.present(), at.site, message);
        BoundSubject { when: at.context, site: at.site, kind, name, namespace }
    }

    fn labels(&mut self, at: Cursor) -> Vec<Label> {
        let at = self.mapping(at);
        let mut labels = Vec::new();
        for field in at.fields() {
            let value = self.element(&field);
            labels
                .push(Label { key: Word::new(value.present(), &*field.label, field.site), value });
        }
        for key in self.unknowns(&at) {
            labels.push(Label { value: Field { site: key.site, words: vec![key.clone()] }, key });
        }
        labels
    }

    fn selector(&mut self, at: Cursor) -> Selector {
        let at = self.mapping(at);
        let mut requirements = Vec::new();
        for Label { key, value } in self.labels(at.get("matchLabels")) {
            let operator =
                Field { site: key.site, words: vec![Word::new(key.when, "In", key.site)] };
            requirements.push(Requirement { key, operator, values: value });
        }
        for test in self.records(&at.get("matchExpressions")) {
            let operator = self.required(&test.get("operator"), "a match expression");
            for word in operator.words.iter().filter(|word| !word.is_undecided()) {
                if !OPERATORS.contains(&&*word.text) {
                    let message = format!("operator must be one of {}", OPERATORS.join(", "));
                    self.malformed(word.when, word.site, message);
                }
            }
            let values = self.strings(&test.get("values"));
            for key in self.required(&test.get("key"), "a match expression").words {
                let (operator, values) = (operator.clone(), values.clone());
                requirements.push(Requirement { key, operator, values });
            }
        }
        // Null decodes as the empty selector, which matches every role.
        Selector { when: at.context, site: at.site, requirements }
    }
}
