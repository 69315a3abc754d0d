//! Rules for what runs pods, scales them and protects them.

use super::selectors::selector_matches;
use crate::fault::FaultKind;
use crate::format;
use crate::place::Place;
use crate::report::Report;

const DEFAULT_DEADLINE_SECONDS: i64 = 600;
const HIGHEST_USER_PRIORITY: i64 = 1_000_000_000;
/// From this version on.
const SCALE_TARGETS_NEED_GROUPS: u32 = 34;
/// It becomes the value of a label.
const LONGEST_JOB_NAME: usize = 63;
/// The names of its Jobs are 11 characters longer.
const LONGEST_CRON_JOB_NAME: usize = 52;

pub fn progress_deadline(spec: &Place, report: &mut Report) {
    let (deadline, ready) = (spec.field("progressDeadlineSeconds"), spec.field("minReadySeconds"));
    match (deadline.integer(), ready.integer().unwrap_or(0)) {
        (Some(most), least) if most <= least => {
            report.must_be(&deadline, "more than minReadySeconds")
        }
        (None, DEFAULT_DEADLINE_SECONDS..) => {
            report.must_be(&ready, "less than progressDeadlineSeconds")
        }
        _ => {}
    }
}

/// None if it is unset.
fn is_none_at_all(count: &Place) -> Option<bool> {
    (!count.is_nil())
        .then(|| count.integer() == Some(0) || format::percent(count.text()) == Some(0))
}

pub fn deployment_can_roll(update: &Place, report: &mut Report) {
    let (surge, unavailable) = (update.field("maxSurge"), update.field("maxUnavailable"));
    if is_none_at_all(&surge) == Some(true) && is_none_at_all(&unavailable) == Some(true) {
        report.add(
            FaultKind::BadValue,
            &unavailable,
            Some(surge.site),
            &"cannot be 0 when maxSurge is 0",
        );
    }
}

pub fn daemon_set_can_roll(strategy: &Place, report: &mut Report) {
    let update = strategy.field("rollingUpdate");
    let (surge, unavailable) = (update.field("maxSurge"), update.field("maxUnavailable"));
    match (is_none_at_all(&surge).unwrap_or(true), is_none_at_all(&unavailable).unwrap_or(false)) {
        _ if strategy.field("type").text() == b"OnDelete" => {}
        (true, true) => report.bad(&unavailable, "cannot be 0 when maxSurge is 0"),
        (false, false) => report.bad(&surge, "must be 0 unless maxUnavailable is 0"),
        _ => {}
    }
}

/// Each claim becomes a volume of that name.
pub fn claim_names(claims: &Place, report: &mut Report) {
    for claim in claims.items() {
        claim.below("metadata.name", |name| {
            if name.is_zero() {
                report.missing(name);
            } else if !(format::LABEL.accepts)(name.text()) {
                report.must_be(name, format::LABEL.what);
            }
        });
    }
}

fn check_name_length(object: &Place, most: usize, report: &mut Report) {
    object.below("metadata.name", |name| {
        if name.text().len() > most {
            report.must_be(name, format_args!("at most {most} characters"));
        }
    });
}

pub fn cron_job_name(object: &Place, report: &mut Report) {
    check_name_length(object, LONGEST_CRON_JOB_NAME, report);
}

pub fn job_identity(job: &Place, report: &mut Report) {
    let spec = job.field("spec");
    let selector = spec.field("selector");
    if spec.field("manualSelector").is_true() {
        if selector.is_nil() {
            report.missing_because(&selector, " when manualSelector is set");
        }
        return selector_matches(&spec, report);
    }
    check_name_length(job, LONGEST_JOB_NAME, report);
    let labels = selector.field("matchLabels");
    if labels.entries().iter().any(|entry| !entry.key.ends_with(b"job-name")) {
        report.bad(&selector, "cannot be set unless manualSelector is");
    }
}

pub fn replica_bounds(spec: &Place, report: &mut Report) {
    let (least, most) = (spec.field("minReplicas"), spec.field("maxReplicas"));
    // A cluster may allow 0 with these.
    let is_outside = |it: Place| matches!(it.field("type").text(), b"Object" | b"External");
    let lowest = if spec.field("metrics").items().any(is_outside) { 0 } else { 1 };
    match least.integer() {
        Some(count) if count < lowest => report.must_be(&least, format_args!("at least {lowest}")),
        Some(count) if most.integer().is_some_and(|most| most < count) => {
            report.add(FaultKind::BadValue, &most, Some(least.site), &"is less than minReplicas");
        }
        _ => {}
    }
}

pub fn scale_target(target: &Place, report: &mut Report) {
    if report.minor < SCALE_TARGETS_NEED_GROUPS
        || target.field("kind").text() == b"ReplicationController"
    {
        return;
    }
    let version = target.field("apiVersion");
    if version.is_zero() {
        report.missing(&version);
    } else if version.text().starts_with(b"/")
        || version.text().split(|it| *it == b'/').count() != 2
    {
        report.must_be(&version, "a group and a version, such as apps/v1");
    }
}

pub fn one_budget(spec: &Place, report: &mut Report) {
    let (least, most) = (spec.field("minAvailable"), spec.field("maxUnavailable"));
    if !least.is_nil() && !most.is_nil() {
        report.add(
            FaultKind::BadValue,
            &most,
            Some(least.site),
            &"cannot be set together with minAvailable",
        );
    }
}

pub fn priority(class: &Place, report: &mut Report) {
    let value = class.field("value");
    class.below("metadata.name", |name| match name.text() {
        b"system-node-critical" | b"system-cluster-critical" => {}
        text if text.starts_with(b"system-") => {
            report.must_be(name, "a name that does not start with system-")
        }
        _ if value.integer().is_some_and(|value| value > HIGHEST_USER_PRIORITY) => {
            report.must_be(&value, format_args!("at most {HIGHEST_USER_PRIORITY}"));
        }
        _ => {}
    });
}
