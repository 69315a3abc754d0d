//! Which failures that one exploration knows still stand when the other's values vary too.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{Axis, ChartModel, Question, Space, Variable};

/// A failure that an input which was not varied might avert.
pub(crate) struct AvertibleFailure {
    pub when: Cond,
    /// All such inputs.
    escapes: BTreeSet<Variable>,
}

/// All but the `varied` dimensions are at their baselines.
pub(crate) fn avertible_failures<Q: Question>(
    space: &Space,
    model: &ChartModel<Q>,
    varied: &BTreeSet<Dimension>,
) -> Vec<AvertibleFailure> {
    let avertible = model.failures.iter().filter(|it| it.may_have_escape).filter_map(|failure| {
        let known = failure.when.surely();
        let held = &known.dimensions() - varied;
        let when =
            Some(known.at_baseline(&Vec::from_iter(held.clone()))).filter(|it| !it.is_false())?;
        let mut escapes = model.escapes(failure)?;
        escapes.extend(
            space.with_tested(held).into_iter().filter_map(|it| space.axis(it)?.variable()),
        );
        Some(AvertibleFailure { when, escapes })
    });
    avertible.collect()
}

impl AvertibleFailure {
    /// Where it stands, whatever those of the `others` do that it does not depend on.
    pub fn beside(&self, space: &Space, others: &BTreeSet<Dimension>) -> Cond {
        let may_avert = |axis: &Axis| {
            axis.variable().is_none() || self.escapes.iter().any(|it| axis.bears_on(it))
        };
        let held = others.iter().filter(|it| space.axis(**it).is_some_and(may_avert));
        self.when & Cond::all(held.map(|it| it.is(0)))
    }
}
