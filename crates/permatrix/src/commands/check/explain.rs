//! `--explain`

use permatrix_analysis::check::{rule, rules};

use crate::error::Result;
use crate::output::{self, Terminal, Tone};

pub fn print(id: Option<&str>) -> Result<()> {
    let mut terminal = Terminal::for_stdout();
    match id.map(rule).transpose()? {
        Some(rule) => {
            terminal.line(Tone::Strong.on(format!("{}: {}", rule.id, rule.summary)));
            terminal.gap();
            terminal.line(Tone::Plain.on(rule.explanation));
            terminal.gap();
            terminal.line(Tone::Plain.on(format!("Fix: {}", rule.fix)));
        }
        None => {
            let rows = rules().map(|it| vec![Tone::Strong.on(it.id), Tone::Plain.on(it.summary)]);
            terminal.table(&[], rows);
        }
    }
    output::print(terminal.finish())
}
