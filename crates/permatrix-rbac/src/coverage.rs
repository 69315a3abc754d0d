//! Finds what allows a permission among many.

use permatrix_cond::Cond;
use rustc_hash::FxHashMap;

use crate::permission::{Permission, Subject, subresource};

/// The few places where a permission's coverers can be.
#[derive(PartialEq, Eq, Hash)]
enum Shelf<'a> {
    Urls,
    Resource(&'a str),
    /// `*/scale`
    Subresource(&'a str),
}

/// An index of permissions, each with its condition.
#[derive(Default)]
pub struct Coverage<'a> {
    shelves: FxHashMap<(&'a Subject, Shelf<'a>), Vec<(&'a Permission, Cond)>>,
}

impl<'a> Coverage<'a> {
    /// The entries that cover `wanted`.
    pub fn covering<'b>(
        &'b self,
        wanted: &'b Permission,
    ) -> impl Iterator<Item = (&'b Permission, Cond)> {
        let shelves = match wanted.resource.as_deref() {
            None => [Some(Shelf::Urls), None, None],
            Some(resource) => [
                Some(Shelf::Resource(resource)),
                (resource != "*").then_some(Shelf::Resource("*")),
                subresource(resource).map(Shelf::Subresource),
            ],
        };
        let index: &'b Coverage<'b> = self;
        shelves
            .into_iter()
            .filter_map(move |shelf| index.shelves.get(&(&wanted.subject, shelf?)))
            .flatten()
            .copied()
            .filter(move |(held, _)| held.covers_action(wanted))
    }

    /// Where `wanted` is allowed: the union of the conditions of all that cover it.
    pub fn allowed(&self, wanted: &Permission) -> Cond {
        Cond::any(self.covering(wanted).map(|(_, when)| when))
    }
}

impl<'a> FromIterator<(&'a Permission, Cond)> for Coverage<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a Permission, Cond)>>(entries: I) -> Self {
        let mut coverage = Coverage::default();
        for (held, when) in entries {
            let shelf = match held.resource.as_deref() {
                None => Shelf::Urls,
                Some(resource) => match resource.strip_prefix("*/") {
                    Some(part) if !part.is_empty() => Shelf::Subresource(part),
                    _ => Shelf::Resource(resource),
                },
            };
            coverage.shelves.entry((&held.subject, shelf)).or_default().push((held, when));
        }
        coverage
    }
}

/// The permissions of one configuration.
impl<'a> FromIterator<&'a Permission> for Coverage<'a> {
    fn from_iter<I: IntoIterator<Item = &'a Permission>>(entries: I) -> Self {
        entries.into_iter().map(|held| (held, Cond::TRUE)).collect()
    }
}
