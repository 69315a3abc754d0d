//! The axis of one values path, whatever its type.

use permatrix_chart::Hints;
use permatrix_template::TypeHint;
use permatrix_value::Origin;
use serde_json::{Value as Json, json};

use super::placeholders::ValueType;
use super::{Axes, Planner};
use crate::discovery::axes::intervals;
use crate::discovery::knowledge::{Observation, Observations};
use crate::discovery::prepared::PreparedChart;
use crate::json::is_empty;
use crate::path::ValuesPath;
use crate::placeholder::ANY_VALUE;
use crate::samples;
use crate::space::{Axis, Choice, Input};

/// One values path, with all that bears on its choices.
pub(super) struct ValueProfile<'a> {
    pub origin: Origin,
    pub path: ValuesPath,
    pub observations: &'a Observations,
    /// The distinct defaults, null where there is none. The last chart's comes last.
    pub defaults: Vec<Json>,
    /// The default is kept under another path, so that null here does not remove it.
    pub is_hidden: bool,
    pub hints: Hints,
}

impl ValueProfile<'_> {
    pub fn default(&self) -> &Json {
        self.defaults.last().unwrap_or(&Json::Null)
    }

    pub fn may_be_empty(&self) -> bool {
        self.defaults.iter().any(is_empty)
    }

    pub fn may_be_filled(&self) -> bool {
        !self.defaults.iter().all(is_empty)
    }
}

impl Planner<'_> {
    pub(super) fn profile(&self, origin: Origin) -> ValueProfile<'_> {
        let knowledge = self.placeholders.knowledge;
        let path = knowledge.origins.path(origin);
        let hidden = knowledge.origins.hidden_spellings(&path);
        let (mut defaults, mut is_hidden) = (Vec::new(), false);
        for prepared in self.charts {
            let mut own = prepared.defaults(&path);
            let mut readers = knowledge.global_readers.get(&origin).into_iter().flatten();
            let is_telling = |it: &Json| {
                !it.is_null()
                    && !it.is_object()
                    && (!is_empty(it)
                        || knowledge.ledger.predicates.get(&origin).is_some_and(|it| it.len() > 1))
            };
            if own.iter().any(is_telling) && readers.any(|section| prepared.lacks(section, &path)) {
                own.insert(0, Json::Null);
            }
            if knowledge.read_while_off.contains(&origin) {
                let off = prepared.defaults_while_off(&path).filter(|it| !own.contains(it));
                own.splice(..0, off.collect::<indexmap::IndexSet<_>>());
            }
            if let Some(kept) =
                hidden.iter().map(|path| prepared.defaults(path)).find(|kept| *kept != [Json::Null])
                && (own == [Json::Null] || own == [json!({})])
            {
                (own, is_hidden) = (kept, true);
            }
            defaults.retain(|known| !own.contains(known));
            defaults.extend(own);
        }
        let hints = self.charts.last().map(|prepared| prepared.hints(&path)).unwrap_or_default();
        ValueProfile {
            origin,
            path,
            observations: knowledge.observations(origin),
            defaults,
            is_hidden,
            hints,
        }
    }

    pub(super) fn kind(&self, profile: &ValueProfile<'_>) -> ValueType {
        let of_default = profile.defaults.iter().rev().find_map(ValueType::of);
        of_default.unwrap_or_else(|| match self.placeholders.kind(profile.origin, &profile.hints) {
            ValueType::Map => ValueType::Map,
            _ if self.tested_keys(profile).any(|key| !self.is_type_tested(key)) => ValueType::Map,
            _ if !self.placeholders.knowledge.tested_parts(profile.origin).is_empty() => {
                ValueType::List
            }
            other => other,
        })
    }

    fn is_type_tested(&self, input: Origin) -> bool {
        let is_about_type = |name: &str| name.starts_with("kind") || name.starts_with("type");
        self.placeholders
            .knowledge
            .predicates(input)
            .iter()
            .any(|it| it.expression.calls(&is_about_type))
    }

    /// The last chart's default, with all that a map holds.
    pub(super) fn whole_default(&self, profile: &ValueProfile<'_>) -> Json {
        let prepared = self.charts.last().filter(|_| profile.default().is_object());
        prepared
            .and_then(|it| it.whole_default(&profile.path))
            .filter(|it| !is_empty(it))
            .unwrap_or_else(|| profile.default().clone())
    }

    /// What users' values are laid over: a map is merged with each chart's own.
    fn whole_defaults(&self, profile: &ValueProfile<'_>) -> indexmap::IndexSet<Json> {
        let earlier = self
            .charts
            .iter()
            .rev()
            .skip(1)
            .filter(|_| profile.defaults.iter().any(Json::is_object));
        let earlier =
            earlier.map(|prepared| prepared.whole_default(&profile.path).unwrap_or_default());
        [self.whole_default(profile)].into_iter().chain(earlier).collect()
    }

    pub(super) fn can_unset(&self, profile: &ValueProfile<'_>) -> bool {
        !profile.is_hidden && self.charts.iter().all(|prepared| prepared.can_unset(&profile.path))
    }

    pub(super) fn is_valid(&self, profile: &ValueProfile<'_>, value: &Json) -> bool {
        profile.hints.is_conditional
            || self.charts.iter().any(|prepared| prepared.schema_accepts(&profile.path, value))
    }

    pub(super) fn value(&self, origin: Origin, planned: &mut Axes) {
        let profile = &self.profile(origin);
        let kind = self.kind(profile);
        let has_members = self.has_members(profile, kind);
        if !matches!(kind, ValueType::List | ValueType::Map) {
            planned.left_over.extend(self.placeholders.knowledge.tested_parts(origin));
        }
        let mut axis = Axis::new(
            Input::Value(profile.path.clone()),
            vec![Choice::of(profile.default().clone())],
        );

        let mut others = match kind {
            ValueType::Bool => booleans(profile),
            ValueType::Number | ValueType::Text
                if profile.observations.constraints().next().is_some() =>
            {
                let prefix = if profile.default().as_str().is_some_and(|text| text.starts_with('v'))
                {
                    "v"
                } else {
                    ""
                };
                let spell = |version: &_| format!("{prefix}{version}");
                axis.choices = intervals::versions(
                    profile.default(),
                    profile.observations.constraints(),
                    &[],
                    spell,
                );
                axis.is_ordered = true;
                profile
                    .observations
                    .literals()
                    .filter(|literal| literal.is_string())
                    .cloned()
                    .map(Choice::of)
                    .collect()
            }
            ValueType::Number => {
                let written =
                    profile.observations.literals().filter_map(|text| text.as_str()?.parse().ok());
                let mut thresholds: Vec<f64> =
                    profile.observations.thresholds().chain(written).collect();
                thresholds.extend(profile.observations.emptiness_matters().then_some(0.0));
                axis.choices = intervals::numbers(profile.default(), &thresholds);
                axis.is_ordered = true;
                Vec::new()
            }
            ValueType::Text => self.texts(profile),
            // Without a default, no member's absence shows the empty list.
            ValueType::List if has_members && profile.default().is_null() => {
                vec![Choice { is_contrived: true, ..Choice::of(json!([])) }]
            }
            _ if has_members => Vec::new(),
            ValueType::List => self.lists(profile, planned),
            ValueType::Map => self.maps(profile),
        };
        let has_fields = || {
            self.placeholders
                .knowledge
                .origins
                .children(origin)
                .any(|(_, field)| !self.placeholders.knowledge.observations(field).0.is_empty())
        };
        let null_shows = profile.observations.has(Observation::Presence)
            || kind == ValueType::Map
                && profile.observations.has(Observation::Truth)
                && profile.may_be_filled();
        if null_shows && self.can_unset(profile) && !profile.default().is_null() && !has_fields() {
            others.push(Choice::of(Json::Null));
        }
        let breaks_schema = |prepared: &&PreparedChart<'_>| {
            profile.defaults.iter().any(|it| prepared.breaks_schema(&profile.path, it))
        };
        if self.placeholders.knowledge.must_be_set.contains(&origin)
            && !has_members
            && self.charts.iter().any(breaks_schema)
        {
            let mut suggested =
                samples::allowed_by(&profile.hints, &self.placeholders.word(origin));
            suggested.retain(|it| {
                self.charts.iter().all(|prepared| !prepared.breaks_schema(&profile.path, it))
            });
            let is_listed = !profile.hints.members.is_empty();
            let choice = |value: Json| Choice { is_placeholder: !is_listed, ..Choice::of(value) };
            others.extend(suggested.into_iter().take(1).map(choice));
        }
        let asked = self.setup.options.vary.iter().filter(|varied| varied.path == profile.path);
        others.extend(asked.flat_map(|varied| &varied.candidates).cloned().map(Choice::of));

        axis.defaults_differ = profile.defaults.len() > 1 && kind != ValueType::Map;
        if axis.defaults_differ {
            others.splice(
                ..0,
                profile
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
        let mut is_baseline = true;
        axis.choices
            .retain(|it| std::mem::take(&mut is_baseline) || self.is_valid(profile, &it.value));
        let mut predicates = self.placeholders.knowledge.predicates(origin);
        // The members decide whether it is empty, unless it can be of another type.
        let is_typed = kind == ValueType::List && self.is_type_tested(origin);
        predicates.retain(|it| !has_members || is_typed || it.expression.as_path().is_none());
        for default in self.whole_defaults(profile) {
            self.complete((profile, kind, &default), &predicates, &mut axis, planned);
        }
        planned.axes.push(axis);
        if has_members {
            self.members(profile, kind, planned);
        }
    }

    /// The first kind of placeholder that the schema accepts.
    pub(super) fn placeholder_choices(
        &self,
        profile: &ValueProfile<'_>,
        kind: ValueType,
    ) -> Vec<Choice> {
        const OTHER_FORMATS: [&str; 6] =
            ["example.com", "https://example.com", "1", "1s", "1.0.0", "/example"];
        let mut values = self.placeholders.values(profile.origin, kind, &profile.hints);
        let is_valid = |value: &Json| self.is_valid(profile, value);
        if !values.iter().any(is_valid) {
            let others: Vec<Json> = match kind {
                ValueType::Text => OTHER_FORMATS.map(Json::from).into(),
                ValueType::List => OTHER_FORMATS
                    .map(|text| json!([text]))
                    .into_iter()
                    .chain([json!([{}]), json!([1])])
                    .collect(),
                _ => (profile.hints.properties.iter())
                    .flat_map(|key| {
                        [json!(ANY_VALUE), json!(true), json!(1), json!({})]
                            .map(|value| json!({key: value}))
                    })
                    .collect(),
            };
            let suggested =
                samples::allowed_by(&profile.hints, &self.placeholders.word(profile.origin));
            let suggested = suggested.into_iter().filter(|it| ValueType::of(it) == Some(kind));
            values = others.into_iter().chain(suggested).find(is_valid).into_iter().collect();
        }
        values.into_iter().map(Choice::placeholder).collect()
    }

    pub(super) fn item_observations(&self, origin: Origin) -> &Observations {
        let knowledge = self.placeholders.knowledge;
        knowledge.observations(knowledge.origins.item(origin).unwrap_or_default())
    }
}

fn booleans(profile: &ValueProfile<'_>) -> Vec<Choice> {
    let observations = profile.observations;
    let false_shows = profile.defaults != [Json::Null]
        || observations.has_any(&[
            Observation::Presence,
            Observation::Like(TypeHint::Bool),
            Observation::Equals(false.into()),
            Observation::Equals("false".into()),
        ]);
    let is_word = |literal: &&Json| {
        literal.as_str().is_some_and(|text| !["true", "false", ""].contains(&text))
    };
    let words = observations.literals().filter(is_word).cloned();
    [true.into()]
        .into_iter()
        .chain(false_shows.then(|| false.into()))
        .chain(words)
        .map(Choice::of)
        .collect::<Vec<Choice>>()
}
