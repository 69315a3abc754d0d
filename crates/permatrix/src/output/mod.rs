//! Reports go to standard output, and everything else to standard error.

mod caveats;
mod conditions;
mod excerpt;
mod file;
mod format;
mod harmless;
mod markup;
mod permissions;
mod progress;
mod shell;
mod terminal;
mod wrap;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use crate::error::{Error, Result};

pub use caveats::Caveat;
pub use conditions::{
    Brief, LONG_CONDITION, Relative, assignment, briefly, collisions_left_out, families,
};
pub use excerpt::annotated;
pub use file::{create_file, replace_file};
pub use format::{Format, Report, json, without_commands};
pub use harmless::harmless;
pub use markup::{markdown, xml};
pub use permissions::{Section, counted, heading, resource, sections};
pub use progress::{advance_progress, count_progress, end_progress, show_progress};
pub use shell::shell_line;
pub use terminal::{Cell, Terminal, Tone};
pub use wrap::prose;

/// Writes a report. A reader that has had enough is no fault, and leaves the exit status as it is.
pub fn print(report: impl AsRef<[u8]>) -> Result<()> {
    end_progress();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(report.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn note(message: impl Display) {
    diagnostic("note", &message.to_string());
}

pub fn warning(message: impl Display) {
    diagnostic("warning", &message.to_string());
}

pub fn error(error: &Error) {
    diagnostic("error", &error.to_string());
    if let Some(excerpt) = error.template().and_then(excerpt::of_failure) {
        let _ = writeln!(io::stderr(), "{excerpt}");
    }
}

/// Later lines stand behind a bar, so that none from a chart can pass for a command to a CI runner.
fn diagnostic(level: &str, message: &str) {
    end_progress();
    let lines: Vec<String> = message.lines().map(harmless).collect();
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "{level}: {}", lines.join("\n  | "));
}
