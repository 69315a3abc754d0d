//! Chooses the scenarios: one for each branch and each empty value, and some that combine them.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use permatrix_cond::Cond;
use permatrix_explore::Result;
use permatrix_template::flow::PathId;
use permatrix_template::{GuardKind, TypeHint};
use permatrix_value::Site;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::inputs::{Choice, Inputs, Scenario};
use super::landing::Landing;
use super::observe::Branch;
use super::samples::{Samples, Shape, Style};
use super::solver::Solver;
use super::trials::Trials;

/// A scenario, and the file that it is for.
pub(super) struct Goal {
    pub file: usize,
    pub scenario: Scenario,
    /// An earlier goal has the same branch of a helper, or the same value, in another file.
    pub is_repeat: bool,
    wanted: Cond,
}

pub(super) struct Goals {
    pub all: Vec<Goal>,
    /// The branches of the chart's own templates that some values may take.
    pub branches: BTreeSet<Branch>,
}

pub(super) fn goals(inputs: &Inputs, solver: &mut Solver) -> Goals {
    let subject = inputs.subject;
    let (mut all, mut branches, mut met) = (Vec::new(), BTreeSet::new(), FxHashSet::default());
    let mut solved = FxHashMap::<Cond, Option<Scenario>>::default();
    for (file, flow) in subject.own_files() {
        let mut wanted = Vec::new();
        for &(site, kind, guard) in &flow.branches {
            let when = solver.truth(guard).may;
            wanted.push((when, Ok((site, kind))));
        }
        for &(path, guard) in IndexSet::<_>::from_iter(&flow.uses) {
            let choices = inputs.choices[path.0].iter().enumerate();
            for (choice, _) in
                choices.filter(|it| matches!(it.1, Choice::Filled | Choice::Literal(_)))
            {
                wanted.push((
                    solver.truth(guard).may & solver.choosing(path.0, choice),
                    Err((path, choice)),
                ));
            }
        }
        let mut own = FxHashMap::<Scenario, usize>::default();
        for (wanted, purpose) in wanted {
            let Some(scenario) = solved.entry(wanted).or_insert_with(|| solver.simplest(wanted))
            else {
                continue;
            };
            let is_repeat = !met.insert(purpose);
            branches.extend(
                purpose.ok().map(|(site, kind)| (subject.site(site, &subject.sources), kind)),
            );
            let at = *own.entry(scenario.clone()).or_insert_with(|| {
                all.push(Goal { file, scenario: scenario.clone(), is_repeat, wanted });
                all.len() - 1
            });
            all[at].is_repeat &= is_repeat;
        }
    }
    for path in subject.switches.iter().filter(|it| inputs.choices[it.0].len() > 1) {
        let wanted = solver.choosing(path.0, 1);
        let file = subject.files.iter().position(|it| it.section.contains(path));
        all.extend(file.zip(solver.simplest(wanted)).map(|(file, scenario)| Goal {
            file,
            scenario,
            is_repeat: false,
            wanted,
        }));
    }
    branches.retain(|(site, kind)| subject.is_own(site.file) && *kind != GuardKind::Include);
    Goals { all, branches }
}

/// Renders the made-up values as marks, and gives each a sample that is valid where its mark lands.
pub(super) fn fit_samples(
    inputs: &Inputs,
    trials: &mut Trials,
    goals: &[&Goal],
) -> Result<FxHashMap<PathId, [Json; 2]>> {
    let is_made_up = |(path, choice): (PathId, &Choice)| {
        *choice == Choice::Filled && inputs.samples.is_made_up(path)
    };
    let probes =
        goals.iter().filter(|it| !it.is_repeat && inputs.chosen(&it.scenario).any(is_made_up));
    let probes = Vec::from_iter(probes.map(|it| (it.file, &it.scenario)));
    trials.run(inputs, probes.iter().copied(), Style::Marked)?;
    let mut fitted = FxHashMap::default();
    for seen in
        probes.iter().filter_map(|(file, scenario)| trials.known(*file, scenario, Style::Marked))
    {
        for landing in seen.landings.iter().filter(|it| it.path.0 < inputs.defaults.len()) {
            if !fitted.contains_key(&landing.path) {
                fitted.extend(fit(inputs, &inputs.samples, landing).map(|it| (landing.path, it)));
            }
        }
    }
    Ok(fitted)
}

fn fit(inputs: &Inputs, samples: &Samples, landing: &Landing) -> Option<[Json; 2]> {
    let used = &inputs.subject.flow.paths[landing.path];
    let is_collection = landing.examples[0].is_object() || landing.examples[0].is_array();
    let is_serialized = used.hints.contains(&TypeHint::Serialized)
        || used
            .parent
            .is_some_and(|it| inputs.subject.flow.paths[it].hints.contains(&TypeHint::Serialized));
    match (samples.shape(landing.path), &landing.lists) {
        (Shape::Text | Shape::List, _) if landing.is_key => None,
        (Shape::List, Some([one, other])) => {
            let both = [one, other].into_iter().filter_map(Json::as_array).flatten().cloned();
            let both = Json::from_iter(IndexSet::<_>::from_iter(both));
            Some([both.clone(), both])
        }
        (Shape::List, None) => None,
        (Shape::Text, _) if is_collection && !is_serialized => Some(
            landing
                .examples
                .clone()
                .map(|it| serde_yaml::to_string(&it).unwrap_or_default().trim_end().into()),
        ),
        (Shape::Text, _) if landing.is_name && landing.examples[0].is_string() => None,
        // A second key gives a second line, which a wrong indent needs in order to show.
        (Shape::Map, _) if landing.takes_any_key => {
            let both = Json::from_iter(
                landing
                    .examples
                    .iter()
                    .filter_map(Json::as_object)
                    .flatten()
                    .map(|(key, it)| (key, it.clone())),
            );
            Some([both.clone(), both])
        }
        _ => Some(landing.examples.clone()),
    }
}

/// For each file, as much as possible at once. Two optional blocks may clash only where both are there.
pub(super) fn combined(
    inputs: &Inputs,
    trials: &Trials,
    solver: &Solver,
    goals: &[&Goal],
) -> Vec<Scenario> {
    let mut packs = BTreeMap::<usize, Scenario>::new();
    for goal in goals {
        let is_sound =
            trials.known(goal.file, &goal.scenario, Style::Usual).is_some_and(|it| !it.fails);
        let only_adds = inputs.turned_off(&goal.scenario).is_empty()
            && !inputs.chosen(&goal.scenario).any(|it| matches!(it.1, Choice::Odd(_)));
        let pack = packs.entry(goal.file).or_default();
        let both = merged(pack, &goal.scenario).filter(|_| is_sound && only_adds);
        if let Some(both) =
            both.filter(|it| solver.holds(goal.wanted, it) && !solver.is_refused(it))
        {
            *pack = both;
        }
    }
    packs.into_values().collect()
}

pub(super) fn merged(one: &Scenario, other: &Scenario) -> Option<Scenario> {
    let agrees = other.iter().all(|(input, choice)| one.get(input).is_none_or(|it| it == choice));
    agrees.then(|| one.iter().chain(other).map(|it| (*it.0, *it.1)).collect())
}

/// A line, as one file reaches it.
pub(super) type Place = (usize, Site);

/// Scenarios in which a line that needs something is printed, and none of the lines that provide it.
pub(super) fn without_providers(
    inputs: &Inputs,
    solver: &mut Solver,
    needs: &BTreeMap<Place, BTreeSet<Place>>,
) -> Vec<Scenario> {
    let mut known = FxHashMap::default();
    let mut printed = |solver: &mut Solver, (file, site): Place| {
        *known.entry((file, site)).or_insert_with(|| {
            let lines = inputs.subject.flow_of(file).map(|it| &it.lines)?;
            let texts = lines.iter().filter(|it| it.0 == site.file && it.1.contains(&site.line));
            // Text that ends on the line stands before it, so the last to reach it is its own.
            let start = texts.clone().map(|it| *it.1.start()).max()?;
            let truths = Vec::from_iter(
                texts.filter(|it| *it.1.start() == start).map(|it| solver.truth(it.2)),
            );
            Some((
                Cond::any(truths.iter().map(|it| it.may)),
                Cond::any(truths.iter().map(|it| it.must)),
            ))
        })
    };
    let mut found = Vec::new();
    for (need, providers) in needs {
        let Some((mut wanted, _)) = printed(solver, *need) else { continue };
        wanted -= Cond::any(Vec::from_iter(
            providers.iter().filter_map(|it| Some(printed(solver, *it)?.1)),
        ));
        // The simplest way is often the intended one, such as an existing Secret. So its choices are ruled out in turn.
        for _ in 0..WAYS_TO_LACK {
            let Some(scenario) = solver.simplest(wanted) else { break };
            wanted -=
                Cond::all(Vec::from_iter(scenario.iter().map(|it| solver.choosing(*it.0, *it.1))));
            found.push(scenario);
        }
    }
    found
}

const WAYS_TO_LACK: usize = 4;
