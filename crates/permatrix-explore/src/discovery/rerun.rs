//! One more run over a space that is settled, for its failures alone.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_objects::Interest;

use super::origins::Pins;
use super::prepared::{PreparedChart, Skipping};
use super::recorder::UsageRecorder;
use super::relevance::WatchedFiles;
use super::setup::Setup;
use crate::error::Result;
use crate::options::Options;
use crate::question::Question;
use crate::render::Renderer;
use crate::space::{Input, Space};

/// Where the chart surely fails while only these dimensions vary. A file that costs too much is cut short, so that
/// some failures may be missing.
pub fn failures_in<Q: Question>(
    renderer: &Renderer<'_>,
    interest: &Interest,
    space: &Space,
    varied: &BTreeSet<Dimension>,
) -> Result<Vec<Cond>> {
    let Some(engine) = renderer.engine() else { return Ok(Vec::new()) };
    let (release, options) = (renderer.release, Options::default());
    let setup = Setup::new::<Q>(&release.settings, &options, interest);
    let recorder = UsageRecorder::new(Pins::new(&[release], &options)?, &setup);
    let mut space = Space { by_path: Default::default(), ..space.clone() };
    space.axes.retain(|dimension, _| varied.contains(dimension));
    let prepared = {
        let knowledge = &mut *recorder.knowledge.borrow_mut();
        (knowledge.is_closed, knowledge.learns_only_for_facts) = (true, true);
        for (dimension, axis) in space.axes() {
            if let Input::Lookup(object) = &axis.input {
                knowledge.lookups.insert(object.clone(), dimension.is(1));
            }
        }
        PreparedChart::new(engine, release, knowledge)?
    };
    let mut unwatched = WatchedFiles::none(&engine.program(&prepared.plan, |_| Cond::TRUE));
    permatrix_cond::renew_effort();
    let run = prepared.run(&space, &recorder, &mut unwatched, (&setup, Skipping::Nothing))?;
    Ok(run.map(|it| it.sure_failures()).unwrap_or_default())
}
