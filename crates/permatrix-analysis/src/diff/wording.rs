//! The condition of a change as people are told it: without the cases in which names collide.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{Condition, Space, ValuesPath};
use permatrix_rbac::Subject;
use rustc_hash::FxHashMap;

use crate::permissions::PermissionModel;
use crate::permissions::collisions::{Collisions, blanked_part};
use crate::permissions::holders::{Holders, union};

/// A condition of so few tests is not worth a second wording.
const FEW_TESTS: usize = 3;

/// What a report for people says of a change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChangeWording {
    /// What its holder needs to have any permission at all.
    pub holder_when: Option<String>,
    /// Where it changes, given that.
    pub when: String,
    /// It changes only where values give two roles or accounts one name.
    pub needs_collision: bool,
    /// `when` does not speak of such values, though it changes there in other cases as well.
    pub omits_collisions: bool,
    /// The conditions of the two sides speak of such values.
    pub sides_have_collisions: bool,
}

pub(crate) struct ChangeWorder<'a> {
    space: &'a Space,
    /// Where two roles or accounts collide on either side.
    colliding: Cond,
    colliding_values: BTreeSet<&'a ValuesPath>,
    holders: Vec<Holders<'a>>,
    sharing: FxHashMap<Subject, Cond>,
}

impl<'a> ChangeWorder<'a> {
    pub fn new(space: &'a Space, models: &'a [PermissionModel]) -> ChangeWorder<'a> {
        let holders: Vec<Holders> = models.iter().map(|it| Holders::new(space, it)).collect();
        let (mut colliding, mut names) = (Cond::FALSE, Vec::new());
        for (model, holders) in models.iter().zip(&holders) {
            let collisions = Collisions::new(space, model);
            let crossing = collisions.crossing();
            names.extend(collisions.names_in(crossing));
            let (merging, blanked): (Vec<_>, Vec<_>) = merged_accounts(space, holders).unzip();
            names.extend(blanked);
            colliding |= crossing | union(merging);
        }
        let colliding_values = names.into_iter().filter_map(|it| space.axis(it)?.path()).collect();
        let (colliding, sharing) = (colliding.surely(), FxHashMap::default());
        ChangeWorder { space, colliding, colliding_values, holders, sharing }
    }

    /// `subject` is who gains or loses under the usual names, and `sides` are the two sides' conditions.
    pub fn word(
        &mut self,
        subject: &Subject,
        [when, holder, care]: [Cond; 3],
        sides: Option<&[String; 2]>,
    ) -> ChangeWording {
        let space = self.space;
        let names_collision = |condition: &Condition| {
            condition.paths().iter().any(|path| self.colliding_values.contains(path))
        };
        let mut sides = sides.into_iter().flatten().filter_map(|it| Condition::parse(it).ok());
        let sides_have_collisions = sides.any(|it| names_collision(&it));
        let holder_when = match space.phrase(holder, care) {
            phrase if names_collision(phrase.condition()) => {
                space.phrase(holder, (care - self.colliding).possibly())
            }
            phrase => phrase,
        };
        let holder_when = (!holder_when.is_always()).then(|| holder_when.to_string());
        let care = care & holder;
        let apart = (care - self.colliding).possibly();
        let needs_collision = !self.colliding.is_false() && !when.intersects(apart);

        let mut phrase = space.phrase(when, care);
        let is_noisy = !needs_collision && names_collision(phrase.condition());
        let care = if is_noisy { apart } else { care };
        let whole = std::mem::replace(&mut phrase, space.phrase(when, care));
        let omits_collisions = whole != phrase;
        if phrase.tests() > FEW_TESTS && phrase.is_exact() {
            // Whoever shares an account may have had the permission through the other holder. Such
            // exceptions are dropped, which only ever widens the condition.
            let exceptions = (self.sharing(subject) - when).surely();
            let plainer = space.phrase(when, (care - exceptions).possibly());
            phrase = std::cmp::min_by_key(phrase, plainer, |it| it.tests());
        }
        let when = phrase.to_string();
        ChangeWording {
            holder_when,
            when,
            needs_collision,
            omits_collisions,
            sides_have_collisions,
        }
    }

    /// Where values make one account of this subject and of one that is usually another.
    fn sharing(&mut self, subject: &Subject) -> Cond {
        *self.sharing.entry(subject.clone()).or_insert_with(|| {
            let mut shared = Vec::new();
            for side in &self.holders {
                let bound = side.all.iter().filter(|holder| holder.workload.is_none());
                let (own, others): (Vec<_>, Vec<_>) = bound.partition(|it| it.usual == *subject);
                let own: BTreeSet<_> = own.iter().flat_map(|it| &it.identities).collect();
                for (when, identity) in own {
                    let all = others.iter().flat_map(|it| &it.identities);
                    shared.push(*when & union(all.filter(|it| it.1 == *identity).map(|it| it.0)));
                }
            }
            union(shared)
        })
    }
}

/// Where blanking a value turns a subject into another of the chart's accounts, and that value.
fn merged_accounts(
    space: &Space,
    holders: &Holders<'_>,
) -> impl Iterator<Item = (Cond, Dimension)> {
    let bound = || holders.all.iter().filter(|holder| holder.workload.is_none());
    let usual: BTreeSet<&Subject> = bound().map(|holder| &holder.usual).collect();
    let identities = bound().flat_map(|it| it.identities.iter().map(move |own| (&it.usual, own)));
    identities.filter_map(move |(own, (when, identity))| {
        let is_another = identity != own && usual.contains(identity);
        Some((*when, is_another.then(|| blanked_part(space, (*when, &identity.name), &own.name))??))
    })
}
