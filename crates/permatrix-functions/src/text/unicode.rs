//! Go's character classes, and its case mappings, which turn one character into exactly one.

use unicode_general_category::GeneralCategory::*;
use unicode_general_category::get_general_category as category;

pub fn is_upper(character: char) -> bool {
    category(character) == UppercaseLetter
}

pub fn is_lower(character: char) -> bool {
    category(character) == LowercaseLetter
}

pub fn is_letter(character: char) -> bool {
    category(character).abbreviation().starts_with('L')
}

pub fn is_punctuation(character: char) -> bool {
    category(character).abbreviation().starts_with('P')
}

pub fn to_lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

pub fn to_upper(character: char) -> char {
    let mut upper = character.to_uppercase();
    upper.next().filter(|_| upper.len() == 0).unwrap_or(character)
}

pub fn to_title(character: char) -> char {
    match character {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but does not start words with them.
        '\u{10d0}'..='\u{10ff}' => character,
        _ => to_upper(character),
    }
}
