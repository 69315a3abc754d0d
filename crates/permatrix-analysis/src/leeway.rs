//! Which values vary for a release that runs with known ones, and whether those that are open make a difference.

use permatrix_chart::{Release, UserValues};
use permatrix_cond::Cond;
use permatrix_explore::{Input, Options, ValuesPath, Variation};
use permatrix_value::Value;

use crate::analyze::{ChartAnalysis, PodDetail};

#[derive(Clone, Debug, Default)]
pub struct Leeway {
    /// These vary, even if they are passed.
    pub paths: Vec<ValuesPath>,
    /// So does every value that is not passed.
    pub is_total: bool,
}

/// What the values that vary can change.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bearing {
    pub on_permissions: bool,
    pub on_pods: bool,
}

impl Leeway {
    /// The empty path stands for every value that is not passed.
    pub fn of<'p>(paths: impl IntoIterator<Item = &'p Vec<String>>) -> Leeway {
        let (whole, mut paths): (Vec<ValuesPath>, Vec<_>) =
            paths.into_iter().map(ValuesPath::from_iter).partition(|it| it.keys().is_empty());
        paths.sort();
        paths.dedup();
        Leeway { paths, is_total: !whole.is_empty() }
    }

    /// Also lets vary what is not passed, and each switch that all sides set alike.
    pub fn with_toggles(mut self, sides: &[&UserValues]) -> Leeway {
        let documents = Vec::from_iter(sides.iter().map(|it| Value::from(it.to_map()).to_json()));
        let passed = sides.iter().take(1).flat_map(|it| it.paths()).map(ValuesPath::from_iter);
        self.paths.extend(passed.filter(|path| {
            let first = path.find(&documents[0]).filter(|it| it.is_boolean());
            first.is_some() && documents.iter().all(|it| path.find(it) == first)
        }));
        Leeway { is_total: true, ..self }
    }

    /// The user's options, with all else held. The release has its name and its namespace.
    pub fn options(&self, given: &Options) -> Options {
        let mut options =
            Options { is_release_given: true, is_namespace_given: true, ..given.clone() };
        options.pin.extend((!self.is_total).then(|| "*".to_owned()));
        let is_new = |path: &&ValuesPath| given.vary.iter().all(|it| it.path != **path);
        let varied = |path: &ValuesPath| Variation { path: path.clone(), candidates: Vec::new() };
        options.vary.extend(self.paths.iter().filter(is_new).map(varied));
        options
    }

    /// What cannot be worked out counts as a bearing. This is an exploration, so it ends the previous one.
    pub fn bearing(&self, release: &Release<'_>) -> Bearing {
        match self.is_total || !self.paths.is_empty() {
            true => self.bearing_of(release, false),
            false => Bearing::default(),
        }
    }

    /// As [`Leeway::bearing`], and the cluster's version and APIs count too.
    pub fn bearing_with_cluster(&self, release: &Release<'_>) -> Bearing {
        self.bearing_of(release, true)
    }

    fn bearing_of(&self, release: &Release<'_>, counts_cluster: bool) -> Bearing {
        let options = self.options(&Options::default());
        let Ok(analysis) = ChartAnalysis::with_pods(release, &options, &[], PodDetail::Privileges)
        else {
            return Bearing { on_permissions: true, on_pods: true };
        };
        let ChartAnalysis { space, model, pods, .. } = &analysis;
        let is_of_cluster = |it: &Input| {
            matches!(
                it,
                Input::KubeVersion | Input::ApiVersion(_) | Input::Upgrade | Input::Lookup(_)
            )
        };
        let varies = |cond: Cond, care: Cond| {
            let of_values = cond.dimensions().into_iter().filter(|it| {
                space.axis(*it).is_none_or(|it| counts_cluster || !is_of_cluster(&it.input))
            });
            // Values that only decide whether the chart renders change nothing.
            let of_values = Vec::from_iter(of_values);
            let [holds, lacks] = [cond, !cond].map(|it| (it.possibly() & care).exists(&of_values));
            !of_values.is_empty() && holds.intersects(lacks)
        };
        let granted = model.facts.permissions.values().map(|it| it.when);
        let mut granted = granted.chain(model.facts.outside_roles().map(|it| it.1.when));
        let workloads = pods.iter().flat_map(|it| it.workloads.values());
        let mut breaches = workloads.flat_map(|it| it.breaches.values()).flat_map(|it| it.values());
        Bearing {
            on_permissions: granted.any(|it| varies(it, analysis.care))
                || analysis.open_inputs().next().is_some()
                || !model.undecided.is_empty(),
            on_pods: breaches.any(|it| varies(it.when, analysis.pod_care()))
                || pods.iter().any(|it| !it.open_inputs.is_empty())
                || !analysis.undecided_pods().is_empty(),
        }
    }
}
