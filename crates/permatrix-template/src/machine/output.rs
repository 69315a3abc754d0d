//! Writing output, and collecting it into a string value.

use std::mem::{replace, take};
use std::sync::LazyLock;

use memchr::memmem;
use permatrix_functions::{display, lookup};
use permatrix_value::{
    Body, Cond, Data, MAX_STRING, Origin, Piece, Site, Str, Text, Undecided, Value,
};

use super::{Machine, RunResult};
use crate::guarded::{ArgumentDepth, Call, PrintedMap, VariantLimit};
use crate::probe::{InputUse, TypeHint};

const NO_VALUE: &str = "<no value>";

impl Machine<'_> {
    pub(super) fn write_source(&mut self, text: &Str, line: u32) -> RunResult<()> {
        let (site, body) = match self.file {
            Some(file) => (Site { file, line, trail: self.trail }, Body::Source(text.clone())),
            None => (self.site(), Body::Printed(text.clone())),
        };
        self.write(Piece { when: self.local, site, origin: Origin::NONE, body })
    }

    fn write(&mut self, piece: Piece) -> RunResult<()> {
        let size = piece.literal().map_or(0, |text| text.len());
        self.output.push(piece);
        self.spend(0, size + size_of::<Piece>())
    }

    pub(super) fn print(&mut self, value: &Value) -> RunResult<()> {
        self.hint(value, TypeHint::Printed);
        if value.is_nil() || value.as_str().is_some_and(|text| text.is_empty()) {
            // It leaves no trace in the text, which a filled value would.
            self.notice(value.origin, || InputUse::Shows);
            // Where it is only guessed to be filled, it must not pass for an empty text of the chart's.
            if self.watched && self.varies(value.origin) && self.is_guessed(&[]) {
                return self.print(&Value::from("my-value").with_origin(value.origin));
            }
        } else if value.as_str().is_some_and(|text| text.trim_ascii().is_empty()) {
            // Nor does an empty text that is indented.
            self.notice(value.origin, || InputUse::Shows);
            self.notice(value.origin, || InputUse::Indented);
        }
        self.doubt_comment(value);
        let body = match &value.data {
            Data::Str(text) if text.is_empty() && !self.varies(value.origin) => return Ok(()),
            Data::Str(text) => Body::Printed(text.clone()),
            Data::Missing | Data::Nil => Body::Printed(NO_VALUE.into()),
            Data::Lazy(lazy) => Body::Lazy { text: lazy.clone(), indent: 0 },
            Data::Text(text) => {
                for piece in text.pieces() {
                    let when = self.local & piece.when;
                    if !when.is_false() {
                        let site = if piece.site.line == 0 { self.site() } else { piece.site };
                        self.write(Piece { when, site, ..piece.clone() })?;
                    }
                }
                return Ok(());
            }
            Data::Choice(choice) => {
                let print = |machine: &mut Self, case| machine.print(case).map(|()| Value::MISSING);
                return self
                    .each_case(
                        choice.alternatives().iter().map(|(when, case)| (*when, case)),
                        print,
                    )
                    .map(drop);
            }
            Data::Record(record) => match &record.action_text {
                Some(text) => return self.print(text),
                None => Body::Printed(display(value)),
            },
            _ if self.check_size(value)? => Body::Printed(display(value)),
            _ => {
                let mut text = self.call_named("toString", std::slice::from_ref(value))?;
                let is_final = self.watched && !self.is_captured && value.as_map().is_some();
                if let Some(probe) = self.probe.filter(|_| is_final) {
                    let unknown = probe.obscured(text.origin);
                    text = PrintedMap::value(value, text, unknown);
                }
                return self.print(&text);
            }
        };
        self.write(Piece { when: self.local, site: self.site(), origin: value.origin, body })
    }

    /// A comment mark from an input hides the rest of its line, which another value would show.
    fn doubt_comment(&mut self, value: &Value) {
        let is_mark =
            |text: &Str| text.trim_ascii_start().starts_with(b"#") && !text.contains(&b'\n');
        let starts_word = || {
            let before = self.output.last().and_then(Piece::literal).and_then(|it| it.last());
            before.is_none_or(u8::is_ascii_whitespace)
        };
        if self.watched
            && value.as_str().is_some_and(is_mark)
            && self.varies(value.origin)
            && starts_word()
        {
            self.give_up(&Undecided::new("a value starts a comment here, and another might not"));
        }
    }

    pub(crate) fn call_named(&mut self, name: &str, args: &[Value]) -> RunResult<Value> {
        match lookup(name, self.env.helm) {
            Some(function) => {
                self.call_on_variants(&Call { function, reach: ArgumentDepth::Deep, args })
            }
            None => Err(self.crash(format!("function {name:?} not defined"))),
        }
    }

    /// The output of `action`, with conditions relative to the current context.
    pub(crate) fn capture(
        &mut self,
        action: impl FnOnce(&mut Self) -> RunResult<()>,
    ) -> RunResult<Vec<Piece>> {
        let outer = (
            take(&mut self.output),
            replace(&mut self.local, Cond::TRUE),
            replace(&mut self.skipping, Cond::FALSE),
        );
        let mark = self.dependencies.begin_text();
        let outcome = action(self);
        self.dependencies.finish_text(mark);
        let pieces = take(&mut self.output);
        (self.output, self.local, self.skipping) = outer;
        outcome.map(|()| pieces)
    }

    /// What printing a value would write.
    pub(crate) fn pieces(&mut self, value: &Value) -> RunResult<Vec<Piece>> {
        self.capture(|machine| machine.print(value))
    }

    /// Pieces as a value: a plain string or a few of them, unless the pieces' own lines are worth keeping.
    pub(crate) fn string(&mut self, mut pieces: Vec<Piece>) -> RunResult<Value> {
        let size: usize = pieces.iter().filter_map(Piece::literal).map(|text| text.len()).sum();
        if size > MAX_STRING {
            return Err(
                self.limit(format!("a string passes the limit of {} MiB", MAX_STRING >> 20))
            );
        }
        if !self.positions {
            return Ok(Text::from(pieces).uniform(Cond::TRUE).unwrap_or_default().into());
        }
        let is_empty = |piece: &Piece| piece.literal().is_some_and(|text| text.is_empty());
        pieces
            .retain(|piece| !piece.when.is_false() && (piece.origin.is_some() || !is_empty(piece)));
        let is_one_line =
            pieces.iter().all(|piece| piece.literal().is_some_and(|text| !text.contains(&b'\n')));
        let is_traced = pieces.iter().any(|piece| piece.origin.is_some());
        if is_one_line
            && is_traced
            && let Some(lines) = self.lines(&pieces)
        {
            return Ok(Value::choice(
                lines.into_iter().map(|(when, pieces)| (when, self.traced_line(&pieces))),
            ));
        }
        pieces.retain(|piece| !is_empty(piece));
        let text = Text::from(pieces);
        if is_one_line
            && let Ok(variants) = text.variants(self.context, VariantLimit::EAGER.variants)
        {
            let origins = text.pieces().iter().map(|piece| piece.origin);
            let origin =
                origins.fold(Origin::NONE, |joint, origin| self.either(joint, origin)).mixed();
            let variant =
                |(when, bytes): (Cond, Str)| (when, Value::from(bytes).with_origin(origin));
            return Ok(Value::choice(variants.into_iter().map(variant)));
        }
        let is_input = |piece: &Piece| {
            self.has_inputs(piece.origin)
                || piece.literal().is_some_and(|text| text.trim_ascii().is_empty())
        };
        let origin = match text.pieces().iter().all(is_input) {
            true => text
                .pieces()
                .iter()
                .fold(Origin::NONE, |joint, piece| self.either(joint, piece.origin)),
            false => Origin::NONE,
        };
        Ok(Value::from(text).with_origin(origin.mixed()))
    }

    /// Each set of pieces that are there together, unless there are many.
    fn lines<'t>(&self, all: &'t [Piece]) -> Option<Vec<(Cond, Vec<&'t Piece>)>> {
        let mut lines = vec![(Cond::TRUE, Vec::new())];
        for piece in all {
            let mut lacking = Vec::new();
            for (when, pieces) in &mut lines {
                let scope = *when & self.context;
                if !scope.intersects(piece.when) {
                    continue;
                }
                if !scope.implies(piece.when) {
                    lacking.push((*when - piece.when, pieces.clone()));
                    *when &= piece.when;
                }
                pieces.push(piece);
            }
            lines.append(&mut lacking);
            if lines.len() > self.eager_limit().variants {
                return None;
            }
        }
        Some(lines)
    }

    /// The pieces, printed one after the other.
    fn traced_line(&self, pieces: &[&Piece]) -> Value {
        let part = |piece: &&Piece| {
            let part = Value::from(piece.literal().cloned().unwrap_or_default());
            let origin = self.derive("printed", &[part.clone().with_origin(piece.origin)]);
            part.with_origin(origin)
        };
        match &pieces.iter().map(part).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            parts => {
                let bytes =
                    parts.iter().filter_map(Value::as_str).flat_map(|it| it.iter().copied());
                Value::from(Str::from(bytes.collect::<Vec<u8>>()))
                    .with_origin(self.derive("print", parts))
            }
        }
    }

    /// What a template writes, as a value.
    pub(super) fn written(
        &mut self,
        action: impl FnOnce(&mut Self) -> RunResult<Vec<Piece>>,
    ) -> RunResult<Value> {
        let outer = take(&mut self.has_repeated);
        let pieces = action(self);
        let has_repeated = replace(&mut self.has_repeated, outer);
        let text = self.string(pieces?)?;
        let is_empty = |case: &Value| case.as_str().is_some_and(|text| text.is_empty());
        Ok(text.map_alternatives(|case| {
            (has_repeated && !is_empty(case)).then(|| self.accumulated(case.clone()))
        }))
    }

    pub(super) fn finish_file(&self, mut pieces: Vec<Piece>) -> Text {
        pieces.retain(|piece| {
            piece.literal().is_none_or(|text| !text.is_empty()) || !piece.origin.is_some()
        });
        // Readers take the first origin on a line for the input that the line prints.
        let keeps_chance = self.include_policy.as_ref().is_some_and(|it| it.traces_chance);
        let is_kept = |origin| self.has_inputs(origin) || keeps_chance && self.varies(origin);
        for piece in pieces.iter_mut().filter(|it| it.origin.is_some() && !is_kept(it.origin)) {
            piece.origin = Origin::NONE;
        }
        let pieces = match pieces.first().filter(|_| !self.positions).cloned() {
            Some(first) => {
                vec![first.with_literal(Text::from(pieces).uniform(Cond::TRUE).unwrap_or_default())]
            }
            None => pieces,
        };
        without_no_value(pieces).into()
    }
}

/// Helm deletes Go's marker for nil from each file and from each result of `tpl`.
pub(super) fn without_no_value(mut pieces: Vec<Piece>) -> Vec<Piece> {
    static MARKER: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(NO_VALUE));
    for piece in &mut pieces {
        let Some(text) = piece.literal().filter(|text| MARKER.find(text).is_some()) else {
            continue;
        };
        let (mut kept, mut from) = (Vec::with_capacity(text.len()), 0);
        for at in MARKER.find_iter(text) {
            kept.extend_from_slice(&text[from..at]);
            from = at + NO_VALUE.len();
        }
        kept.extend_from_slice(&text[from..]);
        *piece = piece.with_literal(kept.into());
    }
    pieces
}
