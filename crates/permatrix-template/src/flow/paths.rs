//! The paths into the values that templates take, and what they do at each.

use std::collections::BTreeMap;

use permatrix_value::{Site, Str};

use super::constant::Constant;
use crate::probe::TypeHint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Name(Str),
    /// Any item of a list, or any entry of a map.
    Any,
}

#[derive(Debug, Default)]
pub struct PathUse {
    pub keys: Vec<Key>,
    pub parent: Option<PathId>,
    pub children: BTreeMap<Key, PathId>,
    /// The first line that spells it.
    pub site: Site,
    /// It goes somewhere with all that is beneath it.
    pub is_used_whole: bool,
    pub is_tested: bool,
    /// A loop over it names the keys of its entries.
    pub has_keys: bool,
    pub hints: Vec<TypeHint>,
    /// What it is compared with.
    pub literals: Vec<Constant>,
    /// What it is searched for, as a list.
    pub members: Vec<Constant>,
}

/// A tree. Parents come before their children.
pub struct Paths(Vec<PathUse>);

impl PathId {
    pub const ROOT: PathId = PathId(0);
}

impl Default for Paths {
    fn default() -> Paths {
        Paths(vec![PathUse::default()])
    }
}

impl Paths {
    pub fn child(&mut self, parent: PathId, key: Key, site: Site) -> PathId {
        if let Some(known) = self[parent].children.get(&key) {
            return *known;
        }
        let id = PathId(self.0.len());
        let keys = self[parent].keys.iter().cloned().chain([key.clone()]).collect();
        self[parent].children.insert(key, id);
        self.0.push(PathUse { keys, parent: Some(parent), site, ..PathUse::default() });
        id
    }

    pub fn ids(&self) -> impl Iterator<Item = PathId> + use<> {
        (0..self.0.len()).map(PathId)
    }

    /// The path itself, and then each above it.
    pub fn upwards(&self, path: PathId) -> impl Iterator<Item = PathId> {
        std::iter::successors(Some(path), |it| self[*it].parent)
    }
}

impl std::ops::Index<PathId> for Paths {
    type Output = PathUse;

    fn index(&self, id: PathId) -> &PathUse {
        &self.0[id.0]
    }
}

impl std::ops::IndexMut<PathId> for Paths {
    fn index_mut(&mut self, id: PathId) -> &mut PathUse {
        &mut self.0[id.0]
    }
}
