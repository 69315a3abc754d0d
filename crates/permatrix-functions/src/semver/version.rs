//! Semantic versions, and their order.

use std::cmp::Ordering;
use std::fmt;

/// A version. Build metadata takes no part in comparisons.
#[derive(Clone, Debug, Default)]
pub struct Version {
    pub major: u64,
    pub minor: u64,
    pub patch: u64,
    /// What follows `-`; empty for a release.
    pub prerelease: String,
    /// What follows `+`.
    pub metadata: String,
}

impl Version {
    pub fn new(major: u64, minor: u64, patch: u64) -> Version {
        Version { major, minor, patch, ..Version::default() }
    }

    /// Reads a version loosely: a leading `v`, leading zeros and missing parts are fine.
    pub fn parse(text: &str) -> Result<Version, String> {
        let invalid = || "invalid semantic version".to_owned();
        let (rest, metadata) = split_suffix(text, '+').ok_or_else(invalid)?;
        let (core, prerelease) = split_suffix(rest, '-').ok_or_else(invalid)?;
        let mut numbers = [0; 3];
        for (position, part) in core.strip_prefix('v').unwrap_or(core).split('.').enumerate() {
            *numbers.get_mut(position).ok_or_else(invalid)? =
                part.parse().map_err(|_| invalid())?;
        }
        let zero_led = |part: &str| {
            part.len() > 1 && part.starts_with('0') && part.bytes().all(|b| b.is_ascii_digit())
        };
        if prerelease.split('.').any(zero_led) {
            return Err("version segment starts with 0".to_owned());
        }
        let [major, minor, patch] = numbers;
        Ok(Version {
            major,
            minor,
            patch,
            prerelease: prerelease.into(),
            metadata: metadata.into(),
        })
    }

    pub(super) fn numbers(&self) -> [u64; 3] {
        [self.major, self.minor, self.patch]
    }

    /// The first release that differs from this one within its first `parts` numbers.
    pub(super) fn next(&self, parts: usize) -> Version {
        match parts {
            ..=1 => Version::new(self.major.saturating_add(1), 0, 0),
            2 => Version::new(self.major, self.minor.saturating_add(1), 0),
            _ => Version::new(self.major, self.minor, self.patch.saturating_add(1)),
        }
    }
}

/// Splits off the dotted identifiers after a mark. Gives `None` if they are malformed.
pub(super) fn split_suffix(text: &str, mark: char) -> Option<(&str, &str)> {
    let Some((head, suffix)) = text.split_once(mark) else { return Some((text, "")) };
    let is_identifier = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    suffix.split('.').all(is_identifier).then_some((head, suffix))
}

impl Ord for Version {
    fn cmp(&self, other: &Version) -> Ordering {
        // Numbers (`Ok`) sort before words (`Err`).
        fn identifiers(version: &Version) -> impl Iterator<Item = Result<u64, &str>> {
            version.prerelease.split('.').map(|part| part.parse().map_err(|_| part))
        }
        let rank = |version: &Version| (version.numbers(), version.prerelease.is_empty());
        rank(self).cmp(&rank(other)).then_with(|| identifiers(self).cmp(identifiers(other)))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Version) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Version) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.major, self.minor, self.patch)?;
        for (mark, suffix) in [('-', &self.prerelease), ('+', &self.metadata)] {
            if !suffix.is_empty() {
                write!(formatter, "{mark}{suffix}")?;
            }
        }
        Ok(())
    }
}
