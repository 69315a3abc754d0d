//! The marked part of a README. Everything else stays as it is, byte for byte.

use std::ops::Range;

const START: &str = "<!-- permatrix:start -->";
const END: &str = "<!-- permatrix:end -->";
const HEADING: &str = "## Permissions";

/// `old` with `table` between its markers. Without any, they are added at the end.
/// An error has its line.
pub fn with_table(old: &[u8], table: &str) -> Result<Vec<u8>, (usize, String)> {
    if let Some(line) = lines(old).position(|line| line.contains(&0)) {
        return Err((line + 1, "has a NUL byte; save it as UTF-8".into()));
    }
    let is_crlf = lines(old).next().is_some_and(|line| line.ends_with(b"\r\n"));
    let (range, text) = match marked(old)? {
        Some(range) => (range, format!("\n{table}\n")),
        None => {
            let gap = match old.last() {
                None => "",
                Some(b'\n') => "\n",
                Some(_) => "\n\n",
            };
            (old.len()..old.len(), format!("{gap}{HEADING}\n\n{START}\n\n{table}\n{END}\n"))
        }
    };
    let text = if is_crlf { text.replace('\n', "\r\n") } else { text };
    Ok([&old[..range.start], text.as_bytes(), &old[range.end..]].concat())
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// The lines between the markers. A marker in a fenced block is an example, and does not count.
fn marked(text: &[u8]) -> Result<Option<Range<usize>>, (usize, String)> {
    let (mut start, mut range, mut offset) = (None, None, 0);
    let mut fence: Option<(usize, &[u8])> = None;
    for (number, line) in (1..).zip(lines(text)) {
        let content = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        match fence {
            Some((_, open)) if fence_of(content) == Some(content) && content.starts_with(open) => {
                fence = None
            }
            Some(_) => {}
            None if content == START.as_bytes() => match start {
                None => start = Some((number, offset + line.len())),
                Some(_) => return Err((number, format!("a second {START}"))),
            },
            None if content == END.as_bytes() => match start.filter(|_| range.is_none()) {
                Some((_, from)) => range = Some(from..offset),
                None => return Err((number, format!("{END} has no {START} before it"))),
            },
            None => fence = fence_of(content).map(|open| (number, open)),
        }
        offset += line.len();
    }
    match (start, fence, range) {
        (.., Some(range)) => Ok(Some(range)),
        (_, Some((number, _)), _) => Err((number, "this fenced block is never closed".into())),
        (Some((number, _)), ..) => Err((number, format!("{START} has no {END} after it"))),
        _ => Ok(None),
    }
}

/// The backticks or tildes with which a line opens or closes a fenced block.
fn fence_of(line: &[u8]) -> Option<&[u8]> {
    let mark = *line.first().filter(|first| b"`~".contains(first))?;
    let (run, rest) = line.split_at(line.iter().take_while(|&&byte| byte == mark).count());
    (run.len() >= 3 && !rest.contains(&b'`')).then_some(run)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn updated(old: &str) -> Result<String, usize> {
        let new = with_table(old.replace("<S>", START).replace("<E>", END).as_bytes(), "T\n");
        let new = String::from_utf8(new.map_err(|(line, _)| line)?).unwrap();
        Ok(new.replace(START, "<S>").replace(END, "<E>"))
    }

    #[test]
    fn only_the_marked_lines_change() {
        let cases = [
            ("\u{feff}<S>\r\nold\r\n <E> \r\nend", "\u{feff}<S>\r\n\r\nT\r\n\r\n <E> \r\nend"),
            ("```md\n<S>\n```\n<S>\n<E>", "```md\n<S>\n```\n<S>\n\nT\n\n<E>"),
            ("text", "text\n\n## Permissions\n\n<S>\n\nT\n\n<E>\n"),
        ];
        for (old, new) in cases {
            assert_eq!(updated(old).as_deref(), Ok(new));
            assert_eq!(updated(new).as_deref(), Ok(new));
        }
    }

    #[test]
    fn markers_that_do_not_pair_up_are_refused_with_their_line() {
        let cases =
            [("a\n<S>\n", 2), ("<E>\n<S>\n", 1), ("<S>\n<E>\n<S>\n<E>\n", 3), ("a\n```\n", 2)];
        for (old, line) in cases {
            assert_eq!(updated(old), Err(line), "{old}");
        }
    }
}
