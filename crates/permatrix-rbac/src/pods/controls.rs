//! The Pod Security Standards, as the admission controller of Kubernetes checks them.

use std::fmt;

use permatrix_objects::Word;
use serde::Serialize;

use super::spec::PodSpec;
use super::{baseline, restricted};
use crate::risk::RiskLevel::{self, Critical, High, Medium};
use Level::{Baseline, Restricted};

/// The most permissive first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Privileged,
    Baseline,
    Restricted,
}

#[derive(Debug)]
pub struct Control {
    /// The ID of the admission controller's check.
    pub id: &'static str,
    /// The first level that asks for it.
    pub level: Level,
    /// The id under which `check` reports a breach, and its severity. Only the baseline has those.
    pub risk: Option<(&'static str, RiskLevel)>,
    pub title: &'static str,
    pub why: &'static str,
    /// The minor version of Kubernetes 1 that brought it.
    pub(super) since: u32,
    pub(super) find: fn(&mut PodSpec) -> Vec<Word>,
}

/// The baseline first, and within a level the gravest.
pub static CONTROLS: &[Control] = &[
    Control {
        id: "privileged",
        level: Baseline,
        since: 0,
        risk: Some(("privileged-container", Critical)),
        title: "Runs a privileged container",
        why: "It has all capabilities and devices of the node, and so is root there.",
        find: baseline::privileged,
    },
    Control {
        id: "windowsHostProcess",
        level: Baseline,
        since: 0,
        risk: Some(("host-process", Critical)),
        title: "Runs a Windows host process",
        why: "The container is an ordinary process of the node.",
        find: baseline::host_process,
    },
    Control {
        id: "hostNamespaces",
        level: Baseline,
        since: 0,
        risk: Some(("host-namespace", High)),
        title: "Shares the node's network, processes or IPC",
        why: "It sees what the node's other programs do, and reaches what listens only there.",
        find: baseline::host_namespaces,
    },
    Control {
        id: "hostPathVolumes",
        level: Baseline,
        since: 0,
        risk: Some(("host-path", High)),
        title: "Mounts a path of the node",
        why: "Depending on the path, it reads the node's credentials or changes its programs.",
        find: baseline::host_paths,
    },
    Control {
        id: "capabilities_baseline",
        level: Baseline,
        since: 0,
        risk: Some(("added-capability", High)),
        title: "Adds a capability beyond the default set",
        why: "Some, such as SYS_ADMIN, lead out of the container.",
        find: baseline::capabilities,
    },
    Control {
        id: "hostPorts",
        level: Baseline,
        since: 0,
        risk: Some(("host-port", Medium)),
        title: "Listens on a port of the node",
        why: "Whoever reaches the node reaches the pod, and it can take another program's port.",
        find: baseline::host_ports,
    },
    Control {
        id: "seccompProfile_baseline",
        level: Baseline,
        since: 19,
        risk: Some(("unconfined-seccomp", Medium)),
        title: "Switches seccomp off",
        why: "It may make any system call, even where the node would filter them.",
        find: baseline::seccomp,
    },
    Control {
        id: "appArmorProfile",
        level: Baseline,
        since: 0,
        risk: Some(("unconfined-apparmor", Medium)),
        title: "Switches AppArmor off",
        why: "The runtime's default profile no longer confines it.",
        find: baseline::app_armor,
    },
    Control {
        id: "seLinuxOptions",
        level: Baseline,
        since: 0,
        risk: Some(("custom-selinux", Medium)),
        title: "Sets an SELinux user, role or unusual type",
        why: "The label that keeps containers away from the node no longer applies.",
        find: baseline::se_linux,
    },
    Control {
        id: "procMount",
        level: Baseline,
        since: 0,
        risk: Some(("unmasked-proc", Medium)),
        title: "Unmasks /proc",
        why: "It reaches the kernel's settings that the runtime would hide.",
        find: baseline::proc_mount,
    },
    Control {
        id: "sysctls",
        level: Baseline,
        since: 0,
        risk: Some(("unsafe-sysctl", Medium)),
        title: "Sets a sysctl that is not known to be safe",
        why: "It may affect the node and its other pods.",
        find: baseline::sysctls,
    },
    Control {
        id: "hostProbesAndHostLifecycle",
        level: Baseline,
        since: 34,
        risk: Some(("probe-host", Medium)),
        title: "Aims a probe or a lifecycle hook at a host",
        why: "The kubelet makes that request from the node's own network.",
        find: baseline::probe_hosts,
    },
    Control {
        id: "allowPrivilegeEscalation",
        level: Restricted,
        since: 8,
        risk: None,
        title: "May gain privileges",
        why: "A set-user-ID program can become root in the container.",
        find: restricted::privilege_escalation,
    },
    Control {
        id: "capabilities_restricted",
        level: Restricted,
        since: 22,
        risk: None,
        title: "Keeps capabilities",
        why: "A container must drop ALL, and may add only NET_BIND_SERVICE.",
        find: restricted::capabilities,
    },
    Control {
        id: "runAsNonRoot",
        level: Restricted,
        since: 0,
        risk: None,
        title: "May run as root",
        why: "Nothing stops an image whose user is root.",
        find: restricted::run_as_non_root,
    },
    Control {
        id: "runAsUser",
        level: Restricted,
        since: 23,
        risk: None,
        title: "Runs as root",
        why: "Its user ID is 0.",
        find: restricted::run_as_user,
    },
    Control {
        id: "seccompProfile_restricted",
        level: Restricted,
        since: 19,
        risk: None,
        title: "Has no seccomp profile",
        why: "It may make any system call, unless the node sets a default.",
        find: restricted::seccomp,
    },
    Control {
        id: "restrictedVolumes",
        level: Restricted,
        since: 0,
        risk: None,
        title: "Mounts storage directly",
        why: "Storage other than a claim bypasses the cluster's own controls.",
        find: restricted::volumes,
    },
    Control {
        id: "procMount_restricted",
        level: Restricted,
        since: 35,
        risk: None,
        title: "Unmasks /proc, even with its own users",
        why: "It reaches the kernel's settings that the runtime would hide.",
        find: baseline::any_proc_mount,
    },
];

impl Control {
    /// By its ID or that of its risk, however it is capitalised.
    pub fn named(name: &str) -> Option<&'static Control> {
        let is_it = |id: &str| id.eq_ignore_ascii_case(name);
        CONTROLS.iter().find(|it| is_it(it.id) || it.risk.is_some_and(|(id, _)| is_it(id)))
    }

    fn position(&self) -> Option<usize> {
        CONTROLS.iter().position(|it| std::ptr::eq(it, self))
    }
}

impl PartialEq for Control {
    fn eq(&self, other: &Control) -> bool {
        self.id == other.id
    }
}

impl Eq for Control {}

impl Ord for Control {
    fn cmp(&self, other: &Control) -> std::cmp::Ordering {
        self.position().cmp(&other.position())
    }
}

impl PartialOrd for Control {
    fn partial_cmp(&self, other: &Control) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Level::Privileged => "privileged",
            Level::Baseline => "baseline",
            Level::Restricted => "restricted",
        })
    }
}
