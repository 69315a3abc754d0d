//! Arguments as one line that is safe to paste into a shell.

use super::harmless::harmless;

pub fn shell_line(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words: Vec<String> = arguments.into_iter().map(|word| quoted(word.as_ref())).collect();
    words.join(" ")
}

pub(super) fn quoted(word: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./=,:+@%".contains(&byte);
    // zsh expands a word that starts with `=`.
    if !word.is_empty() && !word.starts_with('=') && word.bytes().all(is_plain) {
        return word.to_owned();
    }
    if harmless(word) == word {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    // Only `$'...'` keeps a control character exact without printing it.
    let spelled = word.bytes().map(|byte| match is_plain(byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    });
    format!("$'{}'", spelled.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_quoted_only_where_they_need_it() {
        let line = shell_line(["--set", "a.b=1", "c={x,y}", "it's $(x)", "", "a\nb"]);
        assert_eq!(line, r"--set a.b=1 'c={x,y}' 'it'\''s $(x)' '' $'a\012b'");
    }
}
