//! Which workload of one revision is which of another.

use super::workloads::{Workload, WorkloadName, Workloads};

type Named<'a> = (&'a WorkloadName, &'a Workload);
type Likeness = fn(Named<'_>, Named<'_>) -> bool;

/// The surest first: the same, another kind or namespace, and a new name from the same template.
const LIKENESSES: [Likeness; 3] = [
    |one, other| one.0 == other.0,
    |one, other| one.0.name == other.0.name,
    |one, other| one.0.kind == other.0.kind && template(one.1) == template(other.1),
];

/// Without the folders above `templates`, which may have a subchart's version in them.
fn template(workload: &Workload) -> Option<&str> {
    workload.runs.sources.first()?.file.rsplit("templates/").next()
}

/// Each of `own`, with the one of `others` that it continues. None of those stands for two.
pub(crate) fn counterparts<'a>(
    own: &'a Workloads,
    others: &'a Workloads,
) -> Vec<(Named<'a>, Option<Named<'a>>)> {
    let (mut pairs, mut free) =
        (Vec::from_iter(own.iter().map(|it| (it, None))), Vec::from_iter(others));
    for is_alike in LIKENESSES {
        for (one, found) in pairs.iter_mut().filter(|it| it.1.is_none()) {
            *found = free.iter().position(|other| is_alike(*one, *other)).map(|at| free.remove(at));
        }
    }
    pairs
}
