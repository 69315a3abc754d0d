//! Tells from the syntax alone that a change to some templates cannot bear on the objects of an interest.

use std::collections::BTreeMap;

use memchr::memmem;
use permatrix_chart::{Plan, Subcharts};
use permatrix_cond::Cond;
use permatrix_objects::Interest;
use permatrix_value::Str;

use super::relevance::{WatchedFiles, choose, tpl_texts};
use crate::render::Renderer;

/// Whether each template that is not the same on both sides is one that an exploration would leave unwatched, and that
/// no other takes anything from. All else about the charts is for the caller to compare.
pub fn differ_in_bystanders_only(sides: &[Renderer<'_>; 2], interest: &Interest) -> bool {
    let [Some(old), Some(new)] = sides.each_ref().map(|it| templates(it, interest)) else {
        return false;
    };
    [(&old, &new), (&new, &old)].into_iter().all(|(own, other)| {
        let mut changed =
            own.iter().filter(|(path, (text, _))| other.get(*path).is_none_or(|it| it.0 != *text));
        changed.all(|(path, (_, is_bystander))| {
            *is_bystander && !own.values().any(|it| takes_from(&it.0, path))
        })
    })
}

/// The text of each, and whether it is a bystander.
fn templates(
    renderer: &Renderer<'_>,
    interest: &Interest,
) -> Option<BTreeMap<String, (Str, bool)>> {
    let (engine, release) = (renderer.engine()?, renderer.release);
    let plan =
        Plan::new(engine.chart(), &release.values, &release.settings, Subcharts::All).ok()?;
    let (program, mut watched) = (engine.program(&plan, |_| Cond::TRUE), WatchedFiles::default());
    choose((&plan, &program), &tpl_texts(&plan), interest, &mut watched);
    let mut all = BTreeMap::from_iter(
        program.sources.iter().map(|it| (it.path.clone(), (it.text.clone(), false))),
    );
    // A subchart with several aliases runs one file several times, and the watched ones come last.
    for is_watched in [false, true] {
        for step in program.steps.iter().filter(|it| watched.is_watched(&it.name) == is_watched) {
            let (text, is_bystander) = all.get_mut(&program.sources.get(step.file).path)?;
            *is_bystander = !is_watched
                && ["define", "block"]
                    .iter()
                    .all(|word| memmem::find(text, word.as_bytes()).is_none());
        }
    }
    Some(all)
}

/// Whether a template names a file other than for its checksum.
fn takes_from(text: &[u8], path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    memmem::find_iter(text, name).any(|at| {
        let rest = text[at..].split(|byte| *byte == b'\n').next().unwrap_or_default();
        memmem::find(rest, b"sum").is_none()
    })
}
