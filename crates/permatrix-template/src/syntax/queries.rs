//! What can be read off a syntax tree without running it.

use super::ast::{Command, Node, Operand, Pipeline, Template, Variable};

impl Template {
    /// Whether the template itself calls a function that changes a map.
    pub fn changes_a_map(&self) -> bool {
        fn any(nodes: &[Node]) -> bool {
            nodes.iter().any(|node| {
                node.pipeline().is_some_and(Pipeline::changes_a_map)
                    || matches!(node, Node::If(it) | Node::With(it) | Node::Range(it)
                        if any(&it.body) || any(&it.otherwise))
            })
        }
        any(&self.nodes)
    }
}

impl Node {
    /// An action's own pipeline, the test of a block, or the argument of a `template`.
    pub fn pipeline(&self) -> Option<&Pipeline> {
        match self {
            Node::Action(pipeline) => Some(pipeline),
            Node::Template { argument, .. } => argument.as_ref(),
            Node::If(block) | Node::With(block) | Node::Range(block) => Some(&block.test),
            Node::Text { .. } | Node::Break | Node::Continue => None,
        }
    }
}

impl Command {
    /// Empty unless the command calls a function.
    pub fn function_name(&self) -> &'static str {
        if let Operand::Function(callee) = &self.head { callee.name } else { "" }
    }
}

impl Variable {
    pub fn slot(&self) -> Option<usize> {
        if let Variable::Slot(slot) = self { Some(*slot) } else { None }
    }
}

impl Operand {
    /// What its fields are taken from, or else itself.
    pub fn receiver(&self) -> &Operand {
        if let Operand::Fields { of, .. } = self { of.receiver() } else { self }
    }

    /// The variables that it reads.
    pub fn slots(&self) -> Vec<usize> {
        match self.receiver() {
            Operand::Variable(variable) => Vec::from_iter(variable.slot()),
            Operand::Pipeline(inner) => inner.operands().flat_map(Operand::slots).collect(),
            _ => Vec::new(),
        }
    }
}

impl Pipeline {
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.commands.iter().flat_map(|it| it.arguments.iter().chain([&it.head]))
    }

    /// Its commands, and those in parentheses.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        let mut pending = Vec::from_iter(&self.commands);
        std::iter::from_fn(move || {
            let command = pending.pop()?;
            for operand in command.arguments.iter().chain([&command.head]) {
                if let Operand::Pipeline(inner) = operand.receiver() {
                    pending.extend(&inner.commands);
                }
            }
            Some(command)
        })
    }

    pub fn mentions(&self, is_it: &dyn Fn(&Operand) -> bool) -> bool {
        self.operands().any(|operand| match operand {
            Operand::Pipeline(inner) => inner.mentions(is_it),
            Operand::Fields { of, .. } if is_it(of) => true,
            _ => is_it(operand),
        })
    }

    pub fn assigned(&self) -> Option<usize> {
        match &self.targets[..] {
            [Variable::Slot(slot)] if self.assigns => Some(*slot),
            _ => None,
        }
    }

    pub fn reads(&self, slot: usize) -> bool {
        self.mentions(&|it| matches!(it, Operand::Variable(Variable::Slot(own)) if *own == slot))
    }

    /// True for `or $flag ...`, and false for `and $flag ...`.
    pub fn raises(&self, slot: usize) -> Option<bool> {
        let [command] = &self.commands[..] else { return None };
        let is_own =
            |it: &Operand| matches!(it, Operand::Variable(Variable::Slot(own)) if *own == slot);
        match &command.head {
            Operand::Pipeline(inner) => inner.raises(slot),
            Operand::Function(callee) if ["or", "and"].contains(&callee.name) => {
                command.arguments.iter().any(is_own).then_some(callee.name == "or")
            }
            _ => None,
        }
    }

    pub fn calls(&self, functions: &[&str]) -> bool {
        self.mentions(
            &|it| matches!(it, Operand::Function(callee) if functions.contains(&callee.name)),
        )
    }

    pub fn changes_a_map(&self) -> bool {
        fn within(operand: &Operand) -> bool {
            match operand {
                Operand::Pipeline(inner) => inner.changes_a_map(),
                Operand::Fields { of, .. } => within(of),
                _ => false,
            }
        }
        let is_change =
            |it: &Command| matches!(&it.head, Operand::Function(callee) if callee.changes_a_map());
        self.commands.iter().any(is_change) || self.operands().any(within)
    }

    /// How often it runs a template or changes something.
    pub fn effects(&self) -> usize {
        fn within(operand: &Operand) -> usize {
            match operand {
                Operand::Function(callee) => callee.is_stateful().into(),
                Operand::Pipeline(inner) => inner.effects(),
                Operand::Fields { of, .. } => within(of),
                _ => 0,
            }
        }
        self.targets.len() + self.operands().map(within).sum::<usize>()
    }

    /// Whether it gives a whole hash, and does no more on the way than run one template.
    pub fn is_hashed(&self) -> bool {
        let mut later = self.commands.iter().skip(1).rev().map(Command::function_name);
        later.find(|it| *it != "quote").is_some_and(|it| it.ends_with("sum"))
            && self.effects() == 1
            && self.calls(&["include"])
    }
}
