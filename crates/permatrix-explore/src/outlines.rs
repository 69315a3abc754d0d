//! Which outlines of documents rule out an object of interest.

use std::collections::BTreeSet;

use permatrix_objects::Interest;
use permatrix_template::DocumentOutline;

const LIST_KEY: &str = "items";

/// The top-level keys that these functions ask about.
pub(crate) fn keys(interest: &Interest) -> Vec<&'static str> {
    [interest.telling_keys, &[LIST_KEY], interest.foreign_keys].concat()
}

fn has_any(outline: &DocumentOutline, wanted: &[&str]) -> bool {
    wanted.iter().any(|key| outline.keys.contains(key))
}

/// Whether one of the documents can be of interest, or a list. `None` stands for any documents.
pub(crate) fn may_be_of_interest(
    interest: &Interest,
    outlines: Option<&BTreeSet<DocumentOutline>>,
) -> bool {
    let may_be_one = |outline: &DocumentOutline| {
        let by_kind = match &outline.kind {
            Some(kind) => interest.kind(&kind.text()).is_some(),
            None => has_any(outline, interest.telling_keys),
        };
        by_kind || has_any(outline, &[LIST_KEY])
    };
    outlines.is_none_or(|outlines| outlines.iter().any(may_be_one))
}

pub(crate) fn may_support(interest: &Interest, outline: &DocumentOutline) -> bool {
    match &outline.kind {
        Some(kind) => interest.supporting_kinds.iter().any(|it| kind == *it),
        None => !has_any(outline, interest.foreign_keys),
    }
}
