//! One use of a chart or subchart within a plan.

use permatrix_value::Str;

use crate::chart::Chart;
use crate::metadata::Dependency;

/// One use of a chart. Aliases give a chart several.
#[derive(Clone, Debug)]
pub struct Instance<'c> {
    pub chart: &'c Chart,
    /// The alias, or else the chart's name.
    pub name: &'c str,
    pub parent: Option<usize>,
    /// What the names of its templates start with: `root/charts/sub`.
    pub path: String,
    /// Where its values are within the root's.
    pub values_path: Vec<Str>,
    /// Paths in the root's values. The first that holds a boolean turns the instance on or off.
    pub condition_paths: Vec<Vec<Str>>,
    /// Keys of the root's `tags`. They decide when no condition does.
    pub tags: Vec<Str>,
    pub is_library: bool,
    /// The chart's entries that are on.
    pub(crate) dependencies: Vec<&'c Dependency>,
}

impl<'c> Instance<'c> {
    /// The files to parse, by their paths from the chart's folder. A library has only its partials.
    pub fn templates(&self) -> impl Iterator<Item = &'c (String, Str)> + use<'c> {
        let is_library = self.is_library;
        self.chart.templates.iter().filter(move |(path, _)| !is_library || is_partial(path))
    }
}

/// Whether a template file only holds definitions, and is not executed.
pub fn is_partial(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
}
