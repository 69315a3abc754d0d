//! From what is known about the inputs to the axes of the next run.

mod classes;
mod collections;
mod examples;
mod intervals;
mod members;
mod placeholders;
mod texts;
mod value;

use std::collections::BTreeMap;

use permatrix_chart::built_in_api_versions;
use permatrix_value::Origin;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::origins;
use super::prepared::PreparedChart;
use super::setup::Setup;
use crate::expression::{Expression, Variable};
use crate::path::ValuesPath;
use crate::space::{Axis, Choice, Input};

pub(super) use placeholders::Placeholders;

#[derive(Default)]
pub(super) struct Axes {
    pub axes: Vec<Axis>,
    pub lists: BTreeMap<ValuesPath, Vec<Json>>,
    /// The default of each map whose entries vary.
    pub maps: BTreeMap<ValuesPath, Json>,
    /// See [`Space::taken`](crate::Space::taken).
    pub taken: BTreeMap<ValuesPath, Vec<Json>>,
    /// How many of the ledger's named tests have dimensions.
    pub named: usize,
    /// Those that cannot have one dimension for both charts, by their numbers.
    pub unshared: FxHashSet<usize>,
    pub left_over: FxHashSet<Origin>,
    pub stuck: FxHashSet<Expression>,
}

pub(super) struct Planner<'a> {
    pub placeholders: Placeholders<'a>,
    pub charts: &'a [&'a PreparedChart<'a>],
    pub setup: &'a Setup<'a>,
}

impl Planner<'_> {
    pub fn plan(&self) -> Axes {
        let knowledge = self.placeholders.knowledge;
        let mut planned = Axes { named: knowledge.ledger.named.len(), ..Axes::default() };
        let mut has_version = false;
        let inputs = knowledge.known_inputs().into_iter();
        for origin in inputs.filter(|input| knowledge.origins.is_free(*input)) {
            match origin {
                origins::KUBE_VERSION | origins::KUBE_MINOR if has_version => {}
                origins::KUBE_VERSION | origins::KUBE_MINOR => {
                    has_version = true;
                    planned.axes.push(self.kube_version());
                }
                origins::API_VERSIONS => planned.axes.extend(self.api_versions()),
                origins::UPGRADE if knowledge.observations(origin).is_tested() => {
                    planned.axes.push(Axis::yes_or_no(Input::Upgrade, false));
                }
                origins::UPGRADE => {}
                origins::RELEASE_NAME | origins::RELEASE_NAMESPACE => {
                    planned.axes.push(self.release(origin))
                }
                // A key that was computed from a placeholder is no input that anyone has.
                _ if knowledge
                    .origins
                    .last_keys(origin)
                    .iter()
                    .any(|key| knowledge.words.appear_in(&key.text())) => {}
                _ if self.is_tested(origin) => self.value(origin, &mut planned),
                _ => {}
            }
        }
        planned.axes.extend(
            knowledge
                .lookups
                .keys()
                .map(|object| Axis::yes_or_no(Input::Lookup(object.clone()), false)),
        );
        self.add_examples(&mut planned);
        let named = knowledge.ledger.named.values().enumerate();
        planned.unshared =
            named.filter(|(_, inputs)| self.mixes_defaults(inputs)).map(|it| it.0).collect();
        planned.axes.retain(|axis| axis.choices.len() > 1);
        planned.put_wholes_before_parts();
        planned
    }

    /// Whether a test of these inputs can see what the user sets together with a default that changed.
    fn mixes_defaults(&self, inputs: &[Origin]) -> bool {
        let [old, new] = self.charts else { return false };
        inputs.iter().filter(|input| origins::is_value(**input)).any(|input| {
            let path = self.placeholders.knowledge.origins.path(*input);
            let defaults =
                [old, new].map(|prepared| prepared.whole_default(&path).unwrap_or_default());
            defaults[0] != defaults[1] && (inputs.len() > 1 || defaults.iter().any(Json::is_object))
        })
    }

    /// Whether the input, or any part of its items, is tested.
    fn is_tested(&self, origin: Origin) -> bool {
        let knowledge = self.placeholders.knowledge;
        let is_in_item = knowledge.origins.holder(origin) != origin;
        let fields =
            knowledge.origins.children(origin).map(|(_, field)| field).filter(|_| is_in_item);
        knowledge.observations(origin).is_tested()
            || !knowledge.tested_parts(origin).is_empty()
            || fields.chain(knowledge.origins.item(origin)).any(|part| self.is_tested(part))
    }

    fn kube_version(&self) -> Axis {
        let knowledge = self.placeholders.knowledge;
        let minor = knowledge.observations(origins::KUBE_MINOR);
        let written = minor.literals().filter_map(|literal| literal.as_str()?.parse().ok());
        let minors: Vec<u64> =
            minor.thresholds().map(|number| number as u64).chain(written).collect();
        let constraints =
            knowledge.observations(origins::KUBE_VERSION).constraints().chain(minor.constraints());
        let baseline = self.setup.settings.cluster_version().trim_start_matches('v').into();
        let mut choices = intervals::versions(&baseline, constraints, &minors, ToString::to_string);
        let accepted = |choice: &Choice| {
            self.charts.iter().any(|prepared| prepared.accepts_kube_version(&choice.value))
        };
        choices.retain(|choice| choice.value == baseline || accepted(choice));
        let mut axis = Axis { is_ordered: true, ..Axis::new(Input::KubeVersion, choices) };
        self.complete_setting(origins::KUBE_VERSION, &Variable::KubeVersion, &mut axis);
        axis
    }

    fn release(&self, origin: Origin) -> Axis {
        let settings = self.setup.settings;
        let (input, variable, own) = match origin {
            origins::RELEASE_NAME => (Input::ReleaseName, Variable::ReleaseName, &settings.release),
            _ => (Input::ReleaseNamespace, Variable::ReleaseNamespace, &settings.namespace),
        };
        let mut axis = Axis::new(input, vec![Choice::of(own.as_str())]);
        self.complete_setting(origin, &variable, &mut axis);
        axis
    }

    fn api_versions(&self) -> impl Iterator<Item = Axis> {
        let settings = self.setup.settings;
        let present: Vec<String> =
            built_in_api_versions(settings.helm).chain(settings.api_versions.clone()).collect();
        let asked = self
            .placeholders
            .knowledge
            .observations(origins::API_VERSIONS)
            .members()
            .filter_map(Json::as_str);
        let absent = asked.filter(move |api| {
            !present.iter().any(|known| known == api) && !api.is_empty() && !api.contains(',')
        });
        absent.map(|api| Axis::yes_or_no(Input::ApiVersion(api.into()), false))
    }
}

impl Axes {
    /// A choice for a whole list or map overrides what is within it. Diagrams stay small if it comes just
    /// before that.
    fn put_wholes_before_parts(&mut self) {
        let mut first_parts = FxHashMap::<&[String], usize>::default();
        for (at, axis) in self.axes.iter().enumerate() {
            let keys = axis.path().map_or(&[][..], ValuesPath::keys);
            let wholes = keys.len() + usize::from(!matches!(axis.input, Input::Value(_)));
            (1..wholes).for_each(|length| _ = first_parts.entry(&keys[..length]).or_insert(at));
        }
        let place = |(at, axis): (usize, &Axis)| match &axis.input {
            Input::Value(path) => {
                (first_parts.get(path.keys()).copied().unwrap_or(at), path.keys().len())
            }
            _ => (at, usize::MAX),
        };
        let places: Vec<_> = self.axes.iter().enumerate().map(place).collect();
        let mut placed: Vec<_> = places.into_iter().zip(std::mem::take(&mut self.axes)).collect();
        placed.sort_by_key(|(place, _)| *place);
        self.axes = placed.into_iter().map(|(_, axis)| axis).collect();
    }

    /// Whether both have the same axes, in whatever order. A made-up map gains a field whenever one is
    /// read, which is not worth another run if `learns_only_for_facts`.
    pub fn is_like(&self, other: &Axes, learns_only_for_facts: bool) -> bool {
        let sorted = |axes: &'_ Axes| {
            let mut sorted = axes.axes.clone();
            sorted.sort_by_cached_key(Axis::name);
            let wholes = sorted
                .iter_mut()
                .filter(|it| learns_only_for_facts && matches!(it.input, Input::Value(_)));
            for choice in wholes.flat_map(|it| &mut it.choices).filter(|it| it.is_placeholder) {
                choice.value.as_object_mut().into_iter().for_each(|it| it.clear());
            }
            sorted
        };
        (self.named, &self.left_over, &self.stuck) == (other.named, &other.left_over, &other.stuck)
            && self.axes.len() == other.axes.len()
            && sorted(self) == sorted(other)
    }
}
