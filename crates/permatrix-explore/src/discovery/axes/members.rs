//! A collection whose items are tested gets one member for each class of item. Any of them can be there
//! together, so a loop that compares or counts on several items meets them all.

use indexmap::IndexSet;
use permatrix_chart::Hints;
use permatrix_value::Origin;
use serde_json::{Value as Json, json};

use super::classes::additions;
use super::placeholders::ValueType;
use super::value::ValueProfile;
use super::{Axes, Planner};
use crate::classes::{Classes, Outcomes, Predicate, Purpose};
use crate::discovery::knowledge::Observation;
use crate::discovery::origins::{ITEM, KEY};
use crate::expression::{Expression, Scene, Variable};
use crate::json::is_empty;
use crate::path::ValuesPath;
use crate::placeholder::{ANY_KEY, MADE_UP};
use crate::samples;
use crate::space::{Axis, Choice, Input};

/// The most classes that the tests of several fields may multiply to. Further tests are undecided.
const MAX_CLASSES: usize = 32;
/// Once some tests are undecided anyway, more classes than these only cost time.
const FEW_CLASSES: usize = 4;
/// The most searches for literals in one field whose combinations the samples cover.
const MAX_FRAGMENT_TESTS: usize = 4;

impl Planner<'_> {
    pub(super) fn has_members(&self, profile: &ValueProfile<'_>, kind: ValueType) -> bool {
        let is_tested = !self.placeholders.knowledge.tested_parts(profile.origin).is_empty();
        match kind {
            _ if profile.observations.has(Observation::Open) || profile.is_hidden => false,
            ValueType::List => {
                // Adding to a list or taking from it means the same only where there is one default.
                (profile.defaults.len() == 1 || !profile.may_be_filled())
                    && (is_tested || !self.sought(profile).is_empty())
            }
            ValueType::Map => {
                is_tested
                    || profile.may_be_filled() && profile.observations.has(Observation::Iterated)
            }
            _ => false,
        }
    }

    /// The items that the templates look for by name.
    pub(super) fn sought(&self, profile: &ValueProfile<'_>) -> IndexSet<Json> {
        let asked =
            profile.observations.members().chain(self.item_observations(profile.origin).literals());
        asked.filter(|item| item.is_string()).cloned().collect()
    }

    pub(super) fn members(&self, profile: &ValueProfile<'_>, kind: ValueType, planned: &mut Axes) {
        let items = self.item_classes(profile, kind, planned);
        match kind {
            ValueType::Map => self.entries(profile, items, planned),
            _ => {
                // Only a map in the list's place has keys, and it has no members.
                planned.left_over.extend(self.tested_keys(profile));
                self.list_members(profile, items, planned)
            }
        }
    }

    pub(super) fn tested_keys(&self, profile: &ValueProfile<'_>) -> impl Iterator<Item = Origin> {
        let knowledge = self.placeholders.knowledge;
        knowledge
            .tested_parts(profile.origin)
            .into_iter()
            .filter(|part| knowledge.origins.is_key(*part))
    }

    fn list_members(&self, profile: &ValueProfile<'_>, classes: Vec<Json>, planned: &mut Axes) {
        let (knowledge, observations) = (self.placeholders.knowledge, profile.observations);
        let list = profile.default().as_array().cloned().unwrap_or_default();
        let predicates = knowledge
            .tested_parts(profile.origin)
            .into_iter()
            .flat_map(|it| knowledge.predicates(it));
        let (mut named, mut only_names) = (self.sought(profile), true);
        named.retain(|item| {
            list.contains(item)
                || self.is_valid(profile, &json!([item]))
                || profile.hints.min_items > 1
        });
        let mut literals = named.clone();
        for predicate in predicates {
            match predicate.expression.as_equality().filter(|(path, _)| path.keys() == [ITEM]) {
                Some((_, literal)) => _ = literals.insert(literal.clone()),
                None => only_names = false,
            }
        }
        let is_emptiness = |it: &Predicate| it.expression.as_path().is_some();
        let counts_others = !only_names
            || profile.hints.min_items > 0
            || observations.has_any(&[
                Observation::Truth,
                Observation::Iterated,
                Observation::Fallback,
            ])
            || knowledge.predicates(profile.origin).iter().any(is_emptiness);
        let classes = classes.into_iter().map(|mut class| class[ITEM].take());
        named.extend(classes.filter(|item| counts_others || literals.contains(item)));
        named.extend(list.iter().filter(|_| counts_others).cloned());
        let namespace = Json::from(self.setup.settings.namespace.as_str());
        let is_of_namespaces =
            profile.path.last().to_lowercase().contains(self.setup.habits.namespace_word);
        if is_of_namespaces && counts_others && list.is_empty() && named.iter().all(Json::is_string)
        {
            named.insert(namespace.clone());
            literals.insert(namespace);
        }
        for item in named {
            let mut axis = Axis::yes_or_no(
                Input::Member(profile.path.clone(), item.clone()),
                list.contains(&item),
            );
            axis.choices[1].is_placeholder = !list.contains(&item) && !literals.contains(&item);
            axis.choices[1].is_contrived = axis.choices[1].is_placeholder
                && !item.as_str().is_some_and(|it| it.starts_with(MADE_UP));
            // Lists that add to or take from each other keep their diagrams small if equal items are neighbours.
            let is_namesake =
                |axis: &Axis| matches!(&axis.input, Input::Member(_, other) if *other == item);
            let position = planned.axes.iter().rposition(is_namesake);
            planned.axes.insert(position.map_or(planned.axes.len(), |index| index + 1), axis);
        }
        planned.lists.insert(profile.path.clone(), list);
    }

    fn entries(&self, profile: &ValueProfile<'_>, classes: Vec<Json>, planned: &mut Axes) {
        let default = self.whole_default(profile);
        let mut axes = indexmap::IndexMap::<String, Vec<Choice>>::new();
        for (number, mut class) in (1..).zip(classes) {
            let key = match class[KEY].as_str().unwrap_or(ANY_KEY) {
                ANY_KEY if number > 1 => format!("{ANY_KEY}-{number}"),
                key if default.get(key).is_some() => {
                    self.note_taken_key(profile, class.clone(), planned);
                    continue;
                }
                key => key.to_owned(),
            };
            let choice = Choice { is_contrived: true, ..Choice::placeholder(class[ITEM].take()) };
            axes.entry(key).or_insert_with(|| vec![Choice::of(Json::Null)]).push(choice);
        }
        let axis = |(key, choices)| Axis::new(Input::Entry(profile.path.clone(), key), choices);
        planned.axes.extend(axes.into_iter().map(axis));
        planned.maps.insert(profile.path.clone(), default);
    }

    /// The chart's own entry stands for this class if a test names its key. Otherwise the class has no member.
    fn note_taken_key(&self, profile: &ValueProfile<'_>, class: Json, planned: &mut Axes) {
        let knowledge = self.placeholders.knowledge;
        let is_named =
            |it: &Predicate| it.expression.as_equality().is_some_and(|it| *it.1 == class[KEY]);
        planned.left_over.extend(
            self.tested_keys(profile)
                .filter(|key| !knowledge.predicates(*key).iter().any(is_named)),
        );
        planned.taken.entry(profile.path.clone()).or_default().push(class);
    }

    /// One document `{key, item}` for each way in which the tests of an item can come out together.
    pub(super) fn item_classes(
        &self,
        profile: &ValueProfile<'_>,
        kind: ValueType,
        planned: &mut Axes,
    ) -> Vec<Json> {
        let knowledge = self.placeholders.knowledge;
        let hints = profile.hints.items.as_deref().cloned().unwrap_or_default();
        let is_valid = |class: &Json| match kind {
            ValueType::Map => self
                .is_valid(profile, &json!({class[KEY].as_str().unwrap_or(ANY_KEY): class[ITEM]})),
            _ => self.is_valid(profile, &json!([class[ITEM]])),
        };
        let own = profile.default().as_array().cloned().unwrap_or_default();
        let document = |item: Json| json!({KEY: ANY_KEY, ITEM: item});
        let mut firsts: Vec<Json> =
            self.placeholders.items(profile.origin, &profile.hints).into_iter().take(1).collect();
        firsts.extend(samples::allowed_by(&hints, &self.placeholders.word(profile.origin)));
        let sought = self.sought(profile);
        let others = firsts.iter().filter(|item| !own.contains(item) && !sought.contains(*item));
        let first = others.cloned().map(document).find(is_valid);
        // Where no item at all is found to be valid, the schema cannot tell the classes apart.
        let is_judged = first.is_some() || !hints.members.is_empty();
        let mut classes =
            vec![first.unwrap_or_else(|| document(self.fallback_item(profile, &firsts, &hints)))];
        let (mut all_predicates, mut is_full) = (Vec::new(), false);
        // What is kept if the classes overflow, and the parts that this leaves over.
        let (mut few, mut later_parts) = (classes.clone(), Vec::new());
        for part in knowledge.tested_parts(profile.origin) {
            if is_full {
                planned.left_over.insert(part);
                continue;
            }
            let predicates = knowledge.predicates(part);
            let Some(path) = knowledge.origins.path_in_item(part) else { continue };
            let Some(values) =
                self.part_values((part, &path), &predicates, &classes[0], &hints, planned)
            else {
                planned.left_over.insert(part);
                continue;
            };
            let changed = classes
                .iter()
                .flat_map(|class| values.iter().filter_map(|it| with_part(class, &path, it)));
            let mut more: Vec<Json> = classes.iter().cloned().chain(changed).collect();
            let refused: Vec<Json> =
                more.extract_if(1.., |class| is_judged && !is_valid(class)).collect();
            let wider = [&all_predicates[..], &predicates].concat();
            let distinct = self.distinct(more, &wider);
            // A schema that rejects one number or made-up text may accept another of its class.
            let stands_for_others = |class: &Json| {
                let is_literal = |value| {
                    predicates
                        .iter()
                        .any(|it| it.expression.as_equality().is_some_and(|it| it.1 == value))
                };
                let is_open =
                    |value: &Json| value.is_number() || value.is_string() && !is_empty(value);
                path.find(class).is_some_and(|value| {
                    is_open(value)
                        && !is_literal(value)
                        && path
                            .find(&classes[0])
                            .is_none_or(|it| ValueType::of(it) == ValueType::of(value))
                })
            };
            let refused: Vec<Json> = refused.into_iter().filter(stands_for_others).collect();
            let lacks_class = hints.members.is_empty()
                && !refused.is_empty()
                && self.distinct([&distinct[..], &refused].concat(), &wider).len() > distinct.len();
            if lacks_class || distinct.len() > MAX_CLASSES.max(values.len() + 1) {
                // Even one more switch would be too many.
                is_full = !lacks_class && 2 * classes.len() > MAX_CLASSES;
                planned.left_over.insert(part);
            } else {
                (classes, all_predicates) = (distinct, wider);
                match classes.len() <= FEW_CLASSES {
                    true => few.clone_from(&classes),
                    false => later_parts.push(part),
                }
            }
        }
        if is_full && later_parts.len() > 1 {
            planned.left_over.extend(later_parts);
            classes = few;
        }
        classes.retain(|class| !is_judged || is_valid(class));
        classes
    }

    fn fallback_item(&self, profile: &ValueProfile<'_>, firsts: &[Json], hints: &Hints) -> Json {
        let made_up = firsts.first().filter(|_| hints.members.is_empty()).cloned();
        made_up.unwrap_or_else(|| self.placeholders.word(profile.origin).into())
    }

    /// The other values that one part of an item needs, null for its absence. `None` if they may not be all.
    fn part_values(
        &self,
        (part, path): (Origin, &ValuesPath),
        predicates: &[Predicate],
        first: &Json,
        item_hints: &Hints,
        planned: &mut Axes,
    ) -> Option<Vec<Json>> {
        let input = &Variable::Value(path.clone());
        let classes = Classes { input, predicates, settings: self.setup.settings };
        let (own, is_field) = (path.find(first), path.keys().len() > 1);
        let no_hints = Hints::default();
        let hints = if path.keys() == [ITEM] { item_hints } else { &no_hints };
        let kind =
            own.and_then(ValueType::of).unwrap_or_else(|| self.placeholders.kind(part, hints));
        let mut candidates = self.candidates((part, kind), input, predicates, hints);
        candidates
            .retain(|it| (is_field || !it.is_null()) && (path.keys() != [KEY] || it.is_string()));
        candidates.sort_by_key(|it| !it.is_null());
        let outcomes = |value: &Json| classes.outcomes(Some(value).filter(|it| !it.is_null()));
        let mut known = vec![classes.outcomes(own)];
        let judged = candidates.into_iter().map(|it| (outcomes(&it), it)).map(|(a, b)| (b, a));
        let added = additions(classes, &mut known, judged, |_| true);
        planned.note_stuck(predicates, &known);
        covers_all(predicates, &known).then(|| added.into_iter().map(|(value, _)| value).collect())
    }

    fn distinct(&self, classes: Vec<Json>, predicates: &[Predicate]) -> Vec<Json> {
        let mut seen = IndexSet::new();
        let is_new = |class: &Json| {
            let scene = Scene { values: class, settings: self.setup.settings };
            seen.insert(
                predicates
                    .iter()
                    .map(|it| {
                        it.expression
                            .passes(scene)
                            .map(|passes| passes || it.purpose == Purpose::Call)
                    })
                    .collect::<Vec<_>>(),
            )
        };
        classes.into_iter().filter(is_new).collect()
    }
}

/// Samples find the combinations of elementary tests, and of a few searches for literals. Of other tests,
/// every combination must have been seen.
fn covers_all(predicates: &[Predicate], known: &[Outcomes]) -> bool {
    let is_involved =
        |it: &Predicate| it.purpose != Purpose::Call && !it.expression.is_elementary();
    let involved: Vec<(usize, &Expression)> = predicates
        .iter()
        .enumerate()
        .filter(|(_, it)| is_involved(it))
        .map(|(at, it)| (at, &it.expression))
        .collect();
    // An empty item or a literal is one value only, so the others must show each combination themselves.
    let is_single = |outcomes: &Outcomes| {
        predicates.iter().zip(&outcomes.0).any(|(it, passes)| match it.expression.as_path() {
            Some(_) => *passes == Some(false),
            None => it.expression.as_equality().is_some() && *passes == Some(true),
        })
    };
    let combination = |outcomes: &Outcomes| {
        involved.iter().map(|(at, _)| outcomes.0[*at]).collect::<Option<Vec<_>>>()
    };
    let seen: IndexSet<Vec<bool>> =
        known.iter().filter(|it| !is_single(it)).filter_map(combination).collect();
    let compared: IndexSet<_> =
        predicates.iter().filter_map(|it| it.expression.compared()).collect();
    involved.len() <= MAX_FRAGMENT_TESTS
        && compared.len() <= 1
        && (involved.iter().all(|(_, it)| it.is_fragment_test())
            || seen.len() == 1 << involved.len())
}

/// `None` if the way to the part leads through something that is no map.
fn with_part(class: &Json, path: &ValuesPath, value: &Json) -> Option<Json> {
    let mut changed = class.clone();
    let holder = path.parent().keys().iter().try_fold(&mut changed, |at, key| at.get_mut(key))?;
    match value {
        Json::Null => holder.as_object_mut()?.remove(path.last()),
        _ => holder.as_object_mut()?.insert(path.last().to_owned(), value.clone()),
    };
    Some(changed)
}
