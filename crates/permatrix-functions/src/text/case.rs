//! Letter case and naming styles.

use super::runes;
use super::unicode::{is_letter, is_lower, is_punctuation, is_upper, to_lower, to_title, to_upper};

table!(functions {
    "upper" => upper(Str);
    "lower" => lower(Str);
    "title" => title(Str);
    "untitle" => untitle(Str);
    "swapcase" => swap_case(Str);
    "camelcase" => camel_case(Str);
    "snakecase" => snake_case(Str);
    "kebabcase" => kebab_case(Str);
});

fn upper(text: &[u8]) -> String {
    runes(text).map(to_upper).collect()
}

fn lower(text: &[u8]) -> String {
    runes(text).map(to_lower).collect()
}

/// Changes each character, knowing the one before it.
fn map_pairs(text: &[u8], change: impl Fn(char, char) -> char) -> String {
    let mut previous = ' ';
    runes(text).map(|current| change(std::mem::replace(&mut previous, current), current)).collect()
}

fn title(text: &[u8]) -> String {
    let separates = |c: char| c.is_whitespace() || c.is_ascii() && !c.is_alphanumeric() && c != '_';
    map_pairs(text, |previous, c| if separates(previous) { to_title(c) } else { c })
}

fn untitle(text: &[u8]) -> String {
    map_pairs(text, |previous, c| if previous.is_whitespace() { to_lower(c) } else { c })
}

fn swap_case(text: &[u8]) -> String {
    map_pairs(text, |previous, c| match (is_lower(c), previous.is_whitespace()) {
        (true, true) => to_title(c),
        (true, false) => to_upper(c),
        (false, _) => to_lower(c),
    })
}

fn is_connector(character: char) -> bool {
    matches!(character, '-' | '_') || character.is_whitespace()
}

/// Drops one connector before each word but the first, and lowers the capitals that follow a word's first.
fn camel_case(text: &[u8]) -> String {
    let mut out = String::new();
    let (mut started, mut in_word, mut in_capitals) = (false, false, false);
    for character in runes(text) {
        if is_connector(character) {
            in_word = false;
            out.push(character);
        } else if in_word {
            in_capitals &= is_upper(character);
            out.push(if in_capitals { to_lower(character) } else { character });
        } else {
            if started {
                out.pop();
            }
            (started, in_word, in_capitals) = (true, true, is_upper(character));
            out.push(to_upper(character));
        }
    }
    if !started {
        // Sprig repeats the last character of a text without words.
        out.extend(out.chars().next_back());
    }
    out
}

fn snake_case(text: &[u8]) -> String {
    join_words(text, '_')
}

fn kebab_case(text: &[u8]) -> String {
    join_words(text, '-')
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Connector,
    Punctuation,
    Upper,
    Lower,
    Number,
    Other,
}

fn class(character: char) -> Class {
    let ideograph = matches!(character, '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}');
    match character {
        _ if is_connector(character) => Class::Connector,
        _ if is_punctuation(character) => Class::Punctuation,
        _ if is_upper(character) => Class::Upper,
        _ if is_letter(character) && !ideograph => Class::Lower,
        _ if character.is_numeric() => Class::Number,
        _ => Class::Other,
    }
}

fn words(mut text: &[char]) -> Vec<(Class, &[char])> {
    let mut words = Vec::new();
    while let Some(&first) = text.first() {
        let run = |from: usize, of: Class| {
            from + text[from..].iter().take_while(|&&c| class(c) == of).count()
        };
        let length = match (class(first), run(0, class(first))) {
            (Class::Punctuation, _) => text.iter().take_while(|&&c| is_punctuation(c)).count(),
            (Class::Upper, 1) => run(1, Class::Lower),
            // The last capital of `HTTPServer` starts the next word.
            (Class::Upper, length) if run(length, Class::Lower) > length => length - 1,
            (_, length) => length,
        };
        words.push((class(first), &text[..length]));
        text = &text[length..];
    }
    words
}

/// A number stays with the word before it (`s3_bucket`), unless lower case follows it (`http_2xx`).
fn join_words(text: &[u8], connector: char) -> String {
    use Class::{Connector, Lower, Number, Punctuation};
    let characters: Vec<char> = runes(text).collect();
    let words = words(&characters);
    let mut out = String::new();
    let (mut previous, mut after_number) = (Connector, false);
    for (position, &(class, word)) in words.iter().enumerate() {
        let separate = match (previous, class) {
            (Connector | Punctuation, _) | (_, Connector | Punctuation) => false,
            (_, Lower | Number) if after_number => false,
            (_, Number) => words.get(position + 1).is_some_and(|next| next.0 == Lower),
            _ => true,
        };
        out.extend(separate.then_some(connector));
        out.extend(word.iter().map(|&c| match class {
            Connector => connector,
            Class::Upper => to_lower(c),
            _ => c,
        }));
        (previous, after_number) = (class, class == Number || after_number && class == Lower);
    }
    out
}
