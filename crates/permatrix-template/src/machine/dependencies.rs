//! In an unwatched file: the uses of inputs on which the current statement depends.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use permatrix_value::{Map, Origin, Str};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::probe::InputUse;

/// See [`Dependencies::has_few_remote`].
const FEW_REMOTE: usize = 4;

#[derive(Clone)]
enum Dependency {
    One(Origin, InputUse),
    Variable(UseGroup),
    /// Uses that seldom matter: the guards of an assignment that did not run, or of any change to a map.
    Remote(UseGroup),
}

/// The uses behind a variable's value.
#[derive(Clone, Default)]
pub(super) struct UseGroup(Option<Rc<RefCell<Vec<Dependency>>>>);

impl Drop for UseGroup {
    fn drop(&mut self) {
        if let Some(uses) = self.0.take() {
            permatrix_value::drop_iteratively(uses);
        }
    }
}

#[derive(Default)]
pub(super) struct Dependencies {
    /// Those of the open guards, and of the statement so far.
    current: Vec<Dependency>,
    /// Those of finished statements, which matter only through the text that they wrote.
    written: Vec<Dependency>,
    /// Those behind the changed entries of maps, by the map's identity and the key. The map is held so
    /// that no other takes its identity over.
    entries: FxHashMap<(usize, Str), (Map, UseGroup)>,
    /// Those behind this file's changes, made or passed over, to maps that may still be read.
    changes: Vec<UseGroup>,
    /// Those of earlier files, by the keys that lead to them.
    earlier_changes: FxHashMap<Str, Vec<UseGroup>>,
}

impl Dependencies {
    /// The changed entries outlive their file, as a watched one may read them.
    pub fn begin_file(&mut self) {
        self.current.clear();
        self.written.clear();
    }

    pub fn mark(&self) -> usize {
        self.current.len()
    }

    pub fn add(&mut self, origin: Origin, usage: InputUse) {
        self.current.push(Dependency::One(origin, usage));
    }

    pub fn read(&mut self, variable: &UseGroup) {
        self.current.extend(variable.0.is_some().then(|| Dependency::Variable(variable.clone())));
    }

    pub fn group(&self, since: usize) -> UseGroup {
        let uses = self.current.get(since..).filter(|uses| !uses.is_empty());
        UseGroup(uses.map(|uses| Rc::new(RefCell::new(uses.to_vec()))))
    }

    /// The uses of a variable that the open guards kept from being assigned.
    pub fn unassigned(&self, variable: &UseGroup) -> UseGroup {
        let uses = vec![Dependency::Remote(self.group(0)), Dependency::Variable(variable.clone())];
        UseGroup(Some(Rc::new(RefCell::new(uses))))
    }

    /// In whichever map: an earlier file may have changed what lies under the key.
    pub fn read_key(&mut self, key: &Str) {
        if !self.earlier_changes.is_empty() {
            let changes = self.earlier_changes.get(key).into_iter().flatten();
            self.current.extend(changes.cloned().map(Dependency::Remote));
        }
    }

    pub fn read_entry(&mut self, map: &Map, key: &Str) {
        if !self.entries.is_empty() {
            self.current.extend(
                self.entries
                    .get(&(map.identity(), key.clone()))
                    .map(|it| Dependency::Variable(it.1.clone())),
            );
        }
    }

    pub fn change_entry(&mut self, map: &Map, key: &Str) {
        if !self.current.is_empty() {
            self.read_entry(map, key);
            let uses = self.group(0);
            self.changes.push(uses.clone());
            self.entries.insert((map.identity(), key.clone()), (map.clone(), uses));
        }
    }

    pub fn pass_over_change(&mut self) {
        self.changes.push(self.group(0));
    }

    pub fn change_count(&self) -> usize {
        self.changes.len()
    }

    pub fn forget_changes(&mut self, since: usize) {
        self.changes.truncate(since);
    }

    /// At the end of a file whose changes others can reach through these keys.
    pub fn leave_changes(&mut self, keys: BTreeSet<Str>) {
        let uses = Vec::from_iter(self.changes.drain(..).map(Dependency::Variable));
        let group = UseGroup(Some(Rc::new(RefCell::new(uses))));
        keys.into_iter()
            .for_each(|it| self.earlier_changes.entry(it).or_default().push(group.clone()));
    }

    /// Lets the statement depend on any map that was changed, or that could have been. Returns the mark before.
    pub fn read_changes(&mut self) -> usize {
        let mark = self.mark();
        self.current.extend(self.changes.iter().cloned().map(Dependency::Remote));
        mark
    }

    pub fn forget_uses(&mut self, since: usize) {
        self.current.truncate(since);
    }

    pub fn finish_statement(&mut self, since: usize) {
        if since < self.current.len() {
            self.written.extend(self.current.drain(since..));
        }
    }

    /// For a text that nothing will depend on.
    pub fn forget_statement(&mut self) {
        self.current.clear();
    }

    pub fn begin_text(&self) -> usize {
        self.written.len()
    }

    /// The text became a value, which depends on all that wrote it.
    pub fn finish_text(&mut self, since: usize) {
        if since < self.written.len() {
            let uses = self.written.split_off(since);
            self.current.push(Dependency::Variable(UseGroup(Some(Rc::new(RefCell::new(uses))))));
        }
    }

    /// Hands over each current use once. Groups are emptied, as many variables may share them.
    pub fn report(&mut self, mut tell: impl FnMut(Origin, &InputUse)) {
        let mut pending = self.current.clone();
        pending.reverse();
        self.current.fill(Dependency::Variable(UseGroup::default()));
        while let Some(next) = pending.pop() {
            match next {
                Dependency::One(origin, usage) => tell(origin, &usage),
                Dependency::Variable(group) | Dependency::Remote(group) => {
                    pending.extend(group.0.iter().flat_map(|uses| uses.take()).rev())
                }
            }
        }
    }

    /// Whether the remote uses that are not yet reported are cheap to follow: few, and no loops.
    pub fn has_few_remote(&self) -> bool {
        let (mut seen, mut origins) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = Vec::from_iter(self.current.iter().map(|it| (it.clone(), false)));
        while let Some(next) = pending.pop() {
            let (group, is_remote) = match next {
                (Dependency::One(_, InputUse::Iterated), true) => return false,
                (Dependency::One(origin, _), is_remote) => {
                    origins.extend(is_remote.then_some(origin));
                    continue;
                }
                (Dependency::Variable(group), is_remote) => (group, is_remote),
                (Dependency::Remote(group), _) => (group, true),
            };
            for uses in group.0.iter().filter(|it| seen.insert((Rc::as_ptr(it), is_remote))) {
                pending.extend(uses.borrow().iter().map(|it| (it.clone(), is_remote)));
            }
        }
        origins.len() <= FEW_REMOTE
    }
}
