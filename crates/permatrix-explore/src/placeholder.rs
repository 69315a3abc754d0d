//! How the words are spelt that stand for whatever a user may write.

/// How every made-up word starts.
pub const MADE_UP: &str = "my-";
/// The key that stands for any that a user adds to a map.
pub const ANY_KEY: &str = "my-key";
/// The text under that key.
pub const ANY_VALUE: &str = "my-value";
pub(crate) const OTHER_RELEASE: &str = "my-release";
pub(crate) const OTHER_NAMESPACE: &str = "my-namespace";

/// The value without the numbers that tell made-up words apart, which differ from one exploration to the next.
pub(crate) fn unnumbered(value: &serde_json::Value) -> String {
    let text = value.to_string();
    let is_number = |part: &&str| part.starts_with(|first: char| first.is_ascii_digit());
    match text.contains(MADE_UP) {
        true => text
            .split('-')
            .map(|it| {
                if is_number(&it) {
                    it.trim_start_matches(|c: char| c.is_ascii_digit())
                } else {
                    it
                }
            })
            .collect(),
        false => text,
    }
}
