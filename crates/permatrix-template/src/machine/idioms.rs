//! Recognises idioms of chart templates whose tests need no accounting: taking them as they are computed
//! costs no answer.

use crate::syntax::ast::{Block, Node, Operand, Pipeline, Variable};

/// It prints nothing but what stands between the items of a list, as in `{{ if $index }},{{ end }}`.
pub(super) fn is_separator(block: &Block) -> bool {
    let is_punctuation = |node: &Node| matches!(node, Node::Text { text, .. } if text.iter().all(|byte| b" \t\r\n,;|".contains(byte)));
    let has_no_effects = block.test.targets.is_empty() && !block.test.calls(&["include", "tpl"]);
    has_no_effects && block.body.iter().chain(&block.otherwise).all(is_punctuation)
}

/// The variable in `if kindIs "string" $x`, `$x = list $x`, after which a text and a list of it are the same.
pub(super) fn wrapped_text(block: &Block) -> Option<usize> {
    fn arguments<'p>(pipeline: &'p Pipeline, names: &[&str]) -> Option<&'p [Operand]> {
        let [command] = &pipeline.commands[..] else { return None };
        matches!(&command.head, Operand::Function(callee) if names.contains(&callee.name))
            .then_some(&command.arguments)
    }
    let [Operand::Str(kind), tested] = arguments(&block.test, &["kindIs", "typeIs"])? else {
        return None;
    };
    let ([Node::Action(action)], []) = (&block.body[..], &block.otherwise[..]) else { return None };
    let (slot, [item]) = (action.assigned()?, arguments(action, &["list"])?) else { return None };
    let own = Operand::Variable(Variable::Slot(slot));
    (kind == "string" && is_same(tested, &own) && is_same(item, &own)).then_some(slot)
}

/// The name in the usual helper for a full name: `if contains $name .Release.Name`, after which each side
/// does one thing with those names.
pub(super) fn searched_name(block: &Block) -> Option<&Operand> {
    let [test] = &block.test.commands[..] else { return None };
    let test = match (&test.head, &test.arguments[..]) {
        (Operand::Function(callee), [Operand::Pipeline(inner)]) if callee.name == "not" => {
            inner.commands.first()?
        }
        _ => test,
    };
    let [part, whole] = &test.arguments[..] else { return None };
    let uses_it = |nodes: &[Node]| {
        let is_blank =
            |node: &&Node| matches!(node, Node::Text { text, .. } if text.trim_ascii().is_empty());
        let mut actions = nodes.iter().filter(|node| !is_blank(node));
        match (actions.next(), actions.next()) {
            (Some(Node::Action(pipeline)), None) => pipeline.mentions(&|it| {
                is_same(it, whole) || pipeline.targets.is_empty() && is_same(it, part)
            }),
            (first, _) => first.is_none(),
        }
    };
    let is_search = matches!(&test.head, Operand::Function(callee) if ["contains", "eq", "ne"].contains(&callee.name))
        && matches!(part, Operand::Variable(_) | Operand::Pipeline(_) | Operand::Fields { .. });
    (is_search && uses_it(&block.body) && uses_it(&block.otherwise)).then_some(whole)
}

pub(super) fn is_release_name(operand: &Operand) -> bool {
    matches!(operand, Operand::Fields { names, .. } if matches!(&names[..], [.., of, name] if of == "Release" && name == "Name"))
}

pub(super) fn is_release(operand: &Operand) -> bool {
    matches!(operand, Operand::Fields { names, .. } if names.last().is_some_and(|it| it == "Release"))
}

/// It only asks whether a loop's item is in one list or in another, as in `if and (has . $list) $on`.
pub(super) fn sorts_by_list(block: &Block) -> bool {
    fn is_free(nodes: &[Node]) -> bool {
        nodes.iter().all(|node| match node {
            Node::Action(pipeline) => !pipeline.calls(&["has", "include", "tpl"]),
            Node::If(it) | Node::With(it) | Node::Range(it) => {
                !it.test.calls(&["has"]) && is_free(&it.body) && is_free(&it.otherwise)
            }
            Node::Template { .. } => false,
            _ => true,
        })
    }
    block.test.calls(&["has"])
        && block.otherwise.is_empty()
        && needs_one_list(&block.test)
        && is_free(&block.body)
}

fn needs_one_list(test: &Pipeline) -> bool {
    let ([command], []) = (&test.commands[..], &test.targets[..]) else { return false };
    let mut asking = command.arguments.iter().filter_map(|argument| match argument {
        Operand::Pipeline(inner) if inner.calls(&["has"]) => Some(inner),
        _ => None,
    });
    match &command.head {
        Operand::Pipeline(inner) => needs_one_list(inner),
        Operand::Function(callee) => match callee.name {
            "has" => asking.next().is_none(),
            "and" => asking.next().is_some_and(|it| needs_one_list(it)) && asking.next().is_none(),
            "or" => asking.all(|it| needs_one_list(it)),
            _ => false,
        },
        _ => false,
    }
}

fn is_same(one: &Operand, other: &Operand) -> bool {
    match (one, other) {
        (Operand::Variable(Variable::Slot(one)), Operand::Variable(Variable::Slot(other))) => {
            one == other
        }
        (Operand::Fields { names: one, .. }, Operand::Fields { names: other, .. }) => one == other,
        _ => false,
    }
}
