//! Names the character that breaks a YAML file, where the parser only says that there is one.

use crate::error::{Error, Problem};
use crate::node::{Kind, Node};

/// The most characters of a line that are shown.
const MAX_SHOWN: usize = 100;
/// An odd space is taken for text, and the parser stumbles only on a later line.
const MAX_LINES_BACK: usize = 3;

/// How much of a line a message may show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    Line,
    /// The value may be a password.
    Key,
}

impl Node {
    /// An error at the first key that starts with an odd space. That is valid YAML, and never meant.
    pub fn check_indentation(&self) -> Result<(), Error> {
        let Kind::Mapping(entries) = &self.kind else {
            return self.items().into_iter().try_for_each(|(_, item)| item.check_indentation());
        };
        entries.iter().try_for_each(|entry| match entry.key.text().starts_with(is_odd_space) {
            true => Err(Error::new(entry.site.line, "it becomes part of a key")),
            false => entry.value.check_indentation(),
        })
    }
}

impl Error {
    /// The message, with the character to blame and its line if there is one. `text` is what was parsed.
    pub fn explain(&self, text: &[u8], quote: Quote) -> String {
        self.explain_stray(text, quote).unwrap_or_else(|| self.message.clone())
    }

    /// As [`Error::explain`], but only if a character is to blame.
    pub fn explain_stray(&self, text: &[u8], quote: Quote) -> Option<String> {
        let text = String::from_utf8_lossy(text);
        let lines =
            Vec::from_iter(text.trim_start_matches('\u{feff}').lines().take(self.line as usize));
        let mut nearest = lines.iter().rev().take(MAX_LINES_BACK).enumerate();
        let found = nearest.find_map(|(back, line)| {
            let stray = odd_space(line).or_else(|| self.refused(line).filter(|_| back == 0))?;
            Some((back, line, stray))
        });
        let (back, line, (at, cause)) = found.filter(|_| !self.is_limit)?;
        let place = match back {
            0 => String::new(),
            1 => " of the line before".to_owned(),
            _ => format!(", {back} lines before"),
        };
        let column = line[..at].chars().count() + 1;
        Some(format!(
            "{cause} (column {column}{place}; {})\n{}",
            self.message,
            shown(line, at, quote)
        ))
    }

    /// Where the parser met a character that it allows only within text, and what that is.
    fn refused(&self, line: &str) -> Option<(usize, String)> {
        if self.problem != Problem::Character {
            return None;
        }
        let start = line.len() - line.trim_start_matches(' ').len();
        if line[start..].starts_with("```") {
            return Some((start, "a Markdown fence (```) is no YAML; delete the line".into()));
        }
        let starts_token = |at: usize| {
            let before = line[..at].trim_end_matches(' ');
            before.is_empty() || before.ends_with([':', '-', ',', '[', '{'])
        };
        let (at, found) = line.match_indices(['\t', '@', '`', '%']).find(|(at, found)| {
            starts_token(*at) && !(*found == "\t" && line[..*at].trim_end().ends_with(':'))
        })?;
        Some(match found {
            "\t" => (at, "a tab cannot indent YAML; use spaces".into()),
            _ => {
                (at, format!("the character {found} cannot start a value; put the value in quotes"))
            }
        })
    }
}

/// A character that only looks like a space, where YAML needs a real one.
fn odd_space(line: &str) -> Option<(usize, String)> {
    let (at, found) = line.char_indices().find(|(_, it)| is_odd_space(*it))?;
    let before = line[..at].trim_start_matches([' ', '-']);
    let follows_key = before.strip_suffix(':').is_some_and(|key| !key.contains([':', '#']));
    let name = match found {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
        '\u{200b}' | '\u{feff}' => "a zero-width space",
        _ => "a Unicode space",
    };
    let cause = format!("{name} (U+{:04X}) is text to YAML; use a plain space", u32::from(found));
    (before.is_empty() || follows_key).then_some((at, cause))
}

fn is_odd_space(character: char) -> bool {
    character.is_whitespace() && !character.is_ascii()
        || matches!(character, '\u{200b}' | '\u{feff}')
}

/// With what cannot be seen spelt out. The stray character is at `at`.
fn shown(line: &str, at: usize, quote: Quote) -> String {
    let is_plain = |it: char| it.is_whitespace() || is_odd_space(it) || matches!(it, '-' | '`');
    let key = line.find(':').filter(|end| !line[..*end].contains(['"', '\'', '/', '=']));
    let lead = line.find(|it| !is_plain(it)).unwrap_or(line.len());
    let end = match quote {
        Quote::Key if !line.trim_start().starts_with("```") => key.map_or(lead, |colon| colon + 1),
        _ => line.len(),
    };
    let is_next = line.get(end..at).is_some_and(|between| between.trim().is_empty());
    let stray = line[at..].chars().next().filter(|_| is_next).map(|it| at + it.len_utf8());
    let kept = &line[..stray.unwrap_or(end)];
    let spelt = kept.chars().take(MAX_SHOWN).map(|character| match character {
        '\t' => "<TAB>".to_owned(),
        _ if is_odd_space(character) => format!("<U+{:04X}>", u32::from(character)),
        _ => character.to_string(),
    });
    let is_cut = kept.len() < line.len() || kept.chars().count() > MAX_SHOWN;
    spelt.chain(is_cut.then(|| "…".to_owned())).collect()
}
