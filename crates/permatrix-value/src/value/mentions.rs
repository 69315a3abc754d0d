//! Searches a value for words, without working out its lazy parts.

use super::{Body, Data, Value};

/// A value with more parts may hold anything.
const MAX_PARTS: usize = 20_000;

impl Value {
    /// Whether a text or a key within it has one of the words, in any configuration.
    pub fn may_mention(&self, words: &[&str]) -> bool {
        let mut pending = vec![self.clone()];
        for _ in 0..MAX_PARTS {
            let Some(value) = pending.pop() else { return false };
            match &value.data {
                Data::Str(text) if text.contains_any(words) => return true,
                Data::List(list) => pending.extend(list.items().iter().cloned()),
                Data::Map(map) => {
                    for (key, value) in map.entries().iter() {
                        pending.extend([key.clone().into(), value.clone()]);
                    }
                }
                Data::Choice(choice) => {
                    pending.extend(choice.alternatives().iter().map(|it| it.1.clone()))
                }
                Data::Text(text) => pending.extend(text.pieces().iter().map(|it| match &it.body {
                    Body::Source(text) | Body::Printed(text) => Value::from(text.clone()),
                    Body::Lazy { text, .. } => text.clone().into(),
                })),
                Data::Lazy(lazy) if !lazy.is_hash() => {
                    pending.extend(lazy.ingredients().iter().chain(lazy.serialized()).cloned());
                    pending.extend(lazy.unparsed().map(|it| it.clone().into()));
                }
                _ => {}
            }
        }
        true
    }
}
