//! The roles and bindings that every cluster has. `make catalogue` regenerates both files in data/.

use std::sync::{LazyLock, OnceLock};

use k8s_openapi::api::rbac::v1::ClusterRole;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use permatrix_cond::Cond;
use permatrix_objects::Word;
use permatrix_value::Site;

use crate::model::{Label, Policy, Requirement, RoleRule, Selector, constant};
use crate::permission::Subject;

static ROLES: LazyLock<Vec<BuiltinRole>> = LazyLock::new(|| {
    let lines = include_str!("../data/roles.txt").lines().filter(|line| !line.starts_with('#'));
    let role = |line: &'static str| {
        let (namespace, rest) = line.split_once(' ')?;
        let (name, json) = rest.split_once(' ')?;
        let namespace = (namespace != "-").then_some(namespace);
        Some(BuiltinRole { namespace, name, json, policy: OnceLock::new() })
    };
    lines.filter_map(role).collect()
});

static BINDINGS: LazyLock<Vec<BuiltinBinding>> = LazyLock::new(|| {
    let lines = include_str!("../data/bindings.txt").lines().filter(|line| !line.starts_with('#'));
    let binding = |line: &'static str| {
        let words = Vec::from_iter(line.split(' ').map(|word| (word != "-").then_some(word)));
        let [Some(kind), home, Some(name), namespace, Some(role_kind), Some(role)] = words[..]
        else {
            return None;
        };
        let role = BuiltinRole::find(namespace.filter(|_| role_kind == "Role"), role)?;
        Some(BuiltinBinding { subject: Subject::new(kind, home, name), namespace, role })
    };
    lines.filter_map(binding).collect()
});

/// A ClusterRole, or a Role if it has a namespace.
#[derive(Debug)]
pub struct BuiltinRole {
    pub namespace: Option<&'static str>,
    pub name: &'static str,
    json: &'static str,
    policy: OnceLock<Policy>,
}

impl BuiltinRole {
    pub fn all() -> &'static [BuiltinRole] {
        &ROLES
    }

    pub fn find(namespace: Option<&str>, name: &str) -> Option<&'static BuiltinRole> {
        ROLES.iter().find(|role| role.name == name && role.namespace == namespace)
    }

    /// Its labels, selectors and rules. An aggregated role's rules are filled in.
    pub fn policy(&self) -> &Policy {
        self.policy.get_or_init(|| {
            let role: ClusterRole = serde_json::from_str(self.json).expect("the file is generated");
            let labels = role.metadata.labels.iter().flatten();
            let selectors =
                role.aggregation_rule.iter().flat_map(|rule| &rule.cluster_role_selectors);
            Policy {
                labels: labels
                    .map(|(key, value)| Label { key: word(key), value: constant([value]) })
                    .collect(),
                rules: role.rules.iter().flatten().map(RoleRule::from).collect(),
                aggregates: role.aggregation_rule.is_some().into(),
                selectors: selectors.flatten().map(selector).collect(),
            }
        })
    }

    pub(crate) fn key(&self) -> Subject {
        let kind = if self.namespace.is_some() { "Role" } else { "ClusterRole" };
        Subject::new(kind, self.namespace, self.name)
    }
}

/// One subject of one of Kubernetes' own bindings.
#[derive(Debug)]
pub struct BuiltinBinding {
    pub subject: Subject,
    /// `None` is cluster-wide.
    pub namespace: Option<&'static str>,
    pub role: &'static BuiltinRole,
}

impl BuiltinBinding {
    /// The service accounts among their subjects are those that the controller manager creates in kube-system.
    pub fn all() -> &'static [BuiltinBinding] {
        &BINDINGS
    }
}

fn word(text: &str) -> Word {
    Word::new(Cond::TRUE, text, Site::default())
}

/// Kubernetes' own roles select by `matchLabels` alone.
fn selector(selector: &LabelSelector) -> Selector {
    let requirements = selector.match_labels.iter().flatten().map(|(key, value)| Requirement {
        key: word(key),
        operator: constant(["In"]),
        values: constant([value]),
    });
    Selector { when: Cond::TRUE, site: Site::default(), requirements: requirements.collect() }
}
