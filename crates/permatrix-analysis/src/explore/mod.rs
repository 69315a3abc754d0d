//! Finds what can vary about a chart, and runs it once for all configurations.
//!
//! Each run reports how the templates use their inputs. That gives the axes of the next run, until one
//! finds nothing new. Several charts share one space, so that their conditions can be compared.

mod axes;
mod budget;
mod cluster;
mod conditions;
mod dimensions;
mod edits;
mod facts;
mod intervals;
mod judge;
mod ledger;
mod names;
mod open_inputs;
mod origins;
mod pins;
mod placeholder;
mod reading;
mod relevance;
mod rounds;
mod run;
mod schemas;
mod stage;
mod supplied;
mod survey;
mod tracer;
mod undecided;
mod workloads;

use permatrix_chart::{Engine, Settings, UserValues};
use permatrix_template::Patience;
use serde_json::Value as Json;

use crate::condition::Condition;
use crate::error::{Error, Result};
use crate::scenario::Variation;
use crate::source::Source;
use crate::space::{Axis, Space};
use crate::world::World;
use rounds::{Retreat, until_nothing_is_new};

pub(crate) use origins::{ANY_KEY, ITEM, KEY};
pub(crate) use permatrix_template::ROOT_FIELDS;
pub(crate) use reading::BROKEN_YAML;
pub(crate) use relevance::tpl_texts;

/// The most runs spent on finding dimensions.
pub const MAX_RUNS: usize = 40;

/// A chart or manifests, with the values that the user passed for it.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub source: &'a Source,
    pub values: &'a UserValues,
}

impl<'a> Side<'a> {
    /// Plain manifests have none.
    pub(crate) fn engine(&self, options: &Options) -> Option<Engine<'a>> {
        match self.source {
            Source::Chart(chart) => Some(Engine::new(chart, options.settings.helm)),
            Source::Manifests(_) => None,
        }
    }
}

/// How much of a chart is looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Breadth {
    /// Whatever can change a permission.
    #[default]
    Permissions,
    /// Also service accounts and workloads, the switches and modes of every file, and every name.
    Workloads,
}

impl Options {
    /// Whether the axis is one of the [`OVERRIDES`], and the user did not ask for it.
    fn may_hold(&self, axis: &Axis) -> bool {
        let is_asked = |path: &crate::ValuesPath| self.vary.iter().any(|it| it.path == *path);
        axis.path().is_some_and(|path| path.last().ends_with(&OVERRIDES[1..]) && !is_asked(path))
    }

    fn effort(&self) -> usize {
        self.effort.max(1).into()
    }

    fn patience(&self) -> Patience {
        let unwatched = match (self.breadth, self.is_patient) {
            (Breadth::Permissions, _) => 40_000,
            (Breadth::Workloads, false) => 200_000,
            (Breadth::Workloads, true) => 4_000_000,
        };
        Patience { watched: 1_500_000, unwatched }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub settings: Settings,
    pub vary: Vec<Variation>,
    /// Globs for paths that keep their defaults.
    pub pin: Vec<String>,
    /// Whatever these test varies too, unless it is pinned, so that they can be evaluated.
    pub conditions: Vec<Condition>,
    pub breadth: Breadth,
    /// Also read the CustomResourceDefinitions among the templates.
    pub crds: bool,
    /// Spend far more on finding each workload's account.
    pub is_patient: bool,
    /// Otherwise the release's name varies where the templates test it.
    pub is_release_given: bool,
    /// Otherwise its namespace does.
    pub is_namespace_given: bool,
    /// Multiplies the work that a file may take before it becomes undecided. 0 counts as 1.
    pub effort: u8,
}

/// Its conditions live in this thread, and only until the thread's next exploration.
pub struct Exploration {
    pub space: Space,
    /// One for each side.
    pub worlds: Vec<World>,
}

/// The values that rename a whole release. Each multiplies the variants of every name.
const OVERRIDES: &str = "*Override";

pub(crate) fn is_empty(value: &Json) -> bool {
    !permatrix_value::Value::from(value).is_truthy()
}

pub fn explore(sides: &[Side<'_>], options: &Options) -> Result<Exploration> {
    let engines: Vec<_> = sides.iter().map(|side| side.engine(options)).collect();
    explore_with(sides, &engines.iter().map(Option::as_ref).collect::<Vec<_>>(), options)
}

/// With each side's engine, which keeps the parsed templates. It follows every file that might bear on RBAC.
/// If that costs too much, it starts again and only follows those that are known to.
pub(crate) fn explore_with(
    sides: &[Side<'_>],
    engines: &[Option<&Engine>],
    options: &Options,
) -> Result<Exploration> {
    let mut retreat = Retreat::default();
    loop {
        match until_nothing_is_new(sides, engines, options, &retreat)? {
            Ok(exploration) => return Ok(exploration),
            Err(further) => retreat = further,
        }
    }
}

fn too_many_dimensions() -> Error {
    Error::invalid(
        "the chart passes the limit of 60000 choices and undecided tests; fix some values with --pin",
    )
}
