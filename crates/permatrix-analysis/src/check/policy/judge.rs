//! Holds one release against a policy.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::Release;
use permatrix_cond::Cond;
use permatrix_explore::{Location, Options};
use permatrix_rbac::{Permission, RISKS};

use super::Policy;
use super::entry::{Entry, Matter};
use super::exceptions::{Tally, for_finding, for_offence};
use super::facts::{Deed, Fact, facts};
use super::matching::{Identity, Offence};
use crate::analyze::{AnalysisError, ChartAnalysis, PodDetail};
use crate::check::CheckResult;
use crate::check::contract::ClauseScope;
use crate::check::finding::{Excerpt, Finding, Severity};
use crate::check::rules::{policy, unread};
use crate::rule_text::in_words;
use crate::unread::Weight;

/// The offences that one finding speaks of.
struct Breach<'a> {
    fact: &'a Fact,
    offence: Offence,
    permissions: Vec<Permission>,
    when: Cond,
}

impl Policy {
    /// Adds the breaches to what the other rules found, and applies the exceptions to all of it.
    pub fn judge(
        &self,
        (release, options): (&Release<'_>, &Options),
        identity: &Identity,
        result: &mut CheckResult,
    ) -> Result<Tally, AnalysisError> {
        let (mut tally, mut options) = (Tally::default(), options.clone());
        options.conditions.extend(self.prohibitions().filter_map(|it| it.when.clone()));
        let with_paths = self.prohibitions().any(|it| matches!(it.matter, Matter::Path(_)));
        let judges_pods = self.prohibitions().any(Entry::is_about_pods);
        let needs_pods =
            judges_pods || self.entries.iter().any(|it| it.audience.workload.is_some());
        let detail = if needs_pods { PodDetail::Accounts } else { PodDetail::Nothing };
        let analysis = ChartAnalysis::with_pods(release, &options, &[], detail)?;
        let facts =
            facts((&analysis, &options), with_paths, result.findings.iter().chain(&result.ignored));
        let mut found = CheckResult::default();
        for prohibition in self.prohibitions() {
            for (exception, breach) in self.breaches(prohibition, &facts, &analysis, identity) {
                let excuse = exception.map(|index| tally.used(index, &self.entries[index]));
                let finding = breach.finding(prohibition, &analysis);
                if excuse.is_none() {
                    let Breach { fact, offence, permissions, .. } = &breach;
                    tally.wanted.extend(for_offence(identity, fact, offence, permissions));
                }
                found.add(Finding { ignored_because: excuse, ..finding });
            }
        }
        if self.prohibitions().next().is_some() {
            let doubts = doubts(&analysis, judges_pods, result);
            result.findings.extend(doubts);
            let open = analysis.open_inputs().map(|it| it.path.to_string());
            let open = Vec::from_iter(BTreeSet::from_iter(open)).join(", ");
            result.notes.extend(
                (!open.is_empty())
                    .then(|| format!("The policy cannot judge what may be put into {open}.")),
            );
        }
        tally.absorb(self.excuse(identity, result));
        *result = CheckResult::joined([std::mem::take(result), found]);
        Ok(tally)
    }

    /// Applies the exceptions for rules and risks to the findings of the other rules.
    pub fn excuse(&self, identity: &Identity, result: &mut CheckResult) -> Tally {
        let mut tally = Tally::default();
        for mut finding in std::mem::take(&mut result.findings) {
            let identity = identity.narrowed(&finding.place.location.file, None);
            let covers = |entry: &Entry| {
                matches!(entry.matter, Matter::Rule(id) | Matter::Risk(id) if id == finding.rule)
                    && entry.message.as_ref().is_none_or(|it| finding.message.contains(it))
                    && entry.audience.subject.is_none()
                    && entry.audience.workload.is_none()
                    && entry.scope != ClauseScope::OwnNamespace
                    && entry.is_for(&identity)
            };
            finding.ignored_because =
                self.exceptions().find(|it| covers(it.1)).map(|(index, it)| tally.used(index, it));
            if finding.severity == Severity::Error && finding.ignored_because.is_none() {
                tally.wanted.insert(for_finding(&identity, &finding));
            }
            result.add(finding);
        }
        tally
    }

    /// Each with the exception that covers it. One rule of a role, for one holder, is one breach.
    fn breaches<'f>(
        &self,
        prohibition: &Entry,
        facts: &'f [Fact],
        analysis: &ChartAnalysis<'_>,
        identity: &Identity,
    ) -> Vec<(Option<usize>, Breach<'f>)> {
        let applies = prohibition
            .when
            .as_ref()
            .map_or(Cond::TRUE, |it| it.evaluate(&analysis.space, &analysis.fixed));
        let mut breaches = BTreeMap::new();
        for fact in facts {
            for offence in prohibition.offences(fact) {
                let when = fact.when & applies;
                if !prohibition.is_about(fact, identity)
                    || analysis.space.is_never(when, analysis.pod_care())
                {
                    continue;
                }
                let exception = self
                    .exceptions()
                    .find(|(_, it)| it.is_about(fact, identity) && it.covers(&offence, fact));
                let (held, words) = match (&offence, &fact.deed) {
                    (Offence::Action(held), _) | (_, Deed::Permission(held)) => {
                        (Some(held.clone()), format!("{:?}", held.namespace))
                    }
                    (_, Deed::Path(target, _)) => (None, target.to_string()),
                    (_, Deed::Privilege(_, words) | Deed::Other(words)) => (None, words.clone()),
                };
                let risk = if let Offence::Risk(id, _) = offence { id } else { "" };
                let location =
                    Some(&fact.location).filter(|_| !matches!(offence, Offence::Path(_)));
                let key = (exception.map(|it| it.0), location, &fact.subject, risk, words);
                let breach = breaches.entry(key).or_insert(Breach {
                    fact,
                    offence,
                    permissions: Vec::new(),
                    when,
                });
                breach.permissions.extend(held);
                breach.when |= when;
            }
        }
        breaches.into_iter().map(|(key, breach)| (key.0, breach)).collect()
    }
}

impl Entry {
    fn is_about_pods(&self) -> bool {
        match self.matter {
            Matter::Actions(_) => self.audience.workload.is_some(),
            Matter::Risk(id) => {
                RISKS.iter().all(|it| it.id != id) || self.audience.workload.is_some()
            }
            _ => true,
        }
    }
}

impl Breach<'_> {
    fn finding(&self, prohibition: &Entry, analysis: &ChartAnalysis<'_>) -> Finding {
        let subject = self.fact.subject.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut steps = String::new();
        let words = match &self.fact.deed {
            Deed::Permission(held) => {
                let place =
                    held.namespace.as_ref().map_or("cluster-wide".into(), |it| format!("in {it}"));
                format!("{subject} is granted {} {place}", in_words(&self.permissions))
            }
            Deed::Path(target, through) => {
                steps = format!(" through {through}");
                format!("{subject} can reach {target}")
            }
            Deed::Privilege(_, words) | Deed::Other(words) => words.clone(),
        };
        let risk = if let Offence::Risk(id, _) = self.offence {
            format!(" as {id}")
        } else {
            String::new()
        };
        let message =
            format!("{words}{steps}, which the policy forbids{risk} ({})", prohibition.citation());
        let cause = format!("{words}{risk} {}", prohibition.text);
        let finding = Finding::plain(
            policy::BREACH,
            Severity::Error,
            excerpt(analysis, &self.fact.location),
            message,
            &cause,
        );
        conditional(finding, self.when, analysis)
    }
}

fn excerpt(analysis: &ChartAnalysis<'_>, location: &Location) -> Excerpt {
    let file =
        analysis.model.sources.iter().find(|it| it.path == location.file).map(|it| it.text.text());
    let line =
        file.as_ref().and_then(|it| it.lines().nth((location.line as usize).checked_sub(1)?));
    Excerpt {
        excerpt: line.unwrap_or_default().chars().take(200).collect(),
        ..Excerpt::bare(location.clone())
    }
}

fn conditional(finding: Finding, when: Cond, analysis: &ChartAnalysis<'_>) -> Finding {
    let verdict = analysis.pod_verdict(when, analysis.pod_care());
    let witness = analysis.simplest_args(when.possibly()).unwrap_or_default();
    Finding {
        when_text: verdict.when_text,
        by_default: verdict.by_default,
        exact: verdict.exact,
        witness,
        ..finding
    }
}

/// What may hide a breach. `result` has the findings of the other rules.
fn doubts(analysis: &ChartAnalysis<'_>, with_pods: bool, result: &CheckResult) -> Vec<Finding> {
    let model = &analysis.model;
    let lines =
        model.undecided.iter().map(|it| (model.locate(it.site), it.reason.clone(), it.when));
    let of_pods = analysis.pods.iter().filter(|_| with_pods).flat_map(|it| it.undecided.clone());
    let outside = analysis.outside_roles().into_iter().map(|binding| {
        let bound =
            model.facts.outside_roles().filter(|it| model.locate(it.1.site) == binding.location);
        let when = Cond::any(bound.map(|it| it.1.when));
        (binding.location, format!("{} is bound, and its rules are not known", binding.role), when)
    });
    // The chart may have ignored the finding that says so.
    let is_reported = |at: &Location| {
        result.findings.iter().any(|it| it.rule == unread::RULE.id && it.place.location == *at)
    };
    let unread = analysis
        .unread
        .iter()
        .filter(|it| it.weight == Weight::Present && !is_reported(&it.location));
    let unread = unread.map(|it| (it.location.clone(), it.to_string(), Cond::TRUE));
    let mut by_line = BTreeMap::new();
    for (location, reason, when) in lines.chain(of_pods).chain(outside).chain(unread) {
        by_line.entry(location).or_insert((reason, when)).1 |= when;
    }
    let finding = |(location, (reason, when)): (Location, (String, Cond))| {
        let severity = if when.possibly().holds(&analysis.usual) {
            Severity::Error
        } else {
            Severity::Warning
        };
        let message = format!("a breach of the policy cannot be ruled out: {reason}");
        conditional(
            Finding::plain(policy::UNDECIDED, severity, Excerpt::bare(location), message, &reason),
            when,
            analysis,
        )
    };
    by_line
        .into_iter()
        .filter(|it| !analysis.space.is_never(it.1.1, analysis.pod_care()))
        .map(finding)
        .collect()
}
