//! The text of plain, quoted and block scalars.

use std::borrow::Cow;

use super::cursor::Cursor;

/// A plain scalar, as far as it is on this line.
pub(super) fn plain<'a>(cursor: &mut Cursor<'a>, in_flow: bool) -> Option<&'a str> {
    let is_indicator = b"?:,[]{}#&*!|>'\"%@`".contains(&cursor.peek()?);
    if is_indicator || cursor.is_at_dash() || cursor.is_at_marker() {
        return None;
    }
    words(cursor, in_flow)
}

fn words<'a>(cursor: &mut Cursor<'a>, in_flow: bool) -> Option<&'a str> {
    let (bytes, mut end) = (cursor.rest().as_bytes(), 0);
    for (index, byte) in bytes.iter().enumerate() {
        match byte {
            b' ' => {}
            b'\n' => break,
            b'\t' => return None,
            b'#' if index > end => break,
            b':' if matches!(bytes.get(index + 1), None | Some(b' ' | b'\n')) => break,
            b',' | b'[' | b']' | b'{' | b'}' | b'?' if in_flow => break,
            _ => end = index + 1,
        }
    }
    (end > 0).then(|| cursor.advance(end))
}

/// A plain scalar with its further lines, which are indented by `floor` or more.
pub(super) fn plain_lines<'a>(cursor: &mut Cursor<'a>, floor: usize) -> Option<Cow<'a, str>> {
    let mut text = Cow::Borrowed(plain(cursor, false)?);
    loop {
        let mut ahead = *cursor;
        let breaks = ahead.skip_breaks();
        if breaks == 0 || ahead.indent() < Some(floor) || ahead.peek() == Some(b'#') {
            return Some(text);
        }
        fold(text.to_mut(), breaks);
        text.to_mut().push_str(words(&mut ahead, false)?);
        *cursor = ahead;
    }
}

/// One line break reads as a space; of several, the first is dropped.
fn fold(text: &mut String, breaks: usize) {
    match breaks {
        1 => text.push(' '),
        _ => text.extend(std::iter::repeat_n('\n', breaks - 1)),
    }
}

pub(super) fn quoted<'a>(cursor: &mut Cursor<'a>) -> Option<Cow<'a, str>> {
    let quote = cursor.advance(1).as_bytes()[0];
    let escape = if quote == b'"' { b'\\' } else { quote };
    let mut text = Cow::Borrowed("");
    loop {
        let run = cursor.advance(memchr::memchr3(quote, escape, b'\n', cursor.rest().as_bytes())?);
        match *cursor.rest().as_bytes() {
            [b'\n', ..] => {
                text += run.trim_end_matches([' ', '\t']);
                fold(text.to_mut(), breaks_in_quotes(cursor)?);
            }
            [b'\\', b'\n', ..] => {
                text += run;
                cursor.advance(1);
                text.to_mut().extend(std::iter::repeat_n('\n', breaks_in_quotes(cursor)? - 1));
            }
            [b'\'', b'\'', ..] | [b'\\', b'"' | b'\\' | b' ' | b'n' | b't', ..] => {
                text += run;
                text += match &cursor.advance(2)[1..] {
                    "n" => "\n",
                    "t" => "\t",
                    itself => itself,
                };
            }
            _ => return cursor.eat(quote).then(|| text + run),
        }
    }
}

fn breaks_in_quotes(cursor: &mut Cursor) -> Option<usize> {
    let breaks = cursor.skip_breaks();
    (!cursor.is_at_marker() && cursor.peek() != Some(b'\t')).then_some(breaks)
}

/// A `|` or `>` scalar without an indentation indicator. The cursor ends in the indent of the next line.
pub(super) fn block(cursor: &mut Cursor, floor: usize) -> Option<String> {
    let folds = cursor.advance(1) == ">";
    let strips = cursor.eat(b'-');
    let keeps = !strips && cursor.eat(b'+');
    if !(cursor.skip_to_line_end() && cursor.eat(b'\n')) {
        return None;
    }
    let leading = &cursor.rest()[..cursor.rest().find(|c| c != ' ' && c != '\n')?];
    if cursor.rest()[leading.len()..].starts_with('\t') {
        return None;
    }
    let indent = leading.split('\n').map(str::len).fold(floor, usize::max);
    let (mut text, mut breaks, mut was_flush) = (String::new(), 0, false);
    loop {
        cursor.advance(cursor.spaces().min(indent));
        if cursor.eat(b'\n') {
            breaks += 1;
        } else if cursor.indent() == Some(indent) {
            let is_flush = !matches!(cursor.peek(), Some(b' ' | b'\t'));
            if folds && was_flush && is_flush {
                fold(&mut text, breaks);
            } else {
                text.extend(std::iter::repeat_n('\n', breaks));
            }
            text.push_str(cursor.rest_of_line());
            (breaks, was_flush) = (usize::from(cursor.eat(b'\n')), is_flush);
        } else {
            let clipped = usize::from(!strips && !text.is_empty());
            text.extend(std::iter::repeat_n(
                '\n',
                if keeps { breaks } else { breaks.min(clipped) },
            ));
            return Some(text);
        }
    }
}
