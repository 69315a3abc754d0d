//! Dimensions are independent, but values are not: a field of a map that is null is null too. A wording
//! is read against real values, so it need not, and must not, speak for combinations that none have.

use permatrix_cond::{Cond, Dimension};
use serde_json::{Value as Json, json};

use crate::classes::Classes;
use crate::json::is_empty;
use crate::path::ValuesPath;
use crate::space::{Axis, Choice, Input, Space};

fn choosing(dimension: Dimension, axis: &Axis, is_it: impl Fn(usize, &Choice) -> bool) -> Cond {
    let choices = axis.choices.iter().enumerate().filter(|(at, choice)| is_it(*at, choice));
    Cond::any(choices.map(|(at, _)| dimension.is(at)))
}

impl Space {
    /// The condition, and the configurations that its wording must be right about.
    pub(crate) fn coherent(&self, mut cond: Cond, mut care: Cond) -> (Cond, Cond) {
        let axes = self.axes_to_word(cond);
        for &(parent, axis) in &axes {
            let Input::Value(path) = &axis.input else { continue };
            let is_within = |it: &&(Dimension, &Axis)| {
                it.0 != parent && it.1.path().is_some_and(|it| it.starts_with(path))
            };
            let parts: Vec<(Dimension, &Axis)> = axes.iter().filter(is_within).copied().collect();
            if parts.is_empty() {
                continue;
            }
            let dimensions: Vec<Dimension> = parts.iter().map(|it| it.0).collect();
            let is_collection = |value: &Json| match self.lists.contains_key(path) {
                true => value.is_array(),
                false => value.is_object(),
            };
            let replaced = choosing(parent, axis, |at, it| at > 0 && !is_collection(&it.value));
            if !replaced.is_false() {
                let settled = |it: Cond| (it - replaced) | (it.at_baseline(&dimensions) & replaced);
                let absent =
                    Cond::all(parts.iter().map(|(part, axis)| self.like_absence(*part, axis)));
                let filled = replaced & choosing(parent, axis, |_, it| !is_empty(&it.value));
                let possible = match self.like_one_item(path, &parts) {
                    Some(present) => (absent - filled) | (present & filled),
                    None => absent,
                };
                (cond, care) = (settled(cond), settled(care) - (replaced - possible));
            }
            // Setting a part makes a collection of the whole, as one of its own choices does.
            let changed = !Cond::all(dimensions.iter().map(|it| it.is(0)));
            let is_twin = |at: &usize| {
                let [own, twin] =
                    [0, *at].map(|at| [cond, care].map(|it| it.given([(parent, at)])));
                let differs = (own[0] - twin[0]) | (twin[0] - own[0]) | !twin[1];
                !(differs & changed).intersects(own[1])
            };
            let is_filled = |it: &Json| is_collection(it) && !is_empty(it);
            let mut twins = (1..axis.choices.len())
                .filter(|at| is_filled(&axis.choices[*at].value) && !axis.choices[*at].is_example);
            let has_twin = match self.has_members(path) {
                true => {
                    axis.choices[0].value.is_null()
                        && axis.choices.iter().any(|it| it.value == json!([]))
                }
                false => !is_filled(&axis.choices[0].value) && twins.any(|at| is_twin(&at)),
            };
            if has_twin {
                care -= parent.is(0) & changed;
            }
        }
        // An example behaves like another choice with other outcomes of the named tests, which speak for it.
        for &(dimension, axis) in &axes {
            let example = choosing(dimension, axis, |_, it| it.is_example && !it.is_fragment);
            if !example.is_false() && (cond - example).intersects(care) {
                care -= example;
            }
        }
        (cond, care)
    }

    /// Those of the condition, and of each list that a text can stand in for: its members' tests see that text.
    fn axes_to_word(&self, cond: Cond) -> Vec<(Dimension, &Axis)> {
        let mut dimensions = cond.dimensions();
        let paths: Vec<&ValuesPath> = dimensions
            .iter()
            .filter_map(|it| self.axis(*it)?.path())
            .filter(|it| self.lists.contains_key(*it))
            .collect();
        let is_text = |it: &Choice| it.is_placeholder && it.value.is_string();
        let wholes = paths.into_iter().flat_map(|path| self.axes_at(path));
        dimensions
            .extend(wholes.filter(|(_, axis)| axis.choices.iter().any(is_text)).map(|it| it.0));
        dimensions.into_iter().filter_map(|it| Some((it, self.axis(it)?))).collect()
    }

    /// A filled value in a list's place counts as one made-up item. `None` if no such member is among the parts.
    fn like_one_item(&self, list: &ValuesPath, parts: &[(Dimension, &Axis)]) -> Option<Cond> {
        let is_made_up = |it: &&(Dimension, &Axis)| {
            matches!(&it.1.input, Input::Member(own, _) if own == list)
                && it.1.choices[1].is_placeholder
        };
        let (made_up, named): (Vec<_>, Vec<_>) = parts.iter().partition(is_made_up);
        let absent = Cond::all(named.iter().map(|(part, axis)| self.like_absence(*part, axis)));
        (!made_up.is_empty()).then(|| absent & Cond::any(made_up.iter().map(|it| it.0.is(1))))
    }

    /// The choices of a part that stand for its absence. If none does, all of them.
    fn like_absence(&self, dimension: Dimension, axis: &Axis) -> Cond {
        let Some(input) = &axis.variable().filter(|_| matches!(axis.input, Input::Value(_))) else {
            return choosing(dimension, axis, |_, it| {
                it.value.is_null() || it.value == false && matches!(axis.input, Input::Member(..))
            });
        };
        let predicates = &self.predicates_of(axis);
        let classes = Classes { input, predicates, settings: &self.settings };
        let absence = classes.outcomes(None);
        let like = choosing(dimension, axis, |at, it| {
            let outcomes = classes.outcomes(Some(&it.value).filter(|it| !it.is_null()));
            (at > 0 || !axis.defaults_differ) && classes.stands_for(&outcomes, &absence)
        });
        if like.is_false() { Cond::TRUE } else { like }
    }
}
