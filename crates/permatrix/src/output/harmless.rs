/// One line of text from a chart, with whatever could steer a terminal or a CI runner, or hide
/// from the reader, spelled out.
pub fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let invisible = matches!(character,
            '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
            | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        if character.is_control() || invisible {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    // Runners obey `##[command]` anywhere in a line.
    safe.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
}
