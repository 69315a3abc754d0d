//! The steps that a kubelet finishes. They are proved as far as the API server decides.

use serde_json::{Value as Json, json};

use super::client::{Client, ensure, path};
use super::programs::request_as;
use super::scene::{SYSTEM, Scene, pod};
use crate::Result;
use crate::workloads::{pod_spec, workload};

fn run(scene: &Scene, actor: &Client, pod: Json) -> Result<Json> {
    actor.create(&workload(scene.workload_kind(), &scene.target, &scene.own, pod))
}

fn rewrite(scene: &Scene, actor: &Client, pod: Json) -> Result<Json> {
    let changed = workload(scene.workload_kind(), &scene.target, &scene.target, pod);
    actor.change(scene.trial.grants[0].verb, &path(&changed), &changed)
}

fn runs_as_target(scene: &Scene, stored: &Json) -> Result<()> {
    ensure(pod_spec(stored)["serviceAccountName"] == *scene.target, stored)
}

fn is_privileged(stored: &Json, list: &str) -> Result<()> {
    ensure(pod_spec(stored)[list][0]["securityContext"]["privileged"] == true, stored)
}

pub fn run_as_account(scene: &Scene, actor: &Client) -> Result<()> {
    runs_as_target(scene, &run(scene, actor, pod(&scene.target, false))?)
}

pub fn change_account(scene: &Scene, actor: &Client) -> Result<()> {
    runs_as_target(scene, &rewrite(scene, actor, pod(&scene.target, false))?)
}

pub fn run_privileged(scene: &Scene, actor: &Client) -> Result<()> {
    is_privileged(&run(scene, actor, pod(&scene.target, true))?, "containers")
}

pub fn make_privileged(scene: &Scene, actor: &Client) -> Result<()> {
    is_privileged(&rewrite(scene, actor, pod("plain", true))?, "containers")
}

/// The target's pod, or the subresource of it that the grant names.
fn pod_path(scene: &Scene, namespace: &str) -> String {
    let part = scene.trial.grants[0].resource.trim_start_matches("pods");
    format!("/api/v1/namespaces/{namespace}/pods/{}{part}", scene.target)
}

fn change_pod(scene: &Scene, actor: &Client, changes: &Json) -> Result<Json> {
    actor.change(scene.trial.grants[0].verb, &pod_path(scene, &scene.target), changes)
}

fn with_container(scene: &Scene, actor: &Client, mut container: Json) -> Result<Json> {
    container["name"] = "added".into();
    container["image"] = "own".into();
    change_pod(scene, actor, &json!({"spec": {"ephemeralContainers": [container]}}))
}

/// The new container mounts the volume that the server has added for the token.
pub fn add_container(scene: &Scene, actor: &Client) -> Result<()> {
    let pod = actor.server.get(&pod_path(scene, &scene.target))?;
    let mounts = &pod["spec"]["containers"][0]["volumeMounts"];
    let stored = with_container(scene, actor, json!({"volumeMounts": mounts}))?;
    let mount = &stored["spec"]["ephemeralContainers"][0]["volumeMounts"][0];
    ensure(mount["mountPath"] == "/var/run/secrets/kubernetes.io/serviceaccount", &stored)?;
    runs_as_target(scene, &stored)
}

pub fn add_privileged_container(scene: &Scene, actor: &Client) -> Result<()> {
    let container = json!({"securityContext": {"privileged": true}});
    is_privileged(&with_container(scene, actor, container)?, "ephemeralContainers")
}

pub fn change_image(scene: &Scene, actor: &Client) -> Result<()> {
    let mut pod = actor.server.get(&pod_path(scene, &scene.target))?;
    pod["spec"]["containers"][0]["image"] = "own".into();
    let stored = change_pod(scene, actor, &json!({"spec": pod["spec"]}))?;
    ensure(stored["spec"]["containers"][0]["image"] == "own", &stored)?;
    runs_as_target(scene, &stored)
}

/// There is no node, so an authorised request ends where the server looks for one.
fn reach_for_kubelet(scene: &Scene, actor: &Client, path: &str, dead_end: &str) -> Result<()> {
    let body = (scene.trial.grants[0].verb == "create").then(|| json!({}));
    match request_as(&scene.own, &json!({"token": actor.token}), path, body.as_ref()) {
        Err(error) if error.to_string().contains(dead_end) => Ok(()),
        Err(error) => Err(error),
        Ok(answer) => Err(format!("there is no kubelet, yet {path} gives {answer}").into()),
    }
}

fn enter(scene: &Scene, actor: &Client, namespace: &str) -> Result<()> {
    let path = pod_path(scene, namespace) + "?stdout=true&command=true";
    reach_for_kubelet(scene, actor, &path, "does not have a host assigned")
}

pub fn enter_pod(scene: &Scene, actor: &Client) -> Result<()> {
    enter(scene, actor, &scene.target)
}

pub fn enter_system_pod(scene: &Scene, actor: &Client) -> Result<()> {
    enter(scene, actor, SYSTEM)
}

pub fn node_proxy(scene: &Scene, actor: &Client) -> Result<()> {
    let path = format!("/api/v1/nodes/{}/proxy/pods", scene.own);
    reach_for_kubelet(scene, actor, &path, &format!("nodes \"{}\" not found", scene.own))
}
