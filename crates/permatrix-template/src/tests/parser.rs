//! Syntax trees, with variables as the numbers of their slots, and syntax errors.

use permatrix_value::{Helm, MAX_DEPTH};

use super::cases::{assert_snapshots, on_own_thread};
use crate::failure::FailureKind;
use crate::syntax::ast::{Node, Operand, Pipeline, Variable};
use crate::syntax::{ParseError, ParsedFile};

#[test]
fn trees_and_errors() {
    assert_snapshots("parser", |header, case| {
        let helm = if header.contains("\nhelm: 3") { Helm::V3 } else { Helm::V4 };
        match ParsedFile::parse(&case.into(), helm) {
            Ok(file) => {
                let mut lines = Vec::new();
                nodes(&file.body.nodes, "", &mut lines);
                for (name, template) in &file.defines {
                    lines.push(format!("define {name:?}"));
                    nodes(&template.nodes, "  ", &mut lines);
                }
                lines.join("\n")
            }
            Err(ParseError { line, offset, message, .. }) => {
                format!("error at line {line}, byte {offset}: {message}")
            }
        }
    });
}

#[test]
fn deep_nesting_is_a_limit_and_no_fault_of_the_chart() {
    let kind = |opening: &str, count| {
        let text = format!("{{{{ {} }}}}", opening.repeat(count));
        on_own_thread(|| ParsedFile::parse(&text.into(), Helm::V4).unwrap_err().kind)
    };
    for opening in ["(", "if . }}{{ "] {
        assert_eq!(kind(opening, MAX_DEPTH), FailureKind::Limit, "{opening}");
        assert_eq!(kind(opening, 10), FailureKind::Crash, "{opening}");
    }
}

fn nodes(all: &[Node], indent: &str, lines: &mut Vec<String>) {
    for node in all {
        let word = match node {
            Node::Text { text, line } => format!("text {text:?} at {line}"),
            Node::Action(_) => "action".into(),
            Node::If(_) => "if".into(),
            Node::With(_) => "with".into(),
            Node::Range(_) => "range".into(),
            Node::Template { name, .. } => format!("template {name:?}"),
            Node::Break => "break".into(),
            Node::Continue => "continue".into(),
        };
        let rest = node.pipeline().map(|it| format!(" {} at {}", pipeline(it), it.at.line));
        lines.push(format!("{indent}{word}{}", rest.unwrap_or_default()));
        if let Node::If(block) | Node::With(block) | Node::Range(block) = node {
            let inner = format!("{indent}  ");
            nodes(&block.body, &inner, lines);
            lines.extend((!block.otherwise.is_empty()).then(|| format!("{indent}else")));
            nodes(&block.otherwise, &inner, lines);
        }
    }
}

fn pipeline(pipeline: &Pipeline) -> String {
    let commands = pipeline.commands.iter().map(|command| {
        let operands = [&command.head].into_iter().chain(&command.arguments);
        Vec::from_iter(operands.map(operand)).join(" ")
    });
    let commands = Vec::from_iter(commands).join(" | ");
    let targets = Vec::from_iter(pipeline.targets.iter().map(variable)).join(", ");
    match (targets.is_empty(), pipeline.assigns) {
        (true, _) => format!("({commands})"),
        (false, true) => format!("({targets} = {commands})"),
        (false, false) => format!("({targets} := {commands})"),
    }
}

fn variable(variable: &Variable) -> String {
    match variable {
        Variable::Slot(slot) => format!("${slot}"),
        Variable::Undefined(name) => format!("undefined({name})"),
    }
}

fn operand(it: &Operand) -> String {
    match it {
        Operand::Dot => "dot".into(),
        Operand::Nil => "nil".into(),
        Operand::Bool(truth) => truth.to_string(),
        Operand::Number(number) => match number.integer {
            Some(integer) if !number.written_as_float => integer.to_string(),
            _ => format!("{:?}", number.float),
        },
        Operand::Str(text) => format!("{text:?}"),
        Operand::Variable(it) => variable(it),
        Operand::Function(callee) => callee.name.into(),
        Operand::Pipeline(inner) => pipeline(inner),
        Operand::Fields { of, names, .. } => {
            names.iter().fold(operand(of), |path, name| format!("{path}.{name}"))
        }
    }
}
