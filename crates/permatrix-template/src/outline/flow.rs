//! From a template to a form that covers whatever it can print.

use indexmap::IndexMap;
use permatrix_value::Str;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::forms::{ANY, EMPTY, FormId, Forms, LINE, Spread};
use super::functions;
use crate::library::Library;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Block, Command, Node, Operand, Pipeline, Variable};

/// How deep includes are followed.
const MAX_CALL_DEPTH: usize = 40;
/// The most statements visited for one file.
const MAX_FLOW_WORK: usize = 200_000;

pub(super) struct Flow<'a> {
    pub forms: Forms,
    library: &'a Library,
    /// By a template's name and its argument.
    known: IndexMap<(IncludeName, FormId), FormId, FxBuildHasher>,
    running: Vec<(IncludeName, FormId)>,
    /// Those of them that were found to include themselves.
    recursive: FxHashSet<(IncludeName, FormId)>,
    work: usize,
}

struct FormWalk<'a, 'f> {
    flow: &'f mut Flow<'a>,
    variables: Vec<FormId>,
    /// The slots that were changed after their declaration, in order.
    changed: Vec<usize>,
    /// How many `break`s and `continue`s the innermost loop has shown.
    exits: usize,
}

impl<'a> Flow<'a> {
    pub fn new(library: &'a Library, telling_words: &'static [&'static str]) -> Flow<'a> {
        let (known, running, recursive) = Default::default();
        Flow { forms: Forms::new(telling_words), library, known, running, recursive, work: 0 }
    }

    pub fn file(&mut self, name: &Str) -> FormId {
        self.work = 0;
        let form = self.call(IncludeName::Exact(name.clone()), LINE);
        if self.work > MAX_FLOW_WORK { ANY } else { form }
    }

    fn call(&mut self, name: IncludeName, dot: FormId) -> FormId {
        if matches!(&name, IncludeName::Computed { start, end } if start.is_empty() && end.is_empty())
        {
            return ANY;
        }
        // Forgetting the spelling of an argument lets most calls of a helper share one result.
        let dot = if self.forms.spread(dot) == Spread::Line { LINE } else { dot };
        let key = (name, dot);
        if let Some(form) = self.known.get(&key) {
            self.recursive.extend(self.running.contains(&key).then(|| key.clone()));
            return *form;
        }
        if self.running.len() >= MAX_CALL_DEPTH {
            return ANY;
        }
        // A template that includes itself is first taken to print one line, and that is then checked.
        let known = self.known.len();
        let mut form = self.follow(&key, LINE);
        if self.recursive.remove(&key) && self.forms.spread(form) != Spread::Line {
            self.known.truncate(known);
            form = self.follow(&key, ANY);
        }
        self.known.insert(key, form);
        form
    }

    /// `within` is what the template finds where it includes itself.
    fn follow(&mut self, key: &(IncludeName, FormId), within: FormId) -> FormId {
        self.known.insert(key.clone(), within);
        self.running.push(key.clone());
        let mut cases = Vec::new();
        for template in self.library.fitting(&key.0) {
            let variables = vec![key.1; template.slots];
            let mut walk = FormWalk { flow: self, variables, changed: Vec::new(), exits: 0 };
            cases.push(walk.nodes(&template.nodes, key.1));
        }
        self.running.pop();
        if self.work > MAX_FLOW_WORK { ANY } else { self.forms.either(cases) }
    }
}

fn is_call(command: &Command, functions: &[&str]) -> bool {
    matches!(&command.head, Operand::Function(callee) if functions.contains(&callee.name))
}

impl FormWalk<'_, '_> {
    fn nodes(&mut self, nodes: &[Node], dot: FormId) -> FormId {
        self.flow.work += nodes.len() + 1;
        if self.flow.work > MAX_FLOW_WORK {
            return ANY;
        }
        // What follows a `break` or `continue` may be left out.
        let (mut runs, mut run) = (Vec::new(), Vec::new());
        for node in nodes {
            let exits = self.exits;
            run.push(self.node(node, dot));
            if self.exits > exits {
                runs.push(std::mem::take(&mut run));
            }
        }
        let forms = &mut self.flow.forms;
        let last = forms.sequence(run);
        runs.into_iter().rev().fold(last, |rest, mut run| {
            run.push(forms.either(vec![EMPTY, rest]));
            forms.sequence(run)
        })
    }

    fn node(&mut self, node: &Node, dot: FormId) -> FormId {
        match node {
            Node::Text { text, .. } => self.flow.forms.literal(text.clone()),
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot);
                if pipeline.targets.is_empty() { value } else { EMPTY }
            }
            Node::Template { name, argument, .. } => {
                let argument = argument.as_ref().map_or(LINE, |it| self.pipeline(it, dot));
                self.flow.call(IncludeName::Exact(name.clone()), argument)
            }
            Node::If(block) | Node::With(block) => {
                let tested = self.pipeline(&block.test, dot);
                let inner = if matches!(node, Node::With(_)) { tested } else { dot };
                let cases = vec![self.nodes(&block.body, inner), self.nodes(&block.otherwise, dot)];
                self.flow.forms.either(cases)
            }
            Node::Range(block) => self.range(block, dot),
            Node::Break | Node::Continue => {
                self.exits += 1;
                EMPTY
            }
        }
    }

    fn range(&mut self, block: &Block, dot: FormId) -> FormId {
        let whole = self.pipeline(&block.test, dot);
        let otherwise = self.nodes(&block.otherwise, dot);
        let (item, exits) = (self.flow.forms.part(whole, None), self.exits);
        // A turn sees what the one before assigned. Blurring that ends the rounds, as there are few spreads.
        let body = loop {
            for (target, value) in block.test.targets.iter().rev().zip([item, LINE]) {
                self.bind(target, value, block.test.assigns);
            }
            let (before, mark) = (self.variables.clone(), self.changed.len());
            self.flow.work += before.len() / 16;
            let body = self.nodes(&block.body, item);
            let mut is_settled = true;
            for &slot in &self.changed[mark..] {
                let widened = self.flow.forms.merged(&[before[slot], self.variables[slot]]);
                is_settled &= widened == before[slot];
                self.variables[slot] = widened;
            }
            if is_settled || self.flow.work > MAX_FLOW_WORK {
                break body;
            }
        };
        self.exits = exits;
        let turns = self.flow.forms.repeated(body);
        self.flow.forms.either(vec![turns, otherwise])
    }

    fn bind(&mut self, target: &Variable, value: FormId, may_keep_old: bool) {
        let Variable::Slot(slot) = *target else { return };
        let old = self.variables[slot];
        self.variables[slot] =
            if may_keep_old { self.flow.forms.one_of(vec![old, value]) } else { value };
        self.changed.extend(may_keep_old.then_some(slot));
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: FormId) -> FormId {
        let value = match &pipeline.commands[..] {
            // Most of a chart's text is indented like this, and then nothing that it says matters.
            [include, last]
                if is_call(include, &["include"])
                    && is_call(last, &["indent", "nindent"])
                    && matches!(&last.arguments[..], [Operand::Number(width)] if width.integer > Some(0))
                    && self.flow.running.len() == 1 =>
            {
                Some(self.command(last, Some(ANY), dot))
            }
            all => all.iter().fold(None, |piped, command| Some(self.command(command, piped, dot))),
        };
        let value = value.unwrap_or(LINE);
        pipeline.targets.iter().for_each(|target| self.bind(target, value, pipeline.assigns));
        value
    }

    fn command(&mut self, command: &Command, piped: Option<FormId>, dot: FormId) -> FormId {
        let written = &command.arguments;
        let mut arguments: Vec<FormId> = written.iter().map(|it| self.operand(it, dot)).collect();
        arguments.extend(piped);
        let Operand::Function(callee) = &command.head else {
            let value = self.operand(&command.head, dot);
            if arguments.is_empty() {
                return value;
            }
            // A method.
            arguments.push(value);
            return self.flow.forms.blurred(&arguments);
        };
        if callee.name == "include" {
            let name = match arguments.first().and_then(|id| self.flow.forms.as_literal(*id)) {
                Some(name) => IncludeName::Exact(name.clone()),
                None if matches!(written.first(), Some(Operand::Variable(_))) => {
                    let (start, end) = self.flow.forms.ends(arguments[0]);
                    IncludeName::Computed { start, end }
                }
                None => IncludeName::of(written.first()),
            };
            return self.flow.call(name, arguments.last().copied().unwrap_or(LINE));
        }
        let width = match written.first() {
            Some(Operand::Number(number)) => number.integer,
            _ => None,
        };
        let value = functions::result(&mut self.flow.forms, callee.name, &arguments, width);
        if let ("set" | "merge" | "mergeOverwrite", Some(Operand::Variable(target))) =
            (callee.name, written.first())
        {
            self.bind(target, value, true);
        }
        value
    }

    fn operand(&mut self, operand: &Operand, dot: FormId) -> FormId {
        match operand {
            Operand::Dot => dot,
            Operand::Str(text) => self.flow.forms.literal(text.clone()),
            Operand::Variable(Variable::Slot(slot)) => self.variables[*slot],
            Operand::Pipeline(pipeline) => self.pipeline(pipeline, dot),
            Operand::Fields { of, names, .. } => {
                let whole = self.operand(of, dot);
                names.iter().fold(whole, |whole, name| self.flow.forms.part(whole, Some(name)))
            }
            _ => LINE,
        }
    }
}
