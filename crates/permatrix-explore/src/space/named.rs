//! Named tests: those that no choices partition, such as `len(zones) >= 3`.
//!
//! Each has a dimension whose baseline means "as it comes out for the choices", and whose other choice
//! means the opposite. So a configuration that leaves them all alone is a real set of values, and the
//! others stand for values that are no choice.

use std::cell::{Cell, LazyCell};

use permatrix_cond::{Cond, Dimension};

use super::{Axis, Space};
use crate::classes::Classes;
use crate::expression::Expression;

/// An example of an axis, and the choice that stands for its class.
pub(super) type Example = (Dimension, usize, usize);

#[derive(Clone, Debug)]
pub(crate) struct NamedTest {
    pub expression: Expression,
    /// The choices for which it is known to pass.
    passing: Cell<Cond>,
}

impl NamedTest {
    pub fn new(expression: Expression) -> NamedTest {
        NamedTest { expression, passing: Cell::new(Cond::FALSE) }
    }

    pub fn passing(&self) -> Cond {
        self.passing.get()
    }
}

impl Space {
    fn tests_in(&self, cond: Cond) -> Vec<Dimension> {
        match self.tests.is_empty() {
            true => Vec::new(),
            false => {
                cond.dimensions().into_iter().filter(|it| self.tests.contains_key(it)).collect()
            }
        }
    }

    /// The condition for the choices themselves, rather than for all the values that they stand for.
    pub fn concrete(&self, cond: Cond) -> Cond {
        match &self.tests_in(cond)[..] {
            [] => cond,
            tests => cond.at_baseline(tests),
        }
    }

    /// Whether the condition can hold with values that the chart itself suggests.
    pub fn is_ordinary(&self, cond: Cond) -> bool {
        let is_contrived = |dimension, choice: usize| {
            self.axis(dimension).is_none_or(|axis| axis.choices[choice].is_contrived)
        };
        let cheapest = cond.cheapest(|dimension, choice| is_contrived(dimension, choice).into());
        cheapest.is_some_and(|choices| {
            !choices.into_iter().any(|(at, choice)| is_contrived(at, choice))
        })
    }

    /// What is left of a condition once a choice is made, which settles the named tests that read it.
    pub fn given(&self, cond: Cond, dimension: Dimension, choice: usize) -> Cond {
        let is_settled = |test: &Dimension| {
            let variables = self.tests[test].expression.variables();
            self.axis(dimension).is_some_and(|axis| variables.iter().any(|it| axis.bears_on(it)))
        };
        let settled = self.tests_in(cond).into_iter().filter(is_settled).map(|test| (test, 0));
        cond.given(settled.chain([(dimension, choice)]))
    }

    /// The named tests that read none of the inputs that `is_varied` accepts.
    pub fn tests_apart_from(
        &self,
        is_varied: impl Fn(Dimension, &Axis) -> bool,
    ) -> impl Iterator<Item = Dimension> {
        let varies = move |variable: &_| {
            self.axes().any(|(at, axis)| axis.bears_on(variable) && is_varied(at, axis))
        };
        let apart = self
            .tests
            .iter()
            .filter(move |(_, test)| !test.expression.variables().iter().any(&varies));
        apart.map(|(at, _)| *at)
    }

    /// The choices with which the condition can hold, whatever else it depends on.
    pub(crate) fn over_choices(&self, cond: Cond) -> Cond {
        let others = cond.dimensions().into_iter().filter(|it| self.axis(*it).is_none());
        cond.exists(&others.collect::<Vec<_>>())
    }

    pub(crate) fn note_passing(&self, test: Dimension, passing: Cond) {
        self.tests.get(&test).inspect(|it| it.passing.set(it.passing.get() | passing));
    }

    /// Where an example shows something that neither its class nor the named tests account for, other values
    /// of that class may too. Gives those configurations.
    pub(crate) fn unexplained(&self, cond: Cond, care: Cond) -> Cond {
        let mut unexplained = Cond::FALSE;
        let examples = cond.dimensions().into_iter().flat_map(|it| self.examples(it));
        let by_outcomes = LazyCell::new(|| [cond, care].map(|it| self.by_outcomes(it)));
        for (dimension, example, model) in examples {
            let [cond, care] = *by_outcomes;
            let [(own, own_care), (usual, usual_care)] = [example, model]
                .map(|at| (cond.given([(dimension, at)]), care.given([(dimension, at)])));
            let differs = ((own - usual) | (usual - own)) & own_care & usual_care;
            unexplained |=
                self.over_choices(differs) & (dimension.is(example) | dimension.is(model));
        }
        unexplained
    }

    /// Whether the condition needs an example to come out otherwise than it does. Its class shows that outcome.
    pub(crate) fn belies_example(&self, cond: Cond) -> bool {
        let belied = self.tests_in(cond).into_iter().map(|test| {
            let [variable] = &self.tests[&test].expression.variables()[..] else {
                return Cond::FALSE;
            };
            let is_own = |it: &Dimension| {
                self.axis(*it).is_some_and(|axis| axis.variable().as_ref() == Some(variable))
            };
            let examples =
                cond.dimensions().into_iter().filter(is_own).flat_map(|it| self.examples(it));
            test.is(1) & Cond::any(examples.map(|(dimension, example, _)| dimension.is(example)))
        });
        cond.implies(Cond::any(belied))
    }

    /// Whether the choice is an example that a plainer choice and the named tests account for.
    pub(crate) fn is_explained(&self, dimension: Dimension, choice: usize) -> bool {
        self.examples(dimension).iter().any(|it| it.1 == choice)
    }

    fn examples(&self, dimension: Dimension) -> Vec<Example> {
        let known = &mut self.examples.borrow_mut();
        known.entry(dimension).or_insert_with(|| self.find_examples(dimension)).clone()
    }

    fn find_examples(&self, dimension: Dimension) -> Vec<Example> {
        let axis = self.axis(dimension).filter(|axis| {
            axis.choices.iter().any(|it| it.is_example)
                && !axis.path().is_some_and(|path| self.has_members(path))
        });
        let Some((axis, input)) = axis.and_then(|it| Some((it, it.variable()?))) else {
            return Vec::new();
        };
        let classes = Classes {
            input: &input,
            predicates: &self.predicates_of(axis),
            settings: &self.settings,
        };
        let outcomes: Vec<_> =
            axis.applied_choices().iter().map(|it| classes.outcomes(it.as_ref())).collect();
        // Setting a value also fills the maps above it, which its baseline does not.
        let is_above = |other: &Axis| {
            other
                .path()
                .zip(axis.path())
                .is_some_and(|(above, own)| above != own && own.starts_with(above))
        };
        let first = usize::from(
            axis.defaults_differ
                || axis.choices[0].value.is_null() && self.axes().any(|(_, it)| is_above(it)),
        );
        let (examples, models): (Vec<usize>, Vec<usize>) =
            (first..outcomes.len()).partition(|at| axis.choices[*at].is_example);
        let model = |example: usize| {
            let model = models
                .iter()
                .rev()
                .find(|at| classes.stands_for(&outcomes[**at], &outcomes[example]))?;
            Some((dimension, example, *model))
        };
        examples.into_iter().filter_map(model).collect()
    }

    /// The condition in which each named test's dimension means "it passes".
    pub(crate) fn by_outcomes(&self, cond: Cond) -> Cond {
        self.tests_in(cond).into_iter().fold(cond, |cond, test| {
            let (passing, passes) = (self.tests[&test].passing.get(), test.is(1));
            let is_reversed = (passing - passes) | (passes - passing);
            (cond.given([(test, 1)]) & is_reversed) | (cond.given([(test, 0)]) - is_reversed)
        })
    }
}
