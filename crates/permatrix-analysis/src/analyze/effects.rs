//! For each value: what it grants, and what it takes away.

use std::collections::{BTreeMap, HashMap};

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{Input, Phrase};
use permatrix_rbac::Permission;
use serde::Serialize;

use super::holdings::{HeldPermission, Holding};
use super::{ChartAnalysis, WordedCondition};

/// What one choice does, compared with leaving its value alone.
#[derive(Serialize)]
pub struct Effects<'a> {
    pub value: String,
    pub effects: Vec<Effect<'a>>,
}

#[derive(Serialize)]
pub struct Effect<'a> {
    pub effect: EffectKind,
    #[serde(skip)]
    pub holder: &'a str,
    /// What the other values must be.
    #[serde(flatten)]
    pub verdict: WordedCondition,
    #[serde(skip)]
    pub phrase: Phrase,
    pub permissions: Vec<&'a Permission>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum EffectKind {
    Grants,
    TakesAway,
}

/// Unless `shows_all`, a lone text in the place of a list is left to the member of that name.
pub fn effects<'a>(
    analysis: &ChartAnalysis,
    holdings: &'a [Holding],
    shows_all: bool,
) -> Vec<Effects<'a>> {
    let mut depending = BTreeMap::<Dimension, Vec<(&Holding, &Permission, Cond)>>::new();
    let mut dimensions = HashMap::new();
    for holding in holdings {
        for HeldPermission { permission: held, when, .. } in &holding.permissions {
            for &dimension in dimensions.entry(*when).or_insert_with(|| when.dimensions()).iter() {
                depending.entry(dimension).or_default().push((holding, held, *when));
            }
        }
    }
    depending.retain(|dimension, _| analysis.space.axis(*dimension).is_some());
    let mut all = Vec::new();
    for (dimension, permissions) in depending {
        let is_shown = |choice: &usize| shows_all || !is_lone_member(analysis, dimension, *choice);
        for choice in (1..dimension.choices()).filter(is_shown) {
            let effects = of_choice(analysis, (dimension, choice), &permissions);
            let value = analysis.space.phrase(dimension.is(choice), Cond::TRUE).to_string();
            all.extend((!effects.is_empty()).then_some(Effects { value, effects }));
        }
    }
    all.sort_by_cached_key(|it| it.value.trim_start_matches("not ").to_owned());
    all
}

fn is_lone_member(analysis: &ChartAnalysis, dimension: Dimension, choice: usize) -> bool {
    let Some(axis) = analysis.space.axis(dimension) else { return false };
    let (Input::Value(list), Some(choice)) = (&axis.input, axis.choices.get(choice)) else {
        return false;
    };
    let member = Input::Member(list.clone(), choice.value.clone());
    !choice.is_placeholder && analysis.space.axes().any(|(_, other)| other.input == member)
}

fn of_choice<'a>(
    analysis: &ChartAnalysis,
    (dimension, choice): (Dimension, usize),
    permissions: &[(&'a Holding, &'a Permission, Cond)],
) -> Vec<Effect<'a>> {
    let [without, with] =
        [0, choice].map(|choice| analysis.space.given(analysis.care, dimension, choice));
    // A value that the chart requires has nothing to be compared with.
    let care = with & without;
    let mut changes = HashMap::<Cond, Vec<(EffectKind, WordedCondition, Cond)>>::new();
    let mut effects = BTreeMap::<_, (Cond, Vec<&Permission>)>::new();
    for &(holding, held, when) in permissions {
        let changes = changes.entry(when).or_insert_with(|| {
            let [before, after] =
                [0, choice].map(|choice| analysis.space.given(when, dimension, choice));
            let both =
                [(EffectKind::Grants, after - before), (EffectKind::TakesAway, before - after)];
            let real = both.into_iter().filter(|(_, it)| !analysis.space.is_never(*it, care));
            real.map(|(direction, change)| (direction, analysis.verdict(change, care), change))
                .collect()
        });
        for (direction, verdict, change) in changes {
            let key = (*direction, &*holding.heading, !verdict.by_default, verdict.clone());
            effects.entry(key).or_insert((*change, Vec::new())).1.push(held);
        }
    }
    let effect = |((effect, holder, _, verdict), (change, permissions))| Effect {
        phrase: analysis.space.phrase(change, care),
        effect,
        holder,
        verdict,
        permissions,
    };
    effects.into_iter().map(effect).collect()
}
