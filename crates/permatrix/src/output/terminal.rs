//! Lines and tables for a terminal. All text that goes in is made harmless.

use std::env;
use std::io::{self, IsTerminal};

use tabled::builder::Builder;
use tabled::grid::util::string::get_text_width;
use tabled::settings::{Padding, Style};

use super::harmless::harmless;
use super::shell::shell_line;
use super::wrap;

/// The width where no terminal states one.
const PIPE_WIDTH: usize = 160;
/// How far a wrapped line stands in, where it could otherwise pass for a line of its own.
const HANG: usize = 6;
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
    /// Arguments that follow the text. They are broken only in ways that a shell undoes.
    command: Vec<String>,
    /// What follows the arguments.
    remark: String,
}

/// A report being put together for standard output.
pub struct Terminal {
    width: usize,
    color: bool,
    indent: usize,
    text: String,
}

impl Tone {
    pub fn on(self, text: impl AsRef<str>) -> Cell {
        Cell {
            text: harmless(text.as_ref()),
            tone: self,
            command: Vec::new(),
            remark: String::new(),
        }
    }
}

impl Cell {
    pub fn with_command(self, arguments: &[String]) -> Cell {
        Cell { command: arguments.to_vec(), ..self }
    }

    pub fn with_remark(self, remark: &str) -> Cell {
        Cell { remark: harmless(remark), ..self }
    }

    /// All of it on one line.
    fn whole(&self) -> String {
        let mut whole = self.text.clone();
        for part in [&shell_line(&self.command), &self.remark] {
            whole.extend((!whole.is_empty() && !part.is_empty()).then_some(' '));
            whole.push_str(part);
        }
        whole
    }
}

impl Terminal {
    /// `COLUMNS` overrides the width.
    pub fn for_stdout() -> Terminal {
        let stated = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = || terminal_size::terminal_size_of(io::stdout()).map(|size| size.0.0.into());
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let capable = io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|t| t != "dumb");
        Terminal {
            width: stated.filter(|&width| width > 0).or_else(measured).unwrap_or(PIPE_WIDTH),
            color: !is_set("NO_COLOR") && (capable || is_set("CLICOLOR_FORCE")),
            indent: 0,
            text: String::new(),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// A line of prose, wrapped to the width.
    pub fn line(&mut self, line: Cell) {
        self.labelled("", &line, self.indent, 0);
    }

    /// A line among indented ones. Where it wraps, the rest stands further right than any of them.
    pub fn branch(&mut self, line: Cell) {
        self.labelled("", &line, self.indent, HANG);
    }

    /// Indented values, each behind its label.
    pub fn fields(&mut self, fields: impl IntoIterator<Item = (impl AsRef<str>, Cell)>) {
        let fields: Vec<_> = fields.into_iter().map(|it| (harmless(it.0.as_ref()), it.1)).collect();
        let width = fields.iter().map(|(label, _)| get_text_width(label)).max().unwrap_or(0) + GAP;
        for (label, value) in fields {
            self.labelled(&format!("{label:width$}"), &value, self.indent + INDENT, 0);
        }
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
        self.lay_out(&rows);
    }

    /// A table whose cells can be long. If it does not fit, its commands move beneath it. If it is
    /// still cramped, each row becomes a list of fields.
    pub fn wide_table(&mut self, header: &[&str], rows: Vec<Vec<Cell>>) {
        let titles: Vec<Cell> = header.iter().map(|title| Tone::Faint.on(title)).collect();
        let mut table = [vec![titles], rows.clone()].concat();
        let room = self.room(header.len());
        if widest(&table, get_text_width).iter().sum::<usize>() <= room {
            return self.lay_out(&table);
        }
        let mut commands = indexmap::IndexSet::new();
        for cell in table.iter_mut().flatten().filter(|cell| !cell.command.is_empty()) {
            let (index, _) = commands.insert_full(std::mem::take(&mut cell.command));
            cell.text += &format!(" [{}]", index + 1);
        }
        if widest(&table, legible_width).iter().sum::<usize>() <= room {
            self.lay_out(&table);
            let note = |(at, it): (usize, &Vec<String>)| {
                (format!("[{}]", at + 1), Tone::Plain.on("").with_command(it))
            };
            return self.fields(commands.iter().enumerate().map(note));
        }
        let width = header.iter().map(|title| title.len()).max().unwrap_or(0);
        for (index, row) in rows.into_iter().enumerate() {
            self.text.extend((index > 0).then_some('\n'));
            let fields = header.iter().map(|title| format!("{title:width$}")).zip(row);
            self.fields(fields.filter(|(_, cell)| !cell.whole().is_empty()));
        }
    }

    /// Whatever `write` adds stands `steps` further right.
    pub fn indented(&mut self, steps: usize, write: impl FnOnce(&mut Terminal)) {
        self.indent += steps * INDENT;
        write(self);
        self.indent -= steps * INDENT;
    }

    /// Lines that keep their shape as far as the width allows.
    pub fn verbatim(&mut self, text: &str) {
        for line in text.lines() {
            // Where a line starts with a gutter or a sign, its rest must not.
            self.labelled("", &Tone::Plain.on(line), self.indent, HANG);
        }
    }

    /// What another terminal has finished.
    pub fn append(&mut self, finished: &str) {
        self.text += finished;
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// A cell on as many lines as it needs, all to the right of the label.
    fn labelled(&mut self, label: &str, cell: &Cell, indent: usize, hang: usize) {
        let margin = indent + get_text_width(label);
        let (room, whole) = (self.width.saturating_sub(margin), cell.whole());
        let prose = |text: &str| wrap::prose(text, room.max(NARROWEST), hang);
        // Each line with its margin. A command's later lines bring their own.
        let mut lines = Vec::new();
        if get_text_width(&whole) <= room {
            lines.push((margin, whole));
        } else if cell.command.is_empty() {
            lines.extend(prose(&whole).into_iter().map(|line| (margin, line)));
        } else {
            let command = wrap::command(&cell.command, margin, self.width).into_iter();
            lines.extend(prose(&cell.text).into_iter().map(|line| (margin, line)));
            lines.extend([margin].into_iter().chain(std::iter::repeat(0)).zip(command));
            lines.extend(prose(cell.remark.trim()).into_iter().map(|line| (margin, line)));
        }
        for (index, (margin, line)) in lines.into_iter().enumerate() {
            let line = self.paint(cell.tone, &line);
            match index {
                0 => self.push(&(self.paint(Tone::Faint, label) + &line), indent),
                _ => self.push(&line, margin),
            }
        }
    }

    /// What the cells of a table have between them.
    fn room(&self, columns: usize) -> usize {
        self.width.saturating_sub(self.indent + INDENT + GAP * columns.saturating_sub(1))
    }

    fn lay_out(&mut self, rows: &[Vec<Cell>]) {
        if rows.is_empty() {
            return;
        }
        let natural = widest(rows, get_text_width);
        let widths = fit(rows, &natural, self.room(natural.len()));
        let wrapped = |(cell, width): (&Cell, &usize)| {
            let lines = wrap::prose(&cell.whole(), *width, 0).into_iter();
            lines.map(|line| self.paint(cell.tone, &line)).collect::<Vec<_>>().join("\n")
        };
        let cells = rows.iter().map(|row| row.iter().zip(&widths).map(wrapped));
        let mut table = Builder::from_iter(cells).build();
        table.with(Style::empty()).with(Padding::new(0, GAP, 0, 0));
        table.to_string().lines().for_each(|line| self.push(line, self.indent + INDENT));
    }

    fn push(&mut self, line: &str, indent: usize) {
        // GitHub's runner obeys a line that starts with `::`, however it is indented.
        let line = match line.trim_start().starts_with("::") {
            true => &line.replacen("::", "\\::", 1),
            false => line,
        };
        self.text.extend([&" ".repeat(indent), line.trim_end(), "\n"]);
    }

    fn paint(&self, tone: Tone, text: &str) -> String {
        let code = match tone {
            _ if text.is_empty() => return String::new(),
            Tone::Strong if self.color => 1,
            Tone::Faint if self.color => 2,
            Tone::Bad if self.color => 31,
            Tone::Good if self.color => 32,
            _ => return text.to_owned(),
        };
        format!("\u{1b}[{code}m{text}\u{1b}[0m")
    }
}

/// The most that a cell of each column measures.
fn widest(rows: &[Vec<Cell>], measure: fn(&str) -> usize) -> Vec<usize> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = measure(&cell.whole()).max(*width);
        }
    }
    widths
}

fn longest_word(text: &str) -> usize {
    text.split(' ').map(get_text_width).max().unwrap_or(0)
}

/// What a cell needs to keep its words whole, on a few lines.
fn legible_width(text: &str) -> usize {
    const MAX_LINES: usize = 4;
    longest_word(text).max(get_text_width(text).div_ceil(MAX_LINES))
}

/// Column widths within `room`. Words are broken only when wrapping at spaces is not enough.
fn fit(rows: &[Vec<Cell>], natural: &[usize], room: usize) -> Vec<usize> {
    let mut widths: Vec<usize> = natural.iter().map(|it| room.max(NARROWEST).min(*it)).collect();
    for floors in [widest(rows, longest_word), vec![NARROWEST; natural.len()]] {
        while widths.iter().sum::<usize>() > room {
            let shrinkable =
                widths.iter_mut().zip(&floors).filter(|(width, floor)| **width > **floor);
            let Some((width, _)) = shrinkable.max_by_key(|(width, _)| **width) else { break };
            *width -= 1;
        }
    }
    widths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(width: usize, cells: &[&str]) -> String {
        let mut terminal = Terminal { width, color: false, indent: 0, text: String::new() };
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
