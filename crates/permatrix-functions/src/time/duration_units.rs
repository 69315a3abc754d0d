//! The functions that Helm 4.3 added to convert and round durations.

use permatrix_value::{Data, Value};

use super::duration;
use super::duration::{GO_TYPE, HOUR, MINUTE, SECOND, in_units};
use crate::error::{Error, Result};
use crate::format::display;
use crate::{convert, types};

table!(functions {
    "mustToDuration" => must_to_duration(Any);
    "durationNanoseconds" => nanoseconds(Any);
    "durationMicroseconds" => microseconds(Any);
    "durationMilliseconds" => milliseconds(Any);
    "durationSeconds" => seconds(Any);
    "durationMinutes" => minutes(Any);
    "durationHours" => hours(Any);
    "durationDays" => days(Any);
    "durationWeeks" => weeks(Any);
    "durationRoundTo" => round_to(Any, Any);
    "durationTruncateTo" => truncate_to(Any, Any);
});

/// The nanoseconds in a duration, in a text such as `1h30m`, or in a number of seconds.
fn read(value: &Value) -> Option<i64> {
    let of_seconds = |seconds: f64| {
        let count = seconds * SECOND as f64;
        (count.abs() <= i64::MAX as f64).then(|| convert::truncate(count))
    };
    match &value.data {
        Data::Str(text) => {
            let text = text.text();
            duration::parse(text.trim()).or_else(|| of_seconds(convert::parse_float(text.trim())?))
        }
        Data::Float(seconds) => of_seconds(*seconds),
        Data::Record(record) if record.type_name == GO_TYPE => {
            types::integer(value)?.try_into().ok()
        }
        _ => (types::integer(value)? * i128::from(SECOND)).try_into().ok(),
    }
}

fn must_to_duration(value: &Value) -> Result<Value> {
    let refused = || Error::failed(format!("{:?} is not a duration", display(value).text()));
    read(value).map(duration::value).ok_or_else(refused)
}

fn nanoseconds(value: &Value) -> i64 {
    read(value).unwrap_or(0)
}

fn microseconds(value: &Value) -> i64 {
    nanoseconds(value) / 1_000
}

fn milliseconds(value: &Value) -> i64 {
    nanoseconds(value) / 1_000_000
}

fn seconds(value: &Value) -> f64 {
    in_units(nanoseconds(value), SECOND)
}

fn minutes(value: &Value) -> f64 {
    in_units(nanoseconds(value), MINUTE)
}

fn hours(value: &Value) -> f64 {
    in_units(nanoseconds(value), HOUR)
}

fn days(value: &Value) -> f64 {
    hours(value) / 24.0
}

fn weeks(value: &Value) -> f64 {
    days(value) / 7.0
}

/// A unit that is not a positive duration leaves the value as it is.
fn step(unit: &Value) -> i64 {
    nanoseconds(unit).max(1)
}

fn round_to(value: &Value, unit: &Value) -> Value {
    duration::value(duration::round(nanoseconds(value), step(unit)))
}

fn truncate_to(value: &Value, unit: &Value) -> Value {
    let count = nanoseconds(value);
    duration::value(count - count % step(unit))
}
