//! What becomes of a dimension in another space.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};

use super::{Axis, Choice, Input, Space};
use crate::error::{Error, Result};
use crate::placeholder::unnumbered;

/// Where each choice of a dimension is made in the new space.
pub(super) struct Image {
    choices: Vec<Cond>,
    /// Where the new space makes a choice that the old one lacked.
    untried: Cond,
    /// The choices are intervals, so that one which the new space lacks moves the bounds of the others.
    is_ordered: bool,
}

pub(super) fn new_dimension(choices: usize) -> Result<Dimension> {
    Dimension::new(choices).ok_or_else(Error::too_many_dimensions)
}

impl Space {
    /// The unknown for the choices that a [`Parcel`](super::Parcel) and this space do not share, if there were any.
    pub fn untried(&self) -> Option<Dimension> {
        self.untried
    }

    /// With the axes that the named tests among them rest on.
    pub(crate) fn with_tested(&self, mut dimensions: BTreeSet<Dimension>) -> BTreeSet<Dimension> {
        let tested = Vec::from_iter(
            dimensions
                .iter()
                .filter_map(|it| self.tests.get(it))
                .flat_map(|it| it.passing().dimensions()),
        );
        dimensions.extend(tested);
        dimensions
    }

    /// Whether an edit of this axis would change a name, or what one in use sees.
    fn disturbs(&self, axis: &Axis, in_use: &BTreeSet<Dimension>) -> bool {
        let Some(path) = axis.path() else { return false };
        if self.printed_paths.contains(path) {
            return true;
        }
        in_use.iter().filter_map(|it| self.axis(*it)).any(|used| {
            let is_filled_map = matches!(used.input, Input::Value(_))
                && used.choices[0].value.as_object().is_some_and(|it| !it.is_empty());
            used.path().is_some_and(|other| {
                other.starts_with(path) || path.starts_with(other) && !is_filled_map
            })
        })
    }

    pub(super) fn image_of(&mut self, axis: Axis, in_use: &BTreeSet<Dimension>) -> Result<Image> {
        let is_same = |own: &Axis| match (&own.input, &axis.input) {
            (Input::Member(path, item), Input::Member(other_path, other)) => {
                path == other_path && unnumbered(item) == unnumbered(other)
            }
            (own, other) => own == other,
        };
        let (count, is_ordered) = (axis.choices.len(), axis.is_ordered);
        let namesake =
            self.axes().find(|(dimension, own)| !self.is_guest(*dimension) && is_same(own));
        if let Some((dimension, own)) = namesake.filter(|it| in_use.contains(&it.0)) {
            let position = |(at, choice): (usize, &Choice)| {
                let alike = (1..own.choices.len())
                    .filter(|it| unnumbered(&own.choices[*it].value) == unnumbered(&choice.value));
                if at == 0 { dimension.is(0) } else { Cond::any(alike.map(|it| dimension.is(it))) }
            };
            let choices = Vec::from_iter(axis.choices.iter().enumerate().map(position));
            return Ok(Image { untried: !Cond::any(choices.iter().copied()), choices, is_ordered });
        } else if self.disturbs(&axis, in_use) {
            return Ok(Image {
                choices: (0..count).map(|it| (it == 0).into()).collect(),
                untried: Cond::FALSE,
                is_ordered,
            });
        }
        self.displaced.extend(namesake.map(|it| it.0).and_then(|it| self.axes.remove_entry(&it)));
        let dimension = new_dimension(count)?;
        self.axes.insert(dimension, axis);
        self.guests.insert(dimension);
        Ok(Image {
            choices: (0..count).map(|it| dimension.is(it)).collect(),
            untried: Cond::FALSE,
            is_ordered,
        })
    }
}

impl Image {
    pub fn of(test: Cond) -> Image {
        Image { choices: vec![!test, test], untried: Cond::FALSE, is_ordered: false }
    }

    /// The condition that is each of `next` where its choice is made.
    pub fn choose(&self, next: &[Cond], untried: impl FnOnce() -> Cond) -> Cond {
        let cases = || self.choices.iter().copied().zip(next.iter().copied());
        let known = Cond::any(cases().map(|(choice, then)| choice & then));
        let has_twin =
            |then: Cond| !self.is_ordered && cases().any(|it| !it.0.is_false() && it.1 == then);
        let is_whole = cases().all(|(choice, then)| !choice.is_false() || has_twin(then));
        if is_whole && self.untried.is_false() {
            return known;
        }
        // What only a lost choice shows must not vanish.
        let (some, all) = (Cond::any(next.iter().copied()), Cond::all(next.iter().copied()));
        let lost =
            Cond::any(cases().filter(|it| it.0.is_false() && !has_twin(it.1)).map(|it| it.1));
        known | (self.untried & all) | (untried() & ((self.untried & some) | lost))
    }
}
