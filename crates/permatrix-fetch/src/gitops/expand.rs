//! Follows the objects of one cluster, until only releases and plain manifests are left.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::context::{Context, Question, Site};
use super::found::Found;
use super::lookup::Index;
use super::object::{Object, is_declaration};
use super::{argo, flux};

/// Each round can use the ConfigMaps and sources that the round before came upon too late.
const MAX_ROUNDS: usize = 6;
const MAX_DEPTH: usize = 20;
const MAX_DECLARATIONS: usize = 50_000;

pub(super) fn expand(site: &Site, seeds: &[Object]) -> Found {
    let (mut earlier, mut rounds) = (Index::default(), 1);
    loop {
        let asked = Mutex::default();
        let (mut found, index) = round(site, seeds, &earlier, &asked);
        let asked = asked.into_inner().unwrap_or_else(PoisonError::into_inner);
        match asked.iter().find(|it| it.answer_in(&index).map(|it| &it.json) != it.answer.as_ref())
        {
            Some(_) if rounds < MAX_ROUNDS => (earlier, rounds) = (index, rounds + 1),
            unsettled => {
                unsettled.inspect(|it| {
                    found.give_up(
                        &it.asker,
                        &format!("it and {} depend on each other", it.wanted.title()),
                    )
                });
                return found;
            }
        }
    }
}

fn round(
    site: &Site,
    seeds: &[Object],
    earlier: &Index,
    asked: &Mutex<Vec<Question>>,
) -> (Found, Index) {
    let (mut all, mut index, mut seen) = (Found::default(), Index::default(), HashSet::new());
    let (mut fresh, mut releases) = (seeds.to_vec(), Vec::new());
    for depth in 0.. {
        fresh.iter().for_each(|object| index.add(object));
        let (mut waiting, plain): (Vec<_>, Vec<_>) = fresh.into_iter().partition(is_declaration);
        all.objects.extend(plain);
        // A Kustomization or an Application may apply itself.
        waiting.retain(|it| {
            seen.insert((
                it.placement.cluster.clone(),
                it.kind().to_owned(),
                it.full_name(),
                it.spec().to_string(),
            ))
        });
        // A HelmRelease waits for whatever the others bring.
        releases.extend(waiting.extract_if(.., |it| it.kind() == "HelmRelease"));
        if waiting.is_empty() {
            waiting = std::mem::take(&mut releases);
        }
        if waiting.is_empty() || depth > MAX_DEPTH || seen.len() > MAX_DECLARATIONS {
            let limit =
                format!("it passes the limit of {MAX_DEPTH} levels or {MAX_DECLARATIONS} releases");
            waiting.iter().chain(&releases).for_each(|it| all.give_up(it, &limit));
            break;
        }
        let context = Context { site, known: [&index, earlier], asked };
        let followed: Vec<Found> =
            waiting.par_iter().map(|object| follow(object, &context)).collect();
        fresh = Vec::new();
        for mut found in followed {
            fresh.append(&mut found.objects);
            all.absorb(found);
        }
    }
    (all, index)
}

fn follow(object: &Object, context: &Context) -> Found {
    let mut found = Found::default();
    let result = match object.kind() {
        "HelmRelease" => flux::follow_release(object, context, &mut found),
        "Kustomization" => flux::follow_kustomization(object, context, &mut found),
        "Application" => argo::follow_application(object, context.site, &mut found),
        _ => argo::follow_set(object, context.site, &mut found),
    };
    result.err().inspect(|cause| found.give_up(object, cause));
    found
}
