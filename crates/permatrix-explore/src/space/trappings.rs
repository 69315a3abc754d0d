//! What a space knows of its inputs besides their axes, and needs for witnesses and wording.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::Space;
use crate::classes::Predicate;
use crate::expression::Variable;
use crate::path::ValuesPath;

/// The fields are those of [`Space`].
pub(super) struct Trappings {
    lists: BTreeMap<ValuesPath, Vec<Json>>,
    maps: BTreeMap<ValuesPath, Json>,
    taken: BTreeMap<ValuesPath, Vec<Json>>,
    one_or_many: Vec<ValuesPath>,
    predicates: BTreeMap<Variable, Vec<Predicate>>,
    item_predicates: BTreeMap<ValuesPath, Vec<Predicate>>,
}

impl Trappings {
    pub fn of(space: &Space) -> Trappings {
        let Space { lists, maps, taken, one_or_many, predicates, item_predicates, .. } =
            space.clone();
        Trappings { lists, maps, taken, one_or_many, predicates, item_predicates }
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&Variable) -> bool) {
        let is_kept = |path: &ValuesPath| is_wanted(&Variable::Value(path.clone()));
        self.lists.retain(|path, _| is_kept(path));
        self.maps.retain(|path, _| is_kept(path));
        self.taken.retain(|path, _| is_kept(path));
        self.one_or_many.retain(is_kept);
        self.item_predicates.retain(|path, _| is_kept(path));
        self.predicates.retain(|variable, _| is_wanted(variable));
    }

    /// They take the place of what the space knows of the same inputs.
    pub fn join(self, space: &mut Space) {
        space.lists.extend(self.lists);
        space.maps.extend(self.maps);
        space.taken.extend(self.taken);
        space.one_or_many.extend(self.one_or_many);
        space.predicates.extend(self.predicates);
        space.item_predicates.extend(self.item_predicates);
    }
}
