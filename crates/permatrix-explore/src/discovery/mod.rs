//! Finds what can vary about a chart, and runs it once for all configurations.
//!
//! Each run reports how the templates use their inputs. That gives the axes of the next run, until one
//! finds nothing new. Several charts share one space, so that their conditions can be compared.

mod axes;
mod budget;
mod bystanders;
mod conditions;
mod dimensions;
mod exploration;
mod knowledge;
mod lessons;
mod origins;
mod prepared;
mod reading;
mod recorder;
mod relevance;
mod rerun;
mod rounds;
mod setup;

use crate::model::ChartModel;
use crate::space::{Conditional, Parcel};
use lessons::{Partner, lines};
use permatrix_chart::{Release, alongside};
use permatrix_cond::Cond;
use permatrix_objects::Facts;
use permatrix_objects::Interest;
use std::cell::OnceCell;

use crate::error::{Error, Result};
use crate::options::Options;
use crate::question::Question;
use crate::render::Renderer;
use rounds::{Retreat, until_nothing_is_new};
use setup::Setup;

pub use bystanders::differ_in_bystanders_only;
pub use exploration::Exploration;
pub use origins::Pins;
pub use relevance::tpl_texts;
pub use rerun::failures_in;
pub use rounds::MAX_RUNS;

/// The facts of a release under all values. Several releases are versions of one, with the same name, namespace
/// and cluster.
///
/// This ends the conditions of the thread's previous exploration.
pub fn explore<Q: Question>(
    releases: &[&Release<'_>],
    interest: &Interest,
    options: &Options,
) -> Result<Exploration<Q>> {
    let renderers = Vec::from_iter(releases.iter().map(|it| Renderer::new(it)));
    explore_with::<Q>(&Vec::from_iter(&renderers), interest, options)
}

/// As [`explore`], for a caller that goes on to render, and so wants the templates parsed only once.
pub fn explore_with<Q: Question>(
    renderers: &[&Renderer<'_>],
    interest: &Interest,
    options: &Options,
) -> Result<Exploration<Q>> {
    settle(renderers, interest, options, None)
}

/// As [`explore_with`], while a second core explores the releases for another question. `digest` keeps what is
/// wanted of that, and its conditions then move into the first question's space. Neither question spends work on
/// the other's values, unless both depend on them. `kept` gives the first one's conditions that count besides its facts.
pub fn explore_beside<Q: Question, R: Question, T: Conditional + Send>(
    renderers: &[&Renderer<'_>],
    interests: [&Interest; 2],
    options: &Options,
    kept: impl Fn(&ChartModel<Q>) -> Vec<Cond>,
    digest: impl Fn(&Exploration<R>) -> T + Sync,
) -> Result<(Exploration<Q>, Result<T>)> {
    let [line, other_line] = lines();
    let other = || {
        let relevant = |exploration: &Exploration<R>| digest(exploration).dimensions();
        let exploration =
            settle(renderers, interests[1], options, Some(Partner::new(other_line, &relevant)))?;
        Ok(Parcel::new(digest(&exploration), &exploration.space))
    };
    let in_use = OnceCell::new();
    let relevant = |exploration: &Exploration<Q>| {
        let dimensions = exploration.models.iter().flat_map(|model| {
            let facts = model.facts.all().values().map(|it| it.when);
            let others = model.open_inputs.iter().map(|it| it.when).chain(kept(model));
            model.scope(facts.chain(others)).dimensions
        });
        in_use.get_or_init(|| exploration.space.with_tested(dimensions.collect())).clone()
    };
    let own = || settle(renderers, interests[0], options, Some(Partner::new(line, &relevant)));
    let (other, own): (Result<Parcel<T>>, _) = alongside(other, own)?;
    let mut own = own?;
    let digested = other
        .and_then(|parcel| parcel.unpack(&mut own.space, &in_use.into_inner().unwrap_or_default()));
    permatrix_cond::renew_effort();
    Ok((own, digested))
}

fn settle<Q: Question>(
    renderers: &[&Renderer<'_>],
    interest: &Interest,
    options: &Options,
    mut partner: Option<Partner<'_, Q>>,
) -> Result<Exploration<Q>> {
    let mut all = renderers.iter().map(|it| &it.release.settings);
    let settings =
        all.next().filter(|first| all.all(|other| other == *first)).ok_or_else(|| {
            Error::invalid("an exploration needs releases with one name, namespace and cluster")
        })?;
    let setup = Setup::new::<Q>(settings, options, interest);
    // It first follows every file that might bear on a fact, and starts again with fewer if that costs too much.
    let mut retreat = Retreat::default();
    loop {
        match until_nothing_is_new::<Q>(renderers, &setup, &retreat, &mut partner)? {
            Ok(exploration) => return Ok(exploration),
            Err(further) => retreat = further,
        }
    }
}
