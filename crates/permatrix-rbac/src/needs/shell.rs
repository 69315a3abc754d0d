//! Cuts a shell script into its simple commands, and marks what only running it would tell.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

/// Stands for an expansion within quotes.
pub(super) const UNKNOWN_TEXT: char = '\u{fffc}';
/// Stands for one without, which can give any number of words.
pub(super) const UNKNOWN_WORDS: char = '\u{fffd}';
/// Leads the word that a redirection names.
const REDIRECTED: char = '\u{1}';
const KEYWORDS: [&str; 9] = ["!", "{", "do", "elif", "else", "if", "then", "until", "while"];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Command {
    /// Without quotes, redirections, and the keywords and assignments before the program.
    pub words: Vec<String>,
    pub here_document: Option<String>,
    /// The index of the command that is piped into it.
    pub piped_from: Option<usize>,
}

/// The script, or a substitution in it.
#[derive(Default)]
struct Frame {
    closer: Option<char>,
    /// It holds the items of an array, which are not run.
    is_data: bool,
    is_quoted: bool,
    subshells: usize,
    /// Of the command that is being read.
    text: String,
    delimiter: Option<String>,
    piped_from: Option<usize>,
}

struct Splitter<'s> {
    rest: Peekable<Chars<'s>>,
    frame: Frame,
    outer: Vec<Frame>,
    commands: Vec<Command>,
    /// The commands whose here-documents start on the next line, each with its delimiter.
    awaiting: Vec<(usize, String)>,
}

/// `None` if a quote, a substitution or a here-document has no end.
pub(super) fn commands(script: &str) -> Option<Vec<Command>> {
    let (frame, outer, commands, awaiting) = Default::default();
    let mut splitter =
        Splitter { rest: script.chars().peekable(), frame, outer, commands, awaiting };
    while let Some(next) = splitter.rest.next() {
        splitter.step(next)?;
    }
    splitter.end_command()?;
    splitter.outer.is_empty().then_some(splitter.commands)
}

impl Splitter<'_> {
    fn step(&mut self, next: char) -> Option<()> {
        match next {
            '\\' => match self.rest.next()? {
                '\n' => {}
                escaped => self.frame.text.extend([next, escaped]),
            },
            '$' => self.expansion()?,
            '`' if self.frame.closer == Some(next) => self.close()?,
            '`' => self.open('`', false),
            '"' => {
                self.frame.is_quoted ^= true;
                self.frame.text.push(next);
            }
            _ if self.frame.is_quoted => self.frame.text.push(next),
            '\'' => {
                let quoted = self.until('\'')?;
                self.frame.text += &format!("'{quoted}'");
            }
            '#' if self.frame.text.chars().last().is_none_or(char::is_whitespace) => {
                while self.rest.next_if(|it| *it != '\n').is_some() {}
            }
            '<' | '>' => self.redirection(next),
            '&' if self.rest.next_if_eq(&'>').is_some() => self.redirection('>'),
            '(' if self.frame.text.ends_with('=') => self.open(')', true),
            ')' if self.frame.subshells == 0 && self.frame.closer == Some(next) => self.close()?,
            '|' if self.rest.next_if_eq(&'|').is_none() => {
                self.end_command()?;
                self.frame.piped_from = self.commands.len().checked_sub(1);
            }
            '\n' | ';' | '&' | '|' | '(' | ')' => {
                self.end_command()?;
                match next {
                    '(' => self.frame.subshells += 1,
                    // A pattern of `case` has no opening one.
                    ')' => self.frame.subshells = self.frame.subshells.saturating_sub(1),
                    '\n' => self.here_documents()?,
                    _ => {}
                }
            }
            _ => self.frame.text.push(next),
        }
        Some(())
    }

    fn until(&mut self, end: char) -> Option<String> {
        let text = std::iter::from_fn(|| self.rest.next_if(|it| *it != end)).collect();
        self.rest.next().map(|_| text)
    }

    fn expansion(&mut self) -> Option<()> {
        let first = self.rest.next_if(|it| it.is_alphanumeric() || "({_@*#?$!".contains(*it));
        let mut is_array = first == Some('@');
        match first {
            Some('(') => {
                self.open(')', false);
                return Some(());
            }
            Some('{') => {
                let mut open = 1;
                while open > 0 {
                    let inner = self.until('}')?;
                    is_array |= inner.contains('@');
                    open = open + inner.matches('{').count() - 1;
                }
            }
            _ => while self.rest.next_if(|it| it.is_alphanumeric() || *it == '_').is_some() {},
        }
        match is_array {
            true => self.frame.text.push(UNKNOWN_WORDS),
            false => self.mark_unknown(),
        }
        Some(())
    }

    fn mark_unknown(&mut self) {
        self.frame.text.push(if self.frame.is_quoted { UNKNOWN_TEXT } else { UNKNOWN_WORDS });
    }

    fn open(&mut self, closer: char, is_data: bool) {
        self.mark_unknown();
        let inner = Frame { closer: Some(closer), is_data, ..Frame::default() };
        self.outer.push(std::mem::replace(&mut self.frame, inner));
    }

    fn close(&mut self) -> Option<()> {
        self.end_command()?;
        self.frame = self.outer.pop()?;
        Some(())
    }

    fn redirection(&mut self, first: char) {
        let more = std::iter::from_fn(|| self.rest.next_if(|it| "<>&|".contains(*it)));
        let operator = String::from_iter([first].into_iter().chain(more));
        if self.rest.next_if_eq(&'(').is_some() {
            return self.open(')', false);
        }
        let is_here = operator == "<<";
        self.rest.next_if(|it| is_here && *it == '-');
        while self.rest.next_if(|it| " \t".contains(*it)).is_some() {}
        if is_here {
            let word = std::iter::from_fn(|| {
                self.rest.next_if(|it| !it.is_whitespace() && !";|&<>)".contains(*it))
            });
            self.frame.delimiter = Some(word.filter(|it| !"'\"\\".contains(*it)).collect());
            return;
        }
        let text = &mut self.frame.text;
        let without_descriptor = text.trim_end_matches(|it: char| it.is_ascii_digit());
        if without_descriptor.ends_with(' ') {
            text.truncate(without_descriptor.len());
        }
        text.extend([' ', REDIRECTED]);
    }

    fn end_command(&mut self) -> Option<()> {
        let mut words = shlex::split(&take(&mut self.frame.text))?;
        words.retain(|word| !word.starts_with(REDIRECTED));
        let lead = words
            .iter()
            .take_while(|it| KEYWORDS.contains(&it.as_str()) || it.contains('='))
            .count();
        words.drain(..lead);
        let delimiter = self.frame.delimiter.take();
        if words.is_empty() && delimiter.is_none() || self.frame.is_data {
            return Some(());
        }
        self.awaiting.extend(delimiter.map(|it| (self.commands.len(), it)));
        self.commands.push(Command {
            words,
            here_document: None,
            piped_from: self.frame.piped_from.take(),
        });
        Some(())
    }

    fn here_documents(&mut self) -> Option<()> {
        for (command, delimiter) in take(&mut self.awaiting) {
            let mut text = String::new();
            loop {
                self.rest.peek()?;
                let line = String::from_iter(self.rest.by_ref().take_while(|it| *it != '\n'));
                if line.trim() == delimiter {
                    break;
                }
                text.extend([&line, "\n"]);
            }
            self.commands[command].here_document = Some(text);
        }
        Some(())
    }
}
