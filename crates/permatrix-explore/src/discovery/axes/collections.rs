//! The choices of a list or a map.

use serde_json::{Value as Json, json};

use super::placeholders::Kind;
use super::value::Subject;
use super::{Axes, Planner};
use crate::discovery::knowledge::Fact;
use crate::discovery::origins::ITEM;
use crate::space::{Choice, is_empty};

impl Planner<'_> {
    /// For a list without members, which is replaced as a whole.
    pub(super) fn lists(&self, subject: &Subject<'_>, planned: &mut Axes) -> Vec<Choice> {
        let facts = subject.facts;
        let mut asked = self.sought(subject);
        let is_tested = !self.inventor.knowledge.tested_parts(subject.origin).is_empty();
        if is_tested && !facts.has(Fact::Open) {
            let classes = self.item_classes(subject, Kind::List, planned).into_iter();
            asked.extend(classes.map(|mut class| class[ITEM].take()));
        }
        // Adding to or taking from a list means the same only where there is one default.
        let mut choices = Vec::new();
        for list in subject.defaults.iter().map(|it| it.as_array().cloned().unwrap_or_default()) {
            choices.extend(asked.iter().map(|item| {
                let others = list.iter().filter(|other| *other != item);
                Choice::of(
                    others.chain((!list.contains(item)).then_some(item)).cloned().collect::<Json>(),
                )
            }));
        }
        choices
            .extend((asked.len() > 1).then(|| Choice::of(asked.iter().cloned().collect::<Json>())));
        if subject.may_be_filled() && facts.has_any(&[Fact::Truth, Fact::Iterated, Fact::Fallback])
        {
            choices.push(Choice::of(json!([])));
        }
        if subject.may_be_empty() && facts.emptiness_matters() {
            let placeholders = self.placeholders(subject, Kind::List);
            let word =
                placeholders.first().and_then(|choice| choice.value[0].as_str().map(str::to_owned));
            choices.extend(placeholders);
            let namespace = Json::from(self.setup.settings.namespace.as_str());
            if word.is_some()
                && subject.path.last().to_lowercase().contains(self.setup.habits.namespace_word)
                && !asked.contains(&namespace)
            {
                choices.push(Choice::of(json!([namespace])));
            }
        }
        choices.retain(|choice| subject.may_be_filled() || !is_empty(&choice.value));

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
        // Each chart then has a map, but its own.
        choices.extend((subject.defaults.len() > 1).then(|| Choice::of(json!({}))));
        let keys = subject.facts.members().filter_map(Json::as_str);
        choices.extend(keys.map(|key| Choice::of(json!({key: {}}))));
        choices
    }
}
