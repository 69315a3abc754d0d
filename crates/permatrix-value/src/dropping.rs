//! Frees chains of any length. A loop can nest a list in a list a million times, and dropping that
//! level by level would overflow the stack.

use std::any::Any;
use std::cell::{Cell, RefCell};

/// How many drops may be running inside each other.
const DEEPEST: usize = 100;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static IS_ANY_WAITING: Cell<bool> = const { Cell::new(false) };
    static WAITING: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Drops what one link of a chain holds, or leaves that to the outermost call.
pub fn drop_iteratively<T: 'static>(contents: T) {
    let depth = DEPTH.get();
    if depth >= DEEPEST {
        let queued = WAITING.try_with(|waiting| waiting.borrow_mut().push(Box::new(contents)));
        return IS_ANY_WAITING.set(queued.is_ok());
    }
    DEPTH.set(depth + 1);
    drop(contents);
    if depth == 0 && IS_ANY_WAITING.get() {
        std::iter::from_fn(|| WAITING.with_borrow_mut(Vec::pop)).for_each(drop);
        IS_ANY_WAITING.set(false);
    }
    DEPTH.set(depth);
}

#[cfg(test)]
mod tests {
    use crate::value::{Map, Value};

    fn chain(link: fn(Value) -> Value) -> Value {
        (0..100_000).fold(Value::NIL, |inner, _| link(inner))
    }

    #[test]
    fn a_long_chain_is_freed_to_its_end() {
        let end = Map::default();
        let link = |inner, _| Value::from(vec![Map::from_iter([("next", inner)]).into()]);
        drop((0..100_000).fold(Value::from(end.clone()), link));
        assert!(!end.is_shared());
    }

    #[test]
    fn long_chains_are_not_compared_to_their_ends() {
        let link = |inner| Value::from(vec![inner]);
        assert!(!chain(link).interchangeable(&chain(link)));
    }
}
