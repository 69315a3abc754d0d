//! The patterns of `.helmignore` and `--show-only`.

/// A path pattern in the dialect of Go's `filepath.Match`.
pub(crate) struct Pattern(glob::Pattern);

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Result<Pattern, String> {
        let mut translated = String::with_capacity(pattern.len());
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => {
                    let escaped = characters.next().ok_or("the pattern ends in a backslash")?;
                    translated += &glob::Pattern::escape(&escaped.to_string());
                }
                '^' if translated.ends_with('[') => translated.push('!'),
                '*' if translated.ends_with('*') => {}
                _ => translated.push(character),
            }
        }
        glob::Pattern::new(&translated)
            .map(Pattern)
            .map_err(|error| format!("malformed pattern {pattern:?}: {}", error.msg))
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let options =
            glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        self.0.matches_with(path, options)
    }
}
