//! The escalation paths. Many share their last steps, so each step is stored once.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use permatrix_analysis::paths::Path;
use permatrix_rbac::paths::Target;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::grounds::Grounds;

#[derive(PartialEq, Eq, Hash, Serialize)]
struct PageStep<'a> {
    from: &'a str,
    to: &'a str,
    by: &'a str,
    text: &'a str,
    lines: Vec<usize>,
}

pub fn escalation(paths: &[&Path], grounds: &mut Grounds) -> Json {
    let mut steps = IndexSet::new();
    let entries = folded(paths).into_iter().map(|(path, also)| {
        let own = path.steps.iter().map(|it| {
            let lines = grounds.lines(it.sources.iter().map(|source| &source.location));
            let step = PageStep { from: &it.from, to: &it.to, by: &it.by, text: &it.text, lines };
            steps.insert_full(step).0
        });
        let own = Vec::from_iter(own);
        json!({
            "subject": path.subject.to_string(),
            "target": path.target,
            "also": also,
            "steps": own,
            "condition": grounds.condition(path.when),
            "isConfirmed": path.witness.is_some(),
        })
    });
    let entries = Vec::from_iter(entries);
    let cut = paths.iter().filter(|it| it.has_more);
    let cut = cut.map(|it| json!({"subject": it.subject.to_string(), "target": it.target}));
    json!({"paths": entries, "steps": Vec::from_iter(steps), "cutShort": Vec::from_iter(cut)})
}

/// Each path with the lesser targets that its first rule also leads to.
fn folded<'p>(paths: &[&'p Path]) -> Vec<(&'p Path, BTreeSet<Target>)> {
    let first_rule = |path: &'p Path| path.steps.first().map(|step| &step.sources);
    let mut kept = Vec::<(&Path, BTreeSet<Target>)>::new();
    for &path in paths {
        let cause = kept.iter_mut().find(|(earlier, _)| {
            path.target != Target::ClusterAdmin
                && path.when.implies(earlier.when)
                && (&earlier.subject, earlier.target) == (&path.subject, Target::ClusterAdmin)
                && first_rule(earlier) == first_rule(path)
        });
        match cause {
            Some((_, also)) => also.extend([path.target]),
            None => kept.push((path, BTreeSet::new())),
        }
    }
    kept
}
