//! Go's durations, which count nanoseconds.

use std::rc::Rc;

use permatrix_value::{Data, Value};

use super::{Time, now};
use crate::function::Env;
use crate::table::{Argument, unsupported_method};
use crate::types::typed_integer;

pub(crate) const GO_TYPE: &str = "time.Duration";
pub(super) const SECOND: i64 = 1_000_000_000;
pub(super) const MINUTE: i64 = 60 * SECOND;
pub(super) const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

table!(functions {
    "duration" => from_seconds(Any);
    "durationRound" => largest_unit(env, Any);
});

table!(methods {
    "String" => string(This);
    "Hours" => hours(This);
    "Minutes" => minutes(This);
    "Seconds" => seconds(This);
    "Milliseconds" => milliseconds(This);
    "Nanoseconds" => nanoseconds(This);
    "Abs" | "Microseconds" | "Round" | "Truncate" => unsupported_method(Any, ..Any);
});

pub(super) fn value(nanoseconds: i64) -> Value {
    typed_integer(GO_TYPE, nanoseconds.into(), Some(text(nanoseconds)))
}

/// Reads `1h30m` or `-1.5s`.
pub(super) fn parse(text: &str) -> Option<i64> {
    let is_numeric = |c: char| c == '.' || c.is_ascii_digit();
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0i64;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            _ => return None,
        };
        number.parse::<f64>().ok()?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = &fraction[..fraction.len().min(18)];
        let read = |digits: &str| if digits.is_empty() { Some(0i64) } else { digits.parse().ok() };
        let part = read(fraction)? as f64 * (unit as f64 / 10f64.powi(fraction.len() as i32));
        total = total.checked_add(read(whole)?.checked_mul(unit)?)?.checked_add(part as i64)?;
        rest = after;
        if rest.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total });
        }
    }
}

pub(super) fn text(nanoseconds: i64) -> String {
    let decimal = |size: u64, places: usize| {
        let unit = 10u64.pow(places as u32);
        let text = format!("{}.{:0places$}", size / unit, size % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let size = nanoseconds.unsigned_abs();
    let (minutes, seconds) = (size / MINUTE as u64, decimal(size % MINUTE as u64, 9));
    let text = match size {
        1..1_000 => format!("{size}ns"),
        1_000..1_000_000 => decimal(size, 3) + "\u{b5}s",
        1_000_000..1_000_000_000 => decimal(size, 6) + "ms",
        _ if minutes == 0 => seconds + "s",
        _ if minutes < 60 => format!("{minutes}m{seconds}s"),
        _ => format!("{}h{}m{seconds}s", minutes / 60, minutes % 60),
    };
    if nanoseconds < 0 { format!("-{text}") } else { text }
}

/// Rounds halves away from zero.
pub(super) fn round(nanoseconds: i64, unit: i64) -> i64 {
    let remainder = nanoseconds % unit;
    let is_far = remainder.abs() >= unit - remainder.abs();
    (nanoseconds - remainder).saturating_add(if is_far { remainder.signum() * unit } else { 0 })
}

fn from_seconds(seconds: &Value) -> String {
    let seconds = match &seconds.data {
        Data::Str(text) => text.text().parse().unwrap_or(0),
        Data::Int64(seconds) => *seconds,
        _ => 0,
    };
    text(seconds.wrapping_mul(SECOND))
}

fn largest_unit(env: &Env, duration: &Value) -> String {
    let nanoseconds = match &duration.data {
        Data::Str(text) => parse(&text.text()),
        Data::Int64(nanoseconds) => Some(*nanoseconds),
        _ => Rc::<Time>::from_value(duration).map(|time| now(env).nanoseconds_since(&time)),
    };
    let size = nanoseconds.unwrap_or(0).saturating_abs();
    let units =
        [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let unit = units.iter().find(|(unit, _)| size > *unit);
    unit.map_or("0s".into(), |(unit, name)| format!("{}{name}", size / unit))
}

fn nanoseconds(this: Rc<i128>) -> i64 {
    *this as i64
}

fn milliseconds(this: Rc<i128>) -> i64 {
    nanoseconds(this) / 1_000_000
}

pub(super) fn in_units(count: i64, unit: i64) -> f64 {
    (count / unit) as f64 + (count % unit) as f64 / unit as f64
}

fn seconds(this: Rc<i128>) -> f64 {
    in_units(nanoseconds(this), SECOND)
}

fn minutes(this: Rc<i128>) -> f64 {
    in_units(nanoseconds(this), MINUTE)
}

fn hours(this: Rc<i128>) -> f64 {
    in_units(nanoseconds(this), HOUR)
}

fn string(this: Rc<i128>) -> String {
    text(nanoseconds(this))
}
