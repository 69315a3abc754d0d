//! The objects of a chart that bear on permissions.
//!
//! Every condition here is absolute: it includes those of the enclosing rule, object and file.
//! A document whose kind depends on the configuration gives one object for each kind.

use k8s_openapi::api::rbac::v1::PolicyRule;
use permatrix_cond::{Cond, Configuration};
use permatrix_objects::{Field, Meta, Word};
use permatrix_value::{Origin, Site};
use permatrix_yaml::Node;

use crate::catalogue::Resource;
use crate::fold::listed;
use crate::needs::{Container, Election};

/// A Role or a ClusterRole.
#[derive(Clone, Debug)]
pub struct Role {
    pub meta: Meta,
    pub policy: Policy,
    /// Where rules are printed from an input.
    pub pass_throughs: Vec<(Cond, Origin, Site)>,
    pub node: Node,
}

/// What a role contributes, whatever it is called.
#[derive(Clone, Debug)]
pub struct Policy {
    pub labels: Vec<Label>,
    pub rules: Vec<RoleRule>,
    /// Where it has an `aggregationRule`, which overwrites `rules` if it selects any.
    pub aggregates: Cond,
    pub selectors: Vec<Selector>,
}

#[derive(Clone, Debug)]
pub struct RoleRule {
    pub when: Cond,
    pub site: Site,
    pub verbs: Field,
    pub api_groups: Field,
    pub resources: Field,
    pub resource_names: Field,
    pub non_resource_urls: Field,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub key: Word,
    pub value: Field,
}

/// Selects the ClusterRoles that meet all of its requirements.
#[derive(Clone, Debug)]
pub struct Selector {
    pub when: Cond,
    pub site: Site,
    pub requirements: Vec<Requirement>,
}

/// One of `matchExpressions`, or one of `matchLabels` as an `In`.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub key: Word,
    pub operator: Field,
    pub values: Field,
}

/// A RoleBinding or a ClusterRoleBinding.
#[derive(Clone, Debug)]
pub struct Binding {
    pub meta: Meta,
    pub role_kind: Field,
    pub role_name: Field,
    pub subjects: Vec<BoundSubject>,
    pub node: Node,
}

#[derive(Clone, Debug)]
pub struct BoundSubject {
    pub when: Cond,
    pub site: Site,
    pub kind: Field,
    pub name: Field,
    /// Only where it is a ServiceAccount. The binding's where none is written.
    pub namespace: Field,
}

#[derive(Clone, Debug)]
pub struct ServiceAccount {
    pub meta: Meta,
    pub token: TokenMount,
    pub node: Node,
}

/// Anything that runs as a service account.
#[derive(Clone, Debug)]
pub struct Workload {
    pub meta: Meta,
    /// Without a word where none is named, so that pods run as `default`.
    pub service_account: Field,
    pub token: TokenMount,
    /// These are only read if the interest has signs, and the workload may show one.
    pub containers: Vec<Container>,
    pub elections: Vec<Election>,
    /// The names of those that it mounts.
    pub config_maps: Field,
}

/// What an account or a pod says about the token that its containers get.
#[derive(Clone, Copy, Debug)]
pub struct TokenMount {
    /// Where `automountServiceAccountToken` may be true, or a volume projects a token.
    pub given: Cond,
    /// Where the former is false.
    pub withheld: Cond,
    pub site: Site,
}

/// A CustomResourceDefinition.
#[derive(Clone, Debug)]
pub struct Crd {
    pub meta: Meta,
    pub group: Field,
    pub plural: Field,
    pub singular: Field,
    pub kind: Field,
    pub short_names: Field,
    pub scope: Field,
    /// Those of any version.
    pub subresources: Field,
}

/// One of OpenShift's SecurityContextConstraints.
#[derive(Clone, Debug)]
pub struct SecurityConstraint {
    pub meta: Meta,
    /// Where it lets a pod reach the node's files, processes or network.
    pub opens_node: Cond,
    /// Whether an input is printed into one of the switches for that.
    pub has_passed_switch: bool,
    /// These two may use it without any role.
    pub users: Field,
    pub groups: Field,
}

impl RoleRule {
    /// Where the rule applies to every name, which an empty `resourceNames` does too.
    pub fn unrestricted(&self) -> Cond {
        let undecided = self.resource_names.words.iter().filter(|name| name.is_undecided());
        let maybe = Cond::any(undecided.map(|name| name.when & name.doubt));
        (self.when - self.resource_names.present()) | maybe
    }

    /// Where it lacks something without which the API server refuses the role.
    pub fn gaps(&self) -> [(Cond, &'static str); 3] {
        let on_resources = self.when - self.non_resource_urls.present();
        [
            (self.when - self.verbs.present(), "a rule has no verbs"),
            (on_resources - self.api_groups.present(), "a rule has no apiGroups"),
            (on_resources - self.resources.present(), "a rule has no resources"),
        ]
    }

    /// The rule as one configuration has it.
    pub fn at(&self, configuration: &Configuration) -> Option<PolicyRule> {
        let list = |field: &Field| listed(field.at(configuration));
        self.when.holds(configuration).then(|| PolicyRule {
            verbs: list(&self.verbs).unwrap_or_default(),
            api_groups: list(&self.api_groups),
            resources: list(&self.resources),
            resource_names: list(&self.resource_names),
            non_resource_urls: list(&self.non_resource_urls),
        })
    }
}

/// A rule that is the same in every configuration, from no known place.
impl From<&PolicyRule> for RoleRule {
    fn from(rule: &PolicyRule) -> RoleRule {
        RoleRule {
            when: Cond::TRUE,
            site: Site::default(),
            verbs: constant(&rule.verbs),
            api_groups: constant(rule.api_groups.iter().flatten()),
            resources: constant(rule.resources.iter().flatten()),
            resource_names: constant(rule.resource_names.iter().flatten()),
            non_resource_urls: constant(rule.non_resource_urls.iter().flatten()),
        }
    }
}

pub(crate) fn constant(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Field {
    let site = Site::default();
    let words = texts.into_iter().map(|text| Word::new(Cond::TRUE, text.as_ref(), site));
    Field { site, words: words.collect() }
}

impl Crd {
    /// What it defines in any configuration, for a [`Catalogue`](crate::Catalogue).
    pub fn resources(&self) -> Vec<Resource> {
        let texts = |field: &Field| -> Vec<String> {
            let decided = field.words.iter().filter(|word| !word.is_undecided());
            decided.map(|word| word.text.to_string()).collect()
        };
        let first = |field: &Field| texts(field).into_iter().next().unwrap_or_default();
        let define = |group: &str, plural: &str| Resource {
            singular: first(&self.singular),
            kind: first(&self.kind),
            short_names: texts(&self.short_names),
            namespaced: first(&self.scope) != "Cluster",
            subresources: (texts(&self.subresources).into_iter())
                .map(|name| (name, vec!["get", "patch", "update"]))
                .collect(),
            ..Resource::custom(group, plural)
        };
        let (groups, plurals) = (texts(&self.group), texts(&self.plural));
        groups.iter().flat_map(|group| plurals.iter().map(|plural| define(group, plural))).collect()
    }
}
