//! The steps that a pod takes with what it has, and without any permission.

use super::Target::Node;
use super::step::Outcome::{Account, Goal};
use super::step::{Escape, Step, Words};

/// From a pod to the account that it runs as.
pub static USE_TOKEN: Step = Step {
    id: "use-token",
    needs: &[],
    outcome: Account,
    effect: "has a token of {}",
    until: None,
    source: "https://kubernetes.io/docs/concepts/security/service-accounts/#get-a-token",
};

const fn escape(id: &'static str, effect: &'static str) -> Step {
    Step {
        id,
        needs: &[],
        outcome: Goal(Node),
        effect,
        until: None,
        source: "https://kubernetes.io/docs/concepts/security/pod-security-standards/#baseline",
    }
}

/// What holds the node's programs, its credentials or its container runtime.
const NODE_PLACES: Words = &[
    "/bin",
    "/boot",
    "/etc/cni",
    "/etc/containerd",
    "/etc/cron.d",
    "/etc/kubernetes",
    "/etc/systemd",
    "/lib/systemd",
    "/opt/cni",
    "/root",
    "/run/containerd",
    "/run/crio",
    "/run/docker.sock",
    "/run/dockershim.sock",
    "/run/k3s",
    "/sbin",
    "/usr/bin",
    "/usr/sbin",
    "/var/lib/containerd",
    "/var/lib/docker",
    "/var/lib/kubelet/kubeconfig",
    "/var/lib/kubelet/pki",
    "/var/lib/kubelet/pods",
    "/var/lib/rancher",
];

/// From a pod to its node.
pub static ESCAPES: &[Escape] = &[
    Escape {
        control: "privileged",
        opens: |_| true,
        step: escape("privileged-pod", "has a privileged container"),
    },
    Escape {
        control: "windowsHostProcess",
        opens: |_| true,
        step: escape("host-process", "is a process of the node"),
    },
    Escape {
        control: "hostPathVolumes",
        opens: opens_node,
        step: escape("host-path", "mounts {} of the node"),
    },
    Escape {
        control: "capabilities_baseline",
        opens: |it| matches!(it, "ALL" | "SYS_ADMIN" | "SYS_MODULE"),
        step: escape("capability", "has the capability {}"),
    },
];

/// A path such as /etc/localtime or /var/log/pods does not.
fn opens_node(path: &str) -> bool {
    let path = path.strip_prefix("/var").filter(|it| it.starts_with("/run")).unwrap_or(path);
    let path = std::path::Path::new(path);
    let is_near =
        |place: &&str| path.starts_with(place) || std::path::Path::new(place).starts_with(path);
    path.has_root() && (path == "/dev" || NODE_PLACES.iter().any(is_near))
        || path == permatrix_objects::UNDECIDED
}
