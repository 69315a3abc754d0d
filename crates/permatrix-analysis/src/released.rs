//! The paths and entry points of earlier releases, for the programs that were written against them.

use std::ops::Deref;

use permatrix_chart::{Release, Settings, UserValues};
use permatrix_objects::Interest;
use permatrix_rbac::{Grants, PERMISSIONS};

use crate::permissions::{PermissionModel, Permissions};

#[doc(hidden)]
pub use {
    crate::check::AuditUsage as Usage,
    crate::matrix::{Column, Difference, Matrix, Scenario, ScenarioFlags, ScenarioResult},
    crate::minimize::{Minimized, Obstacle, Wishes, minimize},
    crate::permissions::{Snapshot, UsualNames as Renames, definitions, reason_above},
    permatrix_chart::Source,
    permatrix_explore::{
        Axis, Choice, Condition, ConditionError as SyntaxError, ConditionScope as Scope, Edit,
        Error, FixedInputs as Fixed, Input, Location, MAX_RUNS, OpenInput, Phrase,
        PlaceholderLabels as StandIns, Renderer, Result, Space, UndecidedPlace as Undecided,
        ValuesPath, Variation, Witness,
    },
};

pub(crate) mod in_check {
    pub use crate::check::{CheckResult as Verdict, Excerpt as Place, UncheckedLine as Doubt};
}

pub(crate) mod in_diff {
    pub use crate::diff::ChangeKind as Kind;
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub source: &'a Source,
    pub values: &'a UserValues,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Breadth {
    #[default]
    Permissions,
    Workloads,
}

#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub settings: Settings,
    pub vary: Vec<Variation>,
    pub pin: Vec<String>,
    pub conditions: Vec<Condition>,
    pub breadth: Breadth,
    pub crds: bool,
    pub is_patient: bool,
}

#[doc(hidden)]
pub struct Exploration {
    pub space: Space,
    pub worlds: Vec<World>,
}

#[doc(hidden)]
pub struct World {
    pub grants: Grants,
    model: PermissionModel,
}

impl World {
    pub fn permissions_scope(&self) -> Scope {
        self.model.facts_scope()
    }
}

impl Deref for World {
    type Target = PermissionModel;

    fn deref(&self) -> &PermissionModel {
        &self.model
    }
}

#[doc(hidden)]
pub fn explore(sides: &[Side<'_>], options: &Options) -> Result<Exploration> {
    let Options { settings, vary, pin, conditions, breadth, crds, is_patient } = options.clone();
    let releases = sides.iter().map(|side| Release {
        source: side.source,
        values: side.values.clone(),
        settings: settings.clone(),
    });
    let releases = Vec::from_iter(releases);
    let interest =
        Interest { is_wide: breadth == Breadth::Workloads, reads_crds: crds, ..PERMISSIONS };
    let options =
        permatrix_explore::Options { vary, pin, conditions, is_patient, ..Default::default() };
    let found =
        permatrix_explore::explore::<Permissions>(&Vec::from_iter(&releases), &interest, &options)?;
    let worlds = found.models.into_iter().map(|model| World { grants: model.facts.clone(), model });
    Ok(Exploration { space: found.space, worlds: worlds.collect() })
}
