//! `range`.

use std::mem::replace;
use std::rc::Rc;

use permatrix_functions::kind_name;
use permatrix_value::{Cond, Data, Deferred, Lazy, ListKind, MapKind, Origin, Undecided, Value};

use super::functions::lists::count_one_more;
use super::{GuardKind, Machine, RunResult};
use crate::probe::{InputUse, PathStep, TypeHint};
use crate::syntax::ast::Block;

/// One turn of a loop: where it happens, its key if it is not a position, and its item.
type Turn = (Cond, Option<Value>, Value);
type Turns = Box<dyn Iterator<Item = Turn>>;

const ORDER_MATTERS: &str = "the loop stops early, so the order of its items matters";
const ANY_ITEM: &str = "the items of this computed list or map could be anything";
const MORE_ITEMS: &str = "the loop may have further items, which differ in an undecided test";

/// An item of a collection that was computed from values. Like those, it brings no line break.
#[derive(Debug)]
struct AnyItem;

impl Deferred for AnyItem {
    fn force(&self) -> Result<Value, Undecided> {
        Err(Undecided::new(ANY_ITEM))
    }

    fn is_one_line(&self) -> bool {
        true
    }
}

/// What is needed to follow a loop that breaks, whose items could come in any order.
struct Order {
    /// The unknown for "they come in another order", once the loop breaks.
    differs: Cond,
    turns: Vec<TakenTurn>,
}

struct TakenTurn {
    /// Its first piece of output.
    start: usize,
    after_break: Cond,
    breaks: Cond,
}

impl Machine<'_> {
    pub(super) fn range(&mut self, block: &Block, dot: &Value) -> RunResult<()> {
        let collection = self.header(&block.test, dot)?;
        self.each(&collection, &mut |machine, collection| {
            machine.move_to(block.test.at);
            let site = machine.site();
            if machine.search(block, collection)? {
                return Ok(Value::MISSING);
            }
            let turns = machine.turns(collection, block.test.targets.len())?;
            let origin = machine.whole_origin(collection);
            let is_over_input = !machine.only_suggests && machine.varies(origin);
            let turns = if is_over_input { machine.decided(collection, turns) } else { turns };
            machine.report_dependencies(&block.test);
            let outer = (
                replace(&mut machine.skipping, Cond::FALSE),
                replace(&mut machine.broken, Cond::FALSE),
            );
            let (guards, steps) = (machine.record.guards.len(), machine.cost.steps);
            let entered = machine.guarded(GuardKind::Loop, site, |machine| match is_over_input {
                true => machine.take_input_turns(block, turns, origin),
                false => machine.take_turns(block, (turns, origin), None),
            });
            if machine.probe.is_none() && machine.cost.steps == steps {
                // No body has run, and the record of a render tells which branches it took.
                machine.record.guards.truncate(guards);
            }
            (machine.skipping, machine.broken) = outer;
            let is_skipped = entered.as_ref().is_ok_and(|it| it.is_false());
            machine.pass_over(if is_skipped { &block.body } else { &block.otherwise });
            if !block.otherwise.is_empty() {
                let otherwise = |machine: &mut Self| machine.execute(&block.otherwise, dot);
                machine.under(!entered?, |machine| {
                    machine.guarded(GuardKind::Else, site, otherwise)
                })?;
            }
            entered.map(|_| Value::MISSING)
        })?;
        Ok(())
    }

    /// Whether there is any turn is a test like any other.
    fn decided(&mut self, collection: &Value, turns: Turns) -> Turns {
        let (test, computed) = match collection.as_integer() {
            Some(count) => {
                (self.derive("gt", &[collection.clone(), Value::int(0)]), Cond::from(count > 0))
            }
            None if collection.is_plain() => {
                (self.whole_origin(collection), self.truth(collection))
            }
            None => return turns,
        };
        let entered = self.decide(test, Cond::TRUE, computed);
        if entered == computed {
            return turns;
        }
        let holds_numbers = collection.as_integer().is_some()
            || collection.as_list().is_some_and(|list| list.kind() == ListKind::Ints);
        let made_up = |value: Value| self.obscured(value.with_origin(collection.origin));
        // A list that was parsed could as well be a map.
        let has_keys =
            !holds_numbers && collection.as_list().is_none_or(|list| list.kind() == ListKind::Any);
        let key = has_keys.then(|| made_up("my-key".into()));
        let item = match has_keys {
            true => Value::from(Rc::new(AnyItem) as Lazy),
            false => made_up(if holds_numbers { Value::int(0) } else { "my-value".into() }),
        };
        let real = turns.map(move |(present, key, item)| (present & entered, key, item));
        Box::new(real.chain([(entered - computed, key, item)]))
    }

    fn take_input_turns(&mut self, block: &Block, turns: Turns, origin: Origin) -> RunResult<Cond> {
        let (start, before, assumptions) = (self.output.len(), self.loops, self.assumptions.len());
        self.loops.serial += usize::from(before.depth == 0);
        (self.loops.depth, self.loops.collection) = (before.depth + 1, origin);
        self.unsettle_variables(&block.body);
        let (mut last, mut order) = (None, Order { differs: Cond::FALSE, turns: Vec::new() });
        let turns = turns.inspect(|turn| {
            last = Some(turn.clone()).filter(|it| !it.0.is_false()).or(last.take())
        });
        let mut entered = self.take_turns(block, (turns, origin), Some(&mut order));
        let carries_doubt = self.assumptions.len() > assumptions
            && self.loops.changes > before.changes
            || self.loops.keys > before.keys;
        if let Some((present, key, item)) = last.filter(|_| carries_doubt && entered.is_ok()) {
            self.move_to(block.test.at);
            let again = (present & self.assume(&Undecided::new(MORE_ITEMS)), key, item);
            self.blame(origin);
            entered = self
                .take_turns(block, ([again].into_iter(), origin), Some(&mut order))
                .and(entered);
        }
        (self.loops.depth, self.loops.collection) = (before.depth, before.collection);
        if before.depth == 0 {
            self.settle_entries();
        }
        let (mut end, mut overtaken) = (self.output.len(), Cond::FALSE);
        for TakenTurn { start, after_break, breaks } in order.turns.into_iter().rev() {
            let unreached = (overtaken - after_break) & order.differs;
            self.output[start..end].iter_mut().for_each(|piece| piece.when -= unreached);
            (end, overtaken) = (start, overtaken | breaks);
        }
        for piece in self.output.iter().skip(start) {
            self.has_repeated |= piece.literal().is_none_or(|text| !text.trim_ascii().is_empty());
        }
        entered
    }

    /// Returns where the loop has at least one turn. A loop over an input has an `order`.
    fn take_turns(
        &mut self,
        block: &Block,
        (turns, origin): (impl Iterator<Item = Turn>, Origin),
        mut order: Option<&mut Order>,
    ) -> RunResult<Cond> {
        let (context, local) = (self.context, self.local);
        let mut entered = Vec::new();
        let mut position = Value::int(0);
        for (present, key, item) in turns {
            if entered.last() != Some(&Cond::TRUE) && !block.otherwise.is_empty() {
                entered.push(present);
            }
            let (start, after_break) = (self.output.len(), replace(&mut self.broken, Cond::FALSE));
            let counts = key.is_none() && block.test.targets.len() == 2;
            let stopped = after_break - order.as_ref().map_or(Cond::FALSE, |it| it.differs);
            let outcome = self.under(present - stopped, |machine| {
                let item = item.within(machine.context);
                let key = key.unwrap_or_else(|| match order {
                    Some(_) => machine.obscured(position.clone().with_origin(origin)),
                    None => position.clone(),
                });
                let mark = machine.dependencies.mark();
                machine.bind(&block.test, [item.clone(), key].into_iter(), mark)?;
                let outer = replace(&mut machine.turn, item.clone());
                let outcome = machine.execute(&block.body, &item);
                machine.turn = outer;
                outcome
            });
            (self.context, self.local, self.skipping) = (context, local, Cond::FALSE);
            let breaks = self.broken;
            self.broken |= after_break;
            outcome?;
            match &mut order {
                Some(order) => {
                    order.turns.push(TakenTurn { start, after_break, breaks });
                    if order.differs.is_false() && !breaks.is_false() && self.watched {
                        self.move_to(block.test.at);
                        order.differs = self.assume(&Undecided::new(ORDER_MATTERS));
                    }
                }
                None if context.implies(self.broken) => break,
                _ => {}
            }
            if counts {
                position = count_one_more(&position, present);
            }
        }
        Ok(Cond::any(entered))
    }

    fn turns(&mut self, collection: &Value, variables: usize) -> RunResult<Turns> {
        let origin = self.whole_origin(collection);
        let mut turns: Vec<Turn> = match &collection.data {
            Data::Missing | Data::Nil => Vec::new(),
            Data::List(list) => list
                .items()
                .iter()
                .map(|item| (item.presence(), None, self.item(origin, item)))
                .collect(),
            Data::Map(map) => {
                // The pieces of a text stand for any number of them.
                let is_computed = map.kind() == MapKind::Strings;
                let mut turns: Vec<Turn> = Vec::new();
                for (name, entry) in map.entries().iter() {
                    let step = if is_computed { PathStep::Item } else { PathStep::Key(name) };
                    for (key, value) in self.by_key_origin(collection, name, entry) {
                        turns.push((value.presence(), Some(key), self.part(origin, step, value)));
                    }
                }
                // Users can take out each entry that the chart itself has.
                for (present, key, _) in &mut turns {
                    if let Some(key) = key.as_ref().filter(|key| !key.origin.is_some()) {
                        *present &= self.decide_presence(collection, key, *present);
                    }
                }
                self.set_hidden_keys_apart(origin, &turns);
                turns
            }
            Data::Bytes(bytes) => {
                bytes.iter().map(|&byte| (Cond::TRUE, None, Value::int(byte.into()))).collect()
            }
            Data::Int(count) | Data::Int64(count) if variables < 2 => {
                let guess = self.notice(origin, || InputUse::Compared(0.0));
                let number =
                    if matches!(collection.data, Data::Int(_)) { Value::int } else { Value::int64 };
                let item = self.item(origin, &number(0)).origin;
                let turn = move |index| (Cond::TRUE, None, number(index).with_origin(item));
                return Ok(Box::new((0..*count).map(turn).chain([(guess, None, number(0))])));
            }
            Data::Lazy(lazy) => {
                let Err(why) = lazy.force() else { return Ok(Box::new(std::iter::empty())) };
                vec![(self.guess(&why), Some(collection.clone()), collection.clone())]
            }
            _ => {
                self.notice(origin, || InputUse::Like(TypeHint::List));
                self.refuse_type("first", collection);
                return Err(self.crash(format!(
                    "range can't iterate over a value of kind {}",
                    kind_name(collection)
                )));
            }
        };
        let guess = self.notice(origin, || InputUse::Iterated);
        if !guess.is_false() {
            let item = self.item(origin, &Value::MISSING);
            turns.push((guess, Some(self.key(collection, &"my-key".into(), &item)), item));
        }
        Ok(Box::new(turns.into_iter()))
    }

    /// Users' entries under the keys that the chart has set get no turn, so those keys are classes of their own.
    fn set_hidden_keys_apart(&mut self, map: Origin, turns: &[Turn]) {
        let Some(probe) = self.probe.filter(|_| self.watched && self.varies(map)) else { return };
        let keyed = || turns.iter().filter_map(|(_, key, item)| Some((key.as_ref()?, item)));
        let Some((users, _)) = keyed().find(|(key, _)| probe.is_key(key.origin)) else { return };
        for (key, item) in keyed().filter(|(key, _)| !key.origin.is_some()) {
            let hides = |(_, case): (Cond, &Value)| {
                !case.is_missing()
                    && key.as_str().is_some_and(|key| probe.hides(map, key, case.origin))
            };
            if item.alternatives(self.context).any(hides) {
                let test = self.derive("eq", &[users.clone(), key.clone()]);
                self.decide(test, Cond::TRUE, Cond::FALSE);
            }
        }
    }

    /// The list that the innermost loop goes through, without its items, if `key` is a position in it.
    pub(super) fn looped_list(&self, key: &Value) -> Option<Value> {
        let (probe, list) = (self.probe.filter(|_| self.loops.depth > 0)?, self.loops.collection);
        let is_position = matches!(key.data, Data::Int(_)) && key.origin == probe.obscured(list);
        is_position.then(|| Value::from(Vec::<Value>::new()).with_origin(list))
    }

    pub(crate) fn item(&self, list: Origin, item: &Value) -> Value {
        self.part(list, PathStep::Item, item.clone())
    }
}
