//! The methods of a time.

use std::borrow::Cow;
use std::rc::Rc;

use jiff::Span;
use jiff::tz::TimeZone;
use permatrix_value::Value;

use super::layout::{MONTHS, WEEKDAYS};
use super::{GO_TYPE, Time, ZERO, duration, out_of_range};
use crate::error::{Error, Result};
use crate::format::display;
use crate::table::unsupported_method;
use crate::types::{integer, typed_integer};

table!(of_time {
    "Year" => year(This);
    "Month" => month(This);
    "Day" => day(This);
    "YearDay" => day_of_year(This);
    "Weekday" => weekday(This);
    "Hour" => hour(This);
    "Minute" => minute(This);
    "Second" => second(This);
    "Nanosecond" => nanosecond(This);
    "Unix" => unix(This);
    "UnixMilli" => unix_milli(This);
    "UnixMicro" => unix_micro(This);
    "UnixNano" => unix_nano(This);
    "Format" => format(This, Str);
    "String" => display(Any);
    "UTC" => utc(This);
    "Local" => local(This);
    "IsZero" => is_zero(This);
    "Before" => before(This, Record(GO_TYPE));
    "After" => after(This, Record(GO_TYPE));
    "Equal" => equal(This, Record(GO_TYPE));
    "Compare" => compare(This, Record(GO_TYPE));
    "Sub" => sub(This, Record(GO_TYPE));
    // A duration may be written as an integer literal, so the next two take either.
    "Add" => add(This, Any);
    "Truncate" => truncate(This, Any);
    "AddDate" => add_date(This, Int, Int, Int);
    "AppendBinary" | "AppendFormat" | "AppendText" | "GoString" | "GobEncode" | "In" | "IsDST"
        | "Location" | "MarshalBinary" | "MarshalJSON" | "MarshalText" | "Round"
        => unsupported_method(Any, ..Any);
});

table!(of_month_or_weekday {
    "String" => display(Any);
});

fn year(this: Rc<Time>) -> Value {
    Value::int(this.at.year().into())
}

fn month(this: Rc<Time>) -> Value {
    let month = this.at.month();
    typed_integer("time.Month", month.into(), Some(MONTHS[month as usize - 1].into()))
}

fn day(this: Rc<Time>) -> Value {
    Value::int(this.at.day().into())
}

fn day_of_year(this: Rc<Time>) -> Value {
    Value::int(this.at.day_of_year().into())
}

fn weekday(this: Rc<Time>) -> Value {
    let day = this.at.weekday().to_sunday_zero_offset();
    typed_integer("time.Weekday", day.into(), Some(WEEKDAYS[day as usize].into()))
}

fn hour(this: Rc<Time>) -> Value {
    Value::int(this.at.hour().into())
}

fn minute(this: Rc<Time>) -> Value {
    Value::int(this.at.minute().into())
}

fn second(this: Rc<Time>) -> Value {
    Value::int(this.at.second().into())
}

fn nanosecond(this: Rc<Time>) -> Value {
    Value::int(this.at.subsec_nanosecond().into())
}

fn unix(this: Rc<Time>) -> i64 {
    this.unix_seconds()
}

fn unix_milli(this: Rc<Time>) -> i64 {
    this.instant().as_millisecond()
}

fn unix_micro(this: Rc<Time>) -> i64 {
    this.instant().as_microsecond()
}

fn unix_nano(this: Rc<Time>) -> i64 {
    this.instant().as_nanosecond() as i64
}

fn format(this: Rc<Time>, layout: Cow<str>) -> String {
    this.format(&layout)
}

fn utc(this: Rc<Time>) -> Time {
    Time::new(this.instant(), TimeZone::UTC)
}

fn local(this: Rc<Time>) -> Time {
    Time::new(this.instant(), TimeZone::system())
}

fn is_zero(this: Rc<Time>) -> bool {
    this.instant() == ZERO
}

fn before(this: Rc<Time>, other: Rc<Time>) -> bool {
    this.instant() < other.instant()
}

fn after(this: Rc<Time>, other: Rc<Time>) -> bool {
    this.instant() > other.instant()
}

fn equal(this: Rc<Time>, other: Rc<Time>) -> bool {
    this.instant() == other.instant()
}

fn compare(this: Rc<Time>, other: Rc<Time>) -> Value {
    Value::int(this.nanoseconds_since(&other).signum())
}

fn sub(this: Rc<Time>, other: Rc<Time>) -> Value {
    duration::value(this.nanoseconds_since(&other))
}

fn nanoseconds(duration: &Value) -> Result<i128> {
    integer(duration).ok_or_else(|| Error::failed("expected a duration"))
}

fn add(this: Rc<Time>, duration: &Value) -> Result<Time> {
    this.plus(nanoseconds(duration)? as i64)
}

fn truncate(this: Rc<Time>, unit: &Value) -> Result<Time> {
    let since_zero = this.instant().as_nanosecond() - ZERO.as_nanosecond();
    this.plus(-since_zero.rem_euclid(nanoseconds(unit)?.max(1)) as i64)
}

/// A day that the new month lacks runs over into the next month.
fn add_date(this: Rc<Time>, years: i64, months: i64, days: i64) -> Result<Time> {
    let moved = || {
        let months = Span::new().try_months(years.saturating_mul(12).saturating_add(months))?;
        let days = Span::new().try_days(days.saturating_add(i64::from(this.at.day()) - 1))?;
        let civil = this.at.datetime().first_of_month().checked_add(months)?.checked_add(days)?;
        civil.to_zoned(this.at.time_zone().clone())
    };
    Ok(Time { at: moved().map_err(out_of_range)?, zone_name: this.zone_name.clone() })
}
