//! Go's layouts, which show how the reference time `01/02 03:04:05PM '06 -0700` would be written.

use std::fmt;

use super::Time;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// Longer fields come before their prefixes.
const FIELDS: &str = "January Jan Monday Mon MST 01 02 03 04 05 06 002 15 1 2006 2 _2 __2 3 4 5 PM pm \
    -070000 -07:00:00 -0700 -07:00 -07 Z070000 Z07:00:00 Z0700 Z07:00 Z07";

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Literal(char),
    /// One of the fields, as the layout spells it.
    Field(&'a str),
    /// A point or comma, then zeros for fixed digits or nines for optional ones.
    Fraction(&'a str),
}

pub fn tokens(mut layout: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let (token, length) = match (field(layout), fraction(layout)) {
            (Some(field), _) => (Token::Field(field), field.len()),
            (_, Some(fraction)) => (Token::Fraction(fraction), fraction.len()),
            _ => layout.chars().next().map(|c| (Token::Literal(c), c.len_utf8()))?,
        };
        layout = &layout[length..];
        Some(token)
    })
}

fn field(layout: &str) -> Option<&'static str> {
    let field = FIELDS.split(' ').find(|field| layout.starts_with(field))?;
    let in_word =
        matches!(field, "Jan" | "Mon") && layout[3..].starts_with(|c: char| c.is_ascii_lowercase());
    (!in_word && !layout.starts_with("_2006")).then_some(field)
}

fn fraction(layout: &str) -> Option<&str> {
    let digits = layout.strip_prefix(['.', ','])?;
    let rest = digits.trim_start_matches(digits.chars().next().filter(|c| matches!(c, '0' | '9'))?);
    (!rest.starts_with(|c: char| c.is_ascii_digit())).then(|| &layout[..layout.len() - rest.len()])
}

impl Time {
    pub(super) fn format(&self, layout: &str) -> String {
        let text = |token| match token {
            Token::Literal(character) => character.to_string(),
            Token::Field(field) => self.field(field),
            Token::Fraction(shape) => self.fraction(shape),
        };
        tokens(layout).map(text).collect()
    }

    fn field(&self, field: &str) -> String {
        let at = &self.at;
        let month = MONTHS[at.month() as usize - 1];
        let weekday = WEEKDAYS[at.weekday().to_sunday_zero_offset() as usize];
        let number: i16 = match field {
            "January" => return month.into(),
            "Jan" => return month[..3].into(),
            "Monday" => return weekday.into(),
            "Mon" => return weekday[..3].into(),
            "PM" => return if at.hour() < 12 { "AM" } else { "PM" }.into(),
            "pm" => return self.field("PM").to_lowercase(),
            "MST" if self.zone_name().is_empty() => return self.offset("-0700"),
            "MST" => return self.zone_name(),
            "2006" if at.year() < 0 => return format!("{:05}", at.year()),
            "2006" => at.year(),
            "06" => at.year().max(0) % 100,
            "1" | "01" => at.month().into(),
            "2" | "02" | "_2" => at.day().into(),
            "002" | "__2" => at.day_of_year(),
            "15" => at.hour().into(),
            "3" | "03" => ((at.hour() + 11) % 12 + 1).into(),
            "4" | "04" => at.minute().into(),
            "5" | "05" => at.second().into(),
            _ => return self.offset(field),
        };
        let width = field.len();
        if field.starts_with('_') {
            format!("{number:width$}")
        } else {
            format!("{number:0width$}")
        }
    }

    fn offset(&self, field: &str) -> String {
        let seconds = self.at.offset().seconds();
        if seconds == 0 && field.starts_with('Z') {
            return "Z".into();
        }
        let size = seconds.abs();
        let parts = [size / 3600, size / 60 % 60, size % 60].map(|part| format!("{part:02}"));
        let digits = parts.join(if field.contains(':') { ":" } else { "" });
        format!("{}{}", if seconds <= -60 { '-' } else { '+' }, &digits[..field.len() - 1])
    }

    fn fraction(&self, shape: &str) -> String {
        let mut text = format!("{}{:09}", &shape[..1], self.at.subsec_nanosecond());
        text.truncate(shape.len());
        match shape.ends_with('9') {
            true => text.trim_end_matches('0').trim_end_matches(['.', ',']).into(),
            false => text,
        }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.format("2006-01-02 15:04:05.999999999 -0700 MST"))
    }
}
