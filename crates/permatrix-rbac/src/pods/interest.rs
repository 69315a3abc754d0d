//! The fields of workloads that say what a pod may do on its node, and as whom.

use memchr::memmem;
use permatrix_objects::ObjectScope::Namespace;
use permatrix_objects::{Interest, ObjectKind};
use permatrix_yaml::Select::{self, All, Keys, Presence};

pub(super) const APP_ARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

/// The sources of volumes that the restricted level refuses, other than `hostPath`.
#[rustfmt::skip]
pub(super) const RESTRICTED_SOURCES: [&str; 20] = [
    "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "fc", "flexVolume", "flocker",
    "gcePersistentDisk", "gitRepo", "glusterfs", "iscsi", "nfs", "photonPersistentDisk", "portworxVolume", "quobyte",
    "rbd", "scaleIO", "storageos", "vsphereVolume",
];

const TYPED: Select = Keys(&[("type", All)]);
const SECURITY_CONTEXT: (&str, Select) = (
    "securityContext",
    Keys(&[
        ("privileged", All),
        ("allowPrivilegeEscalation", All),
        ("capabilities", Keys(&[("add", All), ("drop", All)])),
        ("runAsNonRoot", All),
        ("runAsUser", All),
        ("procMount", All),
        ("seccompProfile", TYPED),
        ("appArmorProfile", TYPED),
        ("seLinuxOptions", Keys(&[("type", All), ("user", All), ("role", All)])),
        ("sysctls", Keys(&[("name", All)])),
        ("windowsOptions", Keys(&[("hostProcess", All)])),
    ]),
);

const HOST: Select = Keys(&[("host", All)]);
const HANDLER: Select = Keys(&[("httpGet", HOST), ("tcpSocket", HOST)]);
const CONTAINER_KEYS: [(&str, Select); 7] = [
    ("name", All),
    SECURITY_CONTEXT,
    ("ports", Keys(&[("hostPort", All)])),
    ("livenessProbe", HANDLER),
    ("readinessProbe", HANDLER),
    ("startupProbe", HANDLER),
    ("lifecycle", Keys(&[("postStart", HANDLER), ("preStop", HANDLER)])),
];
const METADATA_KEYS: [(&str, Select); 3] =
    [("name", All), ("namespace", All), ("annotations", Keys(&[(APP_ARMOR_ANNOTATION, All)]))];

const VOLUME_KEYS: [(&str, Select); RESTRICTED_SOURCES.len() + 2] = {
    let mut keys = [("hostPath", Keys(&[("path", All)])); RESTRICTED_SOURCES.len() + 2];
    keys[1] = (
        "projected",
        Keys(&[("sources", Keys(&[("serviceAccountToken", Keys(&[("audience", All)]))]))]),
    );
    let mut index = 0;
    while index < RESTRICTED_SOURCES.len() {
        keys[index + 2] = (RESTRICTED_SOURCES[index], Presence(&[]));
        index += 1;
    }
    keys
};

const NAME: (&str, Select) = ("metadata", Keys(METADATA_KEYS.split_at(2).0));

/// With or without the pod's annotations, and its probes and lifecycle hooks.
struct Parts<const ANNOTATIONS: bool, const HANDLERS: bool>;

impl<const ANNOTATIONS: bool, const HANDLERS: bool> Parts<ANNOTATIONS, HANDLERS> {
    const CONTAINER: Select = Keys(CONTAINER_KEYS.split_at(if HANDLERS { 7 } else { 3 }).0);
    const SPEC: Select = Keys(&[
        ("serviceAccountName", All),
        ("serviceAccount", All),
        ("automountServiceAccountToken", All),
        ("hostNetwork", All),
        ("hostPID", All),
        ("hostIPC", All),
        ("hostUsers", All),
        ("os", Keys(&[("name", All)])),
        SECURITY_CONTEXT,
        ("containers", Self::CONTAINER),
        ("initContainers", Self::CONTAINER),
        ("ephemeralContainers", Self::CONTAINER),
        ("volumes", Keys(&VOLUME_KEYS)),
    ]);
    const POD: Select = Keys(&[
        ("metadata", Keys(METADATA_KEYS.split_at(2 + ANNOTATIONS as usize).0)),
        ("spec", Self::SPEC),
    ]);
    const CONTROLLER: Select = Keys(&[NAME, ("spec", Keys(&[("template", Self::POD)]))]);
    const KINDS: &[ObjectKind] = &[
        kind("Pod", Self::POD),
        kind("Deployment", Self::CONTROLLER),
        kind("DaemonSet", Self::CONTROLLER),
        kind("StatefulSet", Self::CONTROLLER),
        kind("ReplicaSet", Self::CONTROLLER),
        kind("ReplicationController", Self::CONTROLLER),
        kind("Job", Self::CONTROLLER),
        kind("CronJob", Keys(&[NAME, ("spec", Keys(&[("jobTemplate", Self::CONTROLLER)]))])),
        kind("ServiceAccount", Keys(&[NAME, ("automountServiceAccountToken", All)])),
    ];
}

const fn kind(name: &'static str, parts: Select) -> ObjectKind {
    ObjectKind { name, scope: Namespace, parts }
}

/// Kubernetes' own workloads, and service accounts.
pub const PODS: Interest = Interest {
    names_all_keys: true,
    sparse_lists: &["ports", "volumes"],
    switch_keys: &[
        "privileged",
        "hostProcess",
        "hostNetwork",
        "hostPID",
        "hostIPC",
        "automountServiceAccountToken",
    ],
    telling_words: &["spec:"],
    ..Interest::new("workloads", Parts::<true, true>::KINDS, &["spec"])
};

/// As [`PODS`], for a chart with these templates and values. Nearly every chart has many tests around annotations
/// and probes, and nearly none breaks a control with them, so they are left out unless a text may.
pub fn pods_in<'t>(texts: impl Iterator<Item = &'t [u8]> + Clone) -> Interest {
    let has_annotation =
        texts.clone().any(|text| memmem::find(text, b"apparmor.security.beta").is_some());
    let kinds = match (has_annotation, texts.into_iter().any(may_aim_at_host)) {
        (true, true) => Parts::<true, true>::KINDS,
        (true, false) => Parts::<true, false>::KINDS,
        (false, true) => Parts::<false, true>::KINDS,
        (false, false) => Parts::<false, false>::KINDS,
    };
    Interest { kinds, ..PODS }
}

/// Whether a handler has a `host`, or text from elsewhere that could bring one.
fn may_aim_at_host(text: &[u8]) -> bool {
    let mut starts =
        memmem::find_iter(text, b"httpGet").chain(memmem::find_iter(text, b"tcpSocket"));
    starts.any(|start| {
        let line_start = memchr::memrchr(b'\n', &text[..start]).map_or(0, |it| it + 1);
        let mut lines = text[line_start..].split(|byte| *byte == b'\n');
        let Some(first) = lines.next().filter(|it| !it.trim_ascii_start().starts_with(b"#")) else {
            return false;
        };
        let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
        let is_within = |line: &&[u8]| {
            indent(line) > indent(first)
                || line.trim_ascii_start().first().is_none_or(|it| b"{#".contains(it))
        };
        [first].into_iter().chain(lines.take_while(is_within)).any(|line| {
            let line = line.trim_ascii_start();
            let has = |word: &str| memmem::find(line, word.as_bytes()).is_some();
            let is_printed = line.starts_with(b"{{") || line == first.trim_ascii_start();
            !line.starts_with(b"#")
                && (has("host:")
                    || has("host\"")
                    || is_printed
                        && ["include", "template", "tpl", "toYaml", "toJson"].into_iter().any(has))
        })
    })
}

/// Where Kubernetes' own workloads have their pod's spec.
pub fn pod_spec(kind: &str) -> Option<&'static [&'static str]> {
    match kind {
        "Pod" => Some(&["spec"]),
        "CronJob" => Some(&["spec", "jobTemplate", "spec", "template", "spec"]),
        "Deployment"
        | "StatefulSet"
        | "DaemonSet"
        | "ReplicaSet"
        | "ReplicationController"
        | "Job" => Some(&["spec", "template", "spec"]),
        _ => None,
    }
}
