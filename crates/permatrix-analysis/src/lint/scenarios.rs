//! A few sets of values that together take every branch that was reached.

use std::collections::BTreeSet;

use permatrix_chart::UserValues;
use permatrix_explore::{Location, Result, render};
use permatrix_template::GuardKind;
use serde::Serialize;
use serde_json::Value as Json;

use super::inputs::{Choice, Inputs, Scenario};
use super::observe::{Branch, Observer};
use super::samples::Style;
use super::search::merged;
use super::trials::Trials;

/// What [`lint`](super::lint) gives if it is asked for scenarios.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    /// How many branches some values were seen to take, in a render without an error.
    pub branches: usize,
    /// Those that none of the present files takes.
    pub missed: Vec<MissedBranch>,
    /// The contents of new values files, which take them.
    #[serde(skip)]
    pub files: Vec<Json>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MissedBranch {
    #[serde(flatten)]
    pub location: Location,
    /// `then`, `else` or `loop`
    pub side: &'static str,
}

type Branches = BTreeSet<Branch>;

pub(super) fn cover(
    inputs: &Inputs,
    trials: &mut Trials,
    tried: &[Scenario],
    present: &[UserValues],
) -> Result<Coverage> {
    let subject = inputs.subject;
    let mut candidates = Vec::new();
    for scenario in tried
        .iter()
        .filter(|it| inputs.chosen(it).all(|it| !matches!(it.1, Choice::Api(_) | Choice::Upgrade)))
    {
        candidates.extend(taken(inputs, trials, scenario)?.map(|it| (scenario, it)));
    }
    candidates.sort_by_key(|it| it.0.len());
    let covered = Branches::from_iter(
        present.iter().filter_map(|it| taken_by(inputs, trials, it.clone())).flatten(),
    );
    let (mut reached, mut packs) = (covered.clone(), Vec::<(Scenario, Branches)>::new());
    for (scenario, branches) in candidates {
        let new = &branches - &reached;
        if new.is_empty() || !really_takes(inputs, trials, scenario, &new) {
            continue;
        }
        reached.extend(&new);
        let mut home = None;
        for (at, (pack, owed)) in packs.iter().enumerate() {
            let Some(both) = merged(pack, scenario) else { continue };
            let keeps = taken(inputs, trials, &both)?
                .is_some_and(|it| it.is_superset(owed) && it.is_superset(&new));
            if keeps && really_takes(inputs, trials, &both, &(owed | &new)) {
                home = Some((at, both));
                break;
            }
        }
        match home {
            Some((at, both)) => packs[at] = (both, &packs[at].1 | &new),
            None => packs.push((scenario.clone(), new)),
        }
    }
    let missed = reached.difference(&covered).map(|(site, kind)| MissedBranch {
        location: subject.excerpt(*site, "").location,
        side: match kind {
            GuardKind::Else => "else",
            GuardKind::Loop => "loop",
            _ => "then",
        },
    });
    let mut missed = Vec::from_iter(missed);
    missed.sort_by(|one, other| one.location.cmp(&other.location));
    let content = |it: &Scenario| {
        let values = inputs.witness(it, Style::Usual).applied_to(subject.release)?.values;
        Ok(permatrix_value::Value::from(values.to_map()).to_json())
    };
    Ok(Coverage {
        branches: reached.len(),
        missed,
        files: packs.iter().map(|it| content(&it.0)).collect::<Result<_>>()?,
    })
}

/// `None` if a file fails.
fn taken(inputs: &Inputs, trials: &mut Trials, scenario: &Scenario) -> Result<Option<Branches>> {
    let files = trials.observe_all(inputs, scenario)?;
    Ok(files
        .iter()
        .all(|it| !it.fails)
        .then(|| files.iter().flat_map(|it| &it.branches).copied().collect()))
}

/// Whether a whole render, with the schema, agrees.
fn really_takes(
    inputs: &Inputs,
    trials: &Trials,
    scenario: &Scenario,
    branches: &Branches,
) -> bool {
    let release = inputs.witness(scenario, Style::Usual).applied_to(inputs.subject.release);
    release.is_ok_and(|it| {
        taken_by(inputs, trials, it.values)
            .is_some_and(|it| Branches::from_iter(it).is_superset(branches))
    })
}

fn taken_by(inputs: &Inputs, trials: &Trials, values: UserValues) -> Option<Vec<Branch>> {
    let subject = inputs.subject;
    let (rendered, _) = render(subject.engine, &subject.release.with_values(values)).ok()?;
    permatrix_chart::manifests::each_file(&rendered.files, |it| {
        permatrix_chart::manifests::read(it, subject.release.settings.helm, drop)
    })
    .ok()?;
    Some(
        Observer {
            subject,
            schemas: trials.schemas,
            sources: &rendered.sources,
            seeks_marks: false,
        }
        .branches(&rendered.record),
    )
}
