//! Pins what every command prints in every format.
//!
//! After a change that is meant to alter a report, run the tests with `INSTA_UPDATE=always`, and read
//! the diff of `outputs/`.

mod calls;
mod workspace;

use crate::support::{commands, permatrix};
use calls::CALLS;

/// The words of each pinned call of a command, apart from its help.
fn pinned_calls(command: &str) -> Vec<Vec<&'static str>> {
    let calls = CALLS.iter().map(|call| Vec::from_iter(call.split(' ')));
    calls.filter(|words| words[0] == command && words[1] != "--help").collect()
}

/// The default of a flag and its possible values, if the help lists the flag.
fn choices(help: &str, flag: &str) -> Option<(String, Vec<String>)> {
    let help = Vec::from_iter(help.split_whitespace()).join(" ");
    let (_, entry) = help.split_once(&format!("{flag} <"))?;
    let bracket = |start| entry.split_once(start).unwrap().1.split_once(']').unwrap().0;
    let values = bracket("[possible values: ").split(", ").map(str::to_owned).collect();
    Some((bracket("[default: ").to_owned(), values))
}

#[test]
fn every_command_and_its_help_have_a_snapshot() {
    for command in commands() {
        assert!(!pinned_calls(&command).is_empty(), "{command} has no snapshot");
        let help = format!("{command} --help");
        assert!(CALLS.contains(&help.as_str()), "{help} has no snapshot");
    }
}

#[test]
fn every_format_and_view_has_a_snapshot() {
    for flag in ["--format", "--by"] {
        let mut is_listed = false;
        for command in commands() {
            let help = permatrix(&[&command, "-h"]).success();
            let Some((default, values)) = choices(&help, flag) else { continue };
            is_listed = true;
            let pinned = Vec::from_iter(pinned_calls(&command).into_iter().map(|words| {
                words.into_iter().skip_while(|word| *word != flag).nth(1).unwrap_or(&default)
            }));
            for value in values {
                assert!(pinned.contains(&&*value), "{command} {flag} {value} has no snapshot");
            }
        }
        assert!(is_listed, "no help lists {flag}");
    }
}
