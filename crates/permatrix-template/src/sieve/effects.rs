//! Finds the statements that others rest on, through variables and through changes to maps.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::library::Library;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Command, Node, Operand, Pipeline, Template, address};

/// A longer chain of includes is taken to change anything.
const MAX_DEPTH: usize = 40;

/// Remembers for each template whether it may change a map that it has not made.
#[derive(Default)]
pub(super) struct Effects {
    changes_others: FxHashMap<usize, bool>,
    depth: usize,
}

/// A statement of one template, with the index of the block around it.
pub(super) struct Statement<'t> {
    pub node: &'t Node,
    parent: Option<usize>,
}

/// The statements of a template, each block before those in it.
pub(super) fn statements(template: &Template) -> Vec<Statement<'_>> {
    let mut all =
        Vec::from_iter(template.nodes.iter().map(|node| Statement { node, parent: None }));
    let mut index = 0;
    while let Some(&Statement { node, .. }) = all.get(index) {
        if let Node::If(block) | Node::With(block) | Node::Range(block) = node {
            let inner = block.body.iter().chain(&block.otherwise);
            all.extend(inner.map(|node| Statement { node, parent: Some(index) }));
        }
        index += 1;
    }
    all
}

fn slot(operand: &Operand) -> Option<usize> {
    if let Operand::Variable(variable) = operand { variable.slot() } else { None }
}

fn changes_a_map(command: &Command) -> bool {
    matches!(&command.head, Operand::Function(callee) if callee.changes_a_map())
}

/// Whether a value is a new map, or that of a variable which `is_held` accepts.
fn is_new(operand: &Operand, is_held: &dyn Fn(usize) -> bool) -> bool {
    match operand {
        Operand::Function(callee) => callee.name == "dict",
        Operand::Pipeline(inner) => gives_new(inner, is_held),
        other => slot(other).is_some_and(is_held),
    }
}

fn gives_new(pipeline: &Pipeline, is_held: &dyn Fn(usize) -> bool) -> bool {
    pipeline.commands.last().is_some_and(|last| match last.function_name() {
        "dict" | "deepCopy" | "fromYaml" | "fromJson" | "omit" | "pick" => true,
        _ if changes_a_map(last) => last.arguments.first().is_some_and(|it| is_new(it, is_held)),
        "" => is_new(&last.head, &|_| false),
        _ => false,
    })
}

/// The variables that only ever hold maps which the template has made.
fn own_maps(template: &Template, all: &[Statement<'_>]) -> Vec<bool> {
    let mut is_own = vec![true; template.slots];
    is_own[0] = false;
    for Statement { node, .. } in all {
        let Some(pipeline) = node.pipeline() else { continue };
        for target in pipeline.targets.iter().filter_map(|it| it.slot()) {
            is_own[target] &=
                !matches!(node, Node::Range(_)) && gives_new(pipeline, &|it| it == target);
        }
    }
    is_own
}

/// What each statement of a template needs, by indices.
struct Uses {
    /// For each variable.
    writers: Vec<Vec<usize>>,
    /// For each block, the statements in it that it cannot do without.
    companions: Vec<Vec<usize>>,
    is_needed: Vec<bool>,
}

impl Uses {
    fn new(template: &Template, all: &[Statement<'_>], is_own: &[bool]) -> Uses {
        let (mut writers, mut companions) =
            (vec![Vec::new(); template.slots], vec![Vec::new(); all.len()]);
        for (index, Statement { node, parent }) in all.iter().enumerate() {
            if let Some(pipeline) = node.pipeline() {
                let changed = pipeline
                    .commands()
                    .filter(|it| changes_a_map(it))
                    .flat_map(|it| it.arguments.first());
                let changed = changed.flat_map(Operand::slots).filter(|slot| is_own[*slot]);
                pipeline
                    .targets
                    .iter()
                    .filter_map(|it| it.slot())
                    .chain(changed)
                    .for_each(|slot| writers[slot].push(index));
            } else if matches!(node, Node::Break | Node::Continue) {
                let mut around = std::iter::successors(*parent, |it| all[*it].parent);
                around
                    .find(|it| matches!(all[*it].node, Node::Range(_)))
                    .inspect(|it| companions[*it].push(index));
            }
        }
        Uses { writers, companions, is_needed: vec![false; all.len()] }
    }

    /// Adds these statements to the needed ones, with all that they rest on.
    fn follow(&mut self, all: &[Statement<'_>], mut pending: Vec<usize>) -> &Vec<bool> {
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut self.is_needed[index], true) {
                let Statement { node, parent } = all[index];
                pending.extend(parent.into_iter().chain(self.companions[index].drain(..)));
                for slot in node
                    .pipeline()
                    .into_iter()
                    .flat_map(Pipeline::operands)
                    .flat_map(Operand::slots)
                {
                    pending.append(&mut self.writers[slot]);
                }
            }
        }
        &self.is_needed
    }
}

/// The statements of a template that are among `wanted`, and all that those rest on.
pub(super) fn grounds<'t>(template: &'t Template, wanted: &FxHashSet<usize>) -> Vec<&'t Node> {
    let all = statements(template);
    let own = (0..all.len()).filter(|it| wanted.contains(&address(all[*it].node))).collect();
    let mut uses = Uses::new(template, &all, &own_maps(template, &all));
    let is_needed = uses.follow(&all, own);
    all.iter().zip(is_needed).filter(|it| *it.1).map(|it| it.0.node).collect()
}

impl Effects {
    /// The statements of a template that none of those in `read` rests on. With each: whether it can be left out
    /// altogether, as a block that is not entered or as one of the `buried` actions can.
    pub fn idle(
        &mut self,
        library: &Library,
        template: &Template,
        read: &FxHashSet<usize>,
        buried: &FxHashMap<usize, bool>,
    ) -> Vec<(usize, bool)> {
        let all = statements(template);
        let is_own = own_maps(template, &all);
        let mut uses = Uses::new(template, &all, &is_own);
        let counts = |it: &usize| {
            read.contains(&address(all[*it].node))
                || self.changes_others_in(library, all[*it].node, &is_own)
        };
        let is_needed = uses.follow(&all, (0..all.len()).filter(counts).collect()).clone();
        let mut shaping = Vec::new();
        for (index, Statement { node, parent }) in all.iter().enumerate() {
            let shapes_text = match node {
                Node::If(block) | Node::With(block) | Node::Range(block) => {
                    !block.otherwise.is_empty()
                }
                Node::Action(pipeline) => {
                    pipeline.targets.is_empty() && buried.get(&address(*node)) != Some(&true)
                }
                _ => true,
            };
            // The values that a chart refuses must not pass for ones that it takes.
            let refuses = node.pipeline().is_some_and(|it| it.calls(&["fail"]));
            match parent.filter(|it| !is_needed[*it] && !refuses) {
                Some(block) => uses.companions[block].extend(shapes_text.then_some(index)),
                None => shaping.extend(shapes_text.then_some(index)),
            }
        }
        let is_run = uses.follow(&all, shaping);
        let idle = (0..all.len())
            .filter(|it| !is_needed[*it] && !matches!(all[*it].node, Node::Text { .. }));
        idle.map(|it| (address(all[it].node), !is_run[it])).collect()
    }

    fn changes_others_in(&mut self, library: &Library, node: &Node, is_own: &[bool]) -> bool {
        let commands = || node.pipeline().into_iter().flat_map(Pipeline::commands);
        let is_foreign = |it: &Command| {
            changes_a_map(it)
                && !it.arguments.first().is_some_and(|it| is_new(it, &|slot| is_own[slot]))
        };
        commands().any(is_foreign)
            || callees(library, node).into_iter().any(|it| self.changes_others(library, it))
    }

    fn changes_others(&mut self, library: &Library, template: &Template) -> bool {
        if let Some(known) = self
            .changes_others
            .get(&address(template))
            .copied()
            .or((self.depth >= MAX_DEPTH).then_some(true))
        {
            return known;
        }
        // A template that includes itself adds nothing by doing so.
        self.changes_others.insert(address(template), false);
        self.depth += 1;
        let all = statements(template);
        let is_own = own_maps(template, &all);
        let changes = all.iter().any(|it| self.changes_others_in(library, it.node, &is_own));
        self.depth -= 1;
        self.changes_others.insert(address(template), changes);
        changes
    }
}

/// The templates that a statement itself may run. One whose text is only hashed is left to the include policy.
pub(super) fn callees<'l>(library: &'l Library, node: &Node) -> Vec<&'l Template> {
    match node.pipeline().is_some_and(Pipeline::is_hashed) {
        true => Vec::new(),
        false => all_callees(library, node),
    }
}

pub(super) fn all_callees<'l>(library: &'l Library, node: &Node) -> Vec<&'l Template> {
    let commands = node.pipeline().into_iter().flat_map(Pipeline::commands);
    let includes = commands.filter(|it| it.function_name() == "include");
    let mut names = Vec::from_iter(includes.map(|it| IncludeName::of(it.arguments.first())));
    if let Node::Template { name, .. } = node {
        names.push(IncludeName::Exact(name.clone()));
    }
    names.iter().flat_map(|name| library.fitting(name)).collect()
}
