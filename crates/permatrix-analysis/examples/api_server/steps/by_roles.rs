//! The steps that use, bind or change roles.

use minreq::Method;
use serde_json::json;

use super::by_credentials::mint_token;
use super::client::{Client, ensure, eventually, path};
use super::scene::{SYSTEM, Scene, all_rules, binding, role};
use super::trials::{HARMLESS, POWERFUL};
use crate::Result;
use crate::server::RBAC;

/// Only whoever holds every permission may write a role with all of them.
pub fn hold_everything(scene: &Scene, client: &Client) -> Result<()> {
    let path = format!("{RBAC}/clusterroles?dryRun=All");
    client
        .send(Method::Post, &path, &role(None, &format!("{}-proof", scene.own), all_rules()))
        .map(drop)
}

pub fn read_secrets(scene: &Scene, actor: &Client) -> Result<()> {
    [&scene.target, SYSTEM].into_iter().try_for_each(|namespace| {
        let secrets = format!("/api/v1/namespaces/{namespace}/secrets");
        let secret = actor.read(scene.trial.grants[0].verb, &secrets, &scene.target)?;
        ensure(secret["data"]["token"] == "eA==", &secret)
    })
}

fn bind(scene: &Scene, actor: &Client, namespace: Option<&str>, role: (&str, &str)) -> Result<()> {
    actor.create(&binding(namespace, &scene.own, role, json!([scene.actor_subject()]))).map(drop)
}

/// Adds every permission to a role, with the verb of the grant that changes it.
fn fill(scene: &Scene, actor: &Client, namespace: Option<&str>, name: &str) -> Result<()> {
    let mut verbs = scene.trial.grants.iter().map(|it| it.verb);
    let verb = verbs.find(|it| matches!(*it, "update" | "patch")).ok_or("nothing changes roles")?;
    let filled = role(namespace, name, all_rules());
    actor.change(verb, &path(&filled), &filled).map(drop)
}

pub fn bind_cluster_role(scene: &Scene, actor: &Client) -> Result<()> {
    bind(scene, actor, None, ("ClusterRole", "cluster-admin"))?;
    eventually(|| hold_everything(scene, actor))
}

pub fn bind_named_role(scene: &Scene, actor: &Client) -> Result<()> {
    bind(scene, actor, None, ("ClusterRole", POWERFUL))?;
    eventually(|| mint_token(scene, actor))
}

pub fn join_cluster_binding(scene: &Scene, actor: &Client) -> Result<()> {
    let subjects = json!([{"kind": "Group", "name": "system:masters"}, scene.actor_subject()]);
    let path = format!("{RBAC}/clusterrolebindings/cluster-admin");
    actor.change(scene.trial.grants[1].verb, &path, &json!({"subjects": subjects}))?;
    eventually(|| hold_everything(scene, actor))
}

pub fn escalate_cluster_role(scene: &Scene, actor: &Client) -> Result<()> {
    fill(scene, actor, None, &scene.held)?;
    eventually(|| hold_everything(scene, actor))
}

pub fn escalate_new_cluster_role(scene: &Scene, actor: &Client) -> Result<()> {
    actor.create(&role(None, &scene.own, json!([])))?;
    bind(scene, actor, None, ("ClusterRole", &scene.own))?;
    fill(scene, actor, None, &scene.own)?;
    eventually(|| hold_everything(scene, actor))
}

pub fn bind_new_cluster_role(scene: &Scene, actor: &Client) -> Result<()> {
    actor.create(&role(None, &scene.own, all_rules()))?;
    bind(scene, actor, None, ("ClusterRole", &scene.own))?;
    eventually(|| hold_everything(scene, actor))
}

pub fn bind_in_namespace(scene: &Scene, actor: &Client) -> Result<()> {
    let named = scene.name(scene.trial.grants[0].limit).filter(|name| *name != HARMLESS);
    bind(scene, actor, Some(&scene.target), ("ClusterRole", named.unwrap_or("cluster-admin")))?;
    eventually(|| mint_token(scene, actor))
}

pub fn escalate_role(scene: &Scene, actor: &Client) -> Result<()> {
    fill(scene, actor, Some(&scene.target), &scene.held)?;
    eventually(|| mint_token(scene, actor))
}

pub fn escalate_new_role(scene: &Scene, actor: &Client) -> Result<()> {
    let here = Some(scene.target.as_str());
    actor.create(&role(here, &scene.own, json!([])))?;
    bind(scene, actor, here, ("Role", &scene.own))?;
    fill(scene, actor, here, &scene.own)?;
    eventually(|| mint_token(scene, actor))
}

pub fn bind_new_role(scene: &Scene, actor: &Client) -> Result<()> {
    let here = Some(scene.target.as_str());
    actor.create(&role(here, &scene.own, all_rules()))?;
    bind(scene, actor, here, ("Role", &scene.own))?;
    eventually(|| mint_token(scene, actor))
}
