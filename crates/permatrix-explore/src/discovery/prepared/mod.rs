//! One chart, set up to be run with values that vary.

mod cluster;
mod edits;
mod run;
mod schemas;

use std::cell::{OnceCell, RefCell};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::{Engine, GLOBAL, Instance, Plan, Release, Subcharts};
use permatrix_cond::{Cond, Dimension};
use permatrix_template::TypeHint;
use permatrix_value::{Data, Map, Origin, Str, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::knowledge::{Knowledge, Observation};
use super::origins;
use super::origins::Origins;
use crate::error::Result;
use crate::expression::Expression;
use crate::model::UnknownChoices;
use crate::path::ValuesPath;
use crate::space::{Input, Space};
use edits::{Editor, switch_off};

pub(super) use run::{Run, Skipping};

pub(crate) struct PreparedChart<'c> {
    pub engine: &'c Engine<'c>,
    /// With every subchart on.
    pub plan: Plan<'c>,
    /// The plan's values, each knowing its input.
    values: Map,
    /// For each instance that can be off: the part of the values that it adds to, and the values without it.
    without: BTreeMap<usize, (Vec<Str>, Map)>,
    /// See [`ChartModel::unknown_choices`](crate::ChartModel::unknown_choices).
    unknown_choices: RefCell<UnknownChoices>,
    document: OnceCell<Json>,
    tpl_texts: OnceCell<permatrix_template::TplTexts>,
    memory: RefCell<run::TemplateMemory>,
    verdicts: RefCell<FxHashMap<(ValuesPath, Json), bool>>,
}

pub(crate) fn find<K: AsRef<[u8]>>(
    values: &Map,
    path: impl IntoIterator<Item = K>,
) -> Option<Value> {
    path.into_iter().try_fold(Value::from(values.clone()), |at, key| at.as_map()?.get(key))
}

/// Switching off a library by its tags only breaks the chart, unless another one takes its place.
fn is_switched(instance: &Instance<'_>, plan: &Plan<'_>) -> bool {
    let is_rival = |other: &Instance<'_>| {
        other.is_library && other.chart.metadata.name != instance.chart.metadata.name
    };
    let tags_matter = !instance.is_library || plan.instances.iter().any(is_rival);
    !instance.condition_paths.is_empty() || tags_matter && !instance.tags.is_empty()
}

/// The values that Helm asks whether a subchart is on.
fn switches(instance: &Instance<'_>) -> impl Iterator<Item = ValuesPath> {
    let conditions = instance.condition_paths.iter().map(ValuesPath::from_iter);
    conditions.chain(instance.tags.iter().map(tag_path))
}

fn tag_path(tag: &Str) -> ValuesPath {
    ValuesPath::default().join("tags").join(tag)
}

impl<'c> PreparedChart<'c> {
    pub fn switches_a_subchart(&self, path: &ValuesPath) -> bool {
        self.plan.instances.iter().flat_map(switches).any(|it| it == *path)
    }

    pub fn new(
        engine: &'c Engine<'c>,
        release: &Release<'_>,
        knowledge: &mut Knowledge,
    ) -> Result<PreparedChart<'c>> {
        let (chart, Release { values: user, settings, .. }) = (engine.chart(), release);
        let plan = Plan::new(chart, user, settings, Subcharts::All)?;
        let global = knowledge.origins.at(&ValuesPath::default().join(GLOBAL));
        for instance in &plan.instances[1..] {
            let section = knowledge.origins.at(&instance.values_path.iter().collect());
            knowledge.origins.link(section, GLOBAL, global);
        }
        let tagged = knowledge.origins.tag(&plan.values.clone().into(), origins::VALUES);
        let values = tagged.as_map().cloned().unwrap_or_default();
        note_booleans(&values, knowledge);

        let mut without = BTreeMap::new();
        let mut by_depth: BTreeMap<usize, Map> = BTreeMap::new();
        let values_with = |is_on: &dyn Fn(&Instance<'_>) -> bool| {
            let on: BTreeSet<_> = plan
                .instances
                .iter()
                .filter(|other| is_on(other))
                .map(|other| other.values_path.clone())
                .collect();
            Plan::new(chart, user, settings, Subcharts::Only(on)).map(|plan| plan.values)
        };
        for (index, instance) in
            plan.instances.iter().enumerate().filter(|(_, instance)| is_switched(instance, &plan))
        {
            for path in switches(instance) {
                let switch = knowledge.origins.at(&path);
                knowledge.learn(switch, &Observation::Like(TypeHint::Bool));
                knowledge.learn(switch, &Observation::Truth);
                // Helm takes nothing but a boolean for an answer, and otherwise asks the next switch.
                for truth in [true, false] {
                    let args = [Expression::value(path.clone()), Expression::literal(truth)];
                    knowledge.account(Expression::call("deepEqual", args), None);
                }
                knowledge.observed.insert(switch);
                knowledge.origins.note_read(switch);
                knowledge.note_reader(switch);
            }
            let entries = instance
                .parent
                .and_then(|parent| plan.instances[parent].chart.metadata.dependencies.as_ref());
            let exports = entries
                .into_iter()
                .flatten()
                .any(|entry| entry.key() == instance.name && entry.imports().next().is_some());
            // Siblings that export nothing do not affect each other's values, so one plan serves them all.
            let depth = instance.values_path.len();
            if exports {
                without.insert(
                    index,
                    (Vec::new(), values_with(&|other| other.path != instance.path)?),
                );
                continue;
            }
            if let Entry::Vacant(entry) = by_depth.entry(depth) {
                entry.insert(values_with(&|other| other.values_path.len() < depth)?);
            }
            without.insert(index, (instance.values_path.clone(), by_depth[&depth].clone()));
        }
        if !chart.metadata.kube_version.is_empty()
            && chart.check_kube_version(settings.cluster_version()).is_err()
        {
            knowledge.learn(
                origins::KUBE_VERSION,
                &Observation::Version(chart.metadata.kube_version.clone()),
            );
        }
        let prepared = PreparedChart {
            engine,
            plan,
            values,
            without,
            document: OnceCell::new(),
            tpl_texts: OnceCell::new(),
            memory: RefCell::default(),
            unknown_choices: RefCell::default(),
            verdicts: RefCell::default(),
        };
        prepared.learn_from_schemas(knowledge)?;
        Ok(prepared)
    }

    pub fn accepts_kube_version(&self, version: &Json) -> bool {
        self.engine.chart().check_kube_version(version.as_str().unwrap_or_default()).is_ok()
    }

    /// The sections of the values that an edit of `path` is made in: a global reaches every chart's.
    fn sections(&self, path: &ValuesPath) -> impl Iterator<Item = &[Str]> {
        let count =
            if path.keys().first().is_some_and(|key| key == GLOBAL) { usize::MAX } else { 1 };
        self.plan.instances.iter().take(count).map(|instance| &instance.values_path[..])
    }

    /// The distinct defaults of a path: just null if it has none.
    pub fn defaults(&self, path: &ValuesPath) -> Vec<Json> {
        let in_section =
            |section: &[Str]| find(find(&self.values, section)?.as_map()?, path.keys());
        // Only whether a map is empty matters, and it may be large.
        let summary = |value: Value| match value.as_map() {
            Some(map) => {
                map.entries().keys().take(1).map(|key| (key.to_string(), Json::Null)).collect()
            }
            None => value.to_json(),
        };
        let found: indexmap::IndexSet<Json> =
            self.sections(path).filter_map(in_section).map(summary).collect();
        if found.is_empty() { vec![Json::Null] } else { found.into_iter().rev().collect() }
    }

    pub fn lacks(&self, section: &ValuesPath, path: &ValuesPath) -> bool {
        let own = find(&self.values, section.keys());
        own.as_ref().and_then(Value::as_map).is_some_and(|own| find(own, path.keys()).is_none())
    }

    /// What is left of a default where a subchart that supplies it is off.
    pub fn defaults_while_off(&self, path: &ValuesPath) -> impl Iterator<Item = Json> {
        let is_within = |scope: &[Str]| {
            path.starts_with(&scope.iter().collect()) && self.sections(path).count() == 1
        };
        let left = self.without.values().filter(move |(scope, _)| is_within(scope));
        let left = left.map(|(_, values)| find(values, path.keys()).unwrap_or_default());
        left.filter(|it| it.as_map().is_none()).map(|it| it.to_json())
    }

    /// For each subchart that can be off: the input under which it supplies defaults, and where it is on.
    pub fn suppliers(&self, enabled: &[Cond], origins: &mut Origins) -> Vec<(Origin, Cond)> {
        let supplier = |(&index, (scope, _)): (&usize, &(Vec<Str>, Map))| {
            (origins.at(&scope.iter().collect()), enabled[index])
        };
        self.without.iter().map(supplier).collect()
    }

    pub fn whole_default(&self, path: &ValuesPath) -> Option<Json> {
        find(&self.values, path.keys()).map(|value| value.to_json())
    }

    /// Whether the value can be something else than a map, which the globals and a subchart's section cannot.
    pub fn can_replace(&self, path: &ValuesPath) -> bool {
        let is_shared = path.keys() == [GLOBAL] && self.plan.instances.len() > 1;
        !is_shared && !self.holds_chart(path)
    }

    fn holds_chart(&self, path: &ValuesPath) -> bool {
        let mut sections =
            self.plan.instances.iter().map(|it| ValuesPath::from_iter(&it.values_path));
        sections.any(|section| section.starts_with(path))
    }

    /// Whether null at this path removes the value, as it does not for a global or a subchart's section.
    pub fn can_unset(&self, path: &ValuesPath) -> bool {
        self.sections(path).count() == 1 && !self.holds_chart(path)
    }

    /// Where each instance is on.
    pub fn enabled(&self, space: &Space) -> Vec<Cond> {
        let switches: FxHashMap<&ValuesPath, Dimension> = space
            .axes()
            .filter(|(_, axis)| matches!(axis.input, Input::Value(_)))
            .filter_map(|(dimension, axis)| Some((axis.path()?, dimension)))
            .collect();
        let is = |path: &ValuesPath, truth: bool| {
            let by_default =
                find(&self.values, path.keys()).and_then(|value| value.as_bool()) == Some(truth);
            let Some((dimension, axis)) =
                switches.get(path).and_then(|&dimension| Some((dimension, space.axis(dimension)?)))
            else {
                return Cond::from(by_default);
            };
            let matches = |&index: &usize| {
                if index == 0 || self.ignores(dimension, index) {
                    by_default
                } else {
                    axis.choices[index].value == truth
                }
            };
            Cond::any((0..axis.choices.len()).filter(matches).map(|index| dimension.is(index)))
        };
        let mut enabled: Vec<Cond> = Vec::new();
        for instance in &self.plan.instances {
            let any_tag =
                |truth| Cond::any(instance.tags.iter().map(|tag| is(&tag_path(tag), truth)));
            let conditions = instance.condition_paths.iter().rev().map(ValuesPath::from_iter);
            let own = conditions.fold(any_tag(true) | !any_tag(false), |later, path| {
                is(&path, true) | (later - is(&path, false))
            });
            enabled.push(own & instance.parent.map_or(Cond::TRUE, |parent| enabled[parent]));
        }
        enabled
    }

    /// The root object of each instance, for all configurations.
    pub fn roots(
        &self,
        space: &Space,
        enabled: &[Cond],
        origins: &mut Origins,
    ) -> Result<Vec<Map>> {
        let values =
            Value::from(self.values.clone()).deep_copy().as_map().cloned().unwrap_or_default();
        // The sections are found first, while the way to them is still plain.
        let section =
            |path: &[Str]| find(&values, path).and_then(|section| section.as_map().cloned());
        let sections: FxHashMap<&[Str], Map> = self
            .plan
            .instances
            .iter()
            .filter_map(|instance| {
                Some((&instance.values_path[..], section(&instance.values_path)?))
            })
            .collect();
        let (capabilities, release) = cluster::objects(&self.plan.settings, space)?;
        let roots = self.plan.roots(&values, capabilities, release);

        for (&index, (scope, without)) in self.without.iter().rev() {
            let off = find(without, scope)
                .and_then(|section| section.as_map().cloned())
                .unwrap_or_default();
            switch_off(&sections[&scope[..]], &off, enabled[index]);
        }
        for (instance, &when) in self.plan.instances.iter().zip(enabled) {
            let siblings = instance.parent.and_then(|parent| roots[parent].get("Subcharts"));
            if let Some(siblings) = siblings.as_ref().and_then(Value::as_map) {
                siblings.insert(
                    instance.name,
                    siblings.get(instance.name).unwrap_or_default().only(when),
                );
            }
        }

        let mut editor = Editor { origins };
        let mut members: BTreeMap<&ValuesPath, Vec<(&Json, Cond, bool)>> = BTreeMap::new();
        for (dimension, axis) in space.in_edit_order() {
            let choices = axis.choices.iter().enumerate().skip(1);
            for (index, choice) in choices.filter(|it| !self.ignores(dimension, it.0)) {
                match &axis.input {
                    Input::Value(path) => {
                        for section in
                            self.sections(path).filter_map(|section| sections.get(section))
                        {
                            editor.set(section, path.keys(), &choice.value, dimension.is(index));
                        }
                    }
                    Input::Entry(path, key) => {
                        for section in
                            self.sections(path).filter_map(|section| sections.get(section))
                        {
                            editor.add_entry(
                                section,
                                path.join(key).keys(),
                                &choice.value,
                                dimension.is(index),
                            );
                        }
                    }
                    Input::Member(path, item) => members.entry(path).or_default().push((
                        item,
                        dimension.is(index),
                        choice.value == true,
                    )),
                    _ => {}
                }
            }
        }
        for (path, changes) in members {
            for section in self.sections(path).filter_map(|section| sections.get(section)) {
                editor.change_members(section, path.keys(), &changes);
            }
        }
        Ok(roots)
    }
}

fn note_booleans(values: &Map, knowledge: &mut Knowledge) {
    for value in values.entries().values() {
        match &value.data {
            Data::Bool(_) => drop(knowledge.booleans.insert(value.origin)),
            Data::Map(inner) => note_booleans(inner, knowledge),
            _ => {}
        }
    }
}
