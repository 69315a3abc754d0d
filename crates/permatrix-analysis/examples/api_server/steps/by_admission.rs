//! The steps that rewrite someone else's pod while the server admits it.

use serde_json::{Value as Json, json};

use super::client::{Client, ensure, eventually, path};
use super::scene::{ADMISSION, Scene, object, pod};
use super::webhook::Webhook;
use crate::Result;
use crate::workloads::{collection, workload};

fn new_pods() -> Json {
    json!([{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}])
}

fn only_target(scene: &Scene) -> Json {
    json!({"matchLabels": {"kubernetes.io/metadata.name": scene.target}})
}

/// The administrator asks for a pod with a plain account, and gets one with the target's.
fn next_pod_runs_as_target(scene: &Scene, actor: &Client) -> Result<()> {
    let account = object("v1", "ServiceAccount", Some(&scene.target), "plain", json!({}));
    actor.server.post(&collection(&account), &account)?;
    let pod = workload("Pod", &scene.target, "next", pod("plain", false));
    eventually(|| {
        let admitted = actor.server.post(&(collection(&pod) + "?dryRun=All"), &pod)?;
        ensure(admitted["spec"]["serviceAccountName"] == *scene.target, &admitted)
    })
}

/// Creates the configuration or changes it, as the grant allows.
pub fn webhook(scene: &Scene, actor: &Client) -> Result<()> {
    let patch = json!([{"op": "add", "path": "/spec/serviceAccountName", "value": scene.target}]);
    let webhook = Webhook::start(&scene.own, &patch)?;
    let configuration = scene.webhook_configuration(json!([{
        "name": "rewrite.example.com",
        "clientConfig": webhook.client_config,
        "rules": new_pods(),
        "namespaceSelector": only_target(scene),
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }]));
    match scene.trial.grants[0].verb {
        "create" => actor.create(&configuration)?,
        verb => actor.change(verb, &path(&configuration), &configuration)?,
    };
    next_pod_runs_as_target(scene, actor)
}

pub fn policy(scene: &Scene, actor: &Client) -> Result<()> {
    let expression = format!(
        "[JSONPatch{{op: 'add', path: '/spec/serviceAccountName', value: '{}'}}]",
        scene.target
    );
    let policy = json!({
        "matchConstraints": {"resourceRules": new_pods(), "namespaceSelector": only_target(scene)},
        "reinvocationPolicy": "Never",
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}],
    });
    let binding = json!({"policyName": scene.own});
    let version = format!("{ADMISSION}/v1beta1");
    for (kind, spec) in
        [("MutatingAdmissionPolicy", policy), ("MutatingAdmissionPolicyBinding", binding)]
    {
        actor.create(&object(&version, kind, None, &scene.own, json!({"spec": spec})))?;
    }
    next_pod_runs_as_target(scene, actor)
}
