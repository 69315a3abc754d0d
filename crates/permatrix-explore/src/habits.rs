//! What the name of a value suggests, where nothing else tells how to vary it. A wrong guess costs precision
//! or time, and never a fact.

use serde_json::Value as Json;

/// The habits of chart authors. Unless it says otherwise, a word is in lower case, and is compared with the
/// last key of a value in lower case.
#[derive(Debug)]
pub struct Habits {
    /// The whole keys, as they are written, that rename all of a release's own objects.
    pub release_names: &'static [&'static str],
    /// How the keys end, as they are written, that override a name. They multiply the variants of every name,
    /// and so are the first to be held at their defaults.
    pub override_ending: &'static str,
    /// Of values that name one thing.
    pub name_endings: &'static [&'static str],
    /// In the last two keys of such values, unless the last is that of a list.
    pub name_words: &'static [&'static str],
    pub namespace_word: &'static str,
    /// In the keys of texts that list several namespaces.
    pub namespace_list_words: &'static [&'static str],
    pub list_endings: &'static [&'static str],
    pub map_endings: &'static [&'static str],
    /// Of values that hold whole objects, or parts of them.
    pub pass_through_endings: &'static [&'static str],
    /// Of those among them that hold a list, even if that is written as text.
    pub list_text_endings: &'static [&'static str],
    pub item_examples: &'static [ItemExample],
    /// The top-level keys, as they are written, that charts read from an object that `lookup` finds.
    pub looked_up_keys: &'static [&'static str],
}

/// An item for the lists with some ending, in which neither a word nor an empty map would do.
#[derive(Debug)]
pub struct ItemExample {
    pub ending: &'static str,
    /// It can ask for a made-up word.
    pub make: fn(&dyn Fn() -> String) -> Json,
}

pub(crate) fn ends_with_any(key: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| key.ends_with(ending))
}
