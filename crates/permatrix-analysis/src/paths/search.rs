//! Which chains to report as paths.

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::Subject;
use permatrix_rbac::paths::Target;

use super::describe::Path;
use super::network::Network;

impl Network<'_> {
    pub(super) fn paths(&self, admits: impl Fn(&Subject, Target) -> bool) -> Vec<Path> {
        self.paths_within(|subject, target| admits(subject, target).into(), |_, _, _| true)
    }

    /// Those that hold, within a condition, where an earlier revision has no chain from the subject to the target.
    pub fn paths_beyond(
        &self,
        old: &Network<'_>,
        within: Cond,
        earlier_name: impl Fn(&Subject) -> Option<Subject>,
    ) -> Vec<Path> {
        let holds_nothing = |network: &Network<'_>, subject: &Subject| {
            network.cluster.permissions.iter().all(|it| it.0.subject != *subject)
        };
        let is_gone =
            |was: &&Subject| holds_nothing(old, was) && self.graph.subjects().all(|it| it != *was);
        let gone = Vec::from_iter(old.graph.subjects().filter(is_gone));
        let before = |subject: &Subject| {
            let name = earlier_name(subject).unwrap_or_else(|| subject.clone());
            match old.graph.subjects().find(|was| **was == name) {
                Some(same) => vec![same],
                // Only its pods lead anywhere, and no permission shows that it was renamed.
                None if holds_nothing(self, subject) => gone.clone(),
                None => Vec::new(),
            }
        };
        let new = |subject: &Subject, target| {
            let had =
                Cond::any(before(subject).into_iter().map(|it| old.graph.reaches(it, target)));
            // What is undecided on both sides is told by the notes.
            within - had.possibly()
        };
        self.paths_within(new, |subject, target, at| {
            before(subject).into_iter().all(|it| old.replay(it, target, at) != Some(true))
        })
    }

    /// `bears_out` has its own say on a witness.
    fn paths_within(
        &self,
        within: impl Fn(&Subject, Target) -> Cond,
        bears_out: impl Fn(&Subject, Target, &Configuration) -> bool,
    ) -> Vec<Path> {
        let mut paths = Vec::<Path>::new();
        for subject in self.graph.subjects() {
            let start = paths.len();
            for target in Target::ALL {
                let within = within(subject, target);
                let (chains, has_more) =
                    self.chains(subject, target, self.graph.reaches(subject, target) & within);
                for (index, chain) in chains.iter().enumerate() {
                    let when = chain.when & within;
                    let opened = self.find(when, |at| {
                        self.replay(subject, target, at) == Some(true)
                            && bears_out(subject, target, at)
                    });
                    let mut path = self.describe(subject, target, chain, when, opened);
                    path.has_more = has_more && index + 1 == chains.len();
                    path.same_cause = fold_into(&mut paths[start..], &path, &chain.at);
                    paths.push(path);
                }
            }
        }
        paths
    }
}

/// Whether an earlier path of the subject starts from the same rule or pod and says as much: it has the same target, or
/// reaches cluster-admin under the values that open this one.
fn fold_into(earlier: &mut [Path], path: &Path, at: &Configuration) -> bool {
    let first = &path.steps[0];
    let is_own_pod = first.from != path.subject.to_string();
    let mut alike = earlier.iter_mut().filter(|it| {
        it.steps[0].from == first.from && (is_own_pod || it.steps[0].sources == first.sources)
    });
    alike.any(|it| {
        let is_variant = it.target == path.target && !it.same_cause;
        it.has_variants |= is_variant;
        is_variant || it.target == Target::ClusterAdmin && it.when.possibly().holds(at)
    })
}
