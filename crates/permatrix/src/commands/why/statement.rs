//! The lines that both kinds of answer are made of.

use std::collections::BTreeMap;

use permatrix_analysis::analyze::WordedCondition;
use permatrix_analysis::why::TraceLine;
use permatrix_chart::FileTable;
use permatrix_explore::Reproduction;
use serde::Serialize;

use crate::output::{self, Terminal, Tone, shell_line};

/// In a terminal, further ways are named without an excerpt.
pub const MAX_EXCERPTS: usize = 6;
/// What an excerpt's line numbers and a note's number take.
const EXCERPT_MARGIN: usize = 14;

/// A labelled statement: `code` is a condition or flags, and `remark` follows it.
#[derive(Serialize)]
pub struct Statement {
    label: &'static str,
    code: String,
    remark: String,
    /// What `code` spells, if it is flags.
    #[serde(skip)]
    args: Vec<String>,
}

impl Statement {
    pub fn plain(label: &'static str, code: String) -> Statement {
        Statement { label, code, remark: String::new(), args: Vec::new() }
    }

    pub fn when(verdict: &WordedCondition) -> Statement {
        let default = if verdict.by_default { "on by default" } else { "off by default" };
        let remark = format!("[{default}]{}", if verdict.exact { "" } else { " [inexact]" });
        Statement { label: "when", code: verdict.when_text.clone(), remark, args: Vec::new() }
    }

    pub fn flags(label: &'static str, flags: &Reproduction) -> Statement {
        let (args, remark) = match flags {
            Reproduction::Replayed { args } if args.is_empty() => {
                (&[][..], "no flags needed".into())
            }
            Reproduction::Replayed { args } => (&args[..], String::new()),
            Reproduction::NeedsLookup { args, lookups } => {
                (&args[..], format!("# with {} in the cluster; not replayed", lookups.join(", ")))
            }
            Reproduction::Impossible => (&[][..], "no values do this".into()),
            Reproduction::NotFound => {
                (&[][..], "none of the flags tried did this in a render".into())
            }
        };
        Statement { label, code: shell_line(args), remark, args: args.to_vec() }
    }

    pub fn print(&self, terminal: &mut Terminal) {
        let value = match self.args.is_empty() {
            true => Tone::Plain.on(format!("{}  {}", self.code, self.remark).trim()),
            false => Tone::Plain.on("").with_command(&self.args).with_remark(&self.remark),
        };
        terminal.fields([(format!("{:8}", self.label), value)]);
    }
}

pub fn print_excerpts(sources: &FileTable, lines: &[TraceLine], terminal: &mut Terminal) {
    for steps in lines.chunk_by(|one, other| one.location.file == other.location.file) {
        let Some(first) = steps.first() else { continue };
        let room = terminal.width().saturating_sub(EXCERPT_MARGIN).max(EXCERPT_MARGIN);
        // A note that does not fit beside its line goes beneath the excerpt.
        let (mut notes, mut beneath) = (BTreeMap::new(), Vec::new());
        for step in steps {
            let mut note = step.note.clone();
            if step.text.len() + note.len() > room {
                note = format!("[{}]", beneath.len() + 1);
                beneath.push((note.clone(), Tone::Plain.on(&step.note)));
            }
            notes.insert(step.location.line, note);
        }
        let file = sources.get(first.file);
        terminal.verbatim(&output::annotated(&file.path, &file.text, &notes, room));
        terminal.fields(beneath);
    }
}
