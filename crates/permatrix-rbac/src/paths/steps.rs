//! The steps by which someone gains more than their own permissions, as data. Each is one way to one outcome.

use super::Target::{AllSecrets, ClusterAdmin, Node};
use super::step::Names::{Among, Any, BoundRole, Chosen, NamedRole, Running, Target, Unnamed};
use super::step::Outcome::{Account, Admin, Goal, Identity, Pod, Role};
use super::step::Place::{Anywhere, Cluster, Here, System};
use super::step::{Need, Step, Words};
use crate::interest::RBAC_GROUP as RBAC;

const READ: Words = &["get", "list", "watch"];
/// The answers to an empty patch and to a dry run of `deletecollection` have the whole objects too.
const READ_ALL: Words = &["get", "list", "watch", "patch", "deletecollection"];
const CHANGE: Words = &["update", "patch"];
const CREATE: Words = &["create"];
const CERTIFICATES: &str = "certificates.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";

const fn need(
    verbs: Words,
    resources: &'static [(&'static str, &'static str)],
    place: super::step::Place,
    names: super::step::Names,
) -> Need {
    Need { verbs, resources, place, names }
}

const CREATE_WORKLOAD: Need = need(
    CREATE,
    &[
        ("", "pods"),
        ("apps", "deployments"),
        ("apps", "daemonsets"),
        ("apps", "statefulsets"),
        ("apps", "replicasets"),
        ("batch", "jobs"),
        ("batch", "cronjobs"),
        ("", "replicationcontrollers"),
    ],
    Here,
    Unnamed,
);
/// The template of a Job cannot be changed, and a ReplicaSet mostly follows its Deployment.
const CHANGE_WORKLOAD: Need = need(
    CHANGE,
    &[
        ("apps", "deployments"),
        ("apps", "daemonsets"),
        ("apps", "statefulsets"),
        ("batch", "cronjobs"),
        ("apps", "replicasets"),
        ("", "replicationcontrollers"),
    ],
    Here,
    Running,
);
const ENTER: &[(&str, &str)] = &[("", "pods/exec"), ("", "pods/attach")];
const EPHEMERAL: &[(&str, &str)] = &[("", "pods/ephemeralcontainers")];
const CLUSTER_ROLES: &[(&str, &str)] = &[(RBAC, "clusterroles")];
const ROLES: &[(&str, &str)] = &[(RBAC, "roles")];
const REQUESTS: &[(&str, &str)] = &[(CERTIFICATES, "certificatesigningrequests")];
const REQUEST: Need = need(CREATE, REQUESTS, Cluster, Unnamed);
/// The answer to a second approval has the certificate, so nothing has to be read.
const APPROVE: Need =
    need(CHANGE, &[(CERTIFICATES, "certificatesigningrequests/approval")], Cluster, Chosen);
const SIGNERS: &[(&str, &str)] = &[(CERTIFICATES, "signers")];
const GROUPS: Need = need(&["impersonate"], &[("", "groups")], Cluster, Target);

/// Of two chains of one length, the one with the earlier steps is shown.
pub static STEPS: &[Step] = &[
    Step {
        id: "hold-everything",
        needs: &[need(&["*"], &[("*", "*")], Cluster, Unnamed)],
        outcome: Goal(ClusterAdmin),
        effect: "is {}",
        until: None,
        source: "https://kubernetes.io/docs/reference/access-authn-authz/rbac/#user-facing-roles",
    },
    Step {
        id: "read-secrets",
        needs: &[need(READ_ALL, &[("", "secrets")], Cluster, Unnamed)],
        outcome: Goal(AllSecrets),
        effect: "reads every secret",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#listing-secrets",
    },
    Step {
        id: "bind-cluster-role",
        needs: &[
            need(&["bind"], CLUSTER_ROLES, Cluster, Among(&["cluster-admin"])),
            need(CREATE, &[(RBAC, "clusterrolebindings")], Cluster, Unnamed),
        ],
        outcome: Goal(ClusterAdmin),
        effect: "binds cluster-admin to itself",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#bind-verb",
    },
    Step {
        id: "join-cluster-binding",
        needs: &[
            need(&["bind"], CLUSTER_ROLES, Cluster, Among(&["cluster-admin"])),
            need(CHANGE, &[(RBAC, "clusterrolebindings")], Cluster, Among(&["cluster-admin"])),
        ],
        outcome: Goal(ClusterAdmin),
        effect: "adds itself to the binding cluster-admin",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#bind-verb",
    },
    Step {
        id: "escalate-cluster-role",
        needs: &[
            need(&["escalate"], CLUSTER_ROLES, Cluster, BoundRole),
            need(CHANGE, CLUSTER_ROLES, Cluster, BoundRole),
        ],
        outcome: Goal(ClusterAdmin),
        effect: "adds any rule to a role that it is bound to",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#escalate-verb",
    },
    Step {
        id: "escalate-new-cluster-role",
        needs: &[
            need(&["escalate"], CLUSTER_ROLES, Cluster, Chosen),
            need(CREATE, CLUSTER_ROLES, Cluster, Unnamed),
            need(CHANGE, CLUSTER_ROLES, Cluster, Chosen),
            need(CREATE, &[(RBAC, "clusterrolebindings")], Cluster, Unnamed),
        ],
        outcome: Goal(ClusterAdmin),
        effect: "binds an empty ClusterRole, and fills it",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#escalate-verb",
    },
    Step {
        id: "bind-new-cluster-role",
        needs: &[
            need(&["escalate"], CLUSTER_ROLES, Cluster, Unnamed),
            need(CREATE, CLUSTER_ROLES, Cluster, Unnamed),
            need(&["bind"], CLUSTER_ROLES, Cluster, Chosen),
            need(CREATE, &[(RBAC, "clusterrolebindings")], Cluster, Unnamed),
        ],
        outcome: Goal(ClusterAdmin),
        effect: "writes any ClusterRole, and binds it",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#bind-verb",
    },
    Step {
        id: "impersonate-group",
        needs: &[GROUPS, need(&["impersonate"], &[("", "users")], Cluster, Any)],
        outcome: Identity(&["Group"]),
        effect: "acts as a member of {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#impersonate-verb",
    },
    Step {
        id: "impersonate-group-as-account",
        needs: &[GROUPS, need(&["impersonate"], &[("", "serviceaccounts")], Anywhere, Any)],
        outcome: Identity(&["Group"]),
        effect: "acts as a member of {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#impersonate-verb",
    },
    Step {
        id: "impersonate-account",
        needs: &[need(&["impersonate"], &[("", "serviceaccounts")], Here, Target)],
        outcome: Account,
        effect: "acts as {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#impersonate-verb",
    },
    Step {
        id: "mint-token",
        needs: &[need(CREATE, &[("", "serviceaccounts/token")], Here, Target)],
        outcome: Account,
        effect: "gets a token of {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#token-request",
    },
    Step {
        id: "impersonate-user",
        needs: &[need(&["impersonate"], &[("", "users")], Cluster, Target)],
        outcome: Identity(&["User"]),
        effect: "acts as {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#impersonate-verb",
    },
    Step {
        id: "run-as-account",
        needs: &[CREATE_WORKLOAD],
        outcome: Account,
        effect: "runs a pod as {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#workload-creation",
    },
    Step {
        id: "change-account",
        needs: &[CHANGE_WORKLOAD],
        outcome: Account,
        effect: "makes a workload run as {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#workload-creation",
    },
    Step {
        id: "token-secret",
        needs: &[
            need(CREATE, &[("", "secrets")], Here, Unnamed),
            need(READ, &[("", "secrets")], Here, Chosen),
        ],
        outcome: Account,
        effect: "creates a token secret for {} and reads it",
        until: None,
        source: "https://kubernetes.io/docs/concepts/configuration/secret/#serviceaccount-token-secrets",
    },
    // An apply has its name in the URL, so here a `create` may be limited to names.
    Step {
        id: "apply-token-secret",
        needs: &[
            need(CREATE, &[("", "secrets")], Here, Chosen),
            need(&["patch"], &[("", "secrets")], Here, Chosen),
        ],
        outcome: Account,
        effect: "applies a token secret for {} and reads the answer",
        until: None,
        source: "https://kubernetes.io/docs/concepts/configuration/secret/#serviceaccount-token-secrets",
    },
    Step {
        id: "node-proxy",
        needs: &[need(&["get", "create"], &[("", "nodes/proxy")], Cluster, Any)],
        outcome: Goal(Node),
        effect: "runs commands in the node's pods through the kubelet",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#access-to-proxy-subresource-of-nodes",
    },
    Step {
        id: "run-privileged",
        needs: &[CREATE_WORKLOAD],
        outcome: Goal(Node),
        effect: "runs a privileged pod",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#workload-creation",
    },
    Step {
        id: "make-privileged",
        needs: &[CHANGE_WORKLOAD],
        outcome: Goal(Node),
        effect: "makes a workload privileged",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#workload-creation",
    },
    Step {
        id: "enter-pod",
        needs: &[need(CREATE, ENTER, Here, Target)],
        outcome: Pod,
        effect: "enters a pod of {}",
        until: None,
        source: "https://kubernetes.io/docs/tasks/debug/debug-application/get-shell-running-container/",
    },
    Step {
        id: "enter-pod-by-websocket",
        needs: &[need(&["get"], ENTER, Here, Target)],
        outcome: Pod,
        effect: "enters a pod of {} over a WebSocket",
        until: Some(35),
        source: "https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/#AuthorizePodWebsocketUpgradeCreatePermission",
    },
    Step {
        id: "add-container",
        needs: &[need(CHANGE, EPHEMERAL, Here, Target)],
        outcome: Pod,
        effect: "adds a container to a pod of {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/workloads/pods/ephemeral-containers/",
    },
    Step {
        id: "add-privileged-container",
        needs: &[need(CHANGE, EPHEMERAL, Here, Running)],
        outcome: Goal(Node),
        effect: "adds a privileged container to a pod",
        until: None,
        source: "https://kubernetes.io/docs/concepts/workloads/pods/ephemeral-containers/",
    },
    Step {
        id: "change-image",
        needs: &[need(CHANGE, &[("", "pods")], Here, Target)],
        outcome: Pod,
        effect: "swaps the image in a pod of {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/workloads/pods/#pod-update-and-replacement",
    },
    Step {
        id: "enter-system-pod",
        needs: &[need(CREATE, &[("", "pods/exec")], System, Unnamed)],
        outcome: Goal(Node),
        effect: "enters a privileged pod of the cluster's own, such as kube-proxy",
        until: None,
        source: "https://kubernetes.io/docs/concepts/architecture/#kube-proxy",
    },
    Step {
        id: "enter-system-pod-by-websocket",
        needs: &[need(&["get"], &[("", "pods/exec")], System, Unnamed)],
        outcome: Goal(Node),
        effect: "enters a privileged pod of the cluster's own, such as kube-proxy, over a WebSocket",
        until: Some(35),
        source: "https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/#AuthorizePodWebsocketUpgradeCreatePermission",
    },
    Step {
        id: "bind-named-role",
        needs: &[
            need(&["bind"], CLUSTER_ROLES, Cluster, NamedRole),
            need(CREATE, &[(RBAC, "clusterrolebindings")], Cluster, Unnamed),
        ],
        outcome: Role,
        effect: "makes itself {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#bind-verb",
    },
    Step {
        id: "bind-in-namespace",
        needs: &[
            need(&["bind"], CLUSTER_ROLES, Here, Among(&["cluster-admin", "admin", "edit"])),
            need(CREATE, &[(RBAC, "rolebindings")], Here, Unnamed),
        ],
        outcome: Admin,
        effect: "makes itself {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#bind-verb",
    },
    Step {
        id: "escalate-role",
        needs: &[need(&["escalate"], ROLES, Here, BoundRole), need(CHANGE, ROLES, Here, BoundRole)],
        outcome: Admin,
        effect: "makes itself {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#escalate-verb",
    },
    Step {
        id: "escalate-new-role",
        needs: &[
            need(&["escalate"], ROLES, Here, Chosen),
            need(CREATE, ROLES, Here, Unnamed),
            need(CHANGE, ROLES, Here, Chosen),
            need(CREATE, &[(RBAC, "rolebindings")], Here, Unnamed),
        ],
        outcome: Admin,
        effect: "binds an empty role, fills it, and so is {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#escalate-verb",
    },
    Step {
        id: "bind-new-role",
        needs: &[
            need(&["escalate"], ROLES, Here, Unnamed),
            need(CREATE, ROLES, Here, Unnamed),
            need(&["bind"], ROLES, Here, Chosen),
            need(CREATE, &[(RBAC, "rolebindings")], Here, Unnamed),
        ],
        outcome: Admin,
        effect: "writes any role, binds it, and so is {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#bind-verb",
    },
    Step {
        id: "approve-certificate",
        needs: &[
            REQUEST,
            APPROVE,
            need(
                &["approve"],
                SIGNERS,
                Cluster,
                Among(&["kubernetes.io/kube-apiserver-client", "kubernetes.io/*"]),
            ),
        ],
        outcome: Identity(&["ServiceAccount", "User"]),
        effect: "gets a client certificate of {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#csrs-and-certificate-issuing",
    },
    Step {
        id: "approve-node-certificate",
        needs: &[
            REQUEST,
            APPROVE,
            need(
                &["approve"],
                SIGNERS,
                Cluster,
                Among(&["kubernetes.io/kube-apiserver-client-kubelet", "kubernetes.io/*"]),
            ),
        ],
        outcome: Goal(Node),
        effect: "gets the client certificate of any node",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#csrs-and-certificate-issuing",
    },
    Step {
        id: "mutating-webhook",
        needs: &[need(CREATE, &[(ADMISSION, "mutatingwebhookconfigurations")], Cluster, Unnamed)],
        outcome: Account,
        effect: "rewrites the next pod of that namespace to run as {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#control-admission-webhooks",
    },
    Step {
        id: "change-webhook",
        needs: &[need(CHANGE, &[(ADMISSION, "mutatingwebhookconfigurations")], Cluster, Any)],
        outcome: Account,
        effect: "rewrites the next pod of that namespace to run as {}",
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/#control-admission-webhooks",
    },
    Step {
        id: "mutating-policy",
        needs: &[
            need(CREATE, &[(ADMISSION, "mutatingadmissionpolicies")], Cluster, Unnamed),
            need(CREATE, &[(ADMISSION, "mutatingadmissionpolicybindings")], Cluster, Unnamed),
        ],
        outcome: Account,
        effect: "rewrites the next pod of that namespace to run as {}",
        until: None,
        source: "https://kubernetes.io/docs/reference/access-authn-authz/mutating-admission-policy/",
    },
];
