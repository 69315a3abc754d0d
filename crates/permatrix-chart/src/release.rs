//! What every question is about.

use crate::dependencies::Subcharts;
use crate::error::Result;
use crate::plan::Plan;
use crate::settings::Settings;
use crate::source::Source;
use crate::values::UserValues;

/// A chart as someone installs it: under a name, in a namespace and with values. Many releases can share
/// one chart. Plain manifests count as a release without values.
#[derive(Clone)]
pub struct Release<'s> {
    pub source: &'s Source,
    /// Those that the user passes, without the chart's defaults.
    pub values: UserValues,
    /// Its name, its namespace and its cluster.
    pub settings: Settings,
}

impl<'s> Release<'s> {
    /// With the chart's defaults, and the name and namespace that `helm template` assumes.
    pub fn new(source: &'s Source) -> Release<'s> {
        Release { source, values: UserValues::default(), settings: Settings::default() }
    }

    /// The same name, namespace and values for another chart.
    pub fn with_source<'o>(&self, source: &'o Source) -> Release<'o> {
        Release { source, values: self.values.clone(), settings: self.settings.clone() }
    }

    pub fn with_values(&self, values: UserValues) -> Release<'s> {
        Release { source: self.source, values, settings: self.settings.clone() }
    }

    /// The merged values with every subchart on. Plain manifests have none.
    pub fn full_plan(&self) -> Result<Option<Plan<'s>>> {
        let plan = |chart| Plan::new(chart, &self.values, &self.settings, Subcharts::All);
        self.source.chart().map(plan).transpose()
    }
}
