//! Kubernetes' rules for names and labels.

use permatrix_objects::Word;

/// The longest DNS label, label value, or key without its prefix.
const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;

/// What a string has to look like.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Free,
    PathSegment,
    DnsLabel,
    DnsSubdomain,
    LabelKey,
    LabelValue,
    AnnotationKey,
    Finalizer,
}

impl Syntax {
    pub fn accepts(self, text: &str) -> bool {
        match self {
            Syntax::Free => true,
            Syntax::PathSegment => text != "." && text != ".." && !text.contains(['/', '%']),
            Syntax::DnsLabel => text.len() <= MAX_LABEL && is_dns_word(text),
            Syntax::DnsSubdomain => text.len() <= MAX_SUBDOMAIN && text.split('.').all(is_dns_word),
            Syntax::LabelValue => text.is_empty() || is_label_word(text),
            Syntax::LabelKey => match text.split_once('/') {
                Some((prefix, name)) => Syntax::DnsSubdomain.accepts(prefix) && is_label_word(name),
                None => is_label_word(text),
            },
            Syntax::AnnotationKey => Syntax::LabelKey.accepts(&text.to_lowercase()),
            Syntax::Finalizer if text.contains('/') => Syntax::LabelKey.accepts(text),
            Syntax::Finalizer => ["kubernetes", "orphan", "foregroundDeletion"].contains(&text),
        }
    }

    /// An empty word is absent, which is another fault.
    pub fn refuses(self, word: &Word) -> bool {
        !word.is_undecided() && !word.text.is_empty() && !self.accepts(&word.text)
    }

    /// Follows "must be".
    pub fn description(self) -> &'static str {
        match self {
            Syntax::Free => "a string",
            Syntax::PathSegment => "a name without / or %, and neither . nor ..",
            Syntax::DnsLabel => "a lower-case DNS label",
            Syntax::DnsSubdomain => "a lower-case DNS subdomain",
            Syntax::LabelValue => "at most 63 letters and digits, with - _ . between them",
            Syntax::LabelKey | Syntax::AnnotationKey => {
                "at most 63 letters and digits, with - _ . between them, after an optional domain/"
            }
            Syntax::Finalizer => "domain/name, or a finalizer of Kubernetes' own",
        }
    }
}

fn is_word(text: &str, is_plain: fn(char) -> bool, joiners: &str) -> bool {
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|it| is_plain(it) || joiners.contains(it))
}

fn is_dns_word(text: &str) -> bool {
    is_word(text, |it| it.is_ascii_lowercase() || it.is_ascii_digit(), "-")
}

fn is_label_word(text: &str) -> bool {
    text.len() <= MAX_LABEL && is_word(text, |it| it.is_ascii_alphanumeric(), "-_.")
}

#[cfg(test)]
mod tests {
    use super::Syntax::*;

    #[test]
    fn each_syntax_draws_its_line() {
        let (longest, too_long) = ("x".repeat(63), "x".repeat(64));
        let cases = [
            (PathSegment, "System:a b", ".."),
            (DnsLabel, "a-1", "a.b"),
            (DnsSubdomain, "a.b", "a..b"),
            (LabelKey, "a.io/B_c", "A.io/b"),
            (AnnotationKey, "A.io/b", "a/b/c"),
            (LabelValue, "", "1.2.3+build"),
            (LabelValue, &longest, &too_long),
            (Finalizer, "orphan", "keep"),
        ];
        for (syntax, good, bad) in cases {
            assert!(syntax.accepts(good) && !syntax.accepts(bad), "{good} and {bad}");
        }
    }
}
