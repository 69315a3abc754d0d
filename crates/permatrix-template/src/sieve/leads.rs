//! Finds the statements on the way to a word or a call, without running a template.

use rustc_hash::FxHashSet;

use super::effects::{callees, grounds, statements};
use crate::library::Library;
use crate::syntax::ast::{Node, Operand, Template, address};

/// The statements that decide whether one of some words is printed. They are known by their addresses.
#[derive(Default)]
pub struct Leads(FxHashSet<usize>);

impl Leads {
    pub fn to_words(library: &Library, words: &[&str]) -> Leads {
        if words.is_empty() {
            return Leads::default();
        }
        let is_word =
            |operand: &Operand| matches!(operand, Operand::Str(text) if text.contains_any(words));
        let is_target = |node: &Node| match node {
            Node::Text { text, .. } => text.contains_any(words),
            _ => node.pipeline().is_some_and(|it| it.mentions(&is_word)),
        };
        // A helper's text that goes into a variable is mostly for a message, and all its callers would count.
        let printing = reaching(library, is_target, |library, node| match node {
            Node::Action(it) if !it.targets.is_empty() => Vec::new(),
            _ => callees(library, node),
        });
        let mut pending = Vec::new();
        for (_, template) in library.in_files(|_| true) {
            let deciding = grounds(template, &printing).into_iter();
            pending.extend(deciding.filter(|node| !printing.contains(&address(*node))));
        }
        // A test can be a helper's.
        let mut leads = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if leads.insert(address(node)) {
                let called = callees(library, node).into_iter().flat_map(statements);
                pending.extend(called.map(|it| it.node));
            }
        }
        Leads(leads)
    }

    pub(crate) fn has(&self, statement: &Node) -> bool {
        self.0.contains(&address(statement))
    }
}

/// The statements that are targets, or that run a template which has one.
pub(super) fn reaching(
    library: &Library,
    is_target: impl Fn(&Node) -> bool,
    callees: for<'l> fn(&'l Library, &Node) -> Vec<&'l Template>,
) -> FxHashSet<usize> {
    let mut others: Vec<(&Template, &Node, Vec<&Template>)> = Vec::new();
    for (_, template) in library.in_files(|_| true) {
        let nodes = statements(template).into_iter().map(|it| it.node);
        others.extend(nodes.map(|node| (template, node, callees(library, node))));
    }
    let (mut found, mut holders) = (FxHashSet::default(), FxHashSet::default());
    let mut reached = Vec::from_iter(others.extract_if(.., |it| is_target(it.1)));
    others.retain(|it| !it.2.is_empty());
    while !reached.is_empty() {
        for (template, node, _) in reached {
            found.insert(address(node));
            holders.insert(address(template));
        }
        let is_holder = |callee: &&Template| holders.contains(&address(*callee));
        reached = others.extract_if(.., |it| it.2.iter().any(is_holder)).collect();
    }
    found
}
