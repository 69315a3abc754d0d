//! Two ways to follow a sequence whose elements are each present under a condition.

use permatrix_value::Cond;
use smallvec::{SmallVec, smallvec};

type Cases<S> = SmallVec<[(Cond, S); 2]>;

/// The state of an automaton in every configuration.
pub(super) struct States<S> {
    /// The condition of the latest step. A run of steps under one condition combines no conditions.
    focus: Cond,
    inside: Cases<S>,
    outside: Cases<S>,
}

fn add<S: PartialEq>(cases: &mut Cases<S>, when: Cond, state: S) {
    match cases.iter_mut().find(|(_, known)| *known == state) {
        Some((known, _)) => *known |= when,
        None if when.is_false() => {}
        None => cases.push((when, state)),
    }
}

impl<S: Copy + PartialEq> States<S> {
    pub(super) fn new(scope: Cond, start: S) -> States<S> {
        States { focus: scope, inside: smallvec![(scope, start)], outside: Cases::new() }
    }

    /// The states that are possible where `when` holds, each under its part of `when`.
    pub(super) fn under(&mut self, when: Cond) -> &[(Cond, S)] {
        if when != self.focus {
            let mut all = std::mem::take(&mut self.outside);
            self.inside.drain(..).for_each(|(case, state)| add(&mut all, case, state));
            for (case, state) in all {
                add(&mut self.inside, case & when, state);
                add(&mut self.outside, case - when, state);
            }
            self.focus = when;
        }
        &self.inside
    }

    pub(super) fn step(&mut self, when: Cond, mut next: impl FnMut(Cond, S) -> S) {
        self.under(when);
        if let [(case, state)] = &mut self.inside[..] {
            *state = next(*case, *state);
        } else {
            self.branch(when, |case, state| [(case, next(case, state))]);
        }
    }

    /// A step that may lead from one state to several.
    pub(super) fn branch<I>(&mut self, when: Cond, mut next: impl FnMut(Cond, S) -> I)
    where
        I: IntoIterator<Item = (Cond, S)>,
    {
        self.under(when);
        for (case, state) in std::mem::take(&mut self.inside) {
            next(case, state).into_iter().for_each(|(case, to)| add(&mut self.inside, case, to));
        }
    }

    pub(super) fn finish(self) -> impl Iterator<Item = (Cond, S)> {
        self.inside.into_iter().chain(self.outside)
    }
}

/// Something that starts under a condition and owns what follows, until the next one starts.
pub(super) struct Group<T> {
    pub when: Cond,
    pub content: T,
}

/// Hands an element to the last group that is present, which may differ by configuration.
pub(super) fn give<T>(groups: &mut [Group<T>], mut when: Cond, mut take: impl FnMut(&mut T, Cond)) {
    for group in groups.iter_mut().rev() {
        let owned = when & group.when;
        if !owned.is_false() {
            take(&mut group.content, owned);
            when -= owned;
        }
        if when.is_false() {
            break;
        }
    }
}
