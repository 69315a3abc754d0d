//! Holds the controls that permatrix finds broken against those that the server's admission does.

mod admission;
mod random_pod;
mod vocabulary;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use permatrix_chart::Release;
use permatrix_explore::{Renderer, Witness};
use permatrix_rbac::pods::{
    CONTROLS, Control, Level, PODS, PodObjects, PodTrait, THROUGH_HOST_NETWORK,
};
use rayon::prelude::*;
use serde_json::Value as Json;

use crate::access::manifests;
use crate::server::{MINOR, Server};
use crate::workloads::{KINDS, workload};
use crate::{Result, Tally, pick};
use admission::{Checks, LEVELS, REPLACED};

/// The earlier minor versions whose standards the server is asked for.
const EARLIER: Range<u32> = 23..MINOR;
const PODS_OF_MINOR: usize = 2000;
const PODS_OF_EARLIER: usize = 500;
/// Controls that came after the server's version.
const TOO_NEW: &[&str] = &["procMount_restricted"];

/// A valid workload, with the checks that it fails at each of the levels.
struct Judged {
    workload: Json,
    minor: u32,
    failed: Vec<Checks>,
}

/// Prints its figures, and tells whether all is well.
pub fn compare(server: &Server, rng: &mut Rng) -> Result<bool> {
    (EARLIER.start..=MINOR).try_for_each(|minor| admission::prepare(server, minor))?;
    let current = judged(server, PODS_OF_MINOR, MINOR..MINOR + 1, rng)?;
    let mut passed = tally(&current)?.report("Pod security", "admitted");
    passed &= covers_all_controls(&current);
    let earlier = judged(server, PODS_OF_EARLIER, EARLIER, rng)?;
    Ok(passed & tally(&earlier)?.report("Pod security of earlier versions", "admitted"))
}

fn judged(server: &Server, count: usize, minors: Range<u32>, rng: &mut Rng) -> Result<Vec<Judged>> {
    let (mut valid, mut invalid) = (Vec::new(), 0);
    while valid.len() < count {
        let batch = Vec::from_iter((valid.len()..count).map(|_| {
            let kind = if rng.u8(..3) == 0 { pick(rng, &KINDS[1..]) } else { "Pod" };
            (workload(kind, "default", "app", random_pod::random_pod(rng)), rng.u32(minors.clone()))
        }));
        let answers = batch.into_par_iter().map(|(workload, minor)| {
            let failed = LEVELS.iter().map(|it| admission::failed(server, &workload, *it, minor));
            let failed = failed.collect::<Result<Option<_>>>().map_err(|it| it.to_string())?;
            Ok(failed.map(|failed| Judged { workload, minor, failed }))
        });
        let answers = answers.collect::<std::result::Result<Vec<_>, String>>()?;
        invalid += answers.iter().filter(|it| it.is_none()).count();
        valid.extend(answers.into_iter().flatten());
        if invalid > count {
            return Err("most of the random pods are invalid".into());
        }
    }
    let pods = valid.iter().filter(|it| it.workload["kind"] == "Pod").count();
    println!("Pods: {pods} alone, {} in workloads, {invalid} invalid and left out", count - pods);
    Ok(valid)
}

fn tally(all: &[Judged]) -> Result<Tally> {
    let mut tally = Tally::default();
    for Judged { workload, minor, failed } in all {
        let broken = broken(workload, *minor)?;
        for (level, failed) in LEVELS.into_iter().zip(failed) {
            let checked = broken.iter().filter(|control| match level {
                Level::Restricted => !REPLACED.contains(&control.id),
                _ => control.level == level,
            });
            let predicted = Checks::from_iter(checked.map(|control| control.id));
            tally.asked += 1;
            tally.approved += usize::from(failed.is_empty());
            if predicted != *failed {
                let verdicts = format!("  server: {failed:?}\n  permatrix: {predicted:?}");
                tally.disagreements.push(format!("{level} of 1.{minor}: {workload}\n{verdicts}"));
            }
        }
    }
    Ok(tally)
}

/// permatrix's answer.
fn broken(workload: &Json, minor: u32) -> Result<Vec<&'static Control>> {
    let source = manifests(workload.to_string());
    let mut release = Release::new(&source);
    release.settings.kube_version = Some(format!("v1.{minor}.0"));
    let mut pods = Renderer::new(&release).replay::<PodObjects>(&Witness::default(), PODS)?.objects;
    // The server fills in these host ports when it gets a pod, and so cannot see them in a template.
    let is_seen = |detail: &str| workload["kind"] == "Pod" || detail != THROUGH_HOST_NETWORK;
    let mut broken = Vec::new();
    for (fact, grounds) in pods.facts() {
        let PodTrait::Breaks(control, detail) = fact.what else { continue };
        if !grounds.when.is_true() {
            return Err(format!("permatrix is not sure of {}: {workload}", control.id).into());
        }
        broken.extend(is_seen(&detail).then_some(control));
    }
    Ok(broken)
}

/// Whether the server found each control broken by some pods and kept by others.
fn covers_all_controls(all: &[Judged]) -> bool {
    let controls = CONTROLS.iter().map(|it| it.id).filter(|id| !TOO_NEW.contains(id));
    let breaks = |pod: &Judged, id| pod.failed.iter().any(|checks| checks.contains(id));
    let counts = controls.map(|id| (id, all.iter().filter(|pod| breaks(pod, id)).count()));
    let mut is_covered = true;
    for (id, count) in BTreeMap::from_iter(counts) {
        println!("  {id}: {count} break it, {} keep it", all.len() - count);
        if count == 0 || count == all.len() {
            println!("  {id}: the answers are too one-sided");
            is_covered = false;
        }
    }
    is_covered
}
