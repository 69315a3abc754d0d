//! In an unwatched file: a branch that is not taken still decides what it would have assigned, changed or skipped.

use permatrix_value::Str;

use super::Machine;
use crate::changes::SharedChange;
use crate::syntax::ast::{Command, Node, Operand, Pipeline, Variable};

impl Machine<'_> {
    /// Lets the variables that the statements assign, and what follows their exits, depend on the open guards.
    pub(super) fn pass_over(&mut self, statements: &[Node]) {
        if self.dependencies.mark() == 0 {
            return;
        }
        let mut changes_a_map = false;
        // An exit within a further loop only leaves that one.
        let mut pending = vec![(statements, true)];
        while let Some((nodes, may_exit)) = pending.pop() {
            for node in nodes {
                changes_a_map = changes_a_map || self.may_change_a_map(node);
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
        if changes_a_map {
            self.dependencies.pass_over_change();
        }
    }

    fn may_change_a_map(&mut self, node: &Node) -> bool {
        let changes = |command: &Command| match (&command.head, command.arguments.first()) {
            (Operand::Function(callee), Some(Operand::Str(name))) if callee.name == "include" => {
                self.changes_shared_maps(name)
            }
            (Operand::Function(callee), _) => callee.changes_a_map(),
            _ => false,
        };
        node.pipeline().is_some_and(|it| it.commands().any(changes))
            || matches!(node, Node::Template { name, .. } if self.changes_shared_maps(name))
    }

    /// Whether a template may change a map that outlives its call.
    pub(super) fn changes_shared_maps(&mut self, name: &Str) -> bool {
        self.include_policy.as_mut().is_some_and(|it| !(it.changes)(name).is_empty())
    }

    /// Keeps what a file's changes to shared maps depend on for the files after it.
    pub(super) fn leave_changes(&mut self, file: &Str) {
        let has_changes = self.dependencies.change_count() > 0;
        if let Some(policy) = self.include_policy.as_mut().filter(|_| has_changes) {
            let changes = (policy.changes)(file);
            self.dependencies.leave_changes(changes.keys().flat_map(SharedChange::keys).collect());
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
