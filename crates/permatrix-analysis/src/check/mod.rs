//! Finds the values under which a chart's RBAC is broken or dangerous.
//!
//! Each rule looks at all configurations at once and names suspects. A suspect becomes a
//! [`Finding`] once a configuration is found that shows it, and rendering that one bears it out.

mod api_history;
mod archives;
mod audit;
mod broken_yaml;
mod config;
mod confirm;
mod context;
mod contract;
mod contrived;
mod documented;
mod finding;
mod ignore;
mod novelty;
mod pods;
mod policy;
mod releases;
mod replay;
mod rules;
mod scalar;
mod settings_file;
mod suspect;
mod variations;
mod vocabulary;

use permatrix_chart::{LoadOptions, Release, alongside};
use permatrix_explore::{FixedInputs, Options, Renderer, Result, explore_with};
use permatrix_objects::{Interest, Word};
use permatrix_rbac::PERMISSIONS_AND_WORKLOADS;
use permatrix_rbac::needs::signs_in;

use crate::permissions::holders::Holders;
use crate::permissions::{PermissionModel, Permissions};
use crate::texts::written_texts;
use confirm::Confirmer;
use context::Context;
use contract::Contract;

pub use audit::AuditUsage;
pub use config::{CONFIG_FILE, Config, Ignore};
pub use contract::{Needs, Terms, starting_contract};
pub use finding::{Excerpt, Finding, Rating, Severity, UncheckedLine};
pub use policy::{Identity, POLICY_FILE, Policy, STARTING_POLICY, Tally, with_exceptions};
pub use releases::ReleasePlace;
pub use rules::{Rule, rule, rules};

pub(crate) use broken_yaml::Clues;
pub(crate) use ignore::Ignores;
pub(crate) use rules::invalid_object::RULE as INVALID_OBJECT;
pub(crate) use rules::lint::{DANGLING_REFERENCE, DEAD_VALUE, INEFFECTIVE_VALUE};
pub(crate) use rules::render_failure::RULE as RENDER_FAILURE;

#[doc(hidden)]
pub use crate::released::in_check::*;

const INTEREST: Interest = Interest { reads_crds: true, ..PERMISSIONS_AND_WORKLOADS };

/// What [`check`] found. It holds no conditions, so it outlives the next exploration.
#[derive(Clone, Debug, Default)]
pub struct CheckResult {
    /// The most severe first, and then by file and line.
    pub findings: Vec<Finding>,
    /// Each has the reason in [`Finding::ignored_because`].
    pub ignored: Vec<Finding>,
    /// Where there may be more than was found.
    pub undecided: Vec<UncheckedLine>,
    /// What the audit logs cover, and what the contract could not be held against.
    pub notes: Vec<String>,
}

pub fn check(release: &Release<'_>, options: &Options, config: &Config) -> Result<CheckResult> {
    let load_options = LoadOptions { helm: release.settings.helm, ..LoadOptions::default() };
    // What a program needs cannot be shared out among several charts, so they then stay unread.
    let is_about_one = config.is_about_one_chart();
    let (charts, rest) =
        if is_about_one { None } else { release.source.unpacked(&load_options) }.unzip();
    let mut result =
        check_one(&release.with_source(rest.as_ref().unwrap_or(release.source)), options, config)?;
    for (name, chart) in charts.iter().flatten() {
        result.add_archive((name, chart), release, options, config)?;
    }
    result.sort();
    Ok(result)
}

fn check_one(release: &Release<'_>, options: &Options, config: &Config) -> Result<CheckResult> {
    let renderer = Renderer::new(release);
    let (pods, result) = alongside(
        || pods::check(&renderer, options, config),
        || check_permissions(&renderer, options, config),
    )?;
    let (mut result, pods) = (result?, pods?);
    pods.findings.into_iter().for_each(|finding| result.add(finding));
    let is_new = |doubt: &UncheckedLine| {
        result.undecided.iter().all(|known| known.location != doubt.location)
    };
    result.undecided.extend(Vec::from_iter(pods.undecided.into_iter().filter(is_new)));
    result.notes.extend(pods.notes);
    Ok(result)
}

fn check_permissions<'r>(
    renderer: &'r Renderer<'r>,
    options: &Options,
    config: &Config,
) -> Result<CheckResult> {
    let (release, mut options) = (renderer.release, options.clone());
    if options.pin.is_empty() {
        options.vary.extend(variations::untested_toggles(release));
    }
    let texts = written_texts(release).unwrap_or_default();
    if !options.is_namespace_given {
        options.conditions.extend(variations::namespace_test(&texts));
    }
    let manifests = release.source.files().iter().map(|(_, text)| text);
    let signs = signs_in(texts.iter().map(|(_, text)| text).chain(manifests).map(|text| &text[..]));
    let interest = Interest { signs, ..INTEREST };
    options.conditions.extend(config.terms.conditions());
    let principal_names = config.terms.principal_names(release, &options)?;
    let explore = |options: &Options| explore_with::<Permissions>(&[renderer], &interest, options);
    let mut exploration = explore(&options)?;
    let (space, model) = (&exploration.space, &exploration.models[0]);
    let forbidden_names = config.terms.forbidden_names(space, model);
    options.is_patient = config.terms.has_clauses() && unknown_accounts(model).next().is_some();
    if options.is_patient || !forbidden_names.is_empty() {
        options.vary.extend(forbidden_names);
        exploration = explore(&options)?;
    }
    let model = &exploration.models[0];
    let holders = Holders::new(&exploration.space, model);
    let fixed = || FixedInputs::new(release);
    let contract =
        Contract::new(&config.terms, principal_names, &holders, fixed, &exploration.space, model)?;
    let context = Context::new(renderer, &config.enable, &exploration, &holders, &contract);
    let varied = options.vary.iter().map(|it| &it.path).collect();
    let confirmer = Confirmer::new(&context, signs, varied);
    let (mut findings, undecided) =
        confirmer.confirm(&rules::suspects(&context, config.is_declared))?;
    if findings.is_empty() {
        model.check_renders(&model.scope([]))?;
    }
    findings.extend(rules::unread::findings(release, &model.sources));

    let mut result = CheckResult { undecided, ..CheckResult::default() };
    result.notes = [contract.notes(model), rules::notes(&context)].concat();
    result.undecided.extend(unknown_accounts(model).chain(context.unread_scripts()));
    let undecided = model.undecided.iter();
    result.undecided.extend(
        undecided
            .map(|it| UncheckedLine { location: model.locate(it.site), reason: it.reason.clone() }),
    );
    let mut ignores = ignore::Ignores::new(config, &model.sources);
    for mut finding in findings {
        finding.ignored_because = ignores.reason(&finding)?;
        result.add(finding);
    }
    Ok(result)
}

fn unknown_accounts(model: &PermissionModel) -> impl Iterator<Item = UncheckedLine> {
    let workloads = model.objects.workloads.iter();
    let unknown = workloads.filter(|it| it.service_account.words.iter().any(Word::is_undecided));
    unknown.map(|workload| UncheckedLine {
        location: model.locate(workload.service_account.site),
        reason: format!(
            "under some values the account of this {} could not be worked out, so nothing is checked for it there; in a contract, name it by `subject`",
            workload.meta.kind.text
        ),
    })
}

impl CheckResult {
    pub(crate) fn add(&mut self, finding: Finding) {
        match finding.ignored_because {
            Some(_) => self.ignored.push(finding),
            None => self.findings.push(finding),
        }
    }

    fn sort(&mut self) {
        for findings in [&mut self.findings, &mut self.ignored] {
            findings.sort_by(|left, right| left.order().cmp(&right.order()));
        }
    }

    /// The findings of a configuration's own entries that a comment in the chart waived.
    pub fn waived_by_comments<'r>(
        &'r self,
        config: &'r Config,
    ) -> impl Iterator<Item = &'r Finding> {
        self.ignored.iter().filter(|it| {
            let is_own = rules::OF_CONTRACT.contains(&it.rule)
                || config.enable.iter().any(|id| id == it.rule);
            is_own && ignore::configured(config, it.rule, &it.place).is_none()
        })
    }

    /// Drops the findings that `base` has too, and gives their number.
    pub fn keep_new(&mut self, base: &CheckResult) -> usize {
        let before = self.findings.len();
        novelty::keep_new(&mut self.findings, &base.findings);
        before - self.findings.len()
    }
}
