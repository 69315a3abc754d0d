//! The choices of a list or a map.

use permatrix_chart::Hints;
use serde_json::{Value as Json, json};

use super::Planner;
use super::value::Subject;
use crate::Choice;
use crate::explore::facts::Fact;
use crate::explore::is_empty;
use crate::explore::placeholder::Kind;

impl Planner<'_> {
    pub(super) fn lists(&self, subject: &Subject<'_>, members: &mut Vec<Json>) -> Vec<Choice> {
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

    pub(super) fn maps(&self, subject: &Subject<'_>) -> Vec<Choice> {
        let needs_any = subject.facts.has_any(&[Fact::Truth, Fact::Iterated, Fact::Required])
            || subject.facts.has(Fact::Presence) && subject.default().is_null();
        let mut choices = if needs_any && subject.may_be_empty() {
            self.placeholders(subject, Kind::Map)
        } else {
            Vec::new()
        };
        if needs_any
            && subject.default().is_null()
            && self.inventor.may_be_list(subject.origin, &subject.hints)
        {
            choices.extend(self.placeholders(subject, Kind::List));
        }
        let keys = subject.facts.members().filter_map(Json::as_str);
        choices.extend(keys.map(|key| Choice::of(json!({key: {}}))));
        choices
    }
}
