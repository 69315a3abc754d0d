//! Reads the files that only a wide interest asks for. A render confirms whatever is found in them, so a
//! costly one may be read for fewer values.

use permatrix_cond::{Cond, Dimension, within_budget};
use permatrix_objects::Collection;
use permatrix_template::Doubt;
use permatrix_value::{Piece, Text};
use permatrix_yaml::{Document, documents};

use crate::discovery::setup::Setup;
use crate::space::Space;

/// The most effort for one attempt at one file, and for one after an attempt has failed.
const READING_WORK: usize = 800_000;
const RETRY_WORK: usize = 200_000;

pub(crate) fn add_others(
    objects: &mut impl Collection,
    read: &mut Vec<Document>,
    (text, when): (&Text, Cond),
    (space, setup): (&Space, &Setup<'_>),
) -> Option<Doubt> {
    let mut attempt = |text: &Text, work: usize| {
        let found = objects.attempt(|objects| {
            within_budget(work * setup.effort(), || {
                let found = documents(text, when);
                found.iter().for_each(|document| objects.add_document(document));
                found
            })
        });
        found.map(|found| read.extend(found))
    };
    if attempt(text, READING_WORK).is_some() {
        return None;
    }
    let is_switch = |it: &Dimension| {
        space.axis(*it).is_some_and(|axis| axis.choices.iter().any(|it| it.value == true))
    };
    attempt(&varying(text, &is_switch), RETRY_WORK)
        .or_else(|| attempt(&varying(text, &|_| false), RETRY_WORK));
    let site = text.pieces().first()?.site;
    let others = setup.terminology.others;
    let reason = format!(
        "this file has too many variants, so its {others} are only checked for some of the values"
    );
    Some(Doubt::unseen(when, site, reason))
}

/// The text with all other dimensions at their baselines.
fn varying(text: &Text, varies: &dyn Fn(&Dimension) -> bool) -> Text {
    let narrowed = |piece: &Piece| {
        let held: Vec<Dimension> =
            piece.when.dimensions().into_iter().filter(|it| !varies(it)).collect();
        piece.with_condition(piece.when.at_baseline(&held))
    };
    text.pieces().iter().map(narrowed).filter(|it| !it.when.is_false()).collect::<Vec<_>>().into()
}
