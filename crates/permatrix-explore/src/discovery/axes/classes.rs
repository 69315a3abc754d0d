//! Completes an input's choices, so that every value behaves like one of them.

use permatrix_value::Origin;
use serde_json::Value as Json;

use super::placeholders::ValueType;
use super::value::ValueProfile;
use super::{Axes, Planner};
use crate::classes::{Classes, Outcomes, Predicate, Purpose};
use crate::expression::Variable;
use crate::json::{applied, is_empty};
use crate::placeholder::{MADE_UP, OTHER_NAMESPACE, OTHER_RELEASE};
use crate::samples;
use crate::space::{Axis, Choice};

/// The most choices of one input that only show its named tests in further combinations.
const MAX_EXAMPLES: usize = 12;

/// A value to add, and whether it only shows a named test.
pub(super) type Addition = (Json, bool);

/// The candidates that are needed besides the `known` outcomes. Those that fail least come first.
pub(super) fn additions(
    classes: Classes<'_>,
    known: &mut Vec<Outcomes>,
    candidates: impl IntoIterator<Item = (Json, Outcomes)>,
    is_allowed: impl Fn(&Json) -> bool,
) -> Vec<Addition> {
    let mut candidates: Vec<_> = candidates.into_iter().collect();
    candidates.sort_by_key(|(_, outcomes)| outcomes.failures());
    let (mut added, mut examples) = (Vec::new(), 0);
    for (value, outcomes) in candidates {
        if known.iter().any(|it| classes.shows(it, &outcomes)) {
            continue;
        }
        let is_example = known.iter().any(|it| classes.stands_for(it, &outcomes));
        let is_first = |(at, outcome): (usize, &Option<bool>)| {
            outcome.is_some() && known.iter().all(|it| it.0[at] != *outcome)
        };
        let is_needed =
            !is_example || examples < MAX_EXAMPLES || outcomes.0.iter().enumerate().any(is_first);
        if is_needed && is_allowed(&value) {
            examples += usize::from(is_example);
            known.push(outcomes);
            added.push((value, is_example));
        }
    }
    added
}

pub(super) fn is_made_up(value: &Json) -> bool {
    value.to_string().contains(MADE_UP)
}

impl Planner<'_> {
    /// Values for an input: first those of its own type, as its uses and its schema suggest them.
    pub(super) fn candidates(
        &self,
        (origin, kind): (Origin, ValueType),
        variable: &Variable,
        predicates: &[Predicate],
        hints: &permatrix_chart::Hints,
    ) -> Vec<Json> {
        let word = self.placeholders.word(origin);
        let invented = [ValueType::Text, ValueType::List, ValueType::Map].into_iter();
        let invented =
            invented.flat_map(|it| self.placeholders.values(origin, it, hints).into_iter().take(1));
        let tests = predicates.iter().map(|it| &it.expression);
        let mut all: Vec<Json> = invented.collect();
        all.extend(self.placeholders.knowledge.samples(variable, tests, &word));
        if *hints != Default::default() {
            all.extend(samples::allowed_by(hints, &word));
        }
        let is_own = |value: &Json| ValueType::of(value).unwrap_or(ValueType::Map) == kind;
        all.sort_by_key(|value| (!is_own(value), !value.is_null()));
        all
    }

    pub(super) fn complete(
        &self,
        (profile, kind, default): (&ValueProfile<'_>, ValueType, &Json),
        predicates: &[Predicate],
        axis: &mut Axis,
        planned: &mut Axes,
    ) {
        if predicates.is_empty() {
            return;
        }
        let input = &Variable::Value(profile.path.clone());
        let classes = Classes { input, predicates, settings: self.setup.settings };
        let outcomes = |value: &Json| classes.outcomes(applied(default, value).as_ref());
        let must_be_set = self.placeholders.knowledge.must_be_set.contains(&profile.origin);
        let own =
            axis.choices.iter().enumerate().skip((axis.defaults_differ || must_be_set).into());
        let mut known: Vec<Outcomes> = own
            .map(|(at, choice)| match at {
                0 => classes.outcomes(Some(default).filter(|it| !it.is_null())),
                _ => outcomes(&choice.value),
            })
            .collect();
        if kind == ValueType::List
            && self.has_members(profile, kind)
            && predicates.iter().any(|it| it.expression.as_path().is_some())
        {
            // A member shows the filled list.
            known.push(outcomes(&Json::from([self.placeholders.word(profile.origin)])));
        }
        let is_plain_switch = matches!(predicates, [only] if only.expression.as_path().is_some());
        if is_plain_switch && known.iter().any(|it| *it != known[0]) {
            return;
        }
        let can_replace = self.charts.iter().all(|prepared| prepared.can_replace(&profile.path));
        let is_possible = |value: &Json| match value {
            Json::Null => {
                self.can_unset(profile) && profile.defaults.iter().any(|it| !it.is_null())
            }
            _ => can_replace || value.is_object(),
        };
        let mut candidates =
            self.candidates((profile.origin, kind), input, predicates, &profile.hints);
        let keys = default.as_object().filter(|_| self.can_unset(profile)).map(|it| it.keys());
        candidates.extend(keys.map(|keys| keys.map(|key| (key, Json::Null)).collect::<Json>()));
        candidates.retain(is_possible);
        if self.has_members(profile, kind) {
            // The members bring the items, so an empty collection comes first.
            candidates.sort_by_key(|it| !(is_empty(it) && ValueType::of(it) == Some(kind)));
        }
        let judged: Vec<_> = candidates.into_iter().map(|it| (outcomes(&it), it)).collect();
        let judged = || judged.iter().map(|(outcomes, value)| (value.clone(), outcomes.clone()));
        let mut added = additions(classes, &mut known, judged(), |it| self.is_valid(profile, it));
        // A schema that rejects a made-up value says nothing about the others that it stands for.
        let hints = &profile.hints;
        let stands_for_others = |value: &Json| {
            let is_typed =
                |it: ValueType| hints.types.iter().any(|name| ValueType::named(name) == Some(it));
            hints.members.is_empty()
                && is_made_up(value)
                && ValueType::of(value)
                    .is_some_and(|it| is_typed(it) || hints.types.is_empty() && it == kind)
        };
        let refused = additions(classes, &mut known, judged(), stands_for_others);
        added.extend(refused.into_iter().filter(|(_, is_example)| !is_example));
        if self.has_members(profile, kind) {
            // Its items would stand for no class.
            let filled = added
                .iter_mut()
                .filter(|it| ValueType::of(&it.0) == Some(kind) && !is_empty(&it.0));
            filled.for_each(|(_, is_example)| *is_example = true);
        }
        axis.choices.extend(added.into_iter().map(|(value, is_example)| Choice {
            is_placeholder: !is_example && !is_empty(&value) && is_made_up(&value),
            is_contrived: is_example || ValueType::of(&value) != Some(kind) || !is_made_up(&value),
            is_example,
            ..Choice::of(value)
        }));
        planned.note_stuck(predicates, &known);
    }

    /// For the cluster's version, and the release's name and namespace.
    pub(super) fn complete_setting(&self, origin: Origin, input: &Variable, axis: &mut Axis) {
        let (predicates, settings) =
            (&self.placeholders.knowledge.predicates(origin), self.setup.settings);
        if predicates.is_empty() {
            return;
        }
        let classes = Classes { input, predicates, settings };
        let mut known = axis.choices.iter().map(|it| classes.outcomes(Some(&it.value))).collect();
        let word = if *input == Variable::ReleaseName { OTHER_RELEASE } else { OTHER_NAMESPACE };
        let candidates = self.placeholders.knowledge.samples(
            input,
            predicates.iter().map(|it| &it.expression),
            word,
        );
        let judged = candidates.into_iter().map(|it| (it.clone(), classes.outcomes(Some(&it))));
        let is_allowed = |value: &Json| {
            *input != Variable::KubeVersion
                || self.charts.iter().any(|it| it.accepts_kube_version(value))
        };
        axis.choices.extend(additions(classes, &mut known, judged, is_allowed).into_iter().map(
            |(value, is_example)| Choice {
                is_placeholder: value == word,
                is_example,
                ..Choice::of(value)
            },
        ));
    }
}

impl Axes {
    pub(super) fn note_stuck(&mut self, predicates: &[Predicate], known: &[Outcomes]) {
        let calls = predicates.iter().enumerate().filter(|(_, it)| it.purpose == Purpose::Call);
        // Some functions take an empty value whatever their other arguments are, which proves nothing.
        let filled = predicates
            .iter()
            .position(|it| it.purpose == Purpose::Partition && it.expression.as_path().is_some());
        let telling = || known.iter().filter(|it| filled.is_none_or(|at| it.0[at] == Some(true)));
        // One line may read several positions of a list, so a choice must have them all.
        let by_length: Vec<usize> =
            calls.clone().filter(|(_, it)| it.expression.reads_position()).map(|it| it.0).collect();
        let has_all = telling().any(|it| by_length.iter().all(|at| it.0[*at].is_some()));
        let stuck = calls.filter(|(at, _)| {
            telling().all(|it| it.0[*at].is_none()) || !has_all && by_length.contains(at)
        });
        self.stuck.extend(stuck.map(|(_, it)| it.expression.clone()));
    }
}
