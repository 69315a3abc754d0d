//! From symptoms to findings: the simplest scenario for each cause, its verdict, and a whole render that bears it out.

use std::collections::BTreeMap;
use std::sync::Arc;

use permatrix_chart::Error as ChartError;
use permatrix_explore::{Result, render};
use permatrix_template::FailureKind;
use permatrix_value::Site;
use rustc_hash::FxHashMap;

use super::case::Case;
use super::inputs::{Choice, Inputs, Scenario};
use super::observe::{Observation, Observer, Sign};
use super::rules::dangling_reference::{self, Repertoire};
use super::rules::{invalid_object, render_failure};
use super::samples::Style;
use super::trials::Trials;
use crate::check::{DANGLING_REFERENCE, Finding, INVALID_OBJECT, RENDER_FAILURE, Severity};

/// How many scenarios are judged for one cause.
const MAX_ATTEMPTS: usize = 4;
/// A scenario with more choices is a combination, most of which play no part.
const SMALL: usize = 2;
/// How many lines apart two symptoms of one misplaced block may be.
const NEARBY: u32 = 4;

enum Replay {
    Rendered(Vec<Arc<Observation>>),
    Crashed,
    Refused,
}

pub(super) struct Confirmer<'a, 't> {
    pub inputs: &'a Inputs<'a>,
    pub trials: &'a mut Trials<'t>,
    pub repertoire: &'a Repertoire,
}

impl Confirmer<'_, '_> {
    /// The findings, and how many causes no whole render showed.
    pub fn confirm(&mut self, cases: Vec<Case>) -> Result<(Vec<Finding>, usize)> {
        let inputs = self.inputs;
        let mut groups = BTreeMap::<(Site, String), Vec<Case>>::new();
        for case in cases {
            groups.entry((case.symptom.site, case.symptom.cause.clone())).or_default().push(case);
        }
        let (mut shown, mut unshown) = (Vec::<(Case, Severity)>::new(), 0);
        let mut replays = FxHashMap::default();
        for mut group in groups.into_values() {
            group.sort_by_cached_key(|it| (weight(inputs, &it.scenario), it.file));
            let likely = group.into_iter().filter(|it| match it.symptom.sign {
                Sign::Dangling { .. } => dangling_reference::judge(it, inputs).is_some(),
                _ => !invalid_object::is_brought_along(it, inputs),
            });
            let mut judged = Vec::new();
            for case in likely.take(MAX_ATTEMPTS) {
                // What holds a simpler scenario tells nothing new.
                if judged.iter().all(|it: &(Case, _)| !is_within(&it.0.scenario, &case.scenario)) {
                    let mut case = self.shrunk(case)?;
                    let severity = self.judge(&mut case)?;
                    judged.push((case, severity));
                }
            }
            judged.sort_by_key(|it| std::cmp::Reverse(it.1));
            let mut suspected = judged
                .into_iter()
                .filter_map(|(case, severity)| Some((case, severity?)))
                .peekable();
            let is_suspected = suspected.peek().is_some();
            let found = suspected.find(|(case, _)| {
                let replay = replays
                    .entry(case.scenario.clone())
                    .or_insert_with(|| self.replay(&case.scenario));
                self.bears_out(replay, case)
            });
            unshown += usize::from(is_suspected && found.is_none());
            shown.extend(found);
        }
        Ok((self.findings(shown), unshown))
    }

    fn judge(&mut self, case: &mut Case) -> Result<Option<Severity>> {
        let severity = match case.symptom.sign {
            Sign::Crash { .. } | Sign::BrokenYaml => {
                render_failure::judge(case, self.inputs, self.trials)?
            }
            Sign::Invalid { .. } => invalid_object::judge(case, self.inputs, self.trials)?,
            Sign::Dangling { .. } => dangling_reference::judge(case, self.inputs),
        };
        let subject = self.inputs.subject;
        // Nobody can know of a value that the chart names nowhere, and a subchart is not this chart's to change.
        let is_hidden = case.scenario.keys().any(|it| !self.inputs.is_documented(*it));
        let is_doubtful = is_hidden
            || !subject.is_own(case.symptom.site.file)
            || severity == Some(Severity::Error) && self.needs_a_component_off(case)?;
        let most = if is_doubtful { Severity::Warning } else { Severity::Error };
        Ok(severity.map(|it| it.min(most)))
    }

    /// Whether it takes a value of a component that is off, and goes away once that is on.
    fn needs_a_component_off(&mut self, case: &Case) -> Result<bool> {
        let mut scenario = self.inputs.idle_components(&case.scenario);
        if scenario.is_empty() {
            return Ok(false);
        }
        scenario.extend(&case.scenario);
        Ok(self.same_under(case, scenario)?.is_none())
    }

    /// Drops the choices that the symptom can do without, many at once where it can.
    fn shrunk(&mut self, mut case: Case) -> Result<Case> {
        let mut size = if case.scenario.len() > SMALL {
            case.scenario.len().div_ceil(2)
        } else {
            usize::from(case.scenario.len() > 1)
        };
        while size > 0 {
            for dropped in Vec::from_iter(case.scenario.keys().copied()).rchunks(size) {
                let kept = case.scenario.iter().filter(|it| !dropped.contains(it.0));
                if let Some(smaller) =
                    self.same_under(&case, kept.map(|it| (*it.0, *it.1)).collect())?
                {
                    case = smaller;
                }
            }
            size = if size == 1 { 0 } else { size.min(case.scenario.len()).div_ceil(2) };
        }
        Ok(case)
    }

    fn same_under(&mut self, case: &Case, scenario: Scenario) -> Result<Option<Case>> {
        let own = self.trials.observe(self.inputs, case.file, &scenario, Style::Usual)?;
        let is_failure = matches!(case.symptom.sign, Sign::Crash { .. } | Sign::BrokenYaml);
        let mut symptoms = own.symptoms.clone();
        let is_dangling = matches!(case.symptom.sign, Sign::Dangling { .. });
        if is_dangling && !own.objects.is_empty()
            || symptoms.iter().any(|it| it.is_like(&case.symptom))
        {
            let all = self.trials.observe_all(self.inputs, &scenario)?;
            if all.iter().any(|it| it.fails && (!is_failure || it.symptoms.is_empty())) {
                return Ok(None);
            }
            symptoms.extend(
                is_dangling
                    .then(|| self.repertoire.symptoms(&all))
                    .into_iter()
                    .flatten()
                    .map(|it| it.1),
            );
        }
        Ok(symptoms.into_iter().find(|it| it.is_like(&case.symptom)).map(|symptom| Case {
            file: case.file,
            scenario,
            symptom,
        }))
    }

    /// Renders the witness as Helm would, from its flags.
    fn replay(&self, scenario: &Scenario) -> Replay {
        let subject = self.inputs.subject;
        let release = self.inputs.witness(scenario, Style::Usual).applied_to(subject.release);
        match release.and_then(|it| render(subject.engine, &it)) {
            Ok((rendered, _)) => {
                let observer = Observer {
                    subject,
                    schemas: self.trials.schemas,
                    sources: &rendered.sources,
                    seeks_marks: false,
                };
                Replay::Rendered(
                    rendered
                        .files
                        .iter()
                        .map(|it| Arc::new(observer.output(it, &rendered.record)))
                        .collect(),
                )
            }
            Err(ChartError::Template(error)) if error.kind == FailureKind::Crash => Replay::Crashed,
            Err(_) => Replay::Refused,
        }
    }

    fn bears_out(&self, replay: &Replay, case: &Case) -> bool {
        let is_like = |it: &_| case.symptom.is_like(it);
        match (replay, &case.symptom.sign) {
            (Replay::Crashed, Sign::Crash { .. }) => true,
            (Replay::Rendered(files), Sign::BrokenYaml) => {
                files.iter().any(|it| it.symptoms.iter().any(is_like))
            }
            (Replay::Rendered(files), _) if files.iter().any(|it| it.fails) => false,
            (Replay::Rendered(files), Sign::Dangling { .. }) => {
                self.repertoire.symptoms(files).iter().any(|it| is_like(&it.1))
            }
            (Replay::Rendered(files), _) => files.iter().any(|it| it.symptoms.iter().any(is_like)),
            _ => false,
        }
    }

    /// Symptoms with one cause become one finding, with the others as related lines.
    fn findings(&self, mut shown: Vec<(Case, Severity)>) -> Vec<Finding> {
        shown.sort_by_cached_key(|(case, severity)| {
            (std::cmp::Reverse(*severity), case.scenario.len())
        });
        let mut causes = Vec::<(Case, Severity)>::new();
        for (case, severity) in shown {
            match causes.iter_mut().find(|it| has_same_cause(&it.0, &case)) {
                Some((first, _)) => {
                    first.symptom.related.push((case.symptom.site, "shows here too"))
                }
                None => causes.push((case, severity)),
            }
        }
        causes.iter().map(|(case, severity)| self.finding(case, *severity)).collect()
    }

    fn finding(&self, Case { scenario, symptom, .. }: &Case, severity: Severity) -> Finding {
        let subject = self.inputs.subject;
        let rule = match symptom.sign {
            Sign::Crash { .. } | Sign::BrokenYaml => RENDER_FAILURE,
            Sign::Invalid { .. } => INVALID_OBJECT,
            Sign::Dangling { .. } => DANGLING_REFERENCE,
        };
        let mut related = symptom.related.clone();
        related.retain(|it| it.0 != symptom.site);
        related.dedup_by_key(|it| it.0);
        Finding {
            related: related.iter().map(|(site, label)| subject.excerpt(*site, label)).collect(),
            when_text: self.inputs.phrase(scenario),
            by_default: scenario.is_empty(),
            witness: self.inputs.witness(scenario, Style::Usual).args(),
            ..Finding::plain(
                rule,
                severity,
                subject.excerpt(symptom.site, ""),
                symptom.message.clone(),
                &symptom.cause,
            )
        }
    }
}

fn is_within(small: &Scenario, large: &Scenario) -> bool {
    small.iter().all(|(input, choice)| large.get(input) == Some(choice))
}

/// Likely scenarios come first.
fn weight(inputs: &Inputs, scenario: &Scenario) -> usize {
    let weights = inputs.chosen(scenario).map(|(_, choice)| match choice {
        Choice::Odd(_) => 40,
        Choice::Filled => 3,
        Choice::Literal(value) if *value == false => 5,
        _ => 2,
    });
    weights.sum()
}

fn has_same_cause(first: &Case, other: &Case) -> bool {
    let (one, two) = (&first.symptom, &other.symptom);
    match (&one.sign, &two.sign) {
        // The parser stops at another line when more is printed before it.
        (Sign::BrokenYaml, Sign::BrokenYaml) => {
            first.file == other.file && is_within(&first.scenario, &other.scenario)
        }
        (Sign::Dangling { .. }, Sign::Dangling { .. }) => {
            one.related.first() == two.related.first()
                && is_within(&first.scenario, &other.scenario)
        }
        // A block in the wrong place has many wrong keys, and leaves others missing.
        (Sign::Invalid { .. }, Sign::Invalid { .. }) => {
            one.site == two.site
                || first.scenario == other.scenario
                    && one.site.file == two.site.file
                    && one.site.line.abs_diff(two.site.line) <= NEARBY
        }
        _ => false,
    }
}
