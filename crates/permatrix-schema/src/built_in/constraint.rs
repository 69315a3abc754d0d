//! What the server demands of one field, beyond its type. `data/README.md` explains the words.

use crate::format::{self, Format};
use crate::place::Place;
use crate::report::{Report, alternatives};
use crate::rules::{self, Rule};

#[derive(Clone, Copy)]
pub struct Constraint {
    pub is_required: bool,
    pub is_forbidden: bool,
    /// Go tells an absent pointer from a zero value, so the zero is checked too.
    pub is_pointer: bool,
    /// The server only decodes what is below.
    pub is_unchecked: bool,
    pub format: Option<&'static Format>,
    pub key_format: Option<&'static Format>,
    pub range: Option<(i64, i64)>,
    /// Parted by `|`.
    pub members: &'static str,
    /// Members that a later version may have added.
    pub later_members: &'static str,
    /// The field that items must differ in, or `.` for the items themselves.
    pub unique_by: Option<&'static str>,
    pub rule: Option<Rule>,
}

impl Constraint {
    pub const NONE: &'static Constraint = &Constraint {
        is_required: false,
        is_forbidden: false,
        is_pointer: false,
        is_unchecked: false,
        format: None,
        key_format: None,
        range: None,
        members: "",
        later_members: "",
        unique_by: None,
        rule: None,
    };

    /// None if a word is unknown.
    pub fn extend(&mut self, words: &'static str) -> Option<()> {
        for word in words.split_ascii_whitespace() {
            match word.split_once('=').unwrap_or((word, "")) {
                ("required", _) => self.is_required = true,
                ("forbidden", _) => self.is_forbidden = true,
                ("pointer", _) => self.is_pointer = true,
                ("unchecked", _) => self.is_unchecked = true,
                ("free", _) => *self = *Constraint::NONE,
                ("keys", name) => self.key_format = Some(format::named(name)?),
                ("enum", members) => self.members = members,
                ("later", members) => self.later_members = members,
                ("unique", field) => self.unique_by = Some(field),
                ("rule", name) => self.rule = Some(rules::named(name)?),
                _ => match word.split_once("..") {
                    Some((least, "")) => self.range = Some((least.parse().ok()?, i64::MAX)),
                    Some((least, most)) => {
                        self.range = Some((least.parse().ok()?, most.parse().ok()?));
                    }
                    None => self.format = Some(format::named(word)?),
                },
            }
        }
        Some(())
    }

    pub fn is_unset(&self, at: &Place) -> bool {
        if self.is_pointer { at.is_nil() } else { at.is_zero() }
    }

    /// Checks a field that is set. The rules for values hold for each item of a list or map.
    pub fn check(&self, at: &Place, is_later_cluster: bool, report: &mut Report) {
        if self.format.is_some() || self.range.is_some() || !self.members.is_empty() {
            if at.scalar().is_some() {
                self.check_value(at, is_later_cluster, report);
            }
            at.items().for_each(|item| self.check_value(&item, is_later_cluster, report));
            for entry in at.entries() {
                self.check_value(&at.field(&entry.key), is_later_cluster, report);
            }
        }
        if let Some(format) = self.key_format {
            for entry in at.entries().iter().filter(|entry| !(format.accepts)(&entry.key)) {
                report.bad(
                    &at.entry(entry),
                    format_args!("is a bad key: it must be {}", format.what),
                );
            }
        }
        if let Some(field) = self.unique_by {
            check_unique(at, field, report);
        }
        if let Some(rule) = self.rule {
            rule(at, report);
        }
    }

    fn check_value(&self, at: &Place, is_later_cluster: bool, report: &mut Report) {
        if let Some(((least, most), number)) = self.range.zip(at.integer()) {
            match (least, most) {
                _ if (least..=most).contains(&number) => {}
                (_, i64::MAX) => report.must_be(at, format_args!("at least {least}")),
                _ if least == most => report.must_be(at, least),
                _ => report.must_be(at, format_args!("from {least} to {most}")),
            }
        }
        let Some(text) = at.string().or(at.is_nil().then_some(b"")) else { return };
        if let Some(format) = self.format.filter(|format| !(format.accepts)(text)) {
            report.must_be(at, format.what);
        }
        let is_later = is_later_cluster && !text.is_empty() && is_among(text, self.later_members);
        if !self.members.is_empty() && !is_among(text, self.members) && !is_later {
            report.must_be(at, alternatives(self.members.split('|').filter(|it| !it.is_empty())));
        }
    }
}

pub fn is_among(text: &[u8], members: &str) -> bool {
    members.as_bytes().split(|byte| *byte == b'|').any(|member| member == text)
}

fn check_unique(list: &Place, field: &str, report: &mut Report) {
    let name = |item: &Place<'_, '_>| -> Option<_> {
        let name = if field == "." { *item } else { item.field(field) };
        name.node?.as_str().filter(|name| !name.is_empty()).cloned()
    };
    rules::each_repeat(list.items(), name, |first, again| match field {
        "." => report.repeated(again, first.site),
        _ => report.repeated(&again.field(field), first.field(field).site),
    });
}
