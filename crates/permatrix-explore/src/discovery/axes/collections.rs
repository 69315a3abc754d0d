//! The choices of a list or a map.

use serde_json::{Value as Json, json};

use super::placeholders::ValueType;
use super::value::ValueProfile;
use super::{Axes, Planner};
use crate::discovery::knowledge::Observation;
use crate::discovery::origins::ITEM;
use crate::json::is_empty;
use crate::space::Choice;

impl Planner<'_> {
    /// For a list without members, which is replaced as a whole.
    pub(super) fn lists(&self, profile: &ValueProfile<'_>, planned: &mut Axes) -> Vec<Choice> {
        let observations = profile.observations;
        let mut asked = self.sought(profile);
        let is_tested = !self.placeholders.knowledge.tested_parts(profile.origin).is_empty();
        if is_tested && !observations.has(Observation::Open) {
            let classes = self.item_classes(profile, ValueType::List, planned).into_iter();
            asked.extend(classes.map(|mut class| class[ITEM].take()));
        }
        // Adding to or taking from a list means the same only where there is one default.
        let mut choices = Vec::new();
        for list in profile.defaults.iter().map(|it| it.as_array().cloned().unwrap_or_default()) {
            choices.extend(asked.iter().map(|item| {
                let others = list.iter().filter(|other| *other != item);
                Choice::of(
                    others.chain((!list.contains(item)).then_some(item)).cloned().collect::<Json>(),
                )
            }));
        }
        choices
            .extend((asked.len() > 1).then(|| Choice::of(asked.iter().cloned().collect::<Json>())));
        if profile.may_be_filled()
            && observations.has_any(&[
                Observation::Truth,
                Observation::Iterated,
                Observation::Fallback,
            ])
        {
            choices.push(Choice::of(json!([])));
        }
        if profile.may_be_empty() && observations.emptiness_matters() {
            let placeholder_choices = self.placeholder_choices(profile, ValueType::List);
            let word = placeholder_choices
                .first()
                .and_then(|choice| choice.value[0].as_str().map(str::to_owned));
            choices.extend(placeholder_choices);
            let namespace = Json::from(self.setup.settings.namespace.as_str());
            if word.is_some()
                && profile.path.last().to_lowercase().contains(self.setup.habits.namespace_word)
                && !asked.contains(&namespace)
            {
                choices.push(Choice::of(json!([namespace])));
            }
        }
        choices.retain(|choice| profile.may_be_filled() || !is_empty(&choice.value));

        choices
    }

    pub(super) fn maps(&self, profile: &ValueProfile<'_>) -> Vec<Choice> {
        let needs_any = profile.observations.has_any(&[
            Observation::Truth,
            Observation::Iterated,
            Observation::Required,
        ]) || profile.observations.has(Observation::Presence)
            && profile.default().is_null();
        let mut choices = if needs_any && profile.may_be_empty() {
            self.placeholder_choices(profile, ValueType::Map)
        } else {
            Vec::new()
        };
        if needs_any
            && profile.default().is_null()
            && self.placeholders.may_be_list(profile.origin, &profile.hints)
        {
            choices.extend(self.placeholder_choices(profile, ValueType::List));
        }
        // Each chart then has a map, but its own.
        choices.extend((profile.defaults.len() > 1).then(|| Choice::of(json!({}))));
        let keys = profile.observations.members().filter_map(Json::as_str);
        choices.extend(keys.map(|key| Choice::of(json!({key: {}}))));
        choices
    }
}
