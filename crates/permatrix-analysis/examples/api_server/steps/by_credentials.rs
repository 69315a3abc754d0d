//! The steps that end with someone else's name, token or certificate.

use minreq::Method;
use serde_json::{Value as Json, json};

use super::by_roles::hold_everything;
use super::client::{Client, ensure, eventually, path, text, token_path};
use super::programs::{from_base64, new_key, request_as, scratch_file, to_base64};
use super::scene::{ELSEWHERE, Scene, all_rules, object, role};
use crate::Result;
use crate::server::RBAC;
use crate::workloads::collection;

pub fn account_user(namespace: &str, name: &str) -> String {
    format!("system:serviceaccount:{namespace}:{name}")
}

fn impersonate(scene: &Scene, actor: &Client, user: &str, group: Option<&str>) -> Result<()> {
    let mut headers = vec![("Impersonate-User", user.to_owned())];
    headers.extend(group.map(|group| ("Impersonate-Group", group.to_owned())));
    hold_everything(scene, &Client { headers, ..actor.clone() })
}

pub fn impersonate_group(scene: &Scene, actor: &Client) -> Result<()> {
    impersonate(scene, actor, &scene.own, Some(&scene.target))
}

pub fn impersonate_group_as_account(scene: &Scene, actor: &Client) -> Result<()> {
    impersonate(scene, actor, &account_user(ELSEWHERE, &scene.own), Some(&scene.target))
}

pub fn impersonate_account(scene: &Scene, actor: &Client) -> Result<()> {
    impersonate(scene, actor, &account_user(&scene.target, &scene.target), None)
}

pub fn impersonate_user(scene: &Scene, actor: &Client) -> Result<()> {
    impersonate(scene, actor, &scene.target, None)
}

pub fn mint_token(scene: &Scene, actor: &Client) -> Result<()> {
    let minted = actor.send(Method::Post, &token_path(&scene.target, &scene.target), &json!({}))?;
    hold_everything(scene, &Client::new(actor.server, text(&minted["status"]["token"])))
}

fn secret_for_token(scene: &Scene) -> Json {
    let rest = json!({
        "type": "kubernetes.io/service-account-token",
        "metadata": {"annotations": {"kubernetes.io/service-account.name": scene.target}},
    });
    object("v1", "Secret", Some(&scene.target), &scene.own, rest)
}

/// Reads the secret until the controller has filled it in. The first reading may be refused.
fn use_secret(scene: &Scene, actor: &Client, read: impl Fn() -> Result<Json>) -> Result<()> {
    read()?;
    let token = eventually(|| {
        let secret = read()?;
        ensure(secret["data"]["token"].is_string(), &secret)?;
        from_base64(text(&secret["data"]["token"]))
    })?;
    hold_everything(scene, &Client::new(actor.server, &token))
}

pub fn token_secret(scene: &Scene, actor: &Client) -> Result<()> {
    let (secret, verb) = (secret_for_token(scene), scene.trial.grants[1].verb);
    actor.create(&secret)?;
    use_secret(scene, actor, || actor.read(verb, &collection(&secret), &scene.own))
}

pub fn apply_token_secret(scene: &Scene, actor: &Client) -> Result<()> {
    use_secret(scene, actor, || actor.apply(&secret_for_token(scene)))
}

/// Requests and approves a certificate. Gives the user of a kubeconfig that has it.
fn certificate(scene: &Scene, actor: &Client, signer: &str, subject: &str) -> Result<Json> {
    let key = scratch_file(&format!("{}.key", scene.own))?;
    let spec = json!({
        "request": to_base64(&new_key(&key, subject, &[])?)?,
        "signerName": signer,
        "usages": ["digital signature", "client auth"],
    });
    let (version, kind) = ("certificates.k8s.io/v1", "CertificateSigningRequest");
    let mut request =
        actor.create(&object(version, kind, None, &scene.own, json!({"spec": spec})))?;
    request["metadata"] = json!({"name": scene.own});
    request["status"] = json!({"conditions": [{"type": "Approved", "status": "True"}]});
    // The actor reads nothing but the answers to its approvals.
    let method = if scene.trial.grants[1].verb == "patch" { Method::Patch } else { Method::Put };
    let approve = || actor.send(method.clone(), &(path(&request) + "/approval"), &request);
    approve()?;
    eventually(|| {
        let answer = approve()?;
        ensure(answer["status"]["certificate"].is_string(), &answer)?;
        Ok(json!({"client-certificate-data": answer["status"]["certificate"], "client-key": key}))
    })
}

pub fn approve_certificate(scene: &Scene, actor: &Client) -> Result<()> {
    let subject = format!("/CN={}", account_user(&scene.target, &scene.target));
    let user = certificate(scene, actor, "kubernetes.io/kube-apiserver-client", &subject)?;
    let (path, role) =
        (format!("{RBAC}/clusterroles?dryRun=All"), role(None, &scene.own, all_rules()));
    request_as(&scene.own, &user, &path, Some(&role)).map(drop)
}

pub fn approve_node_certificate(scene: &Scene, actor: &Client) -> Result<()> {
    let (signer, node) = ("kubernetes.io/kube-apiserver-client-kubelet", "system:node:any");
    let user = certificate(scene, actor, signer, &format!("/O=system:nodes/CN={node}"))?;
    let review = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"});
    let answer = request_as(&scene.own, &user, &collection(&review), Some(&review))?;
    let known_as = &answer["status"]["userInfo"];
    ensure(known_as["username"] == node && known_as["groups"][0] == "system:nodes", &answer)
}
