//! How the words are spelt that stand for whatever a user may write.

/// How every made-up word starts.
pub const MADE_UP: &str = "my-";
/// The key that stands for any that a user adds to a map.
pub const ANY_KEY: &str = "my-key";
/// The text under that key.
pub const ANY_VALUE: &str = "my-value";
pub(crate) const OTHER_RELEASE: &str = "my-release";
pub(crate) const OTHER_NAMESPACE: &str = "my-namespace";
