//! From what is known about the inputs to the axes of the next run.

use std::collections::BTreeMap;

use permatrix_chart::{Hints, built_in_api_versions};
use permatrix_template::Shape;
use permatrix_value::Origin;
use serde_json::{Value as Json, json};

use super::facts::{Fact, Facts};
use super::placeholder::{Inventor, Kind};
use super::stage::Stage;
use super::{Breadth, Options, intervals, is_empty, origins};
use crate::{Axis, Choice, Input, ValuesPath};

#[derive(Default)]
pub(super) struct Axes {
    pub axes: Vec<Axis>,
    pub lists: BTreeMap<ValuesPath, Vec<Json>>,
}

pub(super) struct Planner<'a> {
    pub inventor: Inventor<'a>,
    pub stages: &'a [&'a Stage<'a>],
    pub options: &'a Options,
}

/// One values path, with all that bears on its choices.
struct Subject<'a> {
    origin: Origin,
    path: ValuesPath,
    facts: &'a Facts,
    /// The distinct defaults, null where there is none. The last chart's comes last.
    defaults: Vec<Json>,
    /// The default is kept under another path, so that null here does not remove it.
    is_hidden: bool,
    hints: Hints,
}

impl Subject<'_> {
    fn default(&self) -> &Json {
        self.defaults.last().unwrap_or(&Json::Null)
    }

    fn may_be_empty(&self) -> bool {
        self.defaults.iter().any(is_empty)
    }

    fn may_be_filled(&self) -> bool {
        !self.defaults.iter().all(is_empty)
    }
}

impl Planner<'_> {
    pub fn plan(&self) -> Axes {
        let knowledge = self.inventor.knowledge;
        let mut planned = Axes::default();
        let mut has_version = false;
        let inputs = knowledge.known_inputs().into_iter();
        for origin in inputs.filter(|input| knowledge.pins.allows(*input, &knowledge.origins)) {
            match origin {
                origins::KUBE_VERSION | origins::KUBE_MINOR if has_version => {}
                origins::KUBE_VERSION | origins::KUBE_MINOR => {
                    has_version = true;
                    planned.axes.push(self.kube_version());
                }
                origins::API_VERSIONS => planned.axes.extend(self.api_versions()),
                origins::UPGRADE if knowledge.facts(origin).is_tested() => {
                    planned.axes.push(Axis::yes_or_no(Input::Upgrade, false));
                }
                origins::UPGRADE => {}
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
        planned.axes.retain(|axis| axis.choices.len() > 1);
        planned
    }

    /// Whether the input, or any part of its items, is tested.
    fn is_tested(&self, origin: Origin) -> bool {
        let knowledge = self.inventor.knowledge;
        let is_in_item = knowledge.origins.holder(origin) != origin;
        let fields =
            knowledge.origins.children(origin).map(|(_, field)| field).filter(|_| is_in_item);
        knowledge.facts(origin).is_tested()
            || fields.chain(knowledge.origins.item(origin)).any(|part| self.is_tested(part))
    }

    fn kube_version(&self) -> Axis {
        let knowledge = self.inventor.knowledge;
        let minor = knowledge.facts(origins::KUBE_MINOR);
        let written = minor.literals().filter_map(|literal| literal.as_str()?.parse().ok());
        let minors: Vec<u64> =
            minor.thresholds().map(|number| number as u64).chain(written).collect();
        let constraints =
            knowledge.facts(origins::KUBE_VERSION).constraints().chain(minor.constraints());
        let baseline = self.options.settings.cluster_version().trim_start_matches('v').into();
        let mut choices = intervals::versions(&baseline, constraints, &minors, ToString::to_string);
        let accepted = |choice: &Choice| {
            self.stages.iter().any(|stage| stage.accepts_kube_version(&choice.value))
        };
        choices.retain(|choice| choice.value == baseline || accepted(choice));
        Axis { is_ordered: true, ..Axis::new(Input::KubeVersion, choices) }
    }

    fn api_versions(&self) -> impl Iterator<Item = Axis> {
        let settings = &self.options.settings;
        let present: Vec<String> =
            built_in_api_versions(settings.helm).chain(settings.api_versions.clone()).collect();
        let asked =
            self.inventor.knowledge.facts(origins::API_VERSIONS).members().filter_map(Json::as_str);
        let absent = asked.filter(move |api| {
            !present.iter().any(|known| known == api) && !api.is_empty() && !api.contains(',')
        });
        absent.map(|api| Axis::yes_or_no(Input::ApiVersion(api.into()), false))
    }

    fn subject(&self, origin: Origin) -> Subject<'_> {
        let knowledge = self.inventor.knowledge;
        let path = knowledge.origins.path(origin);
        let hidden = knowledge.origins.hidden_spellings(&path);
        let (mut defaults, mut is_hidden) = (Vec::new(), false);
        for stage in self.stages {
            let mut own = stage.defaults(&path);
            if let Some(kept) =
                hidden.iter().map(|path| stage.defaults(path)).find(|kept| *kept != [Json::Null])
                && (own == [Json::Null] || own == [json!({})])
            {
                (own, is_hidden) = (kept, true);
            }
            defaults.retain(|known| !own.contains(known));
            defaults.extend(own);
        }
        let hints = self.stages.last().map(|stage| stage.hints(&path)).unwrap_or_default();
        Subject { origin, path, facts: knowledge.facts(origin), defaults, is_hidden, hints }
    }

    fn value(&self, origin: Origin, planned: &mut Axes) {
        let subject = &self.subject(origin);
        let kind = subject
            .defaults
            .iter()
            .rev()
            .find_map(Kind::of)
            .unwrap_or_else(|| self.inventor.kind(origin, &subject.hints));
        let mut axis = Axis::new(
            Input::Value(subject.path.clone()),
            vec![Choice::of(subject.default().clone())],
        );
        let mut members = Vec::new();
        let mut others = match kind {
            Kind::Bool => booleans(subject),
            Kind::Number | Kind::Text if subject.facts.constraints().next().is_some() => {
                let prefix = if subject.default().as_str().is_some_and(|text| text.starts_with('v'))
                {
                    "v"
                } else {
                    ""
                };
                let spell = |version: &_| format!("{prefix}{version}");
                axis.choices =
                    intervals::versions(subject.default(), subject.facts.constraints(), &[], spell);
                axis.is_ordered = true;
                subject
                    .facts
                    .literals()
                    .filter(|literal| literal.is_string())
                    .cloned()
                    .map(Choice::of)
                    .collect()
            }
            Kind::Number => {
                let written =
                    subject.facts.literals().filter_map(|text| text.as_str()?.parse().ok());
                let mut thresholds: Vec<f64> = subject.facts.thresholds().chain(written).collect();
                thresholds.extend(subject.facts.emptiness_matters().then_some(0.0));
                axis.choices = intervals::numbers(subject.default(), &thresholds);
                axis.is_ordered = true;
                Vec::new()
            }
            Kind::Text => self.texts(subject),
            Kind::List => self.lists(subject, &mut members),
            Kind::Map => self.maps(subject),
        };
        let can_unset =
            !subject.is_hidden && self.stages.iter().all(|stage| stage.can_unset(&subject.path));
        let has_fields = || {
            self.inventor
                .knowledge
                .origins
                .children(origin)
                .any(|(_, field)| !self.inventor.knowledge.facts(field).0.is_empty())
        };
        let null_shows = subject.facts.has(Fact::Presence)
            || kind == Kind::Map && subject.facts.has(Fact::Truth) && subject.may_be_filled();
        if null_shows && can_unset && !subject.default().is_null() && !has_fields() {
            others.push(Choice::of(Json::Null));
        }
        let asked = self.options.vary.iter().filter(|varied| varied.path == subject.path);
        others.extend(asked.flat_map(|varied| &varied.candidates).cloned().map(Choice::of));

        axis.defaults_differ = subject.defaults.len() > 1 && kind != Kind::Map;
        if axis.defaults_differ {
            others.splice(
                ..0,
                subject
                    .defaults
                    .iter()
                    .filter(|default| !default.is_null())
                    .cloned()
                    .map(Choice::of),
            );
        }
        for choice in others {
            let known = &axis.choices[usize::from(axis.defaults_differ)..];
            if !known.iter().any(|known| known.value == choice.value) {
                axis.choices.push(choice);
            }
        }
        let is_valid = |choice: &Choice| {
            self.stages.iter().any(|stage| stage.schema_accepts(&subject.path, &choice.value))
        };
        let mut is_baseline = true;
        axis.choices.retain(|choice| std::mem::take(&mut is_baseline) || is_valid(choice));
        planned.axes.push(axis);

        let list = subject.default().as_array().cloned().unwrap_or_default();
        members.retain(|item| list.contains(item) || is_valid(&Choice::of(json!([item]))));
        let member = |item: &Json| {
            Axis::yes_or_no(Input::Member(subject.path.clone(), item.clone()), list.contains(item))
        };
        for item in &members {
            // Lists that add to or take from each other keep their diagrams small if equal items are neighbours.
            let is_namesake =
                |axis: &Axis| matches!(&axis.input, Input::Member(_, other) if other == item);
            let position = planned
                .axes
                .iter()
                .rposition(is_namesake)
                .map_or(planned.axes.len(), |index| index + 1);
            planned.axes.insert(position, member(item));
        }
        planned.lists.extend((!members.is_empty()).then(|| (subject.path.clone(), list)));
    }

    /// The first kind of placeholder that the schema accepts.
    fn placeholders(&self, subject: &Subject<'_>, kind: Kind) -> Vec<Choice> {
        const OTHER_FORMATS: [&str; 6] =
            ["example.com", "https://example.com", "1", "1s", "1.0.0", "/example"];
        let mut values = self.inventor.values(subject.origin, kind, &subject.hints);
        let is_valid = |value: &Json| {
            self.stages.iter().any(|stage| stage.schema_accepts(&subject.path, value))
        };
        if !values.iter().any(is_valid) {
            let others: Vec<Json> = match kind {
                Kind::Text => OTHER_FORMATS.map(Json::from).into(),
                Kind::List => OTHER_FORMATS
                    .map(|text| json!([text]))
                    .into_iter()
                    .chain([json!([{}]), json!([1])])
                    .collect(),
                _ => (subject.hints.properties.iter())
                    .flat_map(|key| {
                        [json!("my-value"), json!(true), json!(1), json!({})]
                            .map(|value| json!({key: value}))
                    })
                    .collect(),
            };
            values = others.into_iter().find(is_valid).into_iter().collect();
        }
        values.into_iter().map(Choice::placeholder).collect()
    }

    fn item_facts(&self, origin: Origin) -> &Facts {
        let knowledge = self.inventor.knowledge;
        knowledge.facts(knowledge.origins.item(origin).unwrap_or_default())
    }

    fn texts(&self, subject: &Subject<'_>) -> Vec<Choice> {
        let facts = subject.facts;
        // A string that is split is compared by its parts.
        let parts = facts.members().chain(self.item_facts(subject.origin).literals());
        let mut literals: Vec<Json> =
            facts.literals().chain(parts).filter(|literal| !literal.is_number()).cloned().collect();
        literals.extend(facts.substrings());
        for fact in &facts.0 {
            match fact {
                // Text that holds a number. A length, which is compared with 0, needs no choices of its own.
                Fact::Compared(at) => {
                    let at = at.as_f64().filter(|at| *at != 0.0).map(|at| at as i64);
                    literals.extend(
                        at.into_iter()
                            .flat_map(|at| [at - 1, at + 1])
                            .map(|number| number.to_string().into()),
                    );
                }
                Fact::FileName(path) => literals.extend(self.file_names(subject, path)),
                _ => {}
            }
        }
        if literals.contains(&"true".into()) {
            literals.push("false".into());
        }
        let is_mode = literals.iter().any(|literal| !is_empty(literal));
        let needs_other = subject.defaults.iter().all(|default| literals.contains(default))
            && !literals.contains(&"false".into());
        let needs_any = subject.may_be_empty()
            && (facts.emptiness_matters()
                || facts.0.iter().any(|fact| matches!(fact, Fact::FileName(_))));
        let choice = |literal: Json| {
            let is_fragment =
                literal.as_str().is_some_and(|it| facts.has(Fact::Substring(it.into())));
            Choice { is_fragment, ..Choice::of(literal) }
        };
        let mut choices: Vec<Choice> = literals.into_iter().map(choice).collect();
        if !subject.hints.members.is_empty() && (is_mode || needs_any) {
            choices.extend(
                subject
                    .hints
                    .members
                    .iter()
                    .filter(|member| !member.is_null())
                    .cloned()
                    .map(Choice::of),
            );
        } else if needs_other || needs_any || facts.has(Fact::Name) {
            choices.extend(self.placeholders(subject, Kind::Text));
        }
        if (facts.has(Fact::Truth) || is_mode && facts.has(Fact::Fallback))
            && subject.may_be_filled()
        {
            choices.push(Choice::of(""));
        }
        // A list of namespaces in one string may hold the release's own, and then objects collide.
        let key = subject.path.last().to_lowercase();
        let lists_namespaces = key.contains("namespaces") || key.contains("watchnamespace");
        if self.options.breadth == Breadth::Workloads && lists_namespaces {
            choices.push(Choice::of(self.options.settings.namespace.as_str()));
        }
        choices
    }

    /// What the input would have to be for `path`, which was built from it, to name each other file.
    fn file_names(&self, subject: &Subject<'_>, path: &str) -> Vec<Json> {
        let word = self.inventor.word(subject.origin);
        let own = subject.defaults.iter().filter_map(Json::as_str).filter(|text| !text.is_empty());
        let Some((start, end)) =
            [word.as_str()].into_iter().chain(own).find_map(|own| path.rsplit_once(own))
        else {
            return Vec::new();
        };
        let names = self
            .inventor
            .knowledge
            .file_names
            .iter()
            .filter(|_| !start.is_empty() || !end.is_empty());
        names.filter_map(|name| Some(name.strip_prefix(start)?.strip_suffix(end)?.into())).collect()
    }

    fn lists(&self, subject: &Subject<'_>, members: &mut Vec<Json>) -> Vec<Choice> {
        let (facts, origins) = (subject.facts, &self.inventor.knowledge.origins);
        let items = subject.default().as_array().cloned().unwrap_or_default();
        let asked = facts.members().chain(self.item_facts(subject.origin).literals());
        let mut asked: indexmap::IndexSet<Json> =
            asked.filter(|item| item.is_string()).cloned().collect();
        asked.extend(facts.substrings().chain(self.item_facts(subject.origin).substrings()));
        // One more item stands for all that the default lacks.
        let tells_items_apart = self.item_facts(subject.origin).is_tested()
            || facts.thresholds().any(|length| length >= 1.0);
        if tells_items_apart && items.first().is_some_and(Json::is_string) {
            asked.insert(self.inventor.word(subject.origin).into());
        }
        let mut choices = Vec::new();
        if subject.defaults.len() > 1 || subject.is_hidden {
            // Adding to or taking from a list means the same only where there is one default.
            for list in subject
                .defaults
                .iter()
                .map(|default| default.as_array().cloned().unwrap_or_default())
            {
                choices.extend(asked.iter().map(|item| {
                    let others = list.iter().filter(|other| *other != item);
                    Choice::of(
                        others
                            .chain((!list.contains(item)).then_some(item))
                            .cloned()
                            .collect::<Json>(),
                    )
                }));
            }
            asked.clear();
        }
        if subject.may_be_filled() && facts.has_any(&[Fact::Truth, Fact::Iterated, Fact::Fallback])
        {
            if asked.is_empty() {
                choices.push(Choice::of(json!([])));
            } else if facts.has(Fact::Truth) {
                asked.extend(items.iter().filter(|item| item.is_string()).cloned());
            }
        }
        if subject.may_be_empty() && facts.emptiness_matters() {
            let placeholders = self.placeholders(subject, Kind::List);
            let word =
                placeholders.first().and_then(|choice| choice.value[0].as_str().map(str::to_owned));
            choices.extend(placeholders);
            let namespace = Json::from(self.options.settings.namespace.as_str());
            if word.is_some()
                && subject.path.last().to_lowercase().contains("namespace")
                && !asked.contains(&namespace)
            {
                choices.push(Choice::of(json!([namespace])));
            }
            if let Some(word) = word.filter(|_| facts.thresholds().any(|length| length >= 1.0)) {
                choices.push(Choice::placeholder(json!([word, format!("{word}-b")])));
            }
        }
        // The chart's own records, each with one tested field changed.
        for (key, field) in
            origins.item(subject.origin).into_iter().flat_map(|item| origins.children(item))
        {
            let facts = self.inventor.knowledge.facts(field);
            let is_switch = facts.has(Fact::Truth)
                && self.inventor.kind(field, &Hints::default()) == Kind::Bool;
            for value in facts
                .literals()
                .cloned()
                .chain([true, false].map(Json::from).into_iter().filter(|_| is_switch))
            {
                let mut changed = items.clone();
                changed
                    .iter_mut()
                    .filter_map(Json::as_object_mut)
                    .for_each(|item| drop(item.insert(key.to_string(), value.clone())));
                choices.push(Choice::of(changed));
            }
        }
        choices.retain(|choice| subject.may_be_filled() || !is_empty(&choice.value));
        members.extend(asked);
        choices
    }

    fn maps(&self, subject: &Subject<'_>) -> Vec<Choice> {
        let needs_any = subject.facts.has_any(&[Fact::Truth, Fact::Iterated, Fact::Required])
            || subject.facts.has(Fact::Presence) && subject.default().is_null();
        let mut choices = if needs_any && subject.may_be_empty() {
            self.placeholders(subject, Kind::Map)
        } else {
            Vec::new()
        };
        let keys = subject.facts.members().filter_map(Json::as_str);
        choices.extend(keys.map(|key| Choice::of(json!({key: {}}))));
        choices
    }
}

fn booleans(subject: &Subject<'_>) -> Vec<Choice> {
    let facts = subject.facts;
    let false_shows = subject.defaults != [Json::Null]
        || facts.has_any(&[
            Fact::Presence,
            Fact::Like(Shape::Bool),
            Fact::Equals(false.into()),
            Fact::Equals("false".into()),
        ]);
    let is_word = |literal: &&Json| {
        literal.as_str().is_some_and(|text| !["true", "false", ""].contains(&text))
    };
    let words = facts.literals().filter(is_word).cloned();
    [true.into()]
        .into_iter()
        .chain(false_shows.then(|| false.into()))
        .chain(words)
        .map(Choice::of)
        .collect::<Vec<Choice>>()
}

impl Axes {
    /// Whether both have the same axes, in whatever order.
    pub fn is_like(&self, other: &Axes) -> bool {
        let sorted = |axes: &'_ Axes| {
            let mut sorted = axes.axes.clone();
            sorted.sort_by_cached_key(Axis::name);
            sorted
        };
        self.axes.len() == other.axes.len() && sorted(self) == sorted(other)
    }
}
