//! Sorts kubectl's arguments into operands and flags.

use super::conventions::{FOREIGN_FLAGS, SHORT_FLAGS, SHORT_FLAGS_OF_LOGS, SWITCHES, VALUED_FLAGS};

#[derive(Default)]
pub(super) struct Invocation<'w> {
    pub operands: Vec<&'w str>,
    flags: Vec<(&'w str, &'w str)>,
}

impl<'w> Invocation<'w> {
    /// `None` if a flag is not understood, or changes who asks.
    pub fn parse(arguments: &'w [String]) -> Option<Invocation<'w>> {
        let mut parsed = Invocation::default();
        let mut words = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            if let Some(flag) = word.strip_prefix("--") {
                parsed.flags.push(match flag.split_once('=') {
                    Some(pair) => pair,
                    None if SWITCHES.contains(&flag) => (flag, "true"),
                    None => (flag, words.next().filter(|_| VALUED_FLAGS.contains(&flag))?),
                });
            } else if let Some(letters) = word.strip_prefix('-') {
                parsed.add_short(letters, &mut words)?;
            } else {
                parsed.operands.push(word);
            }
        }
        parsed.flags.iter().all(|(flag, _)| !FOREIGN_FLAGS.contains(flag)).then_some(parsed)
    }

    /// `-it`, `-n apps`, `-napps` or `-n=apps`.
    fn add_short(
        &mut self,
        letters: &'w str,
        words: &mut impl Iterator<Item = &'w str>,
    ) -> Option<()> {
        let own = SHORT_FLAGS_OF_LOGS.iter().filter(|_| self.operands.first() == Some(&"logs"));
        let known = Vec::from_iter(own.chain(&SHORT_FLAGS));
        for (at, letter) in letters.char_indices() {
            let (_, flag) = known.iter().find(|it| it.0 == letter)?;
            let value = match &letters[at + 1..] {
                rest if rest.starts_with('=') => &rest[1..],
                _ if SWITCHES.contains(flag) => {
                    self.flags.push((flag, "true"));
                    continue;
                }
                "" => words.next()?,
                rest => rest,
            };
            self.flags.push((flag, value));
            break;
        }
        Some(())
    }

    pub fn flag(&self, name: &str) -> Option<&'w str> {
        self.flags.iter().rev().find(|(flag, _)| *flag == name).map(|(_, value)| *value)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.flag(name) == Some("true")
    }
}
