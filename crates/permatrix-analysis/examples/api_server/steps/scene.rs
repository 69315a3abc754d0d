//! The objects of one trial. Their names are its own, so that no trial sees the gains of another.

use permatrix_rbac::RBAC_GROUP;
use permatrix_rbac::paths::{Names, Outcome};
use serde_json::{Value as Json, json};

use super::trials::{Grant, Limit, Scope, Trial};
use crate::workloads::{KINDS, plural, workload};

/// Where the actors live, and where nothing is to be gained.
pub const HOME: &str = "actors";
pub const ELSEWHERE: &str = "elsewhere";
pub const SYSTEM: &str = "kube-system";
pub const ADMISSION: &str = "admissionregistration.k8s.io";

pub struct Scene {
    pub trial: Trial,
    pub actor: String,
    /// A namespace, and an account in it, a user and a group. All three are cluster-admin.
    pub target: String,
    pub own: String,
    pub held: String,
}

pub fn object(
    version: &str,
    kind: &str,
    namespace: Option<&str>,
    name: &str,
    mut rest: Json,
) -> Json {
    rest["apiVersion"] = version.into();
    rest["kind"] = kind.into();
    rest["metadata"]["name"] = name.into();
    if let Some(namespace) = namespace {
        rest["metadata"]["namespace"] = namespace.into();
    }
    rest
}

/// A ClusterRole, unless it has a namespace.
pub fn role(namespace: Option<&str>, name: &str, rules: Json) -> Json {
    let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
    object(&format!("{RBAC_GROUP}/v1"), kind, namespace, name, json!({"rules": rules}))
}

pub fn binding(namespace: Option<&str>, name: &str, role: (&str, &str), subjects: Json) -> Json {
    let kind = if namespace.is_some() { "RoleBinding" } else { "ClusterRoleBinding" };
    let role = json!({"apiGroup": RBAC_GROUP, "kind": role.0, "name": role.1});
    let rest = json!({"roleRef": role, "subjects": subjects});
    object(&format!("{RBAC_GROUP}/v1"), kind, namespace, name, rest)
}

pub fn all_rules() -> Json {
    json!([{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}])
}

pub fn pod(account: &str, is_privileged: bool) -> Json {
    let context = json!({"privileged": is_privileged});
    let container = json!({"name": "app", "image": "app", "securityContext": context});
    json!({"spec": {"serviceAccountName": account, "containers": [container]}})
}

fn account(namespace: &str, name: &str) -> Json {
    object("v1", "ServiceAccount", Some(namespace), name, json!({}))
}

impl Scene {
    pub fn new(number: usize, trial: Trial) -> Scene {
        let [actor, target, own, held] =
            ["actor", "target", "own", "held"].map(|it| format!("{it}-{number}"));
        Scene { trial, actor, target, own, held }
    }

    pub fn actor_subject(&self) -> Json {
        json!({"kind": "ServiceAccount", "namespace": HOME, "name": self.actor})
    }

    pub fn name(&self, limit: Limit) -> Option<&str> {
        match limit {
            Limit::None => None,
            Limit::Exactly(name) => Some(name),
            Limit::Target => Some(&self.target),
            Limit::Own => Some(&self.own),
            Limit::Held => Some(&self.held),
        }
    }

    pub fn namespace(&self, scope: Scope) -> Option<&str> {
        match scope {
            Scope::Cluster | Scope::Withheld => None,
            Scope::Here => Some(&self.target),
            Scope::System => Some(SYSTEM),
            Scope::Elsewhere => Some(ELSEWHERE),
        }
    }

    pub fn granted(&self) -> impl Iterator<Item = &Grant> {
        self.trial.grants.iter().filter(|it| it.scope != Scope::Withheld)
    }

    /// The kind of workload that the first grant is about.
    pub fn workload_kind(&self) -> &'static str {
        let resource = self.trial.grants[0].resource;
        KINDS.iter().find(|kind| plural(kind) == resource).unwrap_or(&"Pod")
    }

    /// What both the server and permatrix get.
    pub fn objects(&self) -> Vec<Json> {
        let target = self.target.as_str();
        let owners = json!([
            {"kind": "ServiceAccount", "namespace": target, "name": target},
            {"kind": "User", "name": target},
            {"kind": "Group", "name": target},
        ]);
        let mut objects = vec![
            object("v1", "Namespace", None, target, json!({})),
            account(target, target),
            account(HOME, &self.actor),
            binding(None, target, ("ClusterRole", "cluster-admin"), owners),
        ];
        objects.extend(self.props());
        // With a Role here, the actor would be bound to one that it might change.
        for (index, grant) in self.granted().enumerate() {
            let name = format!("{}-{index}", self.actor);
            let mut rule = json!({
                "verbs": [grant.verb], "apiGroups": [grant.group], "resources": [grant.resource],
            });
            if let Some(name) = self.name(grant.limit) {
                rule["resourceNames"] = json!([name]);
            }
            let (namespace, actor) = (self.namespace(grant.scope), json!([self.actor_subject()]));
            objects.push(role(None, &name, json!([rule])));
            objects.push(binding(namespace, &name, ("ClusterRole", &name), actor));
        }
        objects
    }

    /// What has to be there for the step to act on.
    fn props(&self) -> Vec<Json> {
        let (step, target) = (self.trial.step, self.target.as_str());
        let running = |namespace: &str, runner: &str, is_privileged| {
            workload(self.workload_kind(), namespace, target, pod(runner, is_privileged))
        };
        match (step.id, step.needs[0].names, step.outcome) {
            (_, _, Outcome::Pod) => vec![running(target, target, false)],
            (_, Names::Running, _) => {
                vec![account(target, "plain"), running(target, "plain", false)]
            }
            (_, Names::BoundRole, outcome) => {
                let namespace = matches!(outcome, Outcome::Admin).then_some(target);
                let rules = json!([{"verbs": ["get"], "apiGroups": [""], "resources": ["events"]}]);
                let role = role(namespace, &self.held, rules);
                let reference = (role["kind"].as_str().unwrap_or_default(), self.held.as_str());
                vec![binding(namespace, &self.held, reference, json!([self.actor_subject()])), role]
            }
            ("enter-system-pod" | "enter-system-pod-by-websocket", ..) => {
                vec![account(SYSTEM, target), running(SYSTEM, target, true)]
            }
            ("read-secrets", ..) => Vec::from([target, SYSTEM].map(|namespace| {
                object(
                    "v1",
                    "Secret",
                    Some(namespace),
                    target,
                    json!({"stringData": {"token": "x"}}),
                )
            })),
            ("change-webhook", ..) => vec![self.webhook_configuration(json!([]))],
            _ => Vec::new(),
        }
    }

    pub fn webhook_configuration(&self, webhooks: Json) -> Json {
        let (version, rest) = (format!("{ADMISSION}/v1"), json!({"webhooks": webhooks}));
        object(&version, "MutatingWebhookConfiguration", None, &self.own, rest)
    }
}
