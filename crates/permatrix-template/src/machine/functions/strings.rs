//! String functions on guarded text. They keep each piece's condition and place.

use permatrix_value::{Body, Cond, Data, MAX_STRING, Piece, Str, Text, Undecided, Value};

use crate::guarded::{Call, VariantLimit};
use crate::machine::{Machine, RunResult};
use crate::probe::{InputUse, TypeHint};

fn has_text(value: &Value) -> bool {
    value
        .alternatives(Cond::TRUE)
        .any(|(_, case)| matches!(case.data, Data::Text(_) | Data::Lazy(_)))
}

fn is_string(value: &Value) -> bool {
    value.alternatives(Cond::TRUE).all(|(_, case)| match &case.data {
        Data::Lazy(lazy) => lazy.is_never_blank() || lazy.is_one_line(),
        other => matches!(other, Data::Str(_) | Data::Text(_)),
    })
}

/// Whether joining these is better done piece by piece than by enumeration.
fn is_involved(args: &[Value]) -> bool {
    let combinations = args
        .iter()
        .fold(1usize, |count, arg| count.saturating_mul(arg.alternatives(Cond::TRUE).count()));
    combinations > VariantLimit::EAGER.variants / 4 || args.iter().any(has_text)
}

impl Machine<'_> {
    fn concatenate(&mut self, parts: &[Value]) -> RunResult<Value> {
        let pieces = parts.iter().map(|part| self.pieces(part)).collect::<RunResult<Vec<_>>>()?;
        self.string(pieces.concat())
    }

    /// The pieces of a text, with those lazy ones worked out that could be blank at an end.
    fn trimmable(&mut self, value: &Value) -> RunResult<Option<Vec<Piece>>> {
        let mut pieces = Vec::new();
        for piece in self.pieces(value)? {
            match &piece.body {
                Body::Lazy { text, .. } if !text.is_never_blank() => {
                    match Text::from(vec![piece]).forced(self.context) {
                        Ok(forced) => pieces.extend(forced),
                        Err(_) => return Ok(None),
                    }
                }
                _ => pieces.push(piece),
            }
        }
        Ok(Some(pieces))
    }
}

pub(crate) fn indent(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let is_computed = |(_, width): (Cond, &Value)| machine.varies(width.origin);
    if machine.is_watched() && call.args[0].alternatives(machine.context).any(is_computed) {
        machine.give_up(&Undecided::new("the indentation is computed from values"));
    }
    let width = call.args[0].as_integer().and_then(|width| usize::try_from(width).ok());
    let Some(width) = width.filter(|&width| width < 1024 && has_text(&call.args[1])) else {
        return machine.call_on_variants(call);
    };
    let start = if call.function.name == "nindent" { "\n" } else { "" };
    let mut pieces = machine.pieces(&format!("{start}{:width$}", "").into())?;
    for piece in machine.pieces(&call.args[1])? {
        let lines = piece.literal().map_or(0, |text| memchr::memchr_iter(b'\n', text).count());
        if lines * width > MAX_STRING {
            return machine.call_on_variants(call);
        }
        machine.spend(0, lines * width)?;
        pieces.push(piece.indented(width));
    }
    machine.string(pieces)
}

/// Changes the pieces that come first in some configuration. `change` gives the new bytes and whether
/// the next piece counts as first again.
fn change_first(
    pieces: impl Iterator<Item = Piece>,
    change: impl Fn(&Str) -> (Str, bool),
) -> Vec<Piece> {
    let mut changed = Vec::new();
    let mut first = Cond::TRUE;
    for piece in pieces {
        let (text, goes_on) = match piece.literal().filter(|_| piece.when.intersects(first)) {
            Some(text) => change(text),
            None => {
                first -= piece.when;
                changed.push(piece);
                continue;
            }
        };
        if Some(&text) == piece.literal() {
            changed.push(piece.clone());
        } else {
            let lost_lines = piece
                .literal()
                .filter(|old| old.ends_with(&text) && matches!(piece.body, Body::Source(_)));
            let mut shortened =
                Piece { when: piece.when & first, ..piece.with_literal(text.clone()) };
            shortened.site.line +=
                lost_lines.map_or(0, |old| line_breaks(&old[..old.len() - text.len()]));
            changed.extend([shortened, piece.with_condition(piece.when - first)]);
        }
        if !goes_on {
            first -= piece.when;
        }
    }
    changed
}

fn line_breaks(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
}

fn change_last(pieces: Vec<Piece>, change: impl Fn(&Str) -> (Str, bool)) -> Vec<Piece> {
    change_first(pieces.into_iter().rev(), change).into_iter().rev().collect()
}

pub(crate) fn trim(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    if !has_text(&call.args[0]) {
        return machine.call_on_variants(call);
    }
    let Some(pieces) = machine.trimmable(&call.args[0])? else {
        return machine.call_on_variants(call);
    };
    let pieces = change_first(pieces.into_iter(), |text| {
        let blank = text
            .utf8_chunks()
            .next()
            .map_or(0, |chunk| chunk.valid().len() - chunk.valid().trim_start().len());
        (text.slice(blank..text.len()), blank == text.len())
    });
    let pieces = change_last(pieces, |text| {
        let last = text.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty());
        let blank = last.map_or(0, |chunk| chunk.valid().len() - chunk.valid().trim_end().len());
        (text.slice(0..text.len() - blank), blank == text.len())
    });
    machine.string(pieces)
}

/// `trimPrefix` and `trimSuffix` of one byte, which cannot span pieces.
pub(crate) fn trim_affix(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let (Some(&[byte]), Data::Text(text)) =
        (call.args[0].as_str().map(Str::as_bytes), &call.args[1].data)
    else {
        return machine.call_on_variants(call);
    };
    let Ok(pieces) = text.forced(machine.context) else { return machine.call_on_variants(call) };
    let pieces = match call.function.name {
        "trimPrefix" => change_first(pieces.into_iter(), |text| {
            (text.slice(usize::from(text.first() == Some(&byte))..text.len()), text.is_empty())
        }),
        _ => change_last(pieces, |text| {
            (text.slice(0..text.len() - usize::from(text.last() == Some(&byte))), text.is_empty())
        }),
    };
    machine.string(pieces)
}

pub(crate) fn print(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    match is_involved(call.args) && call.args.iter().all(is_string) {
        true => machine.concatenate(call.args),
        false => machine.call_on_variants(call),
    }
}

/// `printf` with only `%s` and `%v`, given strings.
pub(crate) fn printf(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let parts = || {
        let (format, args) = (call.args[0].as_str()?, &call.args[1..]);
        let mut segments = format.split(|&byte| byte == b'%');
        let mut parts = vec![Value::from(Str::from(segments.next()?))];
        for arg in args {
            let [b's' | b'v', literal @ ..] = segments.next().filter(|_| is_string(arg))? else {
                return None;
            };
            parts.extend([arg.clone(), Str::from(literal).into()]);
        }
        segments.next().is_none().then_some(parts)
    };
    match is_involved(call.args).then(parts).flatten() {
        Some(parts) => machine.concatenate(&parts),
        None => machine.call_on_variants(call),
    }
}

pub(crate) fn join(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    machine.hint(&call.args[1], TypeHint::List);
    machine.each(&call.args[1], &mut |machine, whole| {
        machine.notice(whole.origin, || InputUse::Iterated);
        let items = whole.as_list().map(|list| list.to_vec()).unwrap_or_default();
        // In a file that is not watched, a long line of optional items is better left unwritten.
        let is_one_line = call.args[0].as_str().is_none_or(|separator| !separator.contains(&b'\n'));
        if !machine.is_watched() && is_one_line
            || !is_involved(&items)
            || !items.iter().all(|item| is_string(&item.within(item.presence())))
        {
            return machine.call_on_variants(&call.with(&[call.args[0].clone(), whole.clone()]));
        }
        let (mut parts, mut earlier) = (Vec::new(), Cond::FALSE);
        for item in items {
            let present = item.presence();
            parts.push(Value::either(present & earlier, call.args[0].clone(), "".into()));
            parts.push(Value::either(present, item, "".into()));
            earlier |= present;
        }
        let joined = machine.concatenate(&parts)?;
        Ok(if machine.varies(whole.origin) { machine.accumulated(joined) } else { joined })
    })
}

/// A digest of varying text is seldom needed, and never cheap.
pub(crate) fn hash(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    if machine.probe.is_some() && !call.args[0].is_plain() {
        machine.postpone(call)
    } else {
        machine.call_on_variants(call)
    }
}
