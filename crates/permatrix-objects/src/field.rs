//! Strings of a manifest that depend on the configuration.

use std::sync::Arc;

use permatrix_cond::{Cond, Configuration};
use permatrix_value::{Origin, Site};

/// Text that many objects and facts share.
pub type Name = Arc<str>;

/// The text of a [`Word`] that could not be worked out.
pub const UNDECIDED: &str = "(undecided)";

/// A string, and where the manifests have it.
#[derive(Clone, Debug)]
pub struct Word {
    pub when: Cond,
    pub text: Name,
    pub site: Site,
    pub origin: Origin,
    /// Those of the further inputs that the text is put together from.
    pub later_origins: Box<[Origin]>,
    /// `TRUE`, unless the text is [`UNDECIDED`]: then an unknown, for whatever rests on the text.
    pub doubt: Cond,
}

/// The alternatives of a string, or the items of a list of strings.
#[derive(Clone, Debug, Default)]
pub struct Field {
    /// Where the field is, or else its parent.
    pub site: Site,
    pub words: Vec<Word>,
}

impl Word {
    pub fn new(when: Cond, text: impl Into<Name>, site: Site) -> Word {
        Word {
            when,
            text: text.into(),
            site,
            origin: Origin::NONE,
            later_origins: Box::default(),
            doubt: Cond::TRUE,
        }
    }

    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        [self.origin].into_iter().chain(self.later_origins.iter().copied())
    }

    pub fn is_undecided(&self) -> bool {
        !self.doubt.is_true()
    }

    /// Where the word is there and reads `text`. An undecided word may read anything.
    pub fn is(&self, text: &str) -> Cond {
        if self.is_undecided() || &*self.text == text {
            self.when & self.doubt
        } else {
            Cond::FALSE
        }
    }
}

impl Field {
    /// Where the field has any word.
    pub fn present(&self) -> Cond {
        Cond::any(self.words.iter().map(|word| word.when))
    }

    /// Where the field is, or has the item, `text`.
    pub fn has(&self, text: &str) -> Cond {
        Cond::any(self.words.iter().map(|word| word.is(text)))
    }

    /// Where the two fields have a word in common.
    pub fn equals(&self, other: &Field) -> Cond {
        if let ([one], [another]) = (&self.words[..], &other.words[..])
            && !another.is_undecided()
        {
            return another.when & one.is(&another.text);
        }
        Cond::any(other.words.iter().map(|word| match word.is_undecided() {
            true => word.when & word.doubt & self.present(),
            false => word.when & self.has(&word.text),
        }))
    }

    /// The words of one configuration.
    pub fn at(&self, configuration: &Configuration) -> impl Iterator<Item = &Name> {
        self.words.iter().filter(|word| word.when.holds(configuration)).map(|word| &word.text)
    }

    /// Drops the empty string, and takes `fallback` wherever that leaves nothing within `context`.
    pub fn or_else(mut self, context: Cond, fallback: &[Word]) -> Field {
        self.words.retain(|word| !word.text.is_empty());
        let absent = context - self.present();
        let defaults =
            fallback.iter().map(|word| Word { when: word.when & absent, ..word.clone() });
        self.words.extend(defaults.filter(|word| !word.when.is_false()));
        self
    }
}
