//! The approver's own rules, which nothing in a chart can waive.

mod entry;
mod exceptions;
mod facts;
mod judge;
mod matching;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use permatrix_explore::{Error, Location, Result};
use permatrix_value::Str;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::finding::{Excerpt, Finding, Severity};
use super::rules::policy::EXCEPTION;
use super::settings_file::{self, FormatVersion};
use entry::Entry;

pub use exceptions::{Tally, with_exceptions};
pub use matching::Identity;

/// The name that `init --policy` gives the file.
pub const POLICY_FILE: &str = "permatrix-policy.yaml";
pub const STARTING_POLICY: &str = include_str!("starting.yaml");

#[derive(Clone, Debug)]
pub struct Policy {
    /// Those of the files that it extends come first.
    entries: Vec<Entry>,
    /// In UTC.
    today: Date,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping that starts with `version: 1`")]
struct WrittenPolicy {
    #[serde(rename = "version")]
    _version: FormatVersion,
    extends: Option<Vec<String>>,
    #[serde(rename = "forbid")]
    _forbid: Option<Vec<IgnoredAny>>,
    #[serde(rename = "except")]
    _except: Option<Vec<IgnoredAny>>,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy { entries: Vec::new(), today: Timestamp::now().to_zoned(TimeZone::UTC).date() }
    }
}

type Read<'r> = &'r dyn Fn(&Path) -> Result<Str>;

impl Policy {
    /// `read` gives the content of the file, and of each that it extends.
    pub fn load(file: &Path, read: Read) -> Result<Policy> {
        let mut policy = Policy::default();
        policy.add_file(file, read, &mut Vec::new(), &mut BTreeSet::new())?;
        Ok(policy)
    }

    fn add_file(
        &mut self,
        file: &Path,
        read: Read,
        outer: &mut Vec<PathBuf>,
        seen: &mut BTreeSet<PathBuf>,
    ) -> Result<()> {
        let (name, real) =
            (file.to_string_lossy(), file.canonicalize().unwrap_or_else(|_| file.to_owned()));
        if outer.contains(&real) {
            return Err(Error::file(name, "extends itself"));
        } else if !seen.insert(real.clone()) {
            return Ok(());
        }
        let parsed = settings_file::read::<WrittenPolicy>(&read(file)?.text(), &name)?;
        let (written, document) =
            parsed.ok_or_else(|| Error::file(&name, "is empty; it needs at least `version: 1`"))?;
        let listed =
            |key| document.get(key).into_iter().flat_map(|(_, list)| list.items()).map(|it| it.1);
        let at = |line| Location { file: name.to_string(), line };
        outer.push(real);
        for (base, node) in written.extends.iter().flatten().zip(listed("extends")) {
            let within = |error| Error::at(at(node.site.line), format!("extends: {error}"));
            self.add_file(&file.with_file_name("").join(base), read, outer, seen)
                .map_err(within)?;
        }
        outer.pop();
        for (key, node) in
            ["forbid", "except"].into_iter().flat_map(|key| listed(key).map(move |it| (key, it)))
        {
            let entry = Entry::new(&node.to_value().to_json(), at(node.site.line), key == "except");
            self.entries.push(
                entry.map_err(|cause| Error::at(at(node.site.line), format!("{key}: {cause}")))?,
            );
        }
        Ok(())
    }

    fn prohibitions(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|it| !it.is_exception)
    }

    /// Those that have not expired, with their indices.
    fn exceptions(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.entries
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_exception && it.until.is_none_or(|last| last >= self.today))
    }

    /// A finding for each exception that has expired.
    pub fn expired(&self) -> Vec<Finding> {
        let finding = |entry: &Entry| {
            let last = entry.until.filter(|last| *last < self.today)?;
            Some(entry.finding(&format!("expired on {last}")))
        };
        self.entries.iter().filter_map(finding).collect()
    }

    /// A finding for each exception that nothing needed. With `only`, those for other releases do not count.
    pub fn unused(&self, tally: &Tally, only: Option<&Identity>) -> Vec<Finding> {
        let is_meant = |entry: &Entry| {
            let names_release = entry.audience.chart.is_some() || entry.audience.release.is_some();
            only.is_none_or(|it| names_release && entry.is_for(it))
        };
        let unused = self
            .exceptions()
            .filter(|(index, entry)| !tally.used.contains(index) && is_meant(entry));
        unused.map(|(_, entry)| entry.finding("is not needed")).collect()
    }

    /// A sentence for each entry that only one of the two has. What loosens the policy comes first.
    pub fn changes_since(&self, old: &Policy) -> Vec<String> {
        let only_in = |one: &Policy, other: &Policy, is_exception: bool, words: &str| {
            let is_same = |entry: &Entry| {
                other
                    .entries
                    .iter()
                    .any(|it| it.is_exception == is_exception && it.text == entry.text)
            };
            let own =
                one.entries.iter().filter(|it| it.is_exception == is_exception && !is_same(it));
            Vec::from_iter(
                own.map(|it| format!("The policy {words} {} ({}).", it.text, it.location)),
            )
        };
        [
            only_in(old, self, false, "no longer forbids"),
            only_in(self, old, true, "now excepts"),
            only_in(self, old, false, "now forbids"),
            only_in(old, self, true, "no longer excepts"),
        ]
        .concat()
    }
}

impl Entry {
    fn finding(&self, state: &str) -> Finding {
        let (place, message) =
            (Excerpt::bare(self.location.clone()), format!("the exception {} {state}", self.text));
        Finding::plain(EXCEPTION, Severity::Warning, place, message, &self.text)
    }
}
