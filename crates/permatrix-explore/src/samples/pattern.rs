//! Texts that a regular expression matches.

use permatrix_functions::rust_pattern;
use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_EXAMPLES: usize = 12;
const MAX_BYTES: usize = 2000;

/// One for each alternative, as far as [`MAX_EXAMPLES`] goes.
pub(super) fn examples(pattern: &str) -> Vec<String> {
    let parsed = rust_pattern(pattern).ok().and_then(|it| regex_syntax::parse(&it).ok());
    parsed.map(|hir| spell(&hir)).unwrap_or_default()
}

fn spell(hir: &Hir) -> Vec<String> {
    let mut texts = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Class(class) => member(class).into_iter().map(String::from).collect(),
        HirKind::Capture(group) => spell(&group.sub),
        HirKind::Alternation(branches) => branches.iter().flat_map(spell).collect(),
        HirKind::Repetition(repetition) => {
            let times = |text: String| text.repeat((repetition.min as usize).clamp(1, MAX_BYTES));
            let skipped = (repetition.min == 0).then(String::new);
            spell(&repetition.sub).into_iter().map(times).chain(skipped).collect()
        }
        HirKind::Concat(parts) => {
            let parts: Vec<Vec<String>> = parts.iter().map(spell).collect();
            // Each variant of each part appears once, which is fewer than their product.
            let count = parts.iter().map(Vec::len).max().unwrap_or(1);
            let text =
                |at: usize| parts.iter().map(|it| it.get(at).or(it.first()).cloned()).collect();
            (0..count).filter_map(text).collect()
        }
    };
    texts.retain(|text| text.len() <= MAX_BYTES);
    texts.truncate(MAX_EXAMPLES);
    texts
}

/// A letter or a digit, if the class has one.
fn member(class: &Class) -> Option<char> {
    let ranges: Vec<(char, char)> = match class {
        Class::Unicode(class) => class.iter().map(|it| (it.start(), it.end())).collect(),
        Class::Bytes(class) => {
            class.iter().map(|it| (it.start().into(), it.end().into())).collect()
        }
    };
    let preferred = ('a'..='z').chain('1'..='9').chain('A'..='Z').chain(' '..='~');
    let is_in = |it: &char| ranges.iter().any(|(start, end)| (start..=end).contains(&it));
    preferred.into_iter().find(is_in).or(ranges.first().map(|range| range.0))
}

#[cfg(test)]
mod tests {
    use super::examples;

    #[test]
    fn each_alternative_gets_an_example() {
        assert_eq!(examples("^(vault|kms)://.+"), ["vault://a", "kms://a"]);
        assert_eq!(examples("^$|^id:[0-9]{3}$"), ["", "id:111"]);
        assert!(examples("(").is_empty());
    }
}
