//! Which made-up word belongs to which input.

use std::cell::RefCell;

use permatrix_value::Origin;
use rustc_hash::FxHashMap;

use crate::placeholder::{ANY_KEY, MADE_UP, OTHER_NAMESPACE, OTHER_RELEASE};

/// Gives each input a word of its own, the same in every run, so that two names never match by accident.
#[derive(Default)]
pub(crate) struct MadeUpWords(RefCell<FxHashMap<String, Origin>>);

impl MadeUpWords {
    /// The stem, with a number if another input has it.
    pub fn claim(&self, stem: &str, input: Origin) -> String {
        let owners = &mut self.0.borrow_mut();
        let mut candidates = (1..)
            .map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") });
        candidates
            .find(|word| *owners.entry(word.clone()).or_insert(input) == input)
            .unwrap_or_default()
    }

    pub fn appear_in(&self, text: &str) -> bool {
        text.contains(MADE_UP)
            && ([ANY_KEY, OTHER_RELEASE, OTHER_NAMESPACE].iter().any(|word| text.contains(word))
                || self.0.borrow().keys().any(|word| text.contains(word.as_str())))
    }
}
