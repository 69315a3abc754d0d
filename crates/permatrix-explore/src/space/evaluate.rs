//! What a condition means in a space.

use permatrix_chart::{GLOBAL, Release, Settings};
use permatrix_cond::{Cond, Configuration, Dimension, Formula};
use permatrix_value::Value;
use serde_json::{Value as Json, json};

use crate::condition::{Condition, Literal, Test, ValueCheck, holds, item};
use crate::error::Result;
use crate::expression::{Expression, Scene, Variable};
use crate::json::{applied, lay_over};
use crate::path::ValuesPath;
use crate::space::{Axis, Input, Space};

/// The most combinations of choices on which one test is tried.
const MAX_COMBINATIONS: usize = 4096;

/// What the inputs are where they are no dimension.
#[derive(Clone, Debug, Default)]
pub struct FixedInputs {
    /// The defaults of the chart and all its subcharts, under the user's values.
    pub values: Json,
    pub settings: Settings,
    pub(crate) passed: Json,
}

impl FixedInputs {
    pub fn new(release: &Release<'_>) -> Result<FixedInputs> {
        let passed = Value::from(release.values.to_map()).to_json();
        let values = release.full_plan()?.map_or(Json::Null, |plan| {
            let sections = plan.instances.iter().map(|it| it.values_path.iter().collect());
            with_all_globals(
                Value::from(plan.values.clone()).to_json(),
                &passed,
                sections.collect(),
            )
        });
        Ok(FixedInputs { values, settings: release.settings.clone(), passed })
    }

    pub fn value(&self, path: &ValuesPath) -> Option<&Json> {
        path.find(&self.values)
    }
}

/// A condition calls a global by one name, in whichever chart's section it is set.
fn with_all_globals(mut values: Json, passed: &Json, sections: Vec<ValuesPath>) -> Json {
    let mut globals = json!({});
    let own = |layer: &Json, section: &ValuesPath| section.join(GLOBAL).find(layer).cloned();
    let defaults = sections.iter().rev().filter_map(|it| own(&values, it));
    let set = sections.iter().rev().filter_map(|it| own(passed, it));
    let shared = values.get(GLOBAL).cloned();
    defaults.chain(set).chain(shared).for_each(|it| lay_over(&mut globals, it));
    if sections.len() > 1 && globals.is_object() {
        values[GLOBAL] = globals;
    }
    values
}

impl Condition {
    /// Where it holds.
    pub fn evaluate(&self, space: &Space, fixed: &FixedInputs) -> Cond {
        evaluate(&self.0, space, fixed)
    }
}

fn evaluate(formula: &Formula<Literal>, space: &Space, fixed: &FixedInputs) -> Cond {
    let part = |part| evaluate(part, space, fixed);
    match formula {
        Formula::All(parts) => Cond::all(parts.iter().map(part)),
        Formula::Any(parts) => Cond::any(parts.iter().map(part)),
        Formula::Atom(Literal { test, passes: true }) => test.evaluate(space, fixed),
        Formula::Atom(Literal { test, passes: false }) => !test.evaluate(space, fixed),
    }
}

/// For a test of a value's outline, one change within the value stands for all of them.
fn by_outline<'a>(
    path: &ValuesPath,
    axes: &[(Dimension, &'a Axis)],
    by_choices: impl Fn(&[(Dimension, &'a Axis)]) -> Cond,
) -> Cond {
    let is_outer =
        |it: &(Dimension, &Axis)| matches!(&it.1.input, Input::Value(own) if path.starts_with(own));
    let (mut outer, inner): (Vec<_>, Vec<_>) = axes.iter().copied().partition(is_outer);
    outer.extend(inner.first());
    let cond = by_choices(&outer);
    let Some(&(first, _)) = inner.first() else { return cond };
    let unchanged = Cond::all(inner.iter().map(|it| it.0.is(0)));
    (cond.given([(first, 0)]) & unchanged) | (cond.given([(first, 1)]) - unchanged)
}

impl Test {
    fn evaluate(&self, space: &Space, fixed: &FixedInputs) -> Cond {
        let is_own = |axis: &Axis| match (self, &axis.input) {
            (Test::Api(name), Input::ApiVersion(own))
            | (Test::Lookup(name), Input::Lookup(own)) => name == own,
            (Test::Upgrade, Input::Upgrade) => true,
            _ => false,
        };
        if let Some((dimension, _)) = space.axes().find(|(_, axis)| is_own(axis)) {
            return dimension.is(1);
        }
        let variables = match self {
            Test::Holds(expression) => expression.variables(),
            Test::Kubernetes(_) => vec![Variable::KubeVersion],
            _ => self.path().cloned().map(Variable::Value).into_iter().collect(),
        };
        let mut axes: Vec<(Dimension, &Axis)> =
            space.axes().filter(|(_, axis)| variables.iter().any(|it| axis.bears_on(it))).collect();
        let (by_members, absent) = self.by_members(space, fixed, &mut axes);
        let by_choices =
            |axes: &[_]| self.by_choices(space, fixed, (&variables, axes), absent.clone());
        let computed = by_members
            | match self.outline_path() {
                Some(path) => by_outline(path, &axes, by_choices),
                None => by_choices(&axes),
            };
        let is_it = |it: &Expression| matches!(self, Test::Holds(own) if own == it);
        match space.tests.iter().find(|(_, named)| is_it(&named.expression)) {
            Some((&dimension, _)) => {
                space.note_passing(dimension, computed.possibly());
                (computed - dimension.is(1)) | (dimension.is(1) - computed)
            }
            None => computed,
        }
    }

    /// Its one value, if the test cannot tell two lists or two maps apart.
    fn outline_path(&self) -> Option<&ValuesPath> {
        let is_scalar = |it: &Json| !it.is_array() && !it.is_object();
        match self {
            Test::Value(path, ValueCheck::Unset | ValueCheck::Within(_)) => Some(path),
            Test::Value(path, ValueCheck::Among(values)) => {
                values.iter().all(is_scalar).then_some(path)
            }
            Test::Holds(Expression::Call("kindIs" | "typeIs", args)) => args.last()?.as_path(),
            _ => None,
        }
    }

    /// Where one member passes the test by itself. Such members need not be tried in combination, so they
    /// leave `axes`; the configuration in which they are all absent is returned too.
    fn by_members(
        &self,
        space: &Space,
        fixed: &FixedInputs,
        axes: &mut Vec<(Dimension, &Axis)>,
    ) -> (Cond, Configuration) {
        let (mut passing, mut absent) = (Vec::new(), Configuration::new());
        let passes = |key: Option<&str>, value: &Json, is_made_up: bool| match self {
            Test::SomeItem(_, inner) => Some(holds(
                &inner.0,
                Scene { values: &item(key, value), settings: &fixed.settings },
            )),
            Test::Value(_, ValueCheck::Filled) => Some(true),
            Test::Value(_, ValueCheck::Has(own)) => Some(own == value),
            Test::Value(_, ValueCheck::HasOthers) => Some(is_made_up),
            _ => None,
        };
        let mut replaced = Cond::FALSE;
        axes.retain(|&(dimension, axis)| {
            let is_direct = axis.path() == self.path();
            let mut is_member = false;
            for (at, choice) in axis.choices.iter().enumerate() {
                let passes = match &axis.input {
                    Input::Member(_, own) if is_direct && choice.value == true => {
                        passes(None, own, choice.is_placeholder)
                    }
                    Input::Entry(_, key) if is_direct && at > 0 => {
                        passes(Some(key), &choice.value, true)
                    }
                    Input::Value(path)
                        if at > 0 && self.path().is_some_and(|it| it.starts_with(path)) =>
                    {
                        let is_kept = match space.list(path).filter(|_| is_direct) {
                            Some(default) => default.is_empty() && choice.value == json!([]),
                            None => choice.value.is_object(),
                        };
                        replaced |= if is_kept { Cond::FALSE } else { dimension.is(at) };
                        None
                    }
                    _ => None,
                };
                is_member |= passes.is_some();
                passing.extend((passes == Some(true)).then(|| dimension.is(at)));
            }
            absent.extend((is_member && axis.choices[0].value == true).then_some((dimension, 1)));
            !is_member
        });
        (Cond::any(passing) - replaced, absent)
    }

    fn by_choices(
        &self,
        space: &Space,
        fixed: &FixedInputs,
        (variables, axes): (&[Variable], &[(Dimension, &Axis)]),
        absent: Configuration,
    ) -> Cond {
        let mut axes = axes.to_vec();
        let count = |axes: &[(Dimension, &Axis)]| {
            axes.iter().fold(1, |count: usize, it| count.saturating_mul(it.1.choices.len()))
        };
        if count(&axes) > MAX_COMBINATIONS {
            if !matches!(self, Test::Value(..)) {
                return Cond::unknown("a test of the condition depends on too many values");
            }
            // What lies within a map hardly changes what the map itself is.
            axes.retain(|(_, axis)| {
                axis.path().zip(self.path()).is_some_and(|(own, path)| path.starts_with(own))
            });
        }
        let mut defaults = json!({});
        for variable in variables {
            if let Variable::Value(path) = variable {
                let own =
                    space.axes_at(path).find(|(_, axis)| matches!(axis.input, Input::Value(_)));
                let hidden = own.map(|(_, axis)| &axis.choices[0].value).filter(|it| !it.is_null());
                fixed
                    .value(path)
                    .or(hidden)
                    .inspect(|it| lay_over(&mut defaults, path.wrap((*it).clone())));
            }
        }
        let passing = (0..count(&axes).min(MAX_COMBINATIONS)).filter_map(|mut number| {
            let mut choices = Configuration::new();
            for (dimension, axis) in &axes {
                choices.insert(*dimension, number % axis.choices.len());
                number /= axis.choices.len();
            }
            let is_own = |(dimension, axis): &(Dimension, &Axis)| {
                axis.path() == self.path() && choices[dimension] > 0
            };
            let is_chosen = axes.iter().any(is_own);
            let is_passed =
                is_chosen || self.path().is_some_and(|it| it.find(&fixed.passed).is_some());
            let mut all = choices.clone();
            all.extend(absent.iter().filter(|_| !is_chosen));
            let witness = space.witness(&all);
            let settings = &witness.settings(&fixed.settings);
            let values = match witness.values.is_empty() {
                true => defaults.clone(),
                false => applied(&defaults, &witness.values.into())?,
            };
            let is_here = || Cond::all(choices.iter().map(|(dimension, at)| dimension.is(*at)));
            self.holds(Scene { values: &values, settings }, is_passed).then(is_here)
        });
        Cond::any(passing)
    }
}
