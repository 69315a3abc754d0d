//! The limits that a schema puts on one value: members, patterns, bounds and repeats.

use serde_json::Value as Json;

use super::schema::{Details, Schema, json};
use crate::fault::FaultKind;
use crate::format;
use crate::place::Place;
use crate::report::{Report, alternatives};
use crate::rules::each_repeat;

/// No message quotes a string, since any field of a custom resource may hold a secret.
pub fn check_value(schema: &Schema, details: &Details, at: &Place, report: &mut Report) {
    if !details.members.is_empty() && !details.members.iter().any(|member| is_equal(member, at)) {
        let members = details.members.iter().map(|it| {
            it.as_str().filter(|it| !it.is_empty()).map_or(it.to_string(), str::to_owned)
        });
        report.bad(at, format_args!("must be {}", alternatives(members)));
    }
    if let Some(text) = at.string() {
        if let Some(pattern) = details.pattern.as_ref().filter(|it| !it.may_match(text)) {
            report.bad(at, format_args!("must match {}", pattern.source));
        }
        if !may_have_format(text, &details.format) {
            report.bad(at, format_args!("must have the format {}", details.format));
        }
        let characters = text.iter().filter(|byte| **byte & 0xC0 != 0x80).count();
        check_size(details, characters..=characters, "characters", at, report);
    } else if let Some(number) = at.number() {
        check_bounds(details, number, at, report);
    } else if at.is_list() {
        check_size(details, at.items().len()..=at.items().len(), "items", at, report);
        check_repeats(schema, details, at, report);
    } else if at.is_mapping() && (details.least_size > 0 || details.most_size.is_some()) {
        // Nulls may be dropped, and defaults added.
        let filled = at.entries().iter().filter(|entry| !entry.value.is_null()).count();
        let defaults = schema.properties.iter().filter(|(_, it)| it.default_value().is_some());
        check_size(details, filled..=at.entries().len() + defaults.count(), "entries", at, report);
    }
}

fn is_equal(member: &Json, at: &Place) -> bool {
    match member {
        Json::String(text) => at.string() == Some(text.as_bytes()),
        Json::Number(number) => at.number() == number.as_f64(),
        _ => *member == json(at),
    }
}

fn may_have_format(text: &[u8], name: &[u8]) -> bool {
    match name {
        b"byte" => format::is_base64(text),
        b"date" => format::is_date(text),
        b"date-time" | b"datetime" => format::is_time(text),
        b"ipv4" => format::ip(text).is_some() && text.contains(&b'.'),
        b"ipv6" => format::ip(text).is_some() && text.contains(&b':'),
        b"cidr" => format::cidr(text).is_some(),
        b"duration" => text.iter().any(u8::is_ascii_digit),
        _ => true,
    }
}

fn check_size(
    details: &Details,
    size: std::ops::RangeInclusive<usize>,
    unit: &str,
    at: &Place,
    report: &mut Report,
) {
    if *size.end() < details.least_size {
        report.bad(at, format_args!("has too few {unit}: the least is {}", details.least_size));
    } else if let Some(most) = details.most_size.filter(|most| size.start() > most) {
        report.bad(at, format_args!("has too many {unit}: the most is {most}"));
    }
}

fn check_bounds(details: &Details, number: f64, at: &Place, report: &mut Report) {
    match details.minimum {
        Some(bound) if details.excludes_minimum && number <= bound => {
            report.must_be(at, format_args!("more than {bound}"))
        }
        Some(bound) if number < bound => report.must_be(at, format_args!("at least {bound}")),
        _ => {}
    }
    match details.maximum {
        Some(bound) if details.excludes_maximum && number >= bound => {
            report.must_be(at, format_args!("less than {bound}"))
        }
        Some(bound) if number > bound => report.must_be(at, format_args!("at most {bound}")),
        _ => {}
    }
    if details.format == "int32" && at.integer().is_some_and(|it| i32::try_from(it).is_err()) {
        report.must_be(at, "an integer of 32 bits");
    }
}

fn check_repeats(schema: &Schema, details: &Details, list: &Place, report: &mut Report) {
    if list.items().len() < 2 || (!details.is_set && details.map_keys.is_empty()) {
        return;
    }
    let part = |item: &Place, key: &[u8]| {
        let default = schema.inner.as_ref().and_then(|it| it.property(key)?.default_value());
        default
            .filter(|_| item.field(key).is_nil())
            .cloned()
            .unwrap_or_else(|| json(&item.field(key)))
    };
    let identity = |item: &Place| match details.is_set {
        true => Some(json(item)),
        false => Some(details.map_keys.iter().map(|key| part(item, key)).collect()),
    };
    each_repeat(list.items(), identity, |first, again| {
        let keys: Vec<_> = details.map_keys.iter().map(|key| key.text()).collect();
        let what = if details.is_set { "value".into() } else { keys.join(" and ") };
        let clause = format_args!("has the same {what} twice");
        report.add(FaultKind::DuplicateItem, again, Some(first.site), &clause);
    });
}
