//! The controls of the baseline level. Each gives a word for whatever breaks it.

use permatrix_cond::Cond;
use permatrix_objects::Word;

use super::interest::APP_ARMOR_ANNOTATION;
use super::spec::{PodSpec, refused};

#[rustfmt::skip]
const DEFAULT_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP",
    "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
];

/// Each with the minor version from which it is allowed.
const SELINUX_TYPES: [(&str, u32); 5] = [
    ("", 0),
    ("container_t", 0),
    ("container_init_t", 0),
    ("container_kvm_t", 0),
    ("container_engine_t", 31),
];
const SAFE_SYSCTLS: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

/// What stands for the ports that Kubernetes makes host ports, since the pod has the node's network.
pub const THROUGH_HOST_NETWORK: &str = "each port, through hostNetwork";

fn is_listed(list: &[(&str, u32)], text: &str, minor: u32) -> bool {
    list.iter().any(|&(allowed, since)| allowed == text && minor >= since)
}

pub(super) fn is_confining(profile: &str) -> bool {
    matches!(profile, "RuntimeDefault" | "Localhost")
}

pub(super) fn privileged(pod: &mut PodSpec) -> Vec<Word> {
    let mut found = Vec::new();
    for (container, context) in pod.containers.clone().iter().zip(pod.contexts.clone()) {
        // Under its usual name only, so that the values which rename it need not vary.
        let mut names = container.get("name").nodes;
        names.sort_by_key(|(when, _)| !when.holds(&Default::default()));
        let name = names.iter().find_map(|(_, node)| node.as_str());
        let text = name.map_or("a container".into(), |it| format!("container {}", it.text()));
        let on = pod.switched_on(&context, &["privileged"]).into_iter();
        found.extend(on.map(|word| Word { text: text.as_str().into(), ..word }));
    }
    found
}

pub(super) fn host_process(pod: &mut PodSpec) -> Vec<Word> {
    pod.all_contexts()
        .iter()
        .flat_map(|it| pod.switched_on(it, &["windowsOptions", "hostProcess"]))
        .collect()
}

pub(super) fn host_namespaces(pod: &mut PodSpec) -> Vec<Word> {
    let spec = pod.spec.clone();
    ["hostNetwork", "hostPID", "hostIPC"]
        .iter()
        .flat_map(|key| pod.switched_on(&spec, &[key]))
        .collect()
}

pub(super) fn host_paths(pod: &mut PodSpec) -> Vec<Word> {
    let mut found = Vec::new();
    for volume in pod.volumes.clone() {
        let source = pod.fields.open_mapping(&volume, &["hostPath"]);
        let paths = pod.scalar(&source, &["path"]);
        let unnamed = source.wherever(|node| !node.is_null()) - paths.present();
        found.extend(paths.words.into_iter().chain([Word::new(unnamed, "", source.site)]));
    }
    found
}

pub(super) fn host_ports(pod: &mut PodSpec) -> Vec<Word> {
    let on_host = pod.fields.boolean(&pod.spec.get("hostNetwork"), true);
    let mut found = Vec::new();
    for container in pod.containers.clone() {
        pod.fields.open_records(&container, "ports");
        for port in container.get("ports").items() {
            let written =
                refused(pod.fields.amount(&port.get("hostPort")), |it| matches!(it, "0" | ""));
            let is_written = Cond::any(written.iter().map(|it| it.when));
            let implied =
                Word::new((port.context & on_host) - is_written, THROUGH_HOST_NETWORK, port.site);
            found.extend(written.into_iter().chain([implied]));
        }
    }
    found
}

pub(super) fn capabilities(pod: &mut PodSpec) -> Vec<Word> {
    let added =
        pod.contexts.clone().into_iter().map(|it| pod.strings(&it, &["capabilities", "add"]));
    added.flat_map(|names| refused(names, |it| DEFAULT_CAPABILITIES.contains(&it))).collect()
}

pub(super) fn probe_hosts(pod: &mut PodSpec) -> Vec<Word> {
    const HANDLERS: [&[&str]; 5] = [
        &["livenessProbe"],
        &["readinessProbe"],
        &["startupProbe"],
        &["lifecycle", "postStart"],
        &["lifecycle", "preStop"],
    ];
    let mut found = Vec::new();
    for container in pod.containers.clone() {
        for way in HANDLERS {
            let handler = pod.fields.open_mapping(&container, way);
            for action in ["httpGet", "tcpSocket"] {
                found.extend(refused(pod.scalar(&handler, &[action, "host"]), str::is_empty));
            }
        }
    }
    found
}

pub(super) fn app_armor(pod: &mut PodSpec) -> Vec<Word> {
    let types =
        pod.all_contexts().into_iter().map(|it| pod.scalar(&it, &["appArmorProfile", "type"]));
    let mut found = Vec::from_iter(types.flat_map(|it| refused(it, is_confining)));
    let annotations = pod.annotations.clone();
    for annotation in
        annotations.fields().iter().filter(|it| it.label.starts_with(APP_ARMOR_ANNOTATION))
    {
        let is_allowed =
            |it: &str| matches!(it, "" | "runtime/default") || it.starts_with("localhost/");
        found.extend(refused(pod.scalar(&annotations, &[&annotation.label]), is_allowed));
    }
    found.extend(pod.fields.unknowns(&annotations));
    found
}

pub(super) fn se_linux(pod: &mut PodSpec) -> Vec<Word> {
    let (mut found, minor) = (Vec::new(), pod.minor);
    for context in pod.all_contexts() {
        let options = pod.fields.open_mapping(&context, &["seLinuxOptions"]);
        found.extend(refused(pod.scalar(&options, &["type"]), |it| {
            is_listed(&SELINUX_TYPES, it, minor)
        }));
        found.extend(
            ["user", "role"]
                .iter()
                .flat_map(|key| refused(pod.scalar(&options, &[key]), str::is_empty)),
        );
    }
    found
}

/// Whatever the pod's users are.
pub(super) fn any_proc_mount(pod: &mut PodSpec) -> Vec<Word> {
    let mounts = pod.contexts.clone().into_iter().map(|it| pod.scalar(&it, &["procMount"]));
    mounts.flat_map(|it| refused(it, |it| it == "Default")).collect()
}

pub(super) fn proc_mount(pod: &mut PodSpec) -> Vec<Word> {
    let found = any_proc_mount(pod);
    let excused = if found.is_empty() { Cond::FALSE } else { pod.has_own_users() };
    unless(found, excused)
}

pub(super) fn seccomp(pod: &mut PodSpec) -> Vec<Word> {
    let types =
        pod.all_contexts().into_iter().map(|it| pod.scalar(&it, &["seccompProfile", "type"]));
    types.flat_map(|it| refused(it, is_confining)).collect()
}

pub(super) fn sysctls(pod: &mut PodSpec) -> Vec<Word> {
    let minor = pod.minor;
    let names = pod
        .fields
        .open_records(&pod.context, "sysctls")
        .into_iter()
        .map(|it| pod.scalar(&it, &["name"]));
    names.flat_map(|it| refused(it, |it| is_listed(&SAFE_SYSCTLS, it, minor))).collect()
}

pub(super) fn unless(mut found: Vec<Word>, excused: Cond) -> Vec<Word> {
    found.iter_mut().for_each(|word| word.when -= excused);
    found
}
