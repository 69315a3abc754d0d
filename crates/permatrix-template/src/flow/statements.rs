//! Statements, pipelines and operands.

use permatrix_value::Site;

use super::FlowWalker;
use super::constant::Constant;
use super::term::{Term, TermId};
use crate::machine::GuardKind;
use crate::syntax::ast::{Block, Command, Node, Operand, Pipeline, Variable};

/// How deep loops may nest and still be walked a second time.
const MAX_REPEATED_LOOPS: usize = 3;

impl FlowWalker<'_> {
    pub(super) fn walk(&mut self, nodes: &[Node], dot: TermId) {
        for node in nodes {
            self.step((), |walker| walker.statement(node, dot));
        }
    }

    fn statement(&mut self, node: &Node, dot: TermId) {
        match node {
            Node::Text { text, line } => {
                if text.contains(&b':') {
                    let breaks = memchr::memchr_iter(b'\n', text).count() as u32;
                    self.file.lines.push((self.site.file, *line..=line + breaks, self.guard));
                }
                let text = self.flow.terms.text(text.clone());
                self.output.push((self.local_guard, text));
            }
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot);
                self.bind(pipeline, &[value]);
                if pipeline.targets.is_empty() {
                    self.use_whole(value, None);
                    let value = self.plain(value);
                    self.output.push((self.local_guard, value));
                }
            }
            Node::If(block) => self.branch(block, dot, false),
            Node::With(block) => self.branch(block, dot, true),
            Node::Range(block) => self.range(block, dot),
            Node::Template { name, argument, .. } => {
                let argument = argument.as_ref().map_or(TermId::NIL, |it| self.pipeline(it, dot));
                let text = self.include_named(name, argument);
                self.output.push((self.local_guard, text));
            }
            Node::Break | Node::Continue => self.may_have_left = true,
        }
    }

    /// Runs `action` where the test passes. Its uses count even if it never does.
    pub(super) fn under<T>(&mut self, test: TermId, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.guard, self.local_guard);
        self.guard = self.flow.terms.both(outer.0, test);
        self.local_guard = self.flow.terms.both(outer.1, test);
        let result = action(self);
        (self.guard, self.local_guard) = outer;
        result
    }

    fn side(&mut self, (site, kind): (Site, GuardKind), test: TermId, nodes: &[Node], dot: TermId) {
        self.under(test, |walker| {
            walker.file.branches.push((site, kind, walker.guard));
            walker.walk(nodes, dot);
        });
    }

    fn branch(&mut self, block: &Block, dot: TermId, rebinds_dot: bool) {
        let value = self.pipeline(&block.test, dot);
        self.bind(&block.test, &[value]);
        let (site, passes) = (Site { line: block.test.at.line, ..self.site }, self.test(value));
        self.side(
            (site, GuardKind::Then),
            passes,
            &block.body,
            if rebinds_dot { value } else { dot },
        );
        self.otherwise(block, (site, passes), dot);
    }

    fn otherwise(&mut self, block: &Block, (site, passes): (Site, TermId), dot: TermId) {
        self.flow.tests_with_else.extend((!block.otherwise.is_empty()).then_some(site));
        let fails = self.flow.terms.not(passes);
        self.side((site, GuardKind::Else), fails, &block.otherwise, dot);
    }

    fn range(&mut self, block: &Block, dot: TermId) {
        let collection = self.pipeline(&block.test, dot);
        let site = Site { line: block.test.at.line, ..self.site };
        let turns = self.turns(collection, block.test.targets.len() > 1);
        self.loops += 1;
        let outer = (std::mem::take(&mut self.carries), self.may_have_left);
        for &(test, key, item) in &turns {
            self.bind(&block.test, &[item, key]);
            self.side((site, GuardKind::Loop), test, &block.body, item);
        }
        // A turn without a key may stand for many, of which the later see what the earlier have stored.
        let repeated = turns.iter().filter(|it| it.0 != TermId::TRUE && it.1 == TermId::UNKNOWN);
        if self.carries && self.loops <= MAX_REPEATED_LOOPS {
            let (output, branches) = (self.output.len(), self.file.branches.len());
            let variables = self.variables.clone();
            for &(_, key, item) in repeated {
                self.bind(&block.test, &[item, key]);
                self.under(TermId::UNKNOWN, |walker| walker.walk(&block.body, item));
            }
            // What it has stored since is used already, and would only make later terms larger.
            self.variables = variables;
            self.output.truncate(output);
            self.file.branches.truncate(branches);
        }
        (self.carries, self.may_have_left) = (self.carries | outer.0, outer.1);
        self.loops -= 1;
        if !block.otherwise.is_empty() {
            let is_filled = self.test(collection);
            self.otherwise(block, (site, is_filled), dot);
        }
    }

    /// `values` start with that of the last variable.
    fn bind(&mut self, pipeline: &Pipeline, values: &[TermId]) {
        for (target, value) in pipeline.targets.iter().rev().zip(values) {
            let Some(slot) = target.slot() else { continue };
            let Some(&(old, loops)) = self.variables.get(slot) else { continue };
            self.variables[slot] = match pipeline.assigns {
                true => {
                    if loops < self.loops {
                        self.keep_for_next_turn(*value);
                    }
                    let test = if self.may_have_left { TermId::UNKNOWN } else { self.local_guard };
                    (self.flow.terms.either(test, *value, old), loops)
                }
                false => (*value, self.loops),
            };
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: TermId) -> TermId {
        self.site.line = pipeline.at.line;
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(self.step(TermId::UNKNOWN, |walker| walker.command(command, piped, dot)));
        }
        piped.unwrap_or(TermId::NIL)
    }

    fn command(&mut self, command: &Command, piped: Option<TermId>, dot: TermId) -> TermId {
        let mut args = Vec::from_iter(command.arguments.iter().map(|it| self.operand(it, dot)));
        args.extend(piped);
        match &command.head {
            Operand::Function(callee) if callee.name == "include" => {
                self.include(command.arguments.first(), &args)
            }
            Operand::Function(callee) => self.call(callee.name, &args),
            Operand::Fields { of, names, .. } if !args.is_empty() => {
                let Some((method, fields)) = names.split_last() else { return TermId::UNKNOWN };
                let receiver = self.operand(of, dot);
                let receiver = fields.iter().fold(receiver, |it, name| self.field(it, name));
                self.method(receiver, method, &args)
            }
            head => self.operand(head, dot),
        }
    }

    fn operand(&mut self, operand: &Operand, dot: TermId) -> TermId {
        let constant = match operand {
            Operand::Dot => return dot,
            Operand::Nil => Constant::Nil,
            Operand::Bool(truth) => Constant::Bool(*truth),
            Operand::Number(number) => match number.integer {
                Some(whole) => Constant::Int(whole),
                None => return TermId::UNKNOWN,
            },
            Operand::Str(text) => Constant::Text(text.clone()),
            Operand::Variable(Variable::Slot(slot)) => {
                return self.variables.get(*slot).map_or(TermId::UNKNOWN, |it| it.0);
            }
            Operand::Variable(Variable::Undefined(_)) => return TermId::UNKNOWN,
            Operand::Function(callee) => return self.call(callee.name, &[]),
            Operand::Pipeline(inner) => {
                let value = self.pipeline(inner, dot);
                self.bind(inner, &[value]);
                return value;
            }
            Operand::Fields { of, names, .. } => {
                let receiver = self.operand(of, dot);
                return names.iter().fold(receiver, |it, name| self.field(it, name));
            }
        };
        self.flow.terms.add(Term::Constant(constant))
    }
}
