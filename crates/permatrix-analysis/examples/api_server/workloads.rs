//! Kubernetes' own kinds of workload, and where objects are posted.

use serde_json::{Value as Json, json};

#[rustfmt::skip]
pub const KINDS: &[&str] = &[
    "Pod", "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "Job",
    "CronJob",
];

pub fn plural(kind: &str) -> String {
    kind.to_lowercase() + "s"
}

/// The collection that an object belongs to.
pub fn collection(object: &Json) -> String {
    let version = object["apiVersion"].as_str().unwrap_or_default();
    let root = if version == "v1" { "api" } else { "apis" };
    let namespace = object["metadata"]["namespace"].as_str();
    let scope = namespace.map(|it| format!("/namespaces/{it}")).unwrap_or_default();
    let resource = match object["kind"].as_str().unwrap_or_default() {
        "MutatingAdmissionPolicy" => "mutatingadmissionpolicies".into(),
        kind => plural(kind),
    };
    format!("/{root}/{version}{scope}/{resource}")
}

/// A workload of such pods. `pod` has a `spec`, and may have `metadata`.
pub fn workload(kind: &str, namespace: &str, name: &str, mut pod: Json) -> Json {
    let labels = json!({"app": name});
    pod["metadata"]["labels"] = labels.clone();
    if kind.ends_with("Job") {
        pod["spec"]["restartPolicy"] = "Never".into();
    }
    let (version, mut object) = match kind {
        "Pod" => ("v1", pod),
        "ReplicationController" => ("v1", json!({"spec": {"selector": labels, "template": pod}})),
        "Job" => ("batch/v1", json!({"spec": {"template": pod}})),
        "CronJob" => {
            let job = json!({"spec": {"template": pod}});
            ("batch/v1", json!({"spec": {"schedule": "@daily", "jobTemplate": job}}))
        }
        _ => ("apps/v1", json!({"spec": {"selector": {"matchLabels": labels}, "template": pod}})),
    };
    object["apiVersion"] = version.into();
    object["kind"] = kind.into();
    object["metadata"]["name"] = name.into();
    object["metadata"]["namespace"] = namespace.into();
    object
}

/// The spec of a workload's pods.
pub fn pod_spec(workload: &Json) -> &Json {
    let ways = ["/spec/jobTemplate/spec/template/spec", "/spec/template/spec"];
    ways.iter().find_map(|way| workload.pointer(way)).unwrap_or(&workload["spec"])
}
