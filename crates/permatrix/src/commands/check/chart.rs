//! `check` for one chart, or for plain manifests.

use std::path::Path;

use permatrix_analysis::check::{CONFIG_FILE, CheckResult, Config, Identity, Policy, Tally, check};
use permatrix_chart::{Release, Source};
use permatrix_explore::Options;

use super::SubjectArgs;
use super::base::Baseline;
use super::wording::Findings;
use crate::args::SourceArgs;
use crate::error::Result;
use crate::presets::Presets;
use crate::{output, policy};

/// The findings of all rules and of the policy.
pub fn judge(
    (release, options): (&Release<'_>, &Options),
    config: &Config,
    policy: Option<(&Policy, &Identity)>,
) -> Result<(CheckResult, Tally)> {
    let mut result = check(release, options, config)?;
    let tally =
        policy.map(|(policy, identity)| policy.judge((release, options), identity, &mut result));
    Ok((result, tally.transpose()?.unwrap_or_default()))
}

pub fn check_chart(args: &mut SubjectArgs, policy: Option<(&Policy, &Path)>) -> Result<Findings> {
    let mut presets = match &args.config {
        Some(file) => {
            let (SourceArgs { helm, release, .. }, presets) =
                (&mut args.source, Presets::of_file(file)?);
            presets.apply(helm, release, &mut args.vary);
            presets
        }
        // A chart must not narrow what a policy sees.
        None if policy.is_some() => Presets::default(),
        // A file that does not parse is refused below.
        None if Config::in_folder(&args.source.chart, &args.source.helm.load_options())
            .is_err() =>
        {
            Presets::default()
        }
        None => args.source.preset(&mut args.vary)?,
    };
    let base = args.base.as_deref().map(|it| Baseline::open(&args.source, it)).transpose()?;
    for what in base.iter().flat_map(|it| presets.drop_narrowings_since(&it.base)) {
        output::warning(format!("{what}, so faults under other values go unreported"));
    }
    let built = base.as_ref().map(Baseline::work_tree).transpose()?.flatten();
    built.iter().for_each(|it| args.source.helm.warn_of_newer_helm(it));
    let source = built.map_or_else(|| args.source.load(), Ok)?;
    let helm = &args.source.helm;
    let [old_values, values] = match &base {
        Some(base) => base.values(helm)?,
        None => [Default::default(), helm.user_values()?],
    };
    let options = args.source.options(&args.vary)?;
    let mut config = match &args.config {
        Some(file) => Config::load(file)?,
        None if args.source.no_config => Config::default(),
        None => Config::beside(&args.source.chart, &source, &helm.load_options())?,
    };
    let release = Release { source: &source, values, settings: args.source.settings() };
    args.evidence.add_to(&mut config, &release)?;
    let identity = identity(&args.source, &release);
    let (mut result, tally) =
        judge((&release, &options), &config, policy.map(|it| (it.0, &identity)))?;
    if let Some(file) = args.config.as_deref().filter(|it| is_outside(it, &args.source.chart)) {
        result.notes.extend(waivers(&result, &config, file));
    }
    let mut report = Findings { tally, ..Findings::default() };
    if let Some(base) = base {
        let file = args.config.clone().unwrap_or_else(|| args.source.chart.join(CONFIG_FILE));
        let config =
            if args.source.no_config { config.clone() } else { base.config(&file, &config) };
        let (old, old_policy) =
            (release.with_values(old_values), policy.map(|it| policy::in_base(it.1, &base.base)));
        let judge = |source: &Source| {
            Ok(judge(
                (&old.with_source(source), &options),
                &config,
                old_policy.as_ref().map(|it| (it, &identity)),
            )?
            .0)
        };
        report.known = Some(result.keep_new(&base.result(judge)));
        report.policy_changes.extend(
            policy.zip(old_policy).into_iter().flat_map(|(now, old)| now.0.changes_since(&old)),
        );
    }
    result.findings.extend(
        policy
            .iter()
            .flat_map(|(it, _)| [it.expired(), it.unused(&report.tally, Some(&identity))].concat()),
    );
    Ok(report.with(result))
}

/// A remote chart goes by the name that the user gave, since any chart can claim any name.
fn identity(args: &SourceArgs, release: &Release<'_>) -> Identity {
    let typed = args.chart.to_string_lossy();
    let is_remote = !args.chart.exists() && !typed.ends_with(".tgz");
    let (repository, name) =
        typed.rsplit_once('/').unwrap_or((args.helm.repo.as_deref().unwrap_or_default(), &typed));
    let (repository, chart) = match release.source.chart() {
        Some(_) if is_remote => (repository, name.split([':', '@']).next().unwrap_or(name)),
        own => ("", own.map_or("", |it| &it.metadata.name)),
    };
    Identity {
        chart: chart.to_owned(),
        repository: repository.to_owned(),
        release: release.settings.release.clone(),
        namespace: release.settings.namespace.clone(),
        is_manifests: release.source.chart().is_none(),
        ..Identity::default()
    }
}

fn is_outside(file: &Path, chart: &Path) -> bool {
    let both = file.canonicalize().ok().zip(chart.canonicalize().ok());
    both.is_none_or(|(file, chart)| !file.starts_with(chart))
}

/// A contract is the chart's own, so its comments can waive it. Whoever brings one from outside may not expect that.
fn waivers(result: &CheckResult, config: &Config, file: &Path) -> Vec<String> {
    let waived = result.waived_by_comments(config).map(|it| {
        format!(
            "A comment at {} waives {} of {}: {}.",
            it.place.location,
            it.rule,
            file.display(),
            it.message
        )
    });
    let mut notes = Vec::from_iter(waived);
    notes.extend((!notes.is_empty()).then(|| {
        "Nothing in a chart can waive the rules of a file given with --policy.".to_owned()
    }));
    notes
}
