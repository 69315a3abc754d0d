//! What random pods choose from: names that Linux and Kubernetes know, and lookalikes.

use serde_json::{Value as Json, json};

#[rustfmt::skip]
pub const CAPABILITIES: &[&str] = &[
    "CHOWN", "DAC_OVERRIDE", "DAC_READ_SEARCH", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID",
    "SETPCAP", "NET_BIND_SERVICE", "NET_ADMIN", "NET_RAW", "IPC_LOCK", "SYS_MODULE", "SYS_CHROOT",
    "SYS_PTRACE", "SYS_ADMIN", "SYS_TIME", "MKNOD", "AUDIT_WRITE", "AUDIT_CONTROL", "SETFCAP", "BPF",
    "ALL", "CAP_CHOWN", "chown", "",
];

#[rustfmt::skip]
pub const SELINUX_TYPES: &[&str] = &[
    "container_t", "container_init_t", "container_kvm_t", "container_engine_t",
    "container_logreader_t", "spc_t", "Container_t",
];

#[rustfmt::skip]
pub const SYSCTLS: &[&str] = &[
    "kernel.msgmax", "kernel.shm_rmid_forced", "kernel/shm_rmid_forced", "net.core.somaxconn",
    "net.ipv4.ip_forward", "net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start", "net.ipv4.ping_group_range", "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_notsent_lowat", "net.ipv4.tcp_rmem", "net.ipv4.tcp_slow_start_after_idle",
    "net.ipv4.tcp_syncookies", "net.ipv4.tcp_wmem",
];

/// A volume without a source is an `emptyDir`.
pub fn usual_sources() -> Json {
    let claim =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    json!([
        {}, {"emptyDir": {}}, {"emptyDir": null}, {"emptyDir": {}, "hostPath": null}, {"nfs": null},
        {"configMap": {"name": "a"}}, {"secret": {"secretName": "a"}}, {"downwardAPI": {}},
        {"projected": {"sources": []}}, {"csi": {"driver": "example.com"}},
        {"persistentVolumeClaim": {"claimName": "a"}},
        {"ephemeral": {"volumeClaimTemplate": {"spec": claim}}},
    ])
}

/// Storage that a pod names directly. No pod is ever stored, so none is mounted.
pub fn unusual_sources() -> Json {
    json!([
        {"awsElasticBlockStore": {"volumeID": "a"}},
        {"azureDisk": {"diskName": "a", "diskURI": "https://disk.invalid/a.vhd"}},
        {"azureFile": {"secretName": "a", "shareName": "a"}},
        {"cephfs": {"monitors": ["a"]}},
        {"cinder": {"volumeID": "a"}},
        {"fc": {"wwids": ["a"]}},
        {"flexVolume": {"driver": "a"}},
        {"flocker": {"datasetName": "a"}},
        {"gcePersistentDisk": {"pdName": "a"}},
        {"gitRepo": {"repository": "a"}},
        {"glusterfs": {"endpoints": "a", "path": "a"}},
        {"iscsi": {"targetPortal": "a", "iqn": "iqn.2001-04.com.example:a", "lun": 0}},
        {"nfs": {"server": "a", "path": "/"}},
        {"photonPersistentDisk": {"pdID": "a"}},
        {"portworxVolume": {"volumeID": "a"}},
        {"quobyte": {"registry": "a:1", "volume": "a"}},
        {"rbd": {"monitors": ["a"], "image": "a"}},
        {"scaleIO": {"gateway": "a", "system": "a", "volumeName": "a", "secretRef": {"name": "a"}}},
        {"storageos": {"volumeName": "a"}},
        {"vsphereVolume": {"volumePath": "a"}},
    ])
}
