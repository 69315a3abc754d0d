//! Breaks prose and shell commands into lines of a given width.

use tabled::grid::util::string::{get_char_width, get_text_width};

use super::shell::quoted;

/// A command is not squeezed below this.
const MIN_ROOM: usize = 12;
/// What ` \` takes.
const CONTINUATION: usize = 2;

/// The longest start of the text that fits, but at least one character, and the rest.
fn split_to_fit(text: &str, room: usize) -> (&str, &str) {
    let mut width = 0;
    let end = text.char_indices().find(|(at, character)| {
        width += get_char_width(*character);
        width > room && *at > 0
    });
    end.and_then(|(at, _)| text.split_at_checked(at)).unwrap_or((text, ""))
}

/// Lines of at most `room` columns, of which all but the first start with `hang` spaces. They end
/// at a space, unless a word is longer than a line.
pub fn prose(text: &str, room: usize, hang: usize) -> Vec<String> {
    let (mut lines, mut left) = (Vec::new(), text);
    while !left.is_empty() {
        let margin = if lines.is_empty() { 0 } else { hang.min(room / 2) };
        let (mut line, mut rest) = split_to_fit(left, room - margin);
        let last_space = line.rfind(' ').and_then(|at| left.split_at_checked(at));
        if !rest.is_empty() && !rest.starts_with(' ') {
            (line, rest) = last_space.filter(|it| !it.0.trim().is_empty()).unwrap_or((line, rest));
        }
        lines.push(" ".repeat(margin) + line.trim_end());
        left = rest.trim_start();
    }
    lines
}

/// Lines that a shell reads back as these arguments, for a place `margin` columns from the left.
/// All but the first come with their margin, since a broken word must go on without one.
pub fn command(arguments: &[String], margin: usize, width: usize) -> Vec<String> {
    let room = width.saturating_sub(margin + CONTINUATION).max(MIN_ROOM);
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    for (index, argument) in arguments.iter().enumerate() {
        let width_of = |argument: &String| get_text_width(&quoted(argument));
        // A flag stays with its value.
        let value = arguments.get(index + 1).filter(|_| argument.starts_with("--"));
        let needed = width_of(argument) + value.map_or(0, |value| 1 + width_of(value));
        if used > 0 && used + 1 + needed > room {
            lines.push(std::mem::replace(&mut line, " ".repeat(margin)) + " \\");
            used = 0;
        }
        for (number, piece) in pieces(argument, room).into_iter().enumerate() {
            if number > 0 {
                lines.push(std::mem::take(&mut line) + "\\");
                used = 0;
            } else if used > 0 {
                line.push(' ');
                used += 1;
            }
            used += get_text_width(&piece);
            line.push_str(&piece);
        }
    }
    lines.push(line);
    lines
}

/// An argument in parts that fit. Each is quoted by itself, as a backslash ends no line within quotes.
fn pieces(argument: &str, room: usize) -> Vec<String> {
    let (mut pieces, mut left) = (Vec::new(), argument);
    loop {
        let splits = (1..=room).rev().map(|length| split_to_fit(left, length));
        let mut fitting = splits.filter(|(piece, _)| get_text_width(&quoted(piece)) <= room);
        let (piece, rest) = fitting.next().unwrap_or((left, ""));
        pieces.push(quoted(piece));
        left = rest;
        if left.is_empty() {
            return pieces;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_breaks_at_spaces_and_hangs() {
        assert_eq!(prose("when one and two and three", 16, 2), ["when one and two", "  and three"]);
        assert_eq!(prose(&"é".repeat(20), 12, 0), ["é".repeat(12), "é".repeat(8)]);
    }

    #[test]
    fn a_broken_command_keeps_its_arguments() {
        let arguments = ["--set", "a=1", "--set", "b={one,two,it's,four,five,six,seven}"];
        let lines = command(&arguments.map(String::from), 4, 24);
        let expected = [
            r"--set a=1 \",
            r"    --set \",
            r"    'b={one,two,it'\",
            r"''\''s,four,five,'\",
            r"'six,seven}'",
        ];
        assert_eq!(lines, expected);
    }
}
