//! Where a binding's subject and the workload that it is meant for part ways.

use permatrix_cond::{Cond, Dimension};

use super::accounts::AccountReference;
use super::inputs::NameInputs;
use crate::check::context::Context;
use crate::habits::{ABOUT_NAMES, mentions};

pub(crate) struct Mismatch {
    /// Indices into the subjects and the workloads of [`Links`](super::Links).
    pub subject: usize,
    pub workload: usize,
    pub when: Cond,
    /// Where the workload runs as an account that the user brings, beside the chart's own.
    pub brought: Cond,
}

pub(super) fn mismatches(
    context: &Context,
    inputs: &NameInputs,
    workloads: &[AccountReference],
    subjects: &[AccountReference],
) -> Vec<Mismatch> {
    let mut found = Vec::new();
    for (index, subject) in subjects.iter().enumerate() {
        let users: Vec<(usize, &AccountReference)> = workloads
            .iter()
            .enumerate()
            .filter(|(_, it)| is_meant_for(context, subject, it))
            .collect();
        if users.is_empty() {
            continue;
        }
        let used = Cond::any(workloads.iter().map(|workload| subject.same(workload)));
        // An account is not out of use just because the workload that has it is turned off.
        let modes = users.iter().flat_map(|(_, workload)| workload.when.dimensions());
        let modes: Vec<Dimension> = modes.filter(|it| only_turns_on(context, *it)).collect();
        let unused = subject.when - used.exists(&modes);
        for (position, workload) in users.into_iter().filter(|_| !unused.is_false()) {
            // A loop gives one binding many subjects, or one template many bindings.
            let siblings =
                subjects.iter().filter(|it| it.owner.site.file == subject.owner.site.file);
            let siblings = siblings.filter(|it| it.owner.site.line == subject.owner.site.line);
            let served = Cond::any(siblings.map(|sibling| sibling.same(workload)));
            // Where only the workload is wrong, its account is missing, and that is the one cause.
            let when = (unused & workload.when) - served - (workload.absent() & subject.created);
            let brought = (inputs.supplied(workload.name) - workload.created) & subject.created;
            let mismatch = Mismatch { subject: index, workload: position, when, brought };
            found.extend((!when.is_false()).then_some(mismatch));
        }
    }
    found
}

/// Whether the two have the same name at the values nearest to the defaults at which both have one.
fn is_meant_for(
    context: &Context,
    subject: &AccountReference,
    workload: &AccountReference,
) -> bool {
    let alike = subject.name.equals(workload.name);
    let nearest = || context.space.simplest(subject.named & workload.named);
    !alike.is_false() && nearest().is_some_and(|at| alike.holds(&at))
}

fn only_turns_on(context: &Context, dimension: Dimension) -> bool {
    context.space.axis(dimension).is_some_and(|axis| !mentions(axis, ABOUT_NAMES))
}
