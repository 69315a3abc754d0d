//! `range`.

use std::mem::replace;

use permatrix_functions::kind_name;
use permatrix_value::{Cond, Data, Origin, Str, Value};

use super::{GuardKind, Machine, Outcome};
use crate::guarded::count_one_more;
use crate::syntax::ast::Block;
use crate::{Step, Usage};

/// One turn of a loop: where it happens, its key if it is not a position, and its item.
type Turn = (Cond, Option<Value>, Value);

impl Machine<'_> {
    pub(super) fn range(&mut self, block: &Block, dot: &Value) -> Outcome<()> {
        let collection = self.pipeline(&block.test, dot)?;
        self.each(&collection, &mut |machine, collection| {
            machine.move_to(block.test.at);
            let site = machine.site();
            let open_tests = machine.coverage.open_tests;
            let turns = machine.turns(collection, block.test.targets.len())?;
            machine.attend(&block.test);
            let outer = (
                replace(&mut machine.skipping, Cond::FALSE),
                replace(&mut machine.broken, Cond::FALSE),
            );
            let is_open = usize::from(machine.coverage.open_tests > open_tests);
            machine.coverage.open_loops += is_open;
            let entered =
                machine.guarded(GuardKind::Loop, site, |machine| machine.take_turns(block, turns));
            machine.coverage.open_loops -= is_open;
            (machine.skipping, machine.broken) = outer;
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

    /// Returns where the loop has at least one turn.
    fn take_turns(&mut self, block: &Block, turns: impl Iterator<Item = Turn>) -> Outcome<Cond> {
        let (context, local) = (self.context, self.local);
        let mut entered = Vec::new();
        let mut position = Value::int(0);
        for (present, key, item) in turns {
            if entered.last() != Some(&Cond::TRUE) && !block.otherwise.is_empty() {
                entered.push(present);
            }
            let outcome = self.under(present - self.broken, |machine| {
                let item = item.within(machine.context);
                let key = key.unwrap_or_else(|| position.clone());
                machine.bind(
                    &block.test,
                    [item.clone(), key].into_iter(),
                    machine.dependencies.mark(),
                )?;
                machine.execute(&block.body, &item)
            });
            (self.context, self.local, self.skipping) = (context, local, Cond::FALSE);
            outcome?;
            if context.implies(self.broken) {
                break;
            }
            if block.test.targets.len() == 2 {
                position = count_one_more(&position, present);
            }
        }
        Ok(Cond::any(entered))
    }

    fn turns(
        &mut self,
        collection: &Value,
        variables: usize,
    ) -> Outcome<Box<dyn Iterator<Item = Turn>>> {
        let origin = self.whole_origin(collection);
        let mut turns: Vec<Turn> = match &collection.data {
            Data::Missing | Data::Nil => Vec::new(),
            Data::List(list) => list
                .items()
                .iter()
                .map(|item| (item.presence(), None, self.item(origin, item)))
                .collect(),
            Data::Map(map) => {
                let turn = |(key, value): (&Str, &Value)| {
                    let item = self.part(origin, Step::Key(key), value.clone());
                    (value.presence(), Some(key.clone().into()), item)
                };
                map.entries().iter().map(turn).collect()
            }
            Data::Bytes(bytes) => {
                bytes.iter().map(|&byte| (Cond::TRUE, None, Value::int(byte.into()))).collect()
            }
            Data::Int(count) | Data::Int64(count) if variables < 2 => {
                let guess = self.notice(origin, || Usage::Compared(0.0));
                let number =
                    if matches!(collection.data, Data::Int(_)) { Value::int } else { Value::int64 };
                let turns = (0..*count).map(move |index| (Cond::TRUE, None, number(index)));
                return Ok(Box::new(turns.chain([(guess, None, number(0))])));
            }
            Data::Lazy(lazy) => {
                let Err(why) = lazy.force() else { return Ok(Box::new(std::iter::empty())) };
                vec![(self.guess(&why), Some(collection.clone()), collection.clone())]
            }
            _ => {
                self.notice(origin, || Usage::Like(crate::Shape::List));
                return Err(self.crash(format!(
                    "range can't iterate over a value of kind {}",
                    kind_name(collection)
                )));
            }
        };
        let guess = self.notice(origin, || Usage::Iterated);
        if !guess.is_false() {
            turns.push((guess, Some("key".into()), self.item(origin, &Value::MISSING)));
        }
        Ok(Box::new(turns.into_iter()))
    }

    pub(crate) fn item(&self, list: Origin, item: &Value) -> Value {
        self.part(list, Step::Item, item.clone())
    }
}
