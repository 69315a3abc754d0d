//! Prints one value for one verb.

use bstr::{ByteSlice, ByteVec};
use permatrix_value::{Data, Helm, List, MAX_STRING, Map, Record, Value};

use super::{Spec, number, quote};
use crate::types::{self, type_name};

pub(super) struct Printer {
    pub out: Vec<u8>,
    pub spec: Spec,
    pub helm: Helm,
}

impl Printer {
    pub fn new(helm: Helm) -> Printer {
        Printer { out: Vec::new(), spec: Spec::default(), helm }
    }

    pub fn is_full(&self) -> bool {
        self.out.len() > MAX_STRING
    }

    pub fn argument(&mut self, value: &Value, verb: char) {
        match verb {
            'T' => self.string(type_name(value, self.helm).as_bytes(), 's'),
            'v' if value.is_nil() => self.pad(b"<nil>"),
            _ if value.is_nil() => self.out.push_str(format!("%!{verb}(<nil>)")),
            _ => self.value(value, verb),
        }
    }

    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Printer, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            if self.is_full() {
                return;
            }
            if position > 0 {
                self.out.push_str(separator);
            }
            print(self, item);
        }
    }

    fn value(&mut self, value: &Value, verb: char) {
        match &value.data {
            Data::Missing | Data::Nil if self.spec.go_syntax => {
                self.out.push_str("interface {}(nil)")
            }
            Data::Missing | Data::Nil => self.out.push_str("<nil>"),
            Data::Bool(truth) if matches!(verb, 'v' | 't') => {
                self.pad(if *truth { b"true" } else { b"false" })
            }
            Data::Int(whole) | Data::Int64(whole) => self.integer(value, (*whole).into(), verb),
            Data::Float(float) => self.number(value, number::float(*float, verb, &self.spec), verb),
            Data::Str(text) if is_string_verb(verb) => self.string(text, verb),
            Data::Bool(_) | Data::Str(_) => self.bad_verb(value, verb),
            Data::Bytes(bytes) => self.bytes(bytes, verb),
            Data::List(list) => self.list(value, list, verb),
            Data::Map(map) => self.map(value, map, verb),
            Data::Record(record) => self.record(value, record, verb),
            Data::Choice(_) | Data::Text(_) | Data::Lazy(_) => self.out.push_str("<varies>"),
        }
    }

    fn bad_verb(&mut self, value: &Value, verb: char) {
        self.out.push_str(format!("%!{verb}({}=", type_name(value, self.helm)));
        match types::integer(value) {
            Some(whole) => self.integer(value, whole, 'v'),
            None => self.value(value, 'v'),
        }
        self.out.push(b')');
    }

    fn integer(&mut self, value: &Value, whole: i128, verb: char) {
        let digits = match self.spec.go_syntax && types::kind_name(value).starts_with("uint") {
            true => number::integer(whole, 'x', &Spec { sharp: true, ..self.spec }),
            false => number::integer(whole, verb, &self.spec),
        };
        self.number(value, digits, verb);
    }

    fn number(&mut self, value: &Value, digits: Option<String>, verb: char) {
        match digits {
            Some(character) if matches!(verb, 'c' | 'q') => self.pad(character.as_bytes()),
            Some(digits) => self.pad_with(digits.as_bytes(), b' '),
            None => self.bad_verb(value, verb),
        }
    }

    fn string(&mut self, text: &[u8], verb: char) {
        if matches!(verb, 'x' | 'X') {
            return self.hexadecimal(text, verb);
        }
        let cut = self.spec.precision.and_then(|count| text.char_indices().nth(count));
        let text = cut.map_or(text, |(end, ..)| &text[..end]);
        if verb != 'q' && !self.spec.go_syntax {
            return self.pad(text);
        }
        let raw = if self.spec.sharp { quote::backquoted(text) } else { None };
        self.pad(raw.unwrap_or_else(|| quote::literal(text, '"', self.spec.plus)).as_bytes());
    }

    fn hexadecimal(&mut self, text: &[u8], verb: char) {
        let mut digits = String::new();
        for byte in text.iter().take(self.spec.precision.unwrap_or(MAX_STRING)) {
            let first = digits.is_empty();
            if self.spec.space && !first {
                digits.push(' ');
            }
            if self.spec.sharp && (self.spec.space || first) {
                digits.push_str("0x");
            }
            digits.extend(
                [byte >> 4, byte & 15].iter().flat_map(|&n| char::from_digit(n.into(), 16)),
            );
        }
        if verb == 'X' {
            digits.make_ascii_uppercase();
        }
        self.pad(digits.as_bytes());
    }

    fn bytes(&mut self, bytes: &[u8], verb: char) {
        if verb != 'v' && is_string_verb(verb) {
            return self.string(bytes, verb);
        }
        let [open, separator, close] =
            if self.spec.go_syntax { ["[]byte{", ", ", "}"] } else { ["[", " ", "]"] };
        self.out.push_str(open);
        self.separated(bytes, separator, |printer, &byte| {
            printer.value(&types::typed_integer("uint8", byte.into(), None), verb)
        });
        self.out.push_str(close);
    }

    /// The opening, separator and closing of a collection.
    fn punctuation(
        &mut self,
        value: &Value,
        nil: bool,
        plain: [&'static str; 3],
    ) -> [&'static str; 3] {
        if !self.spec.go_syntax {
            return plain;
        }
        self.out.push_str(type_name(value, self.helm).trim_start_matches('*'));
        if nil { ["(nil", "", ")"] } else { ["{", ", ", "}"] }
    }

    fn list(&mut self, value: &Value, list: &List, verb: char) {
        let [open, separator, close] = self.punctuation(value, list.is_nil(), ["[", " ", "]"]);
        self.out.push_str(open);
        self.separated(list.items().iter(), separator, |printer, item| printer.value(item, verb));
        self.out.push_str(close);
    }

    fn map(&mut self, value: &Value, map: &Map, verb: char) {
        let nil = map.is_nil();
        let [open, separator, close] = self.punctuation(value, nil, ["map[", " ", "]"]);
        self.out.push_str(open);
        self.separated(map.entries().iter(), separator, |printer, (key, entry)| {
            printer.value(&key.clone().into(), verb);
            printer.out.push(b':');
            printer.value(entry, verb);
        });
        self.out.push_str(close);
    }

    fn record(&mut self, value: &Value, record: &Record, verb: char) {
        if let Some(text) = &record.text
            && is_string_verb(verb)
            && !self.spec.go_syntax
        {
            return self.string(text, verb);
        }
        if let Some(whole) = types::integer(value) {
            return self.integer(value, whole, verb);
        }
        if record.type_name.starts_with('*') {
            self.out.push(b'&');
        }
        let [open, separator, close] = self.punctuation(value, false, ["{", " ", "}"]);
        self.out.push_str(open);
        self.separated(record.data_fields(), separator, |printer, (name, field)| {
            if printer.spec.field_names || printer.spec.go_syntax {
                printer.out.push_str(name);
                printer.out.push(b':');
            }
            printer.value(field, verb);
        });
        self.out.push_str(close);
    }

    fn pad(&mut self, text: &[u8]) {
        self.pad_with(text, if self.spec.zero { b'0' } else { b' ' });
    }

    fn pad_with(&mut self, text: &[u8], filler: u8) {
        let missing = self.spec.width - text.chars().take(self.spec.width).count();
        let (before, after) = if self.spec.minus { (0, missing) } else { (missing, 0) };
        self.out.resize(self.out.len() + before, filler);
        self.out.push_str(text);
        self.out.resize(self.out.len() + after, b' ');
    }
}

fn is_string_verb(verb: char) -> bool {
    matches!(verb, 'v' | 's' | 'q' | 'x' | 'X')
}
