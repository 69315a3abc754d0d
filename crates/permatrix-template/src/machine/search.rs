//! Loops that only ask whether a computed list or map has some item. Nothing is known about such items, but
//! the question as a whole can be a named test.

use permatrix_value::{Cond, Data, Value};

use super::{GuardKind, Machine, RunResult};
use crate::probe::ItemTest;
use crate::syntax::ast::{Block, Command, Node, Operand, Pipeline, Variable};

/// None of them tells a position from a number in a values file, or reads anything but its arguments.
const FUNCTIONS: [&str; 12] = [
    "empty",
    "eq",
    "ne",
    "hasPrefix",
    "hasSuffix",
    "contains",
    "regexMatch",
    "hasKey",
    "has",
    "index",
    "lower",
    "trim",
];

/// A statement that gives a variable a constant, and the test of an item that leads to it.
pub(super) type Raise<'b> = (&'b Node, ItemTest);

struct ItemSearch<'b> {
    /// The loop's variables: that for the key if there is one, and that for the item.
    variables: &'b [Variable],
    raises: Vec<Raise<'b>>,
    constants: Vec<(usize, ItemTest)>,
}

/// What the loop does, if that does not depend on the number or the order of its items.
fn raises(block: &Block) -> Option<Vec<Raise<'_>>> {
    let mut search =
        ItemSearch { variables: &block.test.targets, raises: Vec::new(), constants: Vec::new() };
    search.add(&block.body, &[])?;
    (block.otherwise.is_empty() && !block.test.assigns).then_some(search.raises)
}

impl<'b> ItemSearch<'b> {
    fn add(&mut self, nodes: &'b [Node], guards: &[ItemTest]) -> Option<()> {
        nodes.iter().try_for_each(|node| match node {
            Node::If(block) => {
                let test = self.test(&block.test)?;
                let opposite = ItemTest::Call("not", vec![test.clone()]);
                self.add(&block.body, &[guards, &[test]].concat())?;
                self.add(&block.otherwise, &[guards, &[opposite]].concat())
            }
            Node::Action(action) if !guards.is_empty() => {
                let (slot, [command]) = (action.assigned()?, &action.commands[..]) else {
                    return None;
                };
                let constant = constant(&command.head).filter(|_| command.arguments.is_empty())?;
                let rivals = self.constants.iter().any(|it| it.0 == slot && it.1 != constant);
                self.constants.push((slot, constant));
                self.raises.push((node, ItemTest::Call("and", guards.to_vec())));
                (!rivals && self.variable(slot).is_none()).then_some(())
            }
            _ => None,
        })
    }

    fn variable(&self, slot: usize) -> Option<ItemTest> {
        let mut known = self.variables.iter().rev().zip([ItemTest::Item, ItemTest::Key]);
        known.find(|it| matches!(it.0, Variable::Slot(own) if *own == slot)).map(|it| it.1)
    }

    /// A pipeline of which only the truth counts.
    fn test(&self, pipeline: &Pipeline) -> Option<ItemTest> {
        let ([Command { head: Operand::Function(callee), arguments, .. }], []) =
            (&pipeline.commands[..], &pipeline.targets[..])
        else {
            return self.pipeline(pipeline);
        };
        if !["and", "or", "not"].contains(&callee.name) {
            return self.pipeline(pipeline);
        }
        let parts = arguments.iter().map(|it| match it {
            Operand::Pipeline(inner) => self.test(inner),
            _ => self.operand(it),
        });
        Some(ItemTest::Call(callee.name, parts.collect::<Option<_>>()?))
    }

    fn pipeline(&self, pipeline: &Pipeline) -> Option<ItemTest> {
        let mut piped = None;
        for Command { head, arguments, .. } in &pipeline.commands {
            let arguments = arguments.iter().map(|it| self.operand(it)).chain(piped.map(Some));
            let arguments: Vec<ItemTest> = arguments.collect::<Option<_>>()?;
            piped = Some(match head {
                Operand::Function(callee) if FUNCTIONS.contains(&callee.name) => {
                    let fits = arguments.len() == callee.params.len()
                        || arguments.len() > callee.params.len() && callee.variadic.is_some();
                    fits.then_some(ItemTest::Call(callee.name, arguments))?
                }
                _ => self.operand(head).filter(|_| arguments.is_empty())?,
            });
        }
        piped.filter(|_| pipeline.targets.is_empty())
    }

    fn operand(&self, operand: &Operand) -> Option<ItemTest> {
        match operand {
            Operand::Dot => Some(ItemTest::Item),
            Operand::Variable(Variable::Slot(slot)) => self.variable(*slot),
            Operand::Pipeline(inner) => self.pipeline(inner),
            Operand::Fields { of, names, .. } => {
                Some(names.iter().fold(self.operand(of)?, |whole, name| {
                    ItemTest::Call("index", vec![whole, ItemTest::Text(name.clone())])
                }))
            }
            _ => constant(operand),
        }
    }
}

fn constant(operand: &Operand) -> Option<ItemTest> {
    match operand {
        Operand::Str(text) => Some(ItemTest::Text(text.clone())),
        Operand::Bool(truth) => Some(ItemTest::Bool(*truth)),
        _ => None,
    }
}

impl Machine<'_> {
    /// A computed map that was changed since no longer is what its expression says.
    pub(crate) fn note_changed_map(&mut self, map: &Value) {
        let Some(probe) = self.probe else { return };
        let origins = map.alternatives(self.context).map(|it| it.1.origin);
        self.changed_maps.extend(origins.filter(|it| it.is_some() && !probe.is_input(*it)));
    }

    /// Runs the loop as one test for each of its assignments. Returns whether it could.
    pub(super) fn search(&mut self, block: &Block, collection: &Value) -> RunResult<bool> {
        let can_range =
            matches!(collection.data, Data::Missing | Data::Nil | Data::List(_) | Data::Map(_));
        let is_wanted = can_range && self.watched && !self.only_suggests && self.loops.depth == 0;
        let Some((probe, raises)) =
            self.probe.filter(|_| is_wanted).and_then(|probe| Some((probe, raises(block)?)))
        else {
            return Ok(false);
        };
        if self.changed_maps.iter().any(|it| probe.share_inputs(*it, collection.origin)) {
            return Ok(false);
        }
        let asked = raises.iter().map(|(node, it)| Some((*node, probe.some_item(collection, it)?)));
        let Some(asked) = asked.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let site = self.site();
        for (node, (test, passes)) in asked {
            let found = self.decide(test, Cond::TRUE, passes.into());
            self.under(found, |machine| {
                machine.guarded(GuardKind::Loop, site, |machine| {
                    machine.execute(std::slice::from_ref(node), &Value::MISSING)
                })
            })?;
        }
        Ok(true)
    }
}
