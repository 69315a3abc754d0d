//! Go's `fmt` package.

mod number;
mod printer;
mod printf;
mod quote;

use permatrix_value::{Data, Helm, Str, Value};

use printer::Printer;
use printf::printf;
pub(crate) use quote::{is_printable, quoted, quoted_character};

table!(functions {
    "print" => print(..Any);
    "println" => println(..Any);
    "printf" => printf(env, Str, ..Any);
});

/// Go's `%v`. It stops soon after `MAX_STRING` bytes, so a longer result is incomplete.
pub fn display(value: &Value) -> Str {
    match &value.data {
        Data::Str(text) => text.clone(),
        _ => print(std::slice::from_ref(value)).into(),
    }
}

pub(crate) fn print(values: &[Value]) -> Vec<u8> {
    let mut printer = Printer::new(Helm::default());
    let mut after_string = true;
    for value in values {
        let is_string = value.as_str().is_some();
        if !is_string && !after_string {
            printer.out.push(b' ');
        }
        printer.argument(value, 'v');
        after_string = is_string;
    }
    printer.out
}

fn println(values: &[Value]) -> Vec<u8> {
    let mut printer = Printer::new(Helm::default());
    printer.separated(values, " ", |printer, value| printer.argument(value, 'v'));
    printer.out.push(b'\n');
    printer.out
}

/// The flags, width and precision of one verb.
#[derive(Clone, Copy, Default)]
struct Spec {
    plus: bool,
    minus: bool,
    sharp: bool,
    space: bool,
    zero: bool,
    /// `%+v`
    field_names: bool,
    /// `%#v`
    go_syntax: bool,
    width: usize,
    precision: Option<usize>,
}
