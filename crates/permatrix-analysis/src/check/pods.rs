//! From what the rules have against pods to findings. It takes an exploration of its own, and so a thread.

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{
    Attempt, FixedInputs, Options, Renderer, Result, SearchLimits, SearchOutcome, WitnessSearch,
};
use permatrix_rbac::{Reach, RiskLevel};

use super::config::Config;
use super::context::excerpt;
use super::finding::{Excerpt, Finding, Rating, Severity, UncheckedLine};
use super::ignore::Ignores;
use super::novelty;
use super::rules::pods::{PodSuspect, find};
use crate::caveats::undecided_lines;
use crate::pods::{Grounded, PodExploration, open_inputs};

const LIMITS: SearchLimits = SearchLimits { attempts: 50, replays: 4 };
/// A message names no more of a workload's host paths or capabilities.
const MAX_DETAILS: usize = 8;

#[derive(Default)]
pub(super) struct PodFindings {
    pub findings: Vec<Finding>,
    pub undecided: Vec<UncheckedLine>,
    pub notes: Vec<String>,
}

pub(super) fn check(
    renderer: &Renderer<'_>,
    options: &Options,
    config: &Config,
) -> Result<PodFindings> {
    let forbidden = &config.terms.forbidden_privileges;
    let conditions = forbidden.iter().filter_map(|it| Some(it.when.as_ref()?.0.clone())).collect();
    let pods = match PodExploration::new(renderer, &Options { conditions, ..options.clone() }) {
        Ok(pods) => pods,
        Err(error) if forbidden.is_empty() => {
            return Ok(PodFindings {
                notes: vec![format!("No pod was checked: {error}")],
                ..PodFindings::default()
            });
        }
        Err(error) => return Err(error),
    };
    let fixed = (!forbidden.is_empty()).then(|| FixedInputs::new(renderer.release)).transpose()?;
    let (mut result, mut ignores) =
        (PodFindings::default(), Ignores::new(config, &pods.model.sources));
    for suspect in find(&pods, (forbidden, fixed.as_ref()))? {
        // A comment on one host path does not excuse the others.
        let mut by_excuse = BTreeMap::<_, Vec<_>>::new();
        for detail in
            suspect.details.iter().filter(|it| !pods.space.is_never(it.1.when, pods.care()))
        {
            let places = detail.1.sites.iter().map(|it| excerpt(&pods.model, *it, ""));
            let excuses = places
                .map(|it| ignores.reason_at(suspect.rule.id, &it))
                .collect::<Result<Option<Vec<_>>>>()?;
            by_excuse.entry(excuses.and_then(|mut all| all.pop())).or_default().push(detail);
        }
        for (ignored_because, details) in by_excuse {
            let grounds = Grounded::union(details.iter().map(|it| &it.1));
            match confirm(&pods, &suspect, grounds.when) {
                SearchOutcome::Found(at, ()) => {
                    result.findings.extend(
                        describe(&pods, &suspect, details, &at)
                            .map(|it| Finding { ignored_because, ..it }),
                    );
                }
                SearchOutcome::Exhausted(left) if pods.space.is_never(left, pods.care()) => {}
                _ => result.undecided.extend(grounds.sources.first().map(|it| UncheckedLine {
                    location: it.clone(),
                    reason: format!(
                        "{} is suspected here, but no values were found that show it",
                        suspect.rule.id
                    ),
                })),
            }
        }
    }
    let undecided = undecided_lines(&pods.space, &pods.model, pods.care()).into_iter();
    result.undecided.extend(undecided.map(|it| UncheckedLine {
        location: it.location,
        reason: format!("for pods, {}", it.reason),
    }));
    let open = open_inputs(&pods.space, &pods.model, pods.care());
    if let Some(first) = open.first().filter(|_| !forbidden.is_empty()) {
        result.notes.push(format!("Values that pass into pods whole, such as {}, are held to the contract at their defaults only.", first.path));
    }
    Ok(result)
}

fn confirm(pods: &PodExploration<'_>, suspect: &PodSuspect<'_>, when: Cond) -> SearchOutcome<()> {
    let bears_out = |at: &Configuration| {
        pods.replay(at).is_some_and(|rendered| {
            let mut alike = rendered.iter().filter(|it| it.0.kind == suspect.workload.kind);
            alike.any(|(_, it)| {
                suspect
                    .control
                    .map_or(!it.borrowed.is_empty(), |control| it.breaches.contains_key(control))
            })
        })
    };
    WitnessSearch::new(&pods.space, LIMITS).find(when, |at| match pods.model.failure_at(at) {
        Some(failure) => Attempt::Obstacle(failure.when.surely()),
        None if bears_out(at) => Attempt::Shown(()),
        None => Attempt::Refuted,
    })
}

fn describe(
    pods: &PodExploration<'_>,
    suspect: &PodSuspect<'_>,
    mut details: Vec<&(String, Grounded)>,
    at: &Configuration,
) -> Option<Finding> {
    let PodSuspect { rule, level, workload, deed, remark, .. } = suspect;
    let (space, model) = (&pods.space, &pods.model);
    let cause = format!(
        "{} {}",
        workload.kind,
        Vec::from_iter(details.iter().map(|it| it.0.as_str())).join(", ")
    );
    let shown = details.iter().filter(|it| it.1.when.possibly().holds(at)).count();
    details.sort_by_key(|it| !it.1.when.possibly().holds(at));
    let named = |part: &[&(String, Grounded)]| {
        let names = part.iter().take(MAX_DETAILS).map(|it| it.0.clone());
        Vec::from_iter(names.chain(
            (part.len() > MAX_DETAILS).then(|| format!("{} more", part.len() - MAX_DETAILS)),
        ))
        .join(", ")
    };
    let (here, elsewhere) = details.split_at(shown);
    let others = if elsewhere.is_empty() {
        String::new()
    } else {
        format!("; under other values {}", named(elsewhere))
    };
    let mut places = Vec::<Excerpt>::new();
    for site in details.iter().flat_map(|it| &it.1.sites) {
        for place in [
            excerpt(model, *site, ""),
            excerpt(model, model.outermost(*site), "included from here"),
        ] {
            places.extend(
                places.iter().all(|known| known.location != place.location).then_some(place),
            );
        }
    }
    let (place, related) = places.split_first()?;
    let when = Cond::any(details.iter().map(|it| it.1.when));
    Some(Finding {
        rule: rule.id,
        severity: match level {
            None if when.surely().holds(at) => Severity::Error,
            Some(level) if *level < RiskLevel::High => Severity::Note,
            _ => Severity::Warning,
        },
        message: format!("{workload} {deed} ({}{others}){remark}", named(here)),
        when_text: space.phrase(when.possibly(), pods.care()).to_string(),
        by_default: at.is_empty(),
        witness: space.witness(at).args(),
        exact: when.possibly() == when.surely(),
        fix: rule.fix.into(),
        diff: None,
        risk: level.map(|level| Rating { level, reach: Reach::ClusterWide }),
        fingerprint: novelty::fingerprint(rule.id, place, &cause),
        ignored_because: None,
        release: None,
        place: place.clone(),
        related: related.into(),
    })
}
