//! Dates and durations, as Go's `time` package handles them.

pub(crate) mod duration;
pub(crate) mod duration_units;
mod layout;
pub(crate) mod methods;
mod parse;

use std::borrow::Cow;
use std::rc::Rc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, Zoned};
use permatrix_value::{Record, Value};

use crate::error::{Error, Result};
use crate::function::Env;
use crate::table::{Argument, Returned};

pub(crate) const GO_TYPE: &str = "time.Time";
const HTML_DATE: &str = "2006-01-02";
/// The first instant of the year 1.
const ZERO: Timestamp = Timestamp::constant(-62_135_596_800, 0);
const STAND_IN: Timestamp = Timestamp::constant(1_700_000_000, 0);

table!(functions {
    "now" => now(env);
    "ago" => ago(env, Any);
    "date" => date(env, Str, Any);
    "dateInZone" | "date_in_zone" => date_in_zone(env, Str, Any, Str);
    "htmlDate" => html_date(env, Any);
    "htmlDateInZone" => html_date_in_zone(env, Any, Str);
    "dateModify" | "date_modify" => modify(Str, Record(GO_TYPE));
    "mustDateModify" | "must_date_modify" => must_modify(Str, Record(GO_TYPE));
    "toDate" => to_date(Str, Str);
    "mustToDate" => must_to_date(Str, Str);
    "unixEpoch" => unix_epoch(Record(GO_TYPE));
});

#[derive(Clone)]
pub(crate) struct Time {
    at: Zoned,
    /// The zone's name where it is not a real zone's: a parsed abbreviation, or empty for a bare offset.
    zone_name: Option<String>,
}

impl Time {
    fn new(instant: Timestamp, zone: TimeZone) -> Time {
        Time { at: instant.to_zoned(zone), zone_name: None }
    }

    fn instant(&self) -> Timestamp {
        self.at.timestamp()
    }

    fn unix_seconds(&self) -> i64 {
        self.instant().as_nanosecond().div_euclid(1_000_000_000) as i64
    }

    fn plus(&self, nanoseconds: i64) -> Result<Time> {
        let at =
            self.at.checked_add(SignedDuration::from_nanos(nanoseconds)).map_err(out_of_range)?;
        Ok(Time { at, ..self.clone() })
    }

    fn nanoseconds_since(&self, earlier: &Time) -> i64 {
        let difference = self.instant().as_nanosecond() - earlier.instant().as_nanosecond();
        difference.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    fn zone_name(&self) -> String {
        let abbreviation =
            || self.at.time_zone().to_offset_info(self.instant()).abbreviation().into();
        self.zone_name.clone().unwrap_or_else(abbreviation)
    }
}

impl Returned for Time {
    fn into_value(self) -> Result<Value> {
        Ok(Value::from(Record {
            type_name: GO_TYPE,
            text: Some(self.to_string().into()),
            json: Some(self.format("2006-01-02T15:04:05.999999999Z07:00").into()),
            native: Some(Rc::new(self)),
            ..Record::default()
        }))
    }
}

fn out_of_range(_: jiff::Error) -> Error {
    Error::Limit("a date passes the limit of the year 9999".into())
}

fn now(env: &Env) -> Time {
    match env.stand_ins {
        true => Time::new(STAND_IN, TimeZone::UTC),
        false => Time::new(Timestamp::now(), TimeZone::system()),
    }
}

/// A time, or an integer of Unix seconds. Anything else, even a float, means now.
fn instant(env: &Env, value: &Value) -> Result<Timestamp> {
    match (Rc::<Time>::from_value(value), value.as_integer()) {
        (Some(time), _) => Ok(time.instant()),
        (_, Some(seconds)) => Timestamp::from_second(seconds).map_err(out_of_range),
        _ => Ok(now(env).instant()),
    }
}

fn ago(env: &Env, value: &Value) -> Result<String> {
    let then = Time::new(instant(env, value)?, TimeZone::UTC);
    Ok(duration::text(duration::round(now(env).nanoseconds_since(&then), duration::SECOND)))
}

fn date(env: &Env, layout: Cow<str>, value: &Value) -> Result<String> {
    date_in_zone(env, layout, value, "Local".into())
}

fn date_in_zone(env: &Env, layout: Cow<str>, value: &Value, zone: Cow<str>) -> Result<String> {
    let zone = match &*zone {
        "Local" => Some(TimeZone::system()),
        "" | "UTC" => None,
        // Go's names are case-sensitive.
        name => TimeZone::get(name).ok().filter(|zone| zone.iana_name() == Some(name)),
    };
    Ok(Time::new(instant(env, value)?, zone.unwrap_or(TimeZone::UTC)).format(&layout))
}

fn html_date(env: &Env, value: &Value) -> Result<String> {
    date(env, HTML_DATE.into(), value)
}

fn html_date_in_zone(env: &Env, value: &Value, zone: Cow<str>) -> Result<String> {
    date_in_zone(env, HTML_DATE.into(), value, zone)
}

fn modify(change: Cow<str>, time: Rc<Time>) -> Result<Time> {
    time.plus(duration::parse(&change).unwrap_or(0))
}

fn must_modify(change: Cow<str>, time: Rc<Time>) -> Result<Time> {
    time.plus(
        duration::parse(&change)
            .ok_or_else(|| Error::failed(format!("invalid duration {change:?}")))?,
    )
}

fn to_date(layout: Cow<str>, text: Cow<str>) -> Time {
    parse::parse(&layout, &text).unwrap_or_else(|| Time::new(ZERO, TimeZone::UTC))
}

pub(crate) fn must_to_date(layout: Cow<str>, text: Cow<str>) -> Result<Time> {
    parse::parse(&layout, &text)
        .ok_or_else(|| Error::failed(format!("cannot parse time {text:?} as {layout:?}")))
}

fn unix_epoch(time: Rc<Time>) -> String {
    time.unix_seconds().to_string()
}
