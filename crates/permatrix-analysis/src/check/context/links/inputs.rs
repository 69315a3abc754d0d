//! Which value each made-up name comes from.

use permatrix_cond::Cond;
use permatrix_explore::{Axis, MADE_UP, Space};
use permatrix_objects::{Field, Word};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::habits::renames_all;

/// The axis that each made-up string comes from.
pub(crate) struct NameInputs<'a>(FxHashMap<&'a str, &'a Axis>);

impl<'a> NameInputs<'a> {
    pub fn new(space: &'a Space) -> NameInputs<'a> {
        let mut suppliers = FxHashMap::default();
        for (_, axis) in space.axes() {
            let made_up = axis.choices.iter().filter(|choice| choice.is_placeholder);
            let mut pending: Vec<&Json> = made_up.map(|choice| &choice.value).collect();
            while let Some(value) = pending.pop() {
                match value {
                    Json::String(text) => drop(suppliers.insert(text.as_str(), axis)),
                    Json::Array(items) => pending.extend(items),
                    Json::Object(entries) => pending.extend(entries.values()),
                    _ => {}
                }
            }
        }
        NameInputs(suppliers)
    }

    /// The value through which the user gives this very word. One that renames the whole release
    /// does not count: the chart still makes the name.
    pub fn supplier(&self, word: &Word) -> Option<&'a Axis> {
        self.0.get(&*word.text).copied().filter(|axis| !renames_all(axis))
    }

    pub fn is_made_up(&self, word: &Word) -> bool {
        word.text.contains(permatrix_explore::ANY_KEY)
            || self.0.keys().any(|it| it.contains(MADE_UP) && word.text.contains(it))
    }

    /// Where the user gives the field's word.
    pub fn supplied(&self, field: &Field) -> Cond {
        let words = field.words.iter().filter(|word| self.supplier(word).is_some());
        Cond::any(words.map(|word| word.when))
    }
}
