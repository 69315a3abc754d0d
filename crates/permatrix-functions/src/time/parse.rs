//! Go's `time.ParseInLocation`, in the local zone.

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};

use super::Time;
use super::layout::{MONTHS, Token, WEEKDAYS, tokens};

#[derive(Default)]
struct TimeReader<'a> {
    rest: &'a str,
    year: i32,
    month: Option<i32>,
    day: Option<i32>,
    day_of_year: Option<i32>,
    hour: i32,
    minute: i32,
    second: i32,
    nanosecond: i32,
    afternoon: Option<bool>,
    offset: Option<i32>,
    zone_name: &'a str,
}

pub fn parse(layout: &str, text: &str) -> Option<Time> {
    let mut reader = TimeReader { rest: text, ..TimeReader::default() };
    let mut tokens = tokens(layout).peekable();
    while let Some(token) = tokens.next() {
        match token {
            Token::Literal(' ') => {
                while tokens.next_if(|next| matches!(next, Token::Literal(' '))).is_some() {}
                let rest =
                    reader.rest.strip_prefix(' ').or(reader.rest.is_empty().then_some(""))?;
                reader.rest = rest.trim_start_matches(' ');
            }
            Token::Literal(character) => reader.rest = reader.rest.strip_prefix(character)?,
            Token::Fraction(shape) if shape.ends_with('0') => {
                reader.fraction(shape.len() - 1, shape.len() - 1)?
            }
            Token::Fraction(_) => reader.optional_fraction(),
            Token::Field(field) => {
                reader.field(field)?;
                if matches!(field, "5" | "05") && !matches!(tokens.peek(), Some(Token::Fraction(_)))
                {
                    reader.optional_fraction();
                }
            }
        }
    }
    if reader.rest.is_empty() { reader.finish() } else { None }
}

impl<'a> TimeReader<'a> {
    fn field(&mut self, field: &str) -> Option<()> {
        let width = field.len();
        match field {
            "January" | "Jan" => self.month = Some(self.name(&MONTHS, width == 3)? + 1),
            "Monday" | "Mon" => _ = self.name(&WEEKDAYS, width == 3)?,
            "2006" => self.year = self.number(4, 4)?,
            "06" => {
                self.year =
                    self.number(2, 2).map(|year| year + if year >= 69 { 1900 } else { 2000 })?
            }
            "1" | "01" => self.month = Some(self.number(width, 2)?),
            "2" | "02" => self.day = Some(self.number(width, 2)?),
            "_2" => self.day = Some(self.space_padded(2)?),
            "002" => self.day_of_year = Some(self.number(3, 3)?),
            "__2" => self.day_of_year = Some(self.space_padded(3)?),
            "15" => self.hour = self.number(1, 2)?,
            "3" | "03" => self.hour = self.number(width, 2).filter(|&hour| hour <= 12)?,
            "4" | "04" => self.minute = self.number(width, 2)?,
            "5" | "05" => self.second = self.number(width, 2)?,
            "PM" | "pm" if self.eat(field) => self.afternoon = Some(true),
            "PM" | "pm" => {
                self.afternoon =
                    Some(self.eat(if field == "PM" { "AM" } else { "am" }).then_some(false)?)
            }
            "MST" => self.zone_name = self.abbreviation()?,
            _ if field.starts_with('Z') && self.eat("Z") => self.zone_name = "UTC",
            _ => self.offset = Some(self.offset(field)?),
        }
        Some(())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<&'a str> {
        let count = self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
        (count >= least).then(|| self.take(count))
    }

    fn number(&mut self, least: usize, most: usize) -> Option<i32> {
        self.digits(least, most)?.parse().ok()
    }

    fn space_padded(&mut self, width: usize) -> Option<i32> {
        (1..width).for_each(|_| _ = self.eat(" "));
        self.number(1, width)
    }

    fn name(&mut self, names: &[&str], short: bool) -> Option<i32> {
        let (position, name) = (0..)
            .zip(names)
            .map(|(at, name)| (at, if short { &name[..3] } else { *name }))
            .find(|(_, name)| {
                self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
            })?;
        self.take(name.len());
        Some(position)
    }

    fn fraction(&mut self, least: usize, most: usize) -> Option<()> {
        self.rest = self.rest.strip_prefix(['.', ','])?;
        self.nanosecond = format!("{:0<9.9}", self.digits(least, most)?).parse().ok()?;
        Some(())
    }

    fn optional_fraction(&mut self) {
        if matches!(self.rest.as_bytes(), [b'.' | b',', b'0'..=b'9', ..]) {
            self.fraction(1, usize::MAX);
        }
    }

    fn abbreviation(&mut self) -> Option<&'a str> {
        let start = self.rest;
        let count = start.bytes().take_while(u8::is_ascii_uppercase).count();
        let letters = self.take(count);
        if matches!(letters, "" | "GMT") && (self.eat("+") || self.eat("-")) {
            self.number(1, 2).filter(|&hours| hours <= 23)?;
        } else if !(count == 3
            || matches!(count, 4 | 5) && letters.ends_with('T')
            || letters == "WITA")
        {
            return None;
        }
        Some(&start[..start.len() - self.rest.len()])
    }

    fn offset(&mut self, field: &str) -> Option<i32> {
        let sign = if self.eat("-") { -1 } else { self.eat("+").then_some(1)? };
        let mut seconds = self.number(2, 2).filter(|&hours| hours <= 24)? * 3600;
        for unit in [60, 1].into_iter().take(field.matches("00").count()) {
            if field.contains(':') && !self.eat(":") {
                return None;
            }
            seconds += self.number(2, 2).filter(|&part| part <= 60)? * unit;
        }
        Some(sign * seconds)
    }

    fn date(&self) -> Option<Date> {
        let date =
            Date::new(self.year as i16, self.month.unwrap_or(1) as i8, self.day.unwrap_or(1) as i8)
                .ok()?;
        let Some(day_of_year) = self.day_of_year else { return Some(date) };
        let date = date.with().day_of_year(day_of_year as i16).build().ok()?;
        let agrees =
            |given: Option<i32>, actual: i8| given.is_none_or(|given| given == i32::from(actual));
        (agrees(self.month, date.month()) && agrees(self.day, date.day())).then_some(date)
    }

    fn finish(self) -> Option<Time> {
        let hour = match (self.afternoon, self.hour) {
            (Some(true), hour @ ..12) => hour + 12,
            (Some(false), 12) => 0,
            (_, hour) => hour,
        };
        let clock = jiff::civil::Time::new(
            hour as i8,
            self.minute as i8,
            self.second as i8,
            self.nanosecond,
        );
        let civil = self.date()?.to_datetime(clock.ok()?);
        let in_zone = |zone, zone_name| Some(Time { at: civil.to_zoned(zone).ok()?, zone_name });
        if self.zone_name == "UTC" {
            return in_zone(TimeZone::UTC, None);
        }
        let local = in_zone(TimeZone::system(), None)?;
        if self.offset.is_none_or(|offset| offset == local.at.offset().seconds())
            && (self.zone_name.is_empty() || self.zone_name == local.zone_name())
        {
            return Some(local);
        }
        let offset = Offset::from_seconds(self.offset.unwrap_or(0)).ok()?;
        in_zone(offset.to_time_zone(), Some(self.zone_name.into()))
    }
}
