//! One chart under all values, as `analyze` and `why` see it.

mod caveats;
mod effects;
mod failures;
mod filter;
mod holdings;
mod influence;
mod pods;
mod rehearsal;
mod shares;

use crate::pods::{PodSummary, Pods, pod_interest};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::Release;
use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{
    Condition, ConditionScope, Error, Exploration, FixedInputs, FlagCosts, Options, Renderer,
    Result, Space, ValuesPath, explore_beside, explore_with,
};
use permatrix_objects::Interest;
use permatrix_rbac::{Catalogue, PERMISSIONS, ResourceTarget};
use serde::Serialize;

use crate::caveats::usual_configuration;
use crate::permissions::{PermissionModel, Permissions, UsualNames, definitions};
use crate::unknown_values::misspelt_flags;
use crate::unread::{Unread, unread};

pub use crate::pods::PodDetail;
pub use caveats::{OutsideBinding, OutsideGrant};
pub use effects::{Effect, EffectKind, Effects, effects};
pub use failures::FailureMessage;
pub use filter::Filter;
pub use holdings::{HeldPermission, Holding, holdings};
pub use influence::{Influence, Influences};
pub use shares::RuleShare;

pub struct ChartAnalysis<'r> {
    pub release: &'r Release<'r>,
    /// About the flags.
    pub warnings: Vec<String>,
    reads_crds: bool,
    pub(crate) renderer: Renderer<'r>,
    pub space: Space,
    pub model: PermissionModel,
    /// That of the permissions.
    pub scope: ConditionScope,
    /// That of the permissions and the pods, which diagrams show.
    pub whole: ConditionScope,
    /// Only if it was asked for.
    pub pods: Option<PodSummary>,
    pub fixed: FixedInputs,
    pub unread: Vec<Unread>,
    /// Where the chart renders.
    pub care: Cond,
    /// The defaults, or if they fail, the nearest configuration that is not known to.
    pub usual: Configuration,
    /// The conditions so far for which only a wider formula was found.
    too_long: RefCell<BTreeSet<Cond>>,
    /// Whether each test so far passes by default, by its text.
    usual_tests: RefCell<BTreeMap<String, bool>>,
}

#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    /// With the failure of the defaults.
    #[error(transparent)]
    NeverRenders(Error),
    #[error(transparent)]
    Other(#[from] Error),
}

/// What a report says about a condition.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WordedCondition {
    pub when_text: String,
    pub by_default: bool,
    /// If not, the condition may be too wide.
    pub exact: bool,
}

impl WordedCondition {
    /// The condition is worded for where `care` holds.
    pub(crate) fn new(
        space: &Space,
        cond: Cond,
        care: Cond,
        usual: &Configuration,
    ) -> WordedCondition {
        let possibly = cond.possibly();
        WordedCondition {
            when_text: space.phrase(possibly, care).to_string(),
            by_default: possibly.holds(usual),
            exact: space.is_exact(cond, care),
        }
    }
}

impl<'r> ChartAnalysis<'r> {
    /// Of the permissions. `resources` are those that the user asks about.
    pub fn new(
        release: &'r Release<'r>,
        options: &Options,
        resources: &[String],
    ) -> Result<ChartAnalysis<'r>, AnalysisError> {
        ChartAnalysis::with_pods(release, options, resources, PodDetail::Nothing)
    }

    /// Of the permissions, and of so much of the pods.
    pub fn with_pods(
        release: &'r Release<'r>,
        options: &Options,
        resources: &[String],
        detail: PodDetail,
    ) -> Result<ChartAnalysis<'r>, AnalysisError> {
        let reads_crds =
            resources.iter().any(|typed| Catalogue::kubernetes().targets(typed).is_err());
        let (renderer, interest) = (Renderer::new(release), Interest { reads_crds, ..PERMISSIONS });
        let (mut exploration, mut pods) = match detail {
            PodDetail::Privileges | PodDetail::Accounts => {
                let digest =
                    |it: &Exploration<Pods>| PodSummary::new(&it.space, &it.models[0], detail);
                let (exploration, pods) = explore_beside::<Permissions, _, _>(
                    &[&renderer],
                    [&interest, &pod_interest(&[release])],
                    options,
                    outside_conditions,
                    digest,
                )?;
                (exploration, Some(pods.unwrap_or_else(PodSummary::of_error)))
            }
            PodDetail::Nothing => {
                (explore_with::<Permissions>(&[&renderer], &interest, options)?, None)
            }
        };
        if let Some(pods) = pods.as_mut().filter(|_| options.pins_the_rest()) {
            let is_open = |path: &ValuesPath| {
                options
                    .vary
                    .iter()
                    .any(|it| it.path.starts_with(path) || path.starts_with(&it.path))
            };
            pods.open_inputs.retain(|it| is_open(&it.path));
        }
        let (space, model) = (exploration.space, exploration.models.swap_remove(0));
        let scope = model.facts_scope();
        model.check_renders(&scope).map_err(AnalysisError::NeverRenders)?;
        let fixed = FixedInputs::new(release)?;
        let care = !scope.hopeless;
        let whole = pods.as_mut().map_or(scope.clone(), |it| it.joined(&scope, &space));
        let has_flags = !options.vary.is_empty() || !options.pin.is_empty();
        let warnings =
            if has_flags { misspelt_flags(&fixed, options, &space, &whole) } else { Vec::new() };
        let usual = usual_configuration(&space, &whole);
        Ok(ChartAnalysis {
            unread: unread(release),
            pods,
            whole,
            release,
            warnings,
            reads_crds,
            renderer,
            space,
            model,
            scope,
            fixed,
            care,
            usual,
            too_long: RefCell::default(),
            usual_tests: RefCell::default(),
        })
    }

    /// Also lets vary what only decides whether a role from outside the chart is bound.
    pub fn vary_outside_roles(&mut self) {
        let granted = self.model.facts.permissions.values().map(|grant| grant.when);
        let open = self.model.open_inputs.iter().map(|input| input.when);
        let outside = outside_conditions(&self.model);
        self.scope = self.model.scope(granted.chain(open).chain(outside));
        self.care = !self.scope.hopeless;
        self.whole =
            self.pods.as_mut().map_or(self.scope.clone(), |it| it.joined(&self.scope, &self.space));
        self.usual = usual_configuration(&self.space, &self.whole);
    }

    pub fn usual_names(&self) -> UsualNames {
        UsualNames::new(&self.space, &self.model, &self.scope)
    }

    /// What reports for people are made from.
    pub fn usual_names_without_collisions(&self) -> UsualNames {
        UsualNames::without_collisions(&self.space, &self.model, &self.scope)
    }

    /// Whether one test of a worded condition passes by default.
    pub fn passes_by_default(&self, test: &Condition) -> bool {
        let holds = || test.evaluate(&self.space, &self.fixed).possibly().holds(&self.usual);
        *self.usual_tests.borrow_mut().entry(test.to_string()).or_insert_with(holds)
    }

    /// Among equally few flags, these prefer those that change the fewest other permissions.
    pub fn flag_costs(&self, usual_names: &UsualNames) -> FlagCosts<'_> {
        FlagCosts::new(&self.space, usual_names.permissions.values().map(|grant| grant.when))
    }

    /// Whether `cond` holds nowhere that the chart renders.
    pub fn is_never(&self, cond: Cond) -> bool {
        self.space.is_never(cond, self.care)
    }

    /// The condition as a diagram shows it: over the choices of the scope, with all else at its baseline.
    pub fn on_choices(&self, cond: Cond) -> Cond {
        let is_shown =
            |it: &Dimension| self.whole.dimensions.contains(it) && self.space.axis(*it).is_some();
        let others: Vec<Dimension> =
            cond.dimensions().into_iter().filter(|it| !is_shown(it)).collect();
        // A condition that outgrows its limit here gets a new unknown, which no diagram can show.
        if others.is_empty() { cond } else { cond.at_baseline(&others).possibly() }
    }

    /// The condition is worded for where `care` holds.
    pub fn verdict(&self, cond: Cond, care: Cond) -> WordedCondition {
        let possibly = cond.possibly();
        self.too_long
            .borrow_mut()
            .extend((!self.space.phrase(possibly, care).is_exact()).then_some(possibly));
        WordedCondition::new(&self.space, cond, care, &self.usual)
    }

    /// What a resource means as kubectl spells it, counting those that the chart defines or has rules for.
    pub fn targets(&self, typed: &str) -> Result<Vec<ResourceTarget>> {
        let mut catalogue = Catalogue::kubernetes().clone();
        let mut crds = self.model.objects.crds.clone();
        if self.reads_crds
            && let Some(plan) = self.release.full_plan()?
        {
            crds.extend(plan.crds().into_iter().flat_map(definitions));
        }
        crds.iter().flat_map(|crd| crd.resources()).for_each(|it| catalogue.add(it));
        filter::targets(catalogue, self.model.facts.permissions.keys(), typed)
    }
}

/// The page lets these vary too.
fn outside_conditions(model: &PermissionModel) -> Vec<Cond> {
    model.facts.outside_roles().map(|(_, held)| held.when).collect()
}
