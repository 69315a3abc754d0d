//! From planned axes to the space of one run.

use permatrix_cond::{Cond, Dimension};

use super::axes::Axes;
use super::knowledge::{Knowledge, TestSwitch};
use super::origins;
use crate::error::{Error, Result};
use crate::expression::{Expression, Variable};
use crate::space::{Axis, Input, NamedTest, Space};

/// Starts a run: the axes get fresh dimensions, in order, and each named test one after its inputs.
pub(super) fn begin(axes: &Axes, knowledge: &mut Knowledge) -> Result<Space> {
    permatrix_cond::reset();
    knowledge.begin_run();
    // One that has lost its axis finds nothing.
    knowledge.lookups.values_mut().for_each(|found| *found = Cond::FALSE);
    knowledge.ledger.left_over = axes.left_over.clone();
    knowledge.ledger.unshared = axes.unshared.clone();
    knowledge.ledger.stuck = axes.stuck.clone();
    let (lists, maps, settings) =
        (axes.lists.clone(), axes.maps.clone(), knowledge.settings.clone());
    let mut space = Space { lists, maps, taken: axes.taken.clone(), settings, ..Space::default() };
    let named = knowledge.ledger.named.keys().take(axes.named).cloned();
    let place = |test: &Expression| {
        let variables = test.variables();
        let is_read = |axis: &Axis| variables.iter().any(|variable| axis.bears_on(variable));
        axes.axes.iter().rposition(is_read).map_or(0, |last| last + 1)
    };
    let tests: Vec<(usize, Expression)> = named.map(|test| (place(&test), test)).collect();
    for position in 0..=axes.axes.len() {
        for (number, (_, test)) in tests.iter().enumerate().filter(|(_, it)| it.0 == position) {
            let dimension = Dimension::new(2).ok_or_else(Error::too_many_dimensions)?;
            let reversed = dimension.is(1) - left_alone(&space, test);
            knowledge.ledger.switches.insert(number, TestSwitch { dimension, reversed });
            knowledge.contrived.insert((dimension, 1));
            space.tests.insert(dimension, NamedTest::new(test.clone()));
        }
        let Some(axis) = axes.axes.get(position) else { break };
        let dimension =
            Dimension::new(axis.choices.len()).ok_or_else(Error::too_many_dimensions)?;
        if let Input::Lookup(object) = &axis.input {
            knowledge.lookups.insert(object.clone(), dimension.is(1));
        }
        if let Some(path) = axis.path() {
            let input = knowledge.origins.at(path);
            knowledge.varied.insert(input);
            knowledge.dimensions.entry(input).or_default().push(dimension);
            knowledge.escapes.extend((!knowledge.observed.contains(&input)).then_some(dimension));
        }
        let contrived = axis.choices.iter().enumerate().filter(|(_, it)| it.is_contrived);
        knowledge.contrived.extend(contrived.map(|(at, _)| (dimension, at)));
        space.axes.insert(dimension, axis.clone());
    }
    Ok(space)
}

/// Where the test's one input has two charts' different defaults, which stand for no other value.
fn left_alone(space: &Space, test: &Expression) -> Cond {
    let [Variable::Value(path)] = &test.variables()[..] else { return Cond::FALSE };
    let is_own = |axis: &Axis| axis.defaults_differ && axis.path() == Some(path);
    space.axes().find(|(_, axis)| is_own(axis)).map_or(Cond::FALSE, |(at, _)| at.is(0))
}

/// After the last run: hands over what is needed to word conditions.
pub(super) fn finish(space: &mut Space, knowledge: &mut Knowledge) {
    for (number, switch) in &knowledge.ledger.switches {
        let sides = knowledge.ledger.seen.iter().filter_map(|side| side.get(number));
        let passing = sides.fold(Cond::FALSE, |earlier, seen| {
            space.over_choices(seen.passing) | (earlier - space.over_choices(seen.reached))
        });
        space.note_passing(switch.dimension, passing);
    }
    space.one_or_many =
        knowledge.ledger.one_or_many.iter().map(|it| knowledge.origins.path(*it)).collect();
    let variables: Vec<Variable> = space.axes().filter_map(|(_, axis)| axis.variable()).collect();
    for variable in variables {
        let input = knowledge.origins.of_variable(&variable, None);
        if let Variable::Value(path) = &variable
            && (space.lists.contains_key(path) || space.maps.contains_key(path))
            && origins::is_value(input)
        {
            let parts = knowledge.tested_parts(input).into_iter();
            let followed = parts.filter(|part| !knowledge.ledger.left_over.contains(part));
            let predicates = followed.flat_map(|part| knowledge.predicates(part)).collect();
            space.item_predicates.insert(path.clone(), predicates);
        }
        space.predicates.insert(variable, knowledge.predicates(input));
    }
}
