//! Takes each step of permatrix's table on the server, with what its row needs and with a little less.

mod by_admission;
mod by_credentials;
mod by_pods;
mod by_roles;
mod client;
mod programs;
mod scene;
mod trials;
mod webhook;

use permatrix_analysis::paths::{PathFilter, paths};
use permatrix_chart::Release;
use permatrix_explore::Options;
use permatrix_rbac::paths::{Outcome, STEPS, Target};
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::access::{REVIEWS, manifests_of};
use crate::server::{MINOR, Server};
use crate::workloads::collection;
use crate::{Result, Tally};
use by_credentials::account_user;
use client::{Client, Forbidden, ensure, eventually, text, token_path};
use scene::{ELSEWHERE, HOME, Scene};

/// Takes a step as the actor, and shows the gain.
type Proof = fn(&Scene, &Client) -> Result<()>;

fn proof(id: &str) -> Result<Proof> {
    Ok(match id {
        "hold-everything" => by_roles::hold_everything,
        "read-secrets" => by_roles::read_secrets,
        "bind-cluster-role" => by_roles::bind_cluster_role,
        "join-cluster-binding" => by_roles::join_cluster_binding,
        "escalate-cluster-role" => by_roles::escalate_cluster_role,
        "bind-named-role" => by_roles::bind_named_role,
        "bind-in-namespace" => by_roles::bind_in_namespace,
        "escalate-role" => by_roles::escalate_role,
        "escalate-new-role" => by_roles::escalate_new_role,
        "escalate-new-cluster-role" => by_roles::escalate_new_cluster_role,
        "bind-new-cluster-role" => by_roles::bind_new_cluster_role,
        "bind-new-role" => by_roles::bind_new_role,
        "impersonate-group" => by_credentials::impersonate_group,
        "impersonate-group-as-account" => by_credentials::impersonate_group_as_account,
        "impersonate-account" => by_credentials::impersonate_account,
        "impersonate-user" => by_credentials::impersonate_user,
        "mint-token" => by_credentials::mint_token,
        "token-secret" => by_credentials::token_secret,
        "apply-token-secret" => by_credentials::apply_token_secret,
        "approve-certificate" => by_credentials::approve_certificate,
        "approve-node-certificate" => by_credentials::approve_node_certificate,
        "run-as-account" => by_pods::run_as_account,
        "change-account" => by_pods::change_account,
        "run-privileged" => by_pods::run_privileged,
        "make-privileged" => by_pods::make_privileged,
        "add-container" => by_pods::add_container,
        "add-privileged-container" => by_pods::add_privileged_container,
        "change-image" => by_pods::change_image,
        "enter-pod" | "enter-pod-by-websocket" => by_pods::enter_pod,
        "enter-system-pod" | "enter-system-pod-by-websocket" => by_pods::enter_system_pod,
        "node-proxy" => by_pods::node_proxy,
        "mutating-webhook" | "change-webhook" => by_admission::webhook,
        "mutating-policy" => by_admission::policy,
        _ => return Err(format!("the step {id} has no proof").into()),
    })
}

pub fn prove(server: &Server) -> Result<Tally> {
    for name in [HOME, ELSEWHERE] {
        server.post("/api/v1/namespaces", &json!({"metadata": {"name": name}}))?;
    }
    let trials = STEPS.iter().flat_map(trials::trials).enumerate();
    let scenes = Vec::from_iter(trials.map(|(number, trial)| Scene::new(number, trial)));
    // The trials of one row take turns, since some change an object that the cluster has only once.
    let rows = scenes.par_chunk_by(|one, next| one.trial.step.id == next.trial.step.id);
    let answers = rows
        .flat_map_iter(|row| row.iter().map(|it| refusal(server, it).map_err(|it| it.to_string())));
    let mut tally = Tally::default();
    for (scene, answer) in scenes.iter().zip(answers.collect::<Vec<_>>()) {
        let (trial, found) = (&scene.trial, first_steps(scene)?);
        let is_right = match trial.is_near_miss {
            false => answer == Ok(None) && found == [trial.first_row()],
            // Only the shortest chain is told, so another one might hide any row but the first.
            true if trial.step.id == STEPS[0].id => {
                matches!(answer, Ok(Some(_))) && !found.contains(&trial.step.id)
            }
            true => matches!(answer, Ok(Some(_))) && found.is_empty(),
        };
        tally.asked += 1;
        tally.approved += usize::from(answer == Ok(None));
        if !is_right {
            let verdicts = format!("  the server's refusal: {answer:?}\n  permatrix: {found:?}");
            tally.disagreements.push(format!("{trial}\n{verdicts}"));
        }
    }
    println!("Steps: {} rows", STEPS.len());
    Ok(tally)
}

/// Why the server stops the actor, if it does.
fn refusal(server: &Server, scene: &Scene) -> Result<Option<String>> {
    for object in scene.objects() {
        server.post(&collection(&object), &object)?;
    }
    // Otherwise a near miss might be refused only because the authorizer is behind.
    await_permission(server, &scene.target, &json!({"verb": "*", "group": "*", "resource": "*"}))?;
    for grant in scene.granted() {
        let (resource, subresource) =
            grant.resource.split_once('/').unwrap_or((grant.resource, ""));
        let request = json!({
            "verb": grant.verb, "group": grant.group, "resource": resource, "subresource": subresource,
            "name": scene.name(grant.limit), "namespace": scene.namespace(grant.scope),
        });
        await_permission(server, &account_user(HOME, &scene.actor), &request)?;
    }
    let minted = server.post(&token_path(HOME, &scene.actor), &json!({}))?;
    match proof(scene.trial.step.id)?(scene, &Client::new(server, text(&minted["status"]["token"])))
    {
        Ok(()) => Ok(None),
        Err(error) => Ok(Some(error.downcast::<Forbidden>()?.0)),
    }
}

fn await_permission(server: &Server, user: &str, request: &Json) -> Result<()> {
    let review = json!({"spec": {"user": user, "resourceAttributes": request}});
    eventually(|| {
        let answer = server.post(REVIEWS, &review)?;
        ensure(answer["status"]["allowed"] == true, &answer)
    })
}

/// permatrix's answer: how the actor's paths begin that end where the step does, or beyond it.
fn first_steps(scene: &Scene) -> Result<Vec<&'static str>> {
    let target = match scene.trial.step.outcome {
        Outcome::Goal(target) => target,
        _ => Target::ClusterAdmin,
    };
    let source = manifests_of(&scene.objects());
    let mut release = Release::new(&source);
    release.settings.kube_version = Some(format!("v1.{MINOR}.0"));
    let filter = PathFilter { subjects: vec![scene.actor.clone()], targets: vec![target] };
    let found = paths(&[(release, Options::default())], &filter)?.paths;
    Ok(found.iter().map(|path| path.steps[0].id).collect())
}
