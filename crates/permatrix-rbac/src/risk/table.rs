//! The risks, as data.

use super::RiskLevel::{Critical, High, Medium};
use super::{Risk, RiskPattern, Words};

const READ: Words = &["get", "list", "watch"];
const CHANGE: Words = &["update", "patch"];
const CREATE_OR_CHANGE: Words = &["create", "update", "patch"];
const DELETE: Words = &["delete", "deletecollection"];
const WRITE: Words = &["create", "update", "patch", "delete", "deletecollection"];
/// A WebSocket opens with GET, so `get` is enough to connect.
const CONNECT: Words = &["get", "create"];

const RBAC: &str = "rbac.authorization.k8s.io";
const CERTIFICATES: &str = "certificates.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";
const AUTHENTICATION: &str = "authentication.k8s.io";
const ROLES: Words = &["roles", "clusterroles"];

const fn access(group: &'static str, resources: Words, verbs: Words) -> RiskPattern {
    RiskPattern::Access { group, resources, verbs }
}

const fn group(name: &'static str) -> RiskPattern {
    RiskPattern::Subject { kind: "Group", name }
}

/// One of the security context constraints that OpenShift ships.
const fn constraint(name: &'static str) -> RiskPattern {
    let resource = "securitycontextconstraints.security.openshift.io";
    RiskPattern::Object { resource, namespace: "", name, verbs: &["use"] }
}

pub static RISKS: &[Risk] = &[
    Risk {
        id: "cluster-admin",
        title: "May do anything",
        why: "Every verb on every resource is what cluster-admin has.",
        severity: Critical,
        patterns: &[access("*", &["*"], &["*"])],
    },
    Risk {
        id: "read-secrets",
        title: "Reads secrets",
        why: "get, list and watch each return the contents, tokens of other accounts included.",
        severity: Critical,
        patterns: &[access("", &["secrets"], READ)],
    },
    Risk {
        id: "write-secrets",
        title: "Writes secrets",
        why: "Credentials can be replaced, and a token secret can be requested for any account.",
        severity: High,
        patterns: &[access("", &["secrets"], WRITE)],
    },
    Risk {
        id: "mint-tokens",
        title: "Mints service account tokens",
        why: "A token carries all the permissions of its account.",
        severity: Critical,
        patterns: &[access("", &["serviceaccounts/token"], &["create"])],
    },
    Risk {
        id: "write-workloads",
        title: "Creates or changes workloads",
        why: "A pod can run as any account of its namespace and mount any secret there.",
        severity: Critical,
        patterns: &[
            access("", &["pods", "replicationcontrollers"], CREATE_OR_CHANGE),
            access(
                "apps",
                &["deployments", "daemonsets", "statefulsets", "replicasets"],
                CREATE_OR_CHANGE,
            ),
            access("batch", &["jobs", "cronjobs"], CREATE_OR_CHANGE),
        ],
    },
    Risk {
        id: "enter-pods",
        title: "Enters running pods",
        why: "exec, attach and ephemeral containers act as the pod; port-forward reaches its private ports.",
        severity: Critical,
        patterns: &[
            access("", &["pods/exec", "pods/attach", "pods/portforward"], CONNECT),
            access("", &["pods/ephemeralcontainers"], CHANGE),
        ],
    },
    Risk {
        id: "node-proxy",
        title: "Reaches the kubelet API",
        why: "It runs commands in any pod of the node, unseen by audit and admission. get is enough.",
        severity: Critical,
        patterns: &[access("", &["nodes/proxy"], CONNECT)],
    },
    Risk {
        id: "bind",
        title: "Binds roles that it does not hold",
        why: "With the right to write a binding, it can hand any such role to itself.",
        severity: Critical,
        patterns: &[access(RBAC, ROLES, &["bind"])],
    },
    Risk {
        id: "escalate",
        title: "Writes rules that it does not hold",
        why: "With the right to write a role, it can add any permission to its own.",
        severity: Critical,
        patterns: &[access(RBAC, ROLES, &["escalate"])],
    },
    Risk {
        id: "impersonate",
        title: "Acts as someone else",
        why: "It gains the permissions of whoever it impersonates.",
        severity: Critical,
        patterns: &[
            access("", &["users", "groups", "serviceaccounts"], &["impersonate"]),
            access(AUTHENTICATION, &["uids", "userextras/scopes"], &["impersonate"]),
            // Constrained impersonation takes one verb for the identity, and one for the request.
            access(
                AUTHENTICATION,
                &["users", "groups", "uids", "userextras/scopes"],
                &["impersonate:user-info"],
            ),
            access(AUTHENTICATION, &["serviceaccounts"], &["impersonate:serviceaccount"]),
            access(
                AUTHENTICATION,
                &["nodes"],
                &["impersonate:arbitrary-node", "impersonate:associated-node"],
            ),
            access("*", &[], &["impersonate-on:"]),
        ],
    },
    Risk {
        id: "write-rbac",
        title: "Writes roles or bindings",
        why: "It can pass its permissions on to anyone, and take others' away.",
        severity: High,
        patterns: &[
            access(RBAC, ROLES, WRITE),
            access(RBAC, &["rolebindings", "clusterrolebindings"], WRITE),
        ],
    },
    Risk {
        id: "approve-certificates",
        title: "Approves or signs certificates",
        why: "An approved client certificate logs in under the identity that it names.",
        severity: High,
        patterns: &[
            access(CERTIFICATES, &["certificatesigningrequests/approval"], CHANGE),
            access(CERTIFICATES, &["signers"], &["approve", "sign"]),
        ],
    },
    Risk {
        id: "write-webhooks",
        title: "Writes webhook configurations",
        why: "An admission webhook sees, and may alter or block, every object that is written.",
        severity: Critical,
        patterns: &[access(
            ADMISSION,
            &["mutatingwebhookconfigurations", "validatingwebhookconfigurations"],
            WRITE,
        )],
    },
    Risk {
        id: "write-admission-policies",
        title: "Writes admission policies or their bindings",
        why: "A policy may alter or block every object that is written, and removing one lifts its checks.",
        severity: Critical,
        patterns: &[access(
            ADMISSION,
            &[
                "mutatingadmissionpolicies",
                "mutatingadmissionpolicybindings",
                "validatingadmissionpolicies",
                "validatingadmissionpolicybindings",
            ],
            WRITE,
        )],
    },
    Risk {
        id: "write-api-services",
        title: "Writes APIServices",
        why: "The requests for an API group can be sent to a server of its own, which then answers them.",
        severity: Critical,
        patterns: &[access("apiregistration.k8s.io", &["apiservices"], WRITE)],
    },
    Risk {
        id: "use-privileged-scc",
        title: "Uses a privileged security context constraint",
        why: "On OpenShift its pods may then reach the node's files, processes or network.",
        severity: Critical,
        patterns: &[
            constraint("privileged"),
            constraint("hostaccess"),
            constraint("hostmount-anyuid"),
            constraint("hostmount-anyuid-v2"),
            constraint("hostnetwork"),
            constraint("hostnetwork-v2"),
            constraint("node-exporter"),
        ],
    },
    Risk {
        id: "write-crds",
        title: "Writes CustomResourceDefinitions",
        why: "Deleting one deletes all its objects, and a conversion webhook sees them all.",
        severity: High,
        patterns: &[access("apiextensions.k8s.io", &["customresourcedefinitions"], WRITE)],
    },
    Risk {
        id: "write-persistent-volumes",
        title: "Creates or changes persistent volumes",
        why: "A hostPath volume opens the node's file system.",
        severity: High,
        patterns: &[access("", &["persistentvolumes"], CREATE_OR_CHANGE)],
    },
    Risk {
        id: "change-namespaces",
        title: "Changes namespaces",
        why: "A namespace's labels steer Pod Security admission and network policies.",
        severity: High,
        patterns: &[access("", &["namespaces"], CHANGE)],
    },
    Risk {
        id: "write-status",
        title: "Changes the status of nodes, pods or services",
        why: "A false address or capacity redirects traffic and steers where pods run.",
        severity: Medium,
        patterns: &[access("", &["nodes/status", "pods/status", "services/status"], CHANGE)],
    },
    Risk {
        id: "write-network",
        title: "Writes network objects",
        why: "Traffic can be redirected or exposed, and isolation lifted.",
        severity: Medium,
        patterns: &[
            access("", &["services", "endpoints"], WRITE),
            access("discovery.k8s.io", &["endpointslices"], WRITE),
            access("networking.k8s.io", &["networkpolicies", "ingresses"], WRITE),
        ],
    },
    Risk {
        id: "delete-records",
        title: "Deletes events or logs",
        why: "It can hide what was done.",
        severity: Medium,
        patterns: &[
            access("", &["events", "pods/log"], DELETE),
            access("events.k8s.io", &["events"], DELETE),
        ],
    },
    Risk {
        id: "aws-auth",
        title: "Changes the aws-auth ConfigMap",
        why: "On EKS it maps AWS identities to groups, system:masters included.",
        severity: Critical,
        patterns: &[RiskPattern::Object {
            resource: "configmaps",
            namespace: "kube-system",
            name: "aws-auth",
            verbs: CHANGE,
        }],
    },
    Risk {
        id: "wildcard",
        title: "Uses a wildcard",
        why: "* also covers special verbs, subresources and whatever the cluster gains later.",
        severity: High,
        patterns: &[RiskPattern::Wildcard],
    },
    Risk {
        id: "anonymous-access",
        title: "Grants to anonymous callers",
        why: "Whoever reaches the API server holds it, without logging in.",
        severity: Critical,
        patterns: &[
            group("system:unauthenticated"),
            RiskPattern::Subject { kind: "User", name: "system:anonymous" },
        ],
    },
    Risk {
        id: "broad-group",
        title: "Grants to all users or all accounts",
        why: "Every member holds it, including those added later.",
        severity: High,
        patterns: &[
            group("system:authenticated"),
            group("system:serviceaccounts"),
            group("system:serviceaccounts:"),
        ],
    },
    Risk {
        id: "widens-builtin-role",
        title: "Aggregates into admin, edit or view",
        why: "Everyone who is bound to that role gains the rules, with no binding in the chart.",
        severity: Medium,
        patterns: &[RiskPattern::Label(&[
            "rbac.authorization.k8s.io/aggregate-to-admin",
            "rbac.authorization.k8s.io/aggregate-to-edit",
            "rbac.authorization.k8s.io/aggregate-to-view",
        ])],
    },
];
