//! Reads a `printf` format. As in Go, a mistake is written into the result and is no error.

use std::mem;

use bstr::{ByteSlice, ByteVec};
use permatrix_value::Value;

use super::Spec;
use super::printer::Printer;
use crate::function::Env;
use crate::types;
use crate::types::type_name;

/// Go refuses wider fields.
const MAX_WIDTH: usize = 1_000_000;

struct FormatReader<'a> {
    format: &'a [u8],
    arguments: &'a [Value],
    next: usize,
    /// An argument was picked with `[n]`, so that unused ones are no mistake.
    reordered: bool,
    bad_index: bool,
    printer: Printer,
}

pub(super) fn printf(env: &Env, format: &[u8], arguments: &[Value]) -> Vec<u8> {
    let mut printer = Printer::new(env.helm);
    printer.out.reserve(format.len() + 64);
    let mut reader =
        FormatReader { format, arguments, next: 0, reordered: false, bad_index: false, printer };
    while let Some(percent) = reader.format.find_byte(b'%').filter(|_| !reader.printer.is_full()) {
        reader.printer.out.push_str(&reader.format[..percent]);
        reader.format = &reader.format[percent + 1..];
        reader.directive();
    }
    let FormatReader { format, next, reordered, mut printer, .. } = reader;
    printer.out.push_str(format);
    if !reordered && next < arguments.len() {
        printer.spec = Spec::default();
        printer.out.push_str("%!(EXTRA ");
        printer.separated(&arguments[next..], ", ", |printer, value| {
            if !value.is_nil() {
                printer.out.push_str(type_name(value, env.helm) + "=");
            }
            printer.argument(value, 'v');
        });
        printer.out.push(b')');
    }
    printer.out
}

impl<'a> FormatReader<'a> {
    fn directive(&mut self) {
        self.bad_index = false;
        let mut spec = self.flags();
        let mut indexed = self.index();
        if self.eat(b'*') {
            indexed = false;
            let width = self.star().unwrap_or_else(|| self.complain("%!(BADWIDTH)", 0));
            spec.width = width.unsigned_abs() as usize;
            spec.minus |= width < 0;
        } else if let Some(width) = self.digits() {
            spec.width = width;
            self.bad_index |= indexed;
        }
        if self.format.len() > 1 && self.eat(b'.') {
            self.bad_index |= indexed;
            indexed = self.index();
            spec.precision = if self.eat(b'*') {
                indexed = false;
                let precision = self.star().and_then(|number| usize::try_from(number).ok());
                precision.or_else(|| self.complain("%!(BADPREC)", None))
            } else {
                self.digits().or(Some(0))
            };
        }
        if !indexed {
            self.index();
        }
        spec.zero &= !spec.minus;
        self.verb(spec);
    }

    fn verb(&mut self, mut spec: Spec) {
        let Some((_, end, verb)) = self.format.char_indices().next() else {
            return self.complain("%!(NOVERB)", ());
        };
        self.format = &self.format[end..];
        if verb == '%' {
            return self.printer.out.push(b'%');
        }
        if self.bad_index {
            return self.complain(&format!("%!{verb}(BADINDEX)"), ());
        }
        let Some(argument) = self.argument() else {
            return self.complain(&format!("%!{verb}(MISSING)"), ());
        };
        if verb == 'v' {
            spec.go_syntax = mem::take(&mut spec.sharp);
            spec.field_names = mem::take(&mut spec.plus);
        }
        self.printer.spec = spec;
        self.printer.argument(argument, verb);
    }

    fn flags(&mut self) -> Spec {
        let mut spec = Spec::default();
        loop {
            match self.format.first() {
                Some(b'#') => spec.sharp = true,
                Some(b'0') => spec.zero = true,
                Some(b'+') => spec.plus = true,
                Some(b'-') => spec.minus = true,
                Some(b' ') => spec.space = true,
                _ => return spec,
            }
            self.format = &self.format[1..];
        }
    }

    /// Reads `[n]`, and tells whether it was there and well formed.
    fn index(&mut self) -> bool {
        if !self.eat(b'[') {
            return false;
        }
        self.reordered = true;
        let mut position = None;
        if let Some((inside, rest)) =
            self.format.split_once_str("]").filter(|_| self.format.len() > 1)
        {
            self.format = rest;
            position = leading_number(inside).filter(|(_, rest)| rest.is_empty()).map(|(n, _)| n);
        }
        match position.filter(|position| (1..=self.arguments.len()).contains(position)) {
            Some(position) => self.next = position - 1,
            None => self.bad_index = true,
        }
        position.is_some()
    }

    /// Reads a width or precision. One that is too large swallows the rest of the format.
    fn digits(&mut self) -> Option<usize> {
        self.format.first().filter(|byte| byte.is_ascii_digit())?;
        let (number, rest) = leading_number(self.format).unzip();
        self.format = rest.unwrap_or_default();
        number
    }

    /// Takes a width or precision from the arguments.
    fn star(&mut self) -> Option<i128> {
        types::integer(self.argument()?).filter(|number| number.abs() <= MAX_WIDTH as i128)
    }

    fn argument(&mut self) -> Option<&'a Value> {
        self.arguments.get(self.next).inspect(|_| self.next += 1)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.format.strip_prefix(&[byte]).map(|rest| self.format = rest).is_some()
    }

    fn complain<T>(&mut self, message: &str, fallback: T) -> T {
        self.printer.out.push_str(message);
        fallback
    }
}

fn leading_number(text: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let number = digits.iter().try_fold(0, |number, digit| {
        (number <= MAX_WIDTH).then(|| number * 10 + usize::from(digit - b'0'))
    })?;
    (!digits.is_empty()).then_some((number, rest))
}
