//! Which objects belong together, and where that comes apart.
//!
//! Two objects belong together if they fit in some configuration. Several rules see the same break
//! from different sides, so it is worked out here, and each rule leaves the others' share alone.

mod accounts;
mod inputs;
mod namespaces;
mod roles;
mod subjects;
mod toggles;

use permatrix_cond::Cond;
use permatrix_objects::Meta;

use super::Context;

pub(crate) use accounts::AccountReference;
pub(crate) use inputs::NameInputs;
pub(crate) use namespaces::{away_from_home, left_behind};
pub(crate) use roles::RoleLinks;
pub(crate) use subjects::Mismatch;
pub(crate) use toggles::{Disobedience, Excuse};

pub(crate) struct Links<'a> {
    pub inputs: NameInputs<'a>,
    pub roles: RoleLinks,
    pub disobedient: Vec<Disobedience<'a>>,
    pub workloads: Vec<AccountReference<'a>>,
    /// The service accounts among the bindings' subjects.
    pub subjects: Vec<AccountReference<'a>>,
    pub mismatches: Vec<Mismatch>,
}

impl<'a> Links<'a> {
    pub fn new(context: &Context<'a>) -> Links<'a> {
        let inputs = NameInputs::new(context.space);
        let roles = RoleLinks::new(&context.model.objects);
        let workloads = accounts::of_workloads(context, &inputs);
        let subjects = accounts::of_subjects(context, &inputs);
        Links {
            disobedient: toggles::disobedient(context, &roles),
            mismatches: subjects::mismatches(context, &inputs, &workloads, &subjects),
            inputs,
            roles,
            workloads,
            subjects,
        }
    }

    /// Where an object is rendered although its toggle is off, which explains what else it lacks.
    pub fn disobeys(&self, meta: &Meta) -> Cond {
        let own = self.disobedient.iter().filter(|it| std::ptr::eq(it.meta, meta));
        Cond::any(own.map(|it| it.when))
    }
}
