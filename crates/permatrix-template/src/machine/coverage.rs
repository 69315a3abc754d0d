//! Branches that no configuration took. Where an input with endless values decides one, a value that
//! was not tried might take it, and its RBAC must not go unmentioned.

use std::collections::BTreeMap;

use memchr::memmem;
use permatrix_value::{Cond, Site};

use crate::Doubt;
use crate::syntax::ast::Node;

#[derive(Default)]
pub(super) struct Coverage {
    /// By the address of the branch's nodes. `None` once it was taken.
    branches: BTreeMap<usize, Option<(Site, Cond)>>,
    /// How many tests of open-ended inputs were made.
    pub open_tests: usize,
    /// How many of the running loops are over such an input.
    pub open_loops: usize,
}

fn has_rbac_text(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| match node {
        Node::Text { text, .. } => {
            ["verbs:", "Role"].iter().any(|word| memmem::find(text, word.as_bytes()).is_some())
        }
        Node::If(block) | Node::With(block) | Node::Range(block) => {
            has_rbac_text(&block.body) || has_rbac_text(&block.otherwise)
        }
        _ => false,
    })
}

impl Coverage {
    pub fn taken(&mut self, branch: &[Node]) {
        self.branches.insert(branch.as_ptr().addr(), None);
    }

    pub fn passed_by(&mut self, branch: &[Node], site: Site, context: Cond) {
        self.branches
            .entry(branch.as_ptr().addr())
            .or_insert_with(|| has_rbac_text(branch).then_some((site, context)));
    }

    pub fn doubts(self) -> Vec<Doubt> {
        const REASON: &str =
            "no value that was tried takes this branch; give one with --vary PATH=VALUE";
        let mut untaken: Vec<(Site, Cond)> = self.branches.into_values().flatten().collect();
        untaken.sort();
        untaken
            .into_iter()
            .map(|(site, when)| Doubt { when, outcome: None, site, reason: REASON.into() })
            .collect()
    }
}
