//! Lines and tables for a terminal. All text that goes in is made harmless.

use std::env;
use std::io::{self, IsTerminal};

use tabled::builder::Builder;
use tabled::grid::util::string::get_text_width;
use tabled::settings::object::Columns;
use tabled::settings::{Padding, Style, Width};

const INDENT: usize = 2;
const GAP: usize = 2;
/// Columns are not squeezed below this, even if the table then overflows.
const NARROWEST: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Bad,
}

/// One line of harmless text. In a table it may wrap at its spaces.
#[derive(Clone, Debug)]
pub struct Cell {
    text: String,
    tone: Tone,
}

/// A report being put together for standard output.
pub struct Terminal {
    width: Option<usize>,
    color: bool,
    indent: usize,
    text: String,
}

/// One line of text from a chart, with whatever could steer a terminal or a CI runner, or hide
/// from the reader, spelled out.
pub fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let invisible = matches!(character,
            '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
            | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        if character.is_control() || invisible {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    // Runners obey `##[command]` anywhere in a line.
    safe.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
}

impl Tone {
    pub fn on(self, text: impl AsRef<str>) -> Cell {
        Cell { text: harmless(text.as_ref()), tone: self }
    }
}

impl Terminal {
    /// `COLUMNS` overrides the width, which is unlimited in a pipe.
    pub fn for_stdout() -> Terminal {
        let stated = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = || terminal_size::terminal_size_of(io::stdout()).map(|size| size.0.0.into());
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let capable = io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|t| t != "dumb");
        Terminal {
            width: stated.filter(|&width| width > 0).or_else(measured),
            color: !is_set("NO_COLOR") && (capable || is_set("CLICOLOR_FORCE")),
            indent: 0,
            text: String::new(),
        }
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    /// A line of prose, wrapped to the width.
    pub fn line(&mut self, line: Cell) {
        self.lay_out(&[vec![line]], 0);
    }

    /// An empty line, unless nothing precedes it.
    pub fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    /// An indented table without borders. `header` may be empty.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        let header: Vec<Cell> = header.iter().map(|title| Tone::Faint.on(title)).collect();
        let rows: Vec<_> = [header].into_iter().chain(rows).filter(|row| !row.is_empty()).collect();
        self.lay_out(&rows, INDENT);
    }

    /// Whatever `write` adds stands `steps` further right.
    pub fn indented(&mut self, steps: usize, write: impl FnOnce(&mut Terminal)) {
        self.indent += steps * INDENT;
        write(self);
        self.indent -= steps * INDENT;
    }

    /// Lines that must keep their shape, however wide they are.
    pub fn verbatim(&mut self, text: &str) {
        text.lines().for_each(|line| self.push(&harmless(line), self.indent));
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn lay_out(&mut self, rows: &[Vec<Cell>], indent: usize) {
        let indent = self.indent + indent;
        let painted = rows.iter().map(|row| row.iter().map(|cell| self.paint(cell)));
        let mut table = Builder::from_iter(painted).build();
        table.with(Style::empty()).with(Padding::new(0, GAP, 0, 0));
        if let Some(width) = self.width {
            let gaps = GAP * table.count_columns().saturating_sub(1);
            let widths = fit(rows, table.count_columns(), width.saturating_sub(indent + gaps));
            for (column, width) in widths.into_iter().enumerate() {
                table.modify(Columns::one(column), Width::wrap(width).keep_words(true));
            }
        }
        table.to_string().lines().for_each(|line| self.push(line, indent));
    }

    fn push(&mut self, line: &str, indent: usize) {
        // GitHub's runner obeys a line that starts with `::`, however it is indented.
        let line = match line.trim_start().starts_with("::") {
            true => &line.replacen("::", "\\::", 1),
            false => line,
        };
        self.text.extend([&" ".repeat(indent), line.trim_end(), "\n"]);
    }

    fn paint(&self, cell: &Cell) -> String {
        let code = match cell.tone {
            _ if cell.text.is_empty() => return String::new(),
            Tone::Strong if self.color => 1,
            Tone::Faint if self.color => 2,
            Tone::Bad if self.color => 31,
            Tone::Good if self.color => 32,
            _ => return cell.text.clone(),
        };
        format!("\u{1b}[{code}m{}\u{1b}[0m", cell.text)
    }
}

/// Column widths within `room`. Words are broken only when wrapping at spaces is not enough.
fn fit(rows: &[Vec<Cell>], columns: usize, room: usize) -> Vec<usize> {
    let widest = |measure: fn(&str) -> usize| -> Vec<usize> {
        let cells = |column| rows.iter().filter_map(move |row: &Vec<Cell>| row.get(column));
        let width = |column| cells(column).map(|cell: &Cell| measure(&cell.text)).max();
        (0..columns)
            .map(|column| width(column).unwrap_or(0).clamp(1, room.max(NARROWEST)))
            .collect()
    };
    let mut widths = widest(get_text_width);
    let words = widest(|text| text.split(' ').map(get_text_width).max().unwrap_or(0));
    for floors in [words, vec![NARROWEST; columns]] {
        while widths.iter().sum::<usize>() > room {
            let shrinkable = (0..columns).filter(|&column| widths[column] > floors[column]);
            let Some(column) = shrinkable.max_by_key(|&column| widths[column]) else { break };
            widths[column] -= 1;
        }
    }
    widths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(width: usize, cells: &[&str]) -> String {
        let mut terminal =
            Terminal { width: Some(width), color: false, indent: 0, text: String::new() };
        terminal.table(&[], [cells.iter().map(|text| Tone::Plain.on(text)).collect()]);
        terminal.finish()
    }

    #[test]
    fn a_table_wraps_at_spaces_before_it_breaks_words() {
        let cells = ["customresourcedefinitions", "get list watch"];
        assert_eq!(table(38, &cells), format!("  {}  get list\n{:29}watch\n", cells[0], ""));
        assert!(table(20, &cells).lines().all(|line| line.len() <= 20));
    }

    #[test]
    fn text_cannot_pass_for_a_command() {
        assert_eq!(
            table(80, &["::error::\u{1b}[2J\n##[x]"]),
            "  \\::error::\\u{1b}[2J\\n##\\[x]\n"
        );
    }
}
