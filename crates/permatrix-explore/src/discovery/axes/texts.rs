//! The choices of a string.

use serde_json::Value as Json;

use super::Planner;
use super::placeholders::ValueType;
use super::value::ValueProfile;
use crate::discovery::knowledge::Observation;
use crate::json::is_empty;
use crate::space::Choice;

impl Planner<'_> {
    pub(super) fn texts(&self, profile: &ValueProfile<'_>) -> Vec<Choice> {
        let observations = profile.observations;
        // A string that is split is compared by its parts.
        let parts = observations.members().chain(self.item_observations(profile.origin).literals());
        let mut literals: Vec<Json> = observations
            .literals()
            .chain(parts)
            .filter(|literal| !literal.is_number())
            .cloned()
            .collect();
        literals.extend(observations.substrings());
        // Text that holds a number. A comparison with 0 needs no choices of its own.
        let bounds = observations.0.iter().filter_map(|observation| match observation {
            Observation::Compared(at) => at.as_f64().filter(|at| *at != 0.0).map(|at| at as i64),
            _ => None,
        });
        let around = bounds.flat_map(|at| [at.saturating_sub(1), at.saturating_add(1)]);
        literals.extend(around.map(|number| number.to_string().into()));
        if literals.contains(&"true".into()) {
            literals.push("false".into());
        }
        let is_mode = literals.iter().any(|literal| !is_empty(literal));
        let needs_other = profile.defaults.iter().all(|default| literals.contains(default))
            && !literals.contains(&"false".into());
        let needs_any = profile.may_be_empty() && observations.emptiness_matters();
        let choice = |literal: Json| {
            let is_fragment = literal
                .as_str()
                .is_some_and(|it| observations.has(Observation::Substring(it.into())));
            Choice { is_fragment, is_example: is_fragment, ..Choice::of(literal) }
        };
        let mut choices: Vec<Choice> = literals.into_iter().map(choice).collect();
        if !profile.hints.members.is_empty() && (is_mode || needs_any) {
            choices.extend(
                profile
                    .hints
                    .members
                    .iter()
                    .filter(|member| !member.is_null())
                    .cloned()
                    .map(Choice::of),
            );
        } else if needs_other
            || needs_any
            || observations.has_any(&[Observation::Name, Observation::Yaml])
        {
            choices.extend(self.placeholder_choices(profile, ValueType::Text));
        }
        if (observations.has(Observation::Truth)
            || is_mode && observations.has(Observation::Fallback))
            && profile.may_be_filled()
        {
            choices.push(Choice::of(""));
        }
        // A list of namespaces in one string may hold the release's own, and then objects collide.
        let key = profile.path.last().to_lowercase();
        let lists_namespaces =
            self.setup.habits.namespace_list_words.iter().any(|it| key.contains(it));
        if self.setup.interest.is_wide && lists_namespaces {
            choices.push(Choice::of(self.setup.settings.namespace.as_str()));
        }
        choices
    }
}
