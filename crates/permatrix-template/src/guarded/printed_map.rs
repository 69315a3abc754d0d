//! The root object in the output, as a `{{ . }}` in the wrong scope prints it.

use std::rc::Rc;

use permatrix_functions::display;
use permatrix_value::{Data, Deferred, Lazy, Origin, Undecided, Value};

/// Helm's text holds a memory address, so nothing can rest on it. It has a stand-in if it has too many variants.
#[derive(Debug)]
pub(crate) struct PrintedMap {
    text: Lazy,
    /// Of something that could be anything.
    unknown: Origin,
}

impl PrintedMap {
    /// `text` is the `toString` of `map`.
    pub fn value(map: &Value, text: Value, unknown: Origin) -> Value {
        match &text.data {
            Data::Lazy(lazy) if is_root(map) && is_inert(map) => {
                let printed = PrintedMap { text: lazy.clone(), unknown };
                Value::from(Rc::new(printed) as Lazy).with_origin(text.origin)
            }
            _ => text,
        }
    }
}

impl Deferred for PrintedMap {
    fn force(&self) -> Result<Value, Undecided> {
        Ok(self.text.force().unwrap_or_else(|_| Value::from("map[…]").with_origin(self.unknown)))
    }

    fn is_one_line(&self) -> bool {
        true
    }
}

fn is_root(map: &Value) -> bool {
    map.as_map()
        .and_then(|it| it.get(b"Capabilities"))
        .is_some_and(|it| matches!(it.data, Data::Record(_) | Data::Choice(_)))
}

/// Whether no variant can end the line or the quotes that it stands in.
fn is_inert(value: &Value) -> bool {
    let is_plain = |text: &[u8]| !text.iter().any(|byte| b"\n\r\"'".contains(byte));
    match &value.data {
        Data::List(list) => list.items().iter().all(is_inert),
        Data::Map(map) => map.entries().iter().all(|(key, it)| is_plain(key) && is_inert(it)),
        Data::Choice(choice) => choice.alternatives().iter().all(|(_, case)| is_inert(case)),
        Data::Lazy(_) | Data::Text(_) => false,
        _ => is_plain(&display(value)),
    }
}
