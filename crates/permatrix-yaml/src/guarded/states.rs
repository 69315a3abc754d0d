//! Two ways to follow a sequence whose elements are each present under a condition.

use permatrix_value::Cond;
use smallvec::{SmallVec, smallvec};

type Cases<S> = SmallVec<[(Cond, S); 2]>;

/// How many deferred outcomes are searched before all of them are settled.
const LOOK_BACK: usize = 6;

/// The state of an automaton in every configuration.
///
/// After `n` optional elements, "none was there" is a condition of `n` nodes. So outcomes are only listed,
/// and such a condition is built when a step depends on it.
pub(super) struct States<S> {
    scope: Cond,
    /// The condition of the latest step. A run of steps under one condition combines no conditions.
    focus: Cond,
    inside: Cases<S>,
    /// The outcomes of earlier steps. Where several hold, the last counts.
    deferred: Vec<(Cond, S)>,
    /// The states before those steps.
    settled: Cases<S>,
    /// Each state in `deferred` and `settled`.
    known: SmallVec<[S; 4]>,
}

fn add<S: PartialEq>(cases: &mut Cases<S>, when: Cond, state: S) {
    match cases.iter_mut().find(|(_, known)| *known == state) {
        Some((known, _)) => *known |= when,
        None if when.is_false() => {}
        None => cases.push((when, state)),
    }
}

/// The union of the outcomes, and the last state in each part of it. Halving keeps most operands small.
fn overlaid<S: Copy + PartialEq>(outcomes: &[(Cond, S)]) -> (Cond, Cases<S>) {
    match outcomes {
        [] => (Cond::FALSE, Cases::new()),
        [only] => (only.0, smallvec![*only]),
        _ => {
            let (earlier, later) = outcomes.split_at(outcomes.len() / 2);
            let ((under, hidden), (over, mut cases)) = (overlaid(earlier), overlaid(later));
            hidden.into_iter().for_each(|(case, state)| add(&mut cases, case - over, state));
            (under | over, cases)
        }
    }
}

impl<S: Copy + PartialEq> States<S> {
    pub(super) fn new(scope: Cond, start: S) -> States<S> {
        let (deferred, settled, known) = Default::default();
        States { scope, focus: scope, inside: smallvec![(scope, start)], deferred, settled, known }
    }

    /// True only if the state passes in every configuration.
    pub(super) fn all(&self, test: impl Fn(S) -> bool) -> bool {
        self.inside.iter().map(|(_, state)| state).chain(&self.known).all(|state| test(*state))
    }

    /// Prepares a step that does the same from all the states that are `alike`.
    pub(super) fn expect(&mut self, when: Cond, alike: impl Fn(S) -> bool) {
        if when != self.focus && self.all(alike) {
            self.refocus(when);
            if let Some(&state) = self.known.first() {
                add(&mut self.inside, when & self.scope, state);
            }
        }
    }

    /// The states that are possible where `when` holds, each under its part of `when`.
    pub(super) fn under(&mut self, when: Cond) -> &[(Cond, S)] {
        if when == self.focus {
            return &self.inside;
        }
        self.refocus(when);
        let mut rest = when;
        for &(case, state) in self.deferred.iter().rev().take(LOOK_BACK) {
            add(&mut self.inside, case & rest, state);
            rest -= case;
            if rest.is_false() {
                return &self.inside;
            }
        }
        if self.deferred.len() > LOOK_BACK {
            self.settle();
        }
        self.settled.iter().for_each(|&(case, state)| add(&mut self.inside, case & rest, state));
        &self.inside
    }

    fn refocus(&mut self, when: Cond) {
        if std::mem::replace(&mut self.focus, when) == self.scope {
            self.deferred.clear();
            self.settled = std::mem::take(&mut self.inside);
            return self.settle();
        }
        for (case, state) in self.inside.drain(..) {
            self.deferred.push((case, state));
            if !self.known.contains(&state) {
                self.known.push(state);
            }
        }
    }

    fn settle(&mut self) {
        let (covered, mut cases) = overlaid(&std::mem::take(&mut self.deferred));
        self.settled.iter().for_each(|&(case, state)| add(&mut cases, case - covered, state));
        self.known = cases.iter().map(|(_, state)| *state).collect();
        self.settled = cases;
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

    pub(super) fn finish(mut self) -> impl Iterator<Item = (Cond, S)> {
        self.refocus(Cond::FALSE);
        self.settle();
        self.settled.into_iter()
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
