//! What one exploration of a chart tells another, so that the second tries each of the first one's choices.

use crate::placeholder::unnumbered;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, Sender, channel};

use permatrix_cond::Dimension;
use permatrix_objects::Word;
use permatrix_value::Origin;

use super::exploration::Exploration;
use super::knowledge::{Knowledge, Observation};
use super::origins;
use crate::classes::Predicate;
use crate::expression::Variable;
use crate::path::ValuesPath;
use crate::question::Question;
use crate::space::Space;

/// What one exploration knows of one input.
struct Lesson {
    variable: Variable,
    choices: Choices,
    /// The input itself, and then each part of its items by its path in an item.
    parts: Vec<(Option<ValuesPath>, Vec<Observation>, Vec<Predicate>)>,
}

/// Each axis with each of its choices, as reports spell them.
type Choices = BTreeSet<(String, String)>;

/// The dimensions that an answer depends on.
pub(super) type Relevance<'a, Q> = &'a dyn Fn(&Exploration<Q>) -> BTreeSet<Dimension>;

/// The teacher's answer is the same as without a pupil, and it never waits.
pub(super) struct Partner<'a, Q: Question> {
    /// It is used once.
    line: Option<Line>,
    relevant: Relevance<'a, Q>,
    /// Those of the teacher's lessons that bear on this exploration.
    taken: Vec<Lesson>,
}

pub(super) struct Line(End);

enum End {
    Teacher(Sender<Vec<Lesson>>),
    Pupil(Receiver<Vec<Lesson>>),
}

/// That of the teacher, and that of the pupil.
pub(super) fn lines() -> [Line; 2] {
    let (sender, receiver) = channel();
    [Line(End::Teacher(sender)), Line(End::Pupil(receiver))]
}

fn choices(space: &Space) -> BTreeMap<Variable, Choices> {
    let mut all = BTreeMap::<Variable, Choices>::new();
    // Whether the cluster has one API says nothing of another.
    let axes = space.axes().filter_map(|(_, axis)| {
        Some((axis.variable().filter(|it| *it != Variable::ApiVersions)?, axis))
    });
    for (variable, axis) in axes {
        all.entry(variable)
            .or_default()
            .extend(axis.choices.iter().map(|it| (axis.name(), unnumbered(&it.value))));
    }
    all
}

impl Lesson {
    fn new(variable: Variable, choices: Choices, knowledge: &mut Knowledge) -> Lesson {
        let input = knowledge.origins.of_variable(&variable, None);
        let mut parts = vec![(None, input)];
        parts.extend(
            (input == origins::KUBE_VERSION)
                .then_some((Some(ValuesPath::default()), origins::KUBE_MINOR)),
        );
        let of_items = knowledge.origins.parts_of_items(input).into_iter();
        parts.extend(
            of_items.filter_map(|part| Some((Some(knowledge.origins.path_in_item(part)?), part))),
        );
        let learnt = |(path, part): (_, Origin)| {
            (
                path,
                knowledge.observations(part).0.iter().cloned().collect(),
                knowledge.predicates(part),
            )
        };
        Lesson { variable, choices, parts: parts.into_iter().map(learnt).collect() }
    }

    fn teach(&self, knowledge: &mut Knowledge) {
        let input = knowledge.origins.of_variable(&self.variable, None);
        for (path, observations, predicates) in &self.parts {
            let part = match path {
                None => input,
                Some(_) if input == origins::KUBE_VERSION => origins::KUBE_MINOR,
                Some(path) => {
                    knowledge.origins.of_variable(&Variable::Value(path.clone()), Some(input))
                }
            };
            observations.iter().for_each(|it| _ = knowledge.learn(part, it));
            predicates
                .iter()
                .for_each(|it| knowledge.add_predicate(part, it.expression.clone(), it.purpose));
        }
    }
}

impl<'a, Q: Question> Partner<'a, Q> {
    pub fn new(line: Line, relevant: Relevance<'a, Q>) -> Partner<'a, Q> {
        Partner { line: Some(line), relevant, taken: Vec::new() }
    }

    pub fn teach(&self, knowledge: &mut Knowledge) {
        self.taken.iter().for_each(|lesson| lesson.teach(knowledge));
    }

    /// A pupil waits for its teacher. Returns whether it has to go on, because the teacher varies something in a way
    /// that it has not seen.
    pub fn exchange(
        &mut self,
        exploration: &mut Exploration<Q>,
        knowledge: &mut Knowledge,
    ) -> bool {
        let Some(Line(end)) = self.line.take() else { return false };
        let mut own = choices(&exploration.space);
        let relevant = (self.relevant)(exploration)
            .into_iter()
            .filter_map(|it| exploration.space.axis(it)?.variable());
        let relevant = BTreeSet::from_iter(relevant);
        own.retain(|variable, _| relevant.contains(variable));
        let printed = printed_values(exploration, knowledge);
        let receiver = match end {
            End::Pupil(receiver) => receiver,
            End::Teacher(sender) => {
                exploration.space.printed_paths = printed;
                // If the pupil has failed, its own result says so.
                _ = sender.send(
                    own.into_iter()
                        .map(|(variable, choices)| Lesson::new(variable, choices, knowledge))
                        .collect(),
                );
                return false;
            }
        };
        let bears = |lesson: &Lesson| match (own.get(&lesson.variable), &lesson.variable) {
            (Some(choices), _) => !lesson.choices.is_subset(choices),
            (None, Variable::Value(path)) => {
                let varied = own.keys().filter_map(|it| {
                    if let Variable::Value(path) = it { Some(path) } else { None }
                });
                varied
                    .chain(&printed)
                    .any(|other| other.starts_with(path) || path.starts_with(other))
            }
            (None, variable) => {
                matches!(variable, Variable::ReleaseName | Variable::ReleaseNamespace)
            }
        };
        self.taken = receiver.recv().unwrap_or_default().into_iter().filter(bears).collect();
        !self.taken.is_empty()
    }
}

/// The values that can change a fact although nothing tests them.
fn printed_values<Q: Question>(
    exploration: &Exploration<Q>,
    knowledge: &mut Knowledge,
) -> BTreeSet<ValuesPath> {
    let mut printed = BTreeSet::new();
    for model in &exploration.models {
        let words = Q::name_uses(&model.objects).into_iter().flat_map(|(_, field)| &field.words);
        for origin in words.flat_map(Word::origins).collect::<BTreeSet<_>>() {
            let inputs = knowledge.public_inputs(origin).into_iter();
            printed.extend(
                inputs
                    .map(|input| knowledge.origins.path(input))
                    .filter(|path| !path.keys().is_empty()),
            );
        }
    }
    printed
}
