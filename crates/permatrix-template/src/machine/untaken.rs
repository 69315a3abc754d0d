//! In an unwatched file: a branch that is not taken still decides what it would have assigned, changed or skipped.

use permatrix_value::Str;

use super::Machine;
use crate::changes::SharedChange;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Node, Operand, Pipeline, Variable};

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
                changes_a_map = changes_a_map
                    || node.pipeline().is_some_and(|it| self.may_change_a_map(it))
                    || matches!(node, Node::Template { name, .. } if self.changes_shared_maps(name));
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

    /// For those that an `and` or an `or` leaves out.
    pub(super) fn pass_over_operands(&mut self, operands: &[Operand]) {
        let is_guarded = self.dependencies.mark() > 0;
        let changes = |it: &Operand| matches!(it.receiver(), Operand::Pipeline(it) if self.may_change_a_map(it));
        if is_guarded && operands.iter().any(changes) {
            self.dependencies.pass_over_change();
        }
    }

    fn may_change_a_map(&mut self, pipeline: &Pipeline) -> bool {
        let library = self.library;
        pipeline.commands().any(|command| match &command.head {
            Operand::Function(callee) if callee.name == "include" => {
                let names = library.names(&IncludeName::of(command.arguments.first()));
                names.into_iter().any(|it| self.changes_shared_maps(it))
            }
            Operand::Function(callee) => callee.changes_a_map(),
            _ => false,
        })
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
