//! Statements and branches.

use permatrix_value::{Cond, Data, Value};

use super::{GuardKind, Machine, RunResult, Stop, VariableState, idioms};
use crate::guarded::join;
use crate::syntax::ast::{self, Block, Node, Operand, Pipeline};

impl Machine<'_> {
    pub(super) fn execute(&mut self, nodes: &[Node], dot: &Value) -> RunResult<()> {
        self.nested(|machine| {
            machine.spend(nodes.len() + 1, 0)?;
            for node in nodes {
                let (uses, exits) = (machine.dependencies.mark(), machine.exits);
                let leads = machine.include_policy.as_ref().is_some_and(|it| it.leads.has(node));
                let was_leading = std::mem::replace(&mut machine.is_leading, leads);
                let outcome = match machine.sieve {
                    Some(sieve) => {
                        machine.sifted(sieve, node, |machine| machine.statement(node, dot))
                    }
                    None => machine.statement(node, dot),
                };
                machine.is_leading = was_leading;
                if machine.exits == exits {
                    machine.dependencies.finish_statement(uses);
                }
                outcome?;
                if machine.context.is_false() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn statement(&mut self, node: &Node, dot: &Value) -> RunResult<()> {
        match node {
            Node::Text { text, line } => self.write_source(text, *line),
            Node::Action(pipeline) => {
                let value = self.action(pipeline, dot)?;
                self.report_dependencies(pipeline);
                self.move_to(pipeline.at);
                if pipeline.targets.is_empty() { self.print(&value) } else { Ok(()) }
            }
            Node::If(block) => self.branch(block, dot, false),
            Node::With(block) => self.branch(block, dot, true),
            Node::Range(block) => self.range(block, dot),
            Node::Template { name, argument, at } => {
                let argument =
                    argument.as_ref().map(|pipeline| self.header(pipeline, dot)).transpose()?;
                self.move_to(*at);
                self.call_template(name, argument.unwrap_or_default())
            }
            Node::Break | Node::Continue => {
                if matches!(node, Node::Break) {
                    self.broken |= self.context;
                }
                self.skipping |= self.context;
                self.exits += 1;
                self.context = Cond::FALSE;
                Ok(())
            }
        }
    }

    fn branch(&mut self, block: &Block, dot: &Value, rebinds_dot: bool) -> RunResult<()> {
        let is_trusted = self.probe.is_some()
            && (self.loops.depth > 0 && idioms::is_separator(block)
                || self.chooses_a_full_name(block)
                || self.only_wraps_text(block));
        let (value, truth) = self.without_accounting(is_trusted, |machine| {
            let sorts = machine.loops.depth > 0 && idioms::sorts_by_list(block);
            let outer = std::mem::replace(&mut machine.is_sorting, sorts);
            let value = machine.header(&block.test, dot);
            machine.is_sorting = outer;
            let value = value?;
            machine.move_to(block.test.at);
            let truth = machine.test(&value);
            Ok((value, truth))
        })?;
        let site = self.site();
        self.report_dependencies(&block.test);
        let then = self.under(truth, |machine| {
            let inner = rebinds_dot.then(|| value.within(machine.context));
            machine.guarded(GuardKind::Then, site, |machine| {
                machine.execute(&block.body, inner.as_ref().unwrap_or(dot))
            })
        })?;
        let otherwise = self.under(!truth, |machine| match block.otherwise[..] {
            [] => Ok(()),
            _ => machine
                .guarded(GuardKind::Else, site, |machine| machine.execute(&block.otherwise, dot)),
        })?;
        for (outcome, statements) in [(then, &block.body), (otherwise, &block.otherwise)] {
            if outcome.is_none() {
                self.pass_over(statements);
            }
        }
        then.or(otherwise).ok_or(Stop::Failed)
    }

    fn only_wraps_text(&self, block: &Block) -> bool {
        let (Some(probe), Some(slot)) = (self.probe, idioms::wrapped_text(block)) else {
            return false;
        };
        let variable = &self.variables[self.frame_start + slot];
        self.is_accounting()
            && variable.unsettled_in.is_none()
            && probe.takes_text_as_item(&variable.value)
    }

    fn chooses_a_full_name(&self, block: &Block) -> bool {
        match idioms::searched_name(block) {
            Some(Operand::Variable(ast::Variable::Slot(slot))) => {
                self.variables[self.frame_start + slot].names_release
            }
            Some(Operand::Fields { of, names, .. }) if matches!(&names[..], [only] if only == "Name") =>
            {
                matches!(**of, Operand::Variable(ast::Variable::Slot(slot))
                    if self.variables[self.frame_start + slot].holds_release)
            }
            other => other.is_some_and(idioms::is_release_name),
        }
    }

    fn slot(&mut self, variable: &ast::Variable) -> RunResult<usize> {
        match variable {
            ast::Variable::Slot(slot) => Ok(self.frame_start + slot),
            ast::Variable::Undefined(name) => {
                Err(self.crash(format!("undefined variable: {name}")))
            }
        }
    }

    pub(super) fn read(&mut self, variable: &ast::Variable) -> RunResult<Value> {
        let slot = self.slot(variable)?;
        self.dependencies.read(&self.variables[slot].uses);
        let is_plain = self.variables[slot].unsettled_in.is_none();
        Ok(if is_plain { self.variables[slot].value.clone() } else { self.read_in_loop(slot) })
    }

    pub(super) fn blank_variable(&self) -> VariableState {
        let (declared, depth) = (self.context, self.loops.depth);
        VariableState {
            value: Value::MISSING,
            declared,
            uses: Default::default(),
            depth,
            loop_assignments: None,
            unsettled_in: None,
            names_release: false,
            holds_release: false,
        }
    }

    /// Declares a variable, whose value rests on the uses since `mark`.
    fn declare(
        &mut self,
        variable: &ast::Variable,
        value: Value,
        (written, mark): (&Pipeline, usize),
    ) -> RunResult<()> {
        let slot = self.slot(variable)?;
        let names_release = self.probe.is_some() && written.mentions(&idioms::is_release_name);
        self.variables[slot] = VariableState {
            value,
            names_release,
            holds_release: self.probe.is_some() && written.mentions(&idioms::is_release),
            uses: self.dependencies.group(mark),
            ..self.blank_variable()
        };
        Ok(())
    }

    /// An assignment takes effect in the current context only.
    fn assign(
        &mut self,
        variable: &ast::Variable,
        mut value: Value,
        written: &Pipeline,
    ) -> RunResult<()> {
        let slot = self.slot(variable)?;
        if self.variables[slot].depth < self.loops.depth {
            value = self.assigned_in_loop(slot, value, written);
        }
        let variable = &mut self.variables[slot];
        self.dependencies.read(&variable.uses);
        variable.uses = self.dependencies.group(0);
        let old = std::mem::take(&mut variable.value);
        variable.value =
            if variable.declared == self.context { value } else { join(self.context, value, old) };
        Ok(())
    }

    pub(super) fn bind(
        &mut self,
        pipeline: &Pipeline,
        values: impl Iterator<Item = Value>,
        mark: usize,
    ) -> RunResult<()> {
        pipeline.targets.iter().rev().zip(values).try_for_each(|(target, value)| {
            match pipeline.assigns {
                true => self.assign(target, value, pipeline),
                false => self.declare(target, value, (pipeline, mark)),
            }
        })
    }
}

/// Go unwraps a pipeline's result, after which nil absorbs fields instead of failing.
pub(super) fn unwrap_nil(value: Value) -> Value {
    value.map_alternatives(|case| {
        matches!(case.data, Data::Nil).then(|| Value::MISSING.with_origin(case.origin))
    })
}

/// Inside a collection, or as an argument, no value is nil.
pub(crate) fn wrap_nil(value: Value) -> Value {
    value.map_alternatives(|case| case.is_missing().then(|| Value::NIL.with_origin(case.origin)))
}
