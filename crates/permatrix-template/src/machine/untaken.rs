//! In an unwatched file: a branch that is not taken still decides what it would have assigned or skipped.

use super::Machine;
use crate::syntax::ast::{Node, Pipeline, Variable};

impl Machine<'_> {
    /// Lets the variables that the statements assign, and what follows their exits, depend on the open guards.
    pub(super) fn pass_over(&mut self, statements: &[Node]) {
        if self.dependencies.mark() == 0 {
            return;
        }
        // An exit within a further loop only leaves that one.
        let mut pending = vec![(statements, true)];
        while let Some((nodes, may_exit)) = pending.pop() {
            for node in nodes {
                match node {
                    Node::Action(pipeline) => self.pass_over_assignment(pipeline),
                    Node::If(block) | Node::With(block) | Node::Range(block) => {
                        self.pass_over_assignment(&block.test);
                        pending.push((&block.body, may_exit && !matches!(node, Node::Range(_))));
                        pending.push((&block.otherwise, may_exit));
                    }
                    Node::Break | Node::Continue => self.exits += usize::from(may_exit),
                    Node::Text { .. } | Node::Template { .. } => {}
                }
            }
        }
    }

    fn pass_over_assignment(&mut self, pipeline: &Pipeline) {
        for target in pipeline.targets.iter().filter(|_| pipeline.assigns) {
            if let Variable::Slot(slot) = target {
                let variable = &mut self.variables[self.frame_start + slot];
                variable.uses = self.dependencies.unassigned(&variable.uses);
            }
        }
    }
}
