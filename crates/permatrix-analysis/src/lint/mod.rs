//! Finds the values under which a chart crashes or prints what Kubernetes rejects, and those that do nothing.
//!
//! The tests in the templates give scenarios that take each branch and fill each empty value. Those are
//! rendered and their objects examined. A symptom becomes a finding once it is shown to be the chart's
//! fault, and a whole render bears it out.

mod case;
mod confirm;
mod definitions;
mod inputs;
mod landing;
mod links;
mod nodes;
mod observe;
mod reading;
mod rules;
mod samples;
mod scenarios;
mod search;
mod solver;
mod subject;
mod survey;
mod trials;
mod values_file;
mod workshop;

use permatrix_chart::{ChartFile, Release, UserValues};
use permatrix_explore::{Error, Options, Pins, Renderer, Result};

use crate::check::{CheckResult, Config, INEFFECTIVE_VALUE, Ignores};
use confirm::Confirmer;
use inputs::Inputs;
use subject::Subject;
use survey::Survey;
use trials::Trials;

pub use scenarios::{Coverage, MissedBranch};

/// What `lint` takes besides a release. Files are given by their names and their texts.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Further definitions of custom resources.
    pub crds: Vec<(String, String)>,
    /// The user's values files, whose keys should have an effect.
    pub values_files: Vec<(String, String)>,
    /// Asks for a [`Coverage`], and gives the scenarios that are there already.
    pub present_scenarios: Option<Vec<UserValues>>,
}

pub fn lint(
    release: &Release<'_>,
    options: &Options,
    config: &Config,
    extras: &Extras,
) -> Result<(CheckResult, Option<Coverage>)> {
    let renderer = Renderer::new(release);
    let engine = renderer
        .engine()
        .ok_or_else(|| Error::invalid("lint needs a chart, and these are plain manifests"))?;
    engine.chart().check_kube_version(release.settings.cluster_version())?;
    let subject = Subject::new(release, engine)?;
    let schemas = definitions::schemas(&subject, &extras.crds)?;
    let inputs = Inputs::new(&subject, Some((&Pins::new(&[release], options)?, options)));
    let mut trials = Trials::new(&inputs, &schemas)?;
    let survey = Survey::new(&inputs, &mut trials, options.effort)?;
    let mut confirmer =
        Confirmer { inputs: &inputs, trials: &mut trials, repertoire: &survey.repertoire };
    let (mut findings, unshown) = confirmer.confirm(survey.cases.clone())?;
    let refusal = survey::refusal(&subject);
    if let Some(error) =
        refusal.clone().filter(|_| findings.is_empty() && !survey.has_rendered(&inputs))
    {
        return Err(error.into());
    }
    let present = extras.present_scenarios.as_ref();
    let coverage =
        present.map(|it| scenarios::cover(&inputs, &mut trials, &survey.tried, it)).transpose()?;
    findings.extend(rules::dead_value::findings(&subject));
    if !extras.values_files.is_empty() && refusal.is_none() {
        findings.extend(rules::ineffective_value::findings(&subject, &extras.values_files)?);
    }

    let mut result = CheckResult {
        notes: survey.note(&subject, unshown, refusal.is_some()).into_iter().collect(),
        ..CheckResult::default()
    };
    let mut sources = subject.sources.clone();
    for (path, text) in &extras.values_files {
        let id = sources.add(ChartFile { path: path.clone(), text: text.as_str().into() });
        let own = findings
            .iter_mut()
            .filter(|it| it.rule == INEFFECTIVE_VALUE.id && it.place.location.file == *path);
        own.for_each(|it| it.place.source = id);
    }
    let mut ignores = Ignores::new(config, &sources);
    for mut finding in findings {
        finding.ignored_because = ignores.reason(&finding)?;
        result.add(finding);
    }
    Ok((CheckResult::joined([result]), coverage))
}
