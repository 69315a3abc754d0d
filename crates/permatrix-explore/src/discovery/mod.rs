//! Finds what can vary about a chart, and runs it once for all configurations.
//!
//! Each run reports how the templates use their inputs. That gives the axes of the next run, until one
//! finds nothing new. Several charts share one space, so that their conditions can be compared.

mod axes;
mod budget;
mod conditions;
mod dimensions;
mod knowledge;
mod origins;
mod prepared;
mod reading;
mod recorder;
mod relevance;
mod rounds;
mod setup;

use permatrix_chart::Release;
use permatrix_objects::Interest;

use crate::error::{Error, Result};
use crate::options::Options;
use crate::question::Question;
use crate::render::Renderer;
use rounds::{Retreat, until_nothing_is_new};
use setup::Setup;

pub use relevance::tpl_texts;
pub use rounds::{Exploration, MAX_RUNS};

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
    let mut all = renderers.iter().map(|it| &it.release.settings);
    let settings =
        all.next().filter(|first| all.all(|other| other == *first)).ok_or_else(|| {
            Error::invalid("an exploration needs releases with one name, namespace and cluster")
        })?;
    let setup =
        Setup { settings, options, interest, habits: Q::HABITS, terminology: Q::TERMINOLOGY };
    // It first follows every file that might bear on a fact, and starts again with fewer if that costs too much.
    let mut retreat = Retreat::default();
    loop {
        match until_nothing_is_new::<Q>(renderers, &setup, &retreat)? {
            Ok(exploration) => return Ok(exploration),
            Err(further) => retreat = further,
        }
    }
}
