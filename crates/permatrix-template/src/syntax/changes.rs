//! Finds, without running a template, the changes that it may make to maps that other files can see.

use permatrix_value::Str;

use super::ast::{Command, Node, Operand, Pipeline, Template, Variable};

/// A call of `set`, `unset` or a `merge`, as far as the source tells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedChange {
    /// The last field on the way to the changed map.
    pub map: Option<Str>,
    pub key: Option<Str>,
}

/// Where a map comes from.
#[derive(Clone, PartialEq)]
enum Source {
    /// Made here, with all that it holds.
    Copy,
    /// Made here, but it may hold shared maps.
    Fresh,
    Field(Str),
    Unknown,
}

impl Source {
    /// Where an entry or item of it comes from.
    fn part(self) -> Source {
        match self {
            Source::Fresh => Source::Unknown,
            Source::Field(name) if name == "Values" => Source::Unknown,
            whole => whole,
        }
    }
}

struct Finder {
    variables: Vec<Source>,
    changes: Vec<SharedChange>,
}

pub(crate) fn shared_changes(template: &Template) -> Vec<SharedChange> {
    let mut finder =
        Finder { variables: vec![Source::Unknown; template.slots], changes: Vec::new() };
    finder.nodes(&template.nodes);
    finder.changes
}

impl Finder {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Action(pipeline) | Node::Template { argument: Some(pipeline), .. } => {
                    drop(self.pipeline(pipeline))
                }
                Node::If(block) | Node::With(block) | Node::Range(block) => {
                    let source = self.pipeline(&block.test);
                    if matches!(node, Node::Range(_)) {
                        self.bind(&block.test, &source.part());
                    }
                    self.nodes(&block.body);
                    self.nodes(&block.otherwise);
                }
                _ => {}
            }
        }
    }

    fn bind(&mut self, pipeline: &Pipeline, source: &Source) {
        for target in &pipeline.targets {
            // An assignment may not happen, so a variable that was shared stays so.
            if let Variable::Slot(slot) = *target
                && (!pipeline.assigns
                    || matches!(self.variables[slot], Source::Copy | Source::Fresh))
            {
                self.variables[slot] = source.clone();
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Source {
        let source = pipeline
            .commands
            .iter()
            .fold(None, |piped, command| Some(self.command(command, piped)));
        let source = source.unwrap_or(Source::Unknown);
        self.bind(pipeline, &source);
        source
    }

    fn command(&mut self, command: &Command, piped: Option<Source>) -> Source {
        let mut arguments: Vec<Source> =
            command.arguments.iter().map(|operand| self.operand(operand)).collect();
        arguments.extend(piped);
        let Operand::Function(callee) = &command.head else { return self.operand(&command.head) };
        let first = arguments.first().cloned().unwrap_or(Source::Unknown);
        match callee.name {
            "set" | "unset" | "merge" | "mergeOverwrite" => {
                let key = match command.arguments.get(1) {
                    Some(Operand::Str(key)) => Some(key.clone()),
                    _ => None,
                };
                match &first {
                    Source::Copy | Source::Fresh => {}
                    Source::Field(map) => {
                        self.changes.push(SharedChange { map: Some(map.clone()), key })
                    }
                    Source::Unknown => self.changes.push(SharedChange { map: None, key }),
                }
                first
            }
            "default" if matches!(first, Source::Copy | Source::Fresh) => {
                arguments.pop().unwrap_or(first)
            }
            "deepCopy" | "fromYaml" | "fromJson" | "mustFromJson" | "fromToml" => Source::Copy,
            "index" | "get" => first.part(),
            "dig" => arguments.pop().map_or(Source::Unknown, Source::part),
            "dict" | "pick" | "omit" => Source::Fresh,
            _ => Source::Unknown,
        }
    }

    fn operand(&mut self, operand: &Operand) -> Source {
        match operand {
            Operand::Variable(Variable::Slot(slot)) => self.variables[*slot].clone(),
            Operand::Function(callee) if callee.name == "dict" => Source::Fresh,
            Operand::Pipeline(pipeline) => self.pipeline(pipeline),
            Operand::Fields { of, names, .. } => match self.operand(of) {
                Source::Copy => Source::Copy,
                _ => names.last().cloned().map_or(Source::Unknown, Source::Field),
            },
            _ => Source::Unknown,
        }
    }
}
