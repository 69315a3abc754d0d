//! Finds the values under which a chart's RBAC is broken or dangerous.
//!
//! Each rule looks at all configurations at once and names suspects. A suspect becomes a
//! [`Finding`] once a configuration is found that shows it, and rendering that one bears it out.

mod api_history;
mod archives;
mod broken_yaml;
mod config;
mod confirm;
mod context;
mod contract;
mod contrived;
mod finding;
mod habits;
mod ignore;
mod links;
mod novelty;
mod offer;
mod replay;
mod rules;
mod suspect;
mod vocabulary;

use permatrix_chart::LoadOptions;
use permatrix_explore::ValuesPath;
use permatrix_rbac::Word;
use permatrix_value::Value;

use crate::condition::Fixed;
use crate::error::Result;
use crate::explore::{Breadth, Options, Side, explore_with};
use crate::holders::Holders;
use crate::scenario::Variation;
use crate::source::Source;
use crate::world::World;
use confirm::Confirmer;
use context::Context;
use contract::Contract;

pub use config::{CONFIG_FILE, Config, Ignore};
pub use contract::{Needs, Terms, starting_contract};
pub use finding::{Doubt, Finding, Place, Rating, Severity};
pub use rules::{Rule, rule, rules};

/// What [`check`] found. It holds no conditions, so it outlives the next exploration.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The most severe first, and then by file and line.
    pub findings: Vec<Finding>,
    /// Each has the reason in [`Finding::ignored_because`].
    pub ignored: Vec<Finding>,
    /// Where there may be more than was found.
    pub undecided: Vec<Doubt>,
    /// What the audit logs cover, and what the contract could not be held against.
    pub notes: Vec<String>,
}

pub fn check(side: Side<'_>, options: &Options, config: &Config) -> Result<Verdict> {
    let load_options = LoadOptions { helm: options.settings.helm, ..LoadOptions::default() };
    // What a program needs cannot be shared out among several charts, so they then stay unread.
    let is_about_one = config.terms.has_clauses() || config.terms.usage.is_some();
    let (charts, rest) =
        if is_about_one { None } else { side.source.unpacked(&load_options) }.unzip();
    let mut verdict =
        check_one(Side { source: rest.as_ref().unwrap_or(side.source), ..side }, options, config)?;
    for (name, chart) in charts.iter().flatten() {
        verdict.add_archive((name, chart), side, options, config)?;
    }
    for findings in [&mut verdict.findings, &mut verdict.ignored] {
        findings.sort_by(|left, right| left.order().cmp(&right.order()));
    }
    Ok(verdict)
}

fn check_one(side: Side<'_>, options: &Options, config: &Config) -> Result<Verdict> {
    let mut options = Options { breadth: Breadth::Workloads, crds: true, ..options.clone() };
    if options.pin.is_empty() {
        options.vary.extend(untested_toggles(side));
    }
    options.conditions.extend(config.terms.conditions());
    let roster = config.terms.roster(side, &options)?;
    let engine = side.engine(&options);
    let explore = |options: &Options| explore_with(&[side], &[engine.as_ref()], options);
    let mut exploration = explore(&options)?;
    let (space, world) = (&exploration.space, &exploration.worlds[0]);
    let forbidden_names = config.terms.forbidden_names(space, world);
    options.is_patient = config.terms.has_clauses() && unknown_accounts(world).next().is_some();
    if options.is_patient || !forbidden_names.is_empty() {
        options.vary.extend(forbidden_names);
        exploration = explore(&options)?;
    }
    let world = &exploration.worlds[0];
    let holders = Holders::new(&exploration.space, world);
    let fixed = || Fixed::new(side, &options.settings);
    let contract = Contract::new(config, roster, &holders, fixed, &exploration.space, world)?;
    let context = Context::new(side, &options.settings, &exploration.space, world, &contract);
    let varied = options.vary.iter().map(|it| &it.path).collect();
    let confirmer = Confirmer::new(&context, engine.as_ref(), varied);
    let (mut findings, undecided) = confirmer.confirm(&rules::suspects(&context))?;
    if findings.is_empty() {
        world.check_renders(&world.scope([]))?;
    }
    findings.extend(rules::unread::findings(side, &options.settings, &world.sources));

    let mut verdict = Verdict { undecided, ..Verdict::default() };
    verdict.notes = [contract.notes(world), rules::notes(&context)].concat();
    verdict.undecided.extend(unknown_accounts(world));
    let undecided = world.undecided.iter();
    verdict.undecided.extend(
        undecided.map(|it| Doubt { location: world.locate(it.site), reason: it.reason.clone() }),
    );
    let mut ignores = ignore::Ignores::new(config, &world.sources);
    for mut finding in findings {
        finding.ignored_because = ignores.reason(&finding)?;
        verdict.add(finding);
    }
    Ok(verdict)
}

fn unknown_accounts(world: &World) -> impl Iterator<Item = Doubt> {
    let workloads = world.objects.workloads.iter();
    let unknown = workloads.filter(|it| it.service_account.words.iter().any(Word::is_undecided));
    unknown.map(|workload| Doubt {
        location: world.locate(workload.service_account.site),
        reason: format!(
            "under some values the account of this {} could not be worked out, so nothing is checked for it there; in a contract, name it by `subject`",
            workload.meta.kind.text
        ),
    })
}

/// The root chart's `rbac.create` has to vary even if no template tests it: that is a fault too.
fn untested_toggles(side: Side<'_>) -> Vec<Variation> {
    let Source::Chart(chart) = side.source else { return Vec::new() };
    let defaults = Value::from(chart.defaults()).to_json();
    let passed = Value::from(side.values.to_map()).to_json();
    let paths = habits::USUAL_TOGGLES.map(ValuesPath::parse).into_iter();
    let free = paths.filter(|path| {
        path.find(&defaults).is_some_and(|it| it.is_boolean()) && path.find(&passed).is_none()
    });
    free.map(|path| Variation { path, candidates: Vec::new() }).collect()
}

impl Verdict {
    fn add(&mut self, finding: Finding) {
        match finding.ignored_because {
            Some(_) => self.ignored.push(finding),
            None => self.findings.push(finding),
        }
    }

    /// Drops the findings that `base` has too, and gives their number.
    pub fn keep_new(&mut self, base: &Verdict) -> usize {
        let before = self.findings.len();
        novelty::keep_new(&mut self.findings, &base.findings);
        before - self.findings.len()
    }
}
