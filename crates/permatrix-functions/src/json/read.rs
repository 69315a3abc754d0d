//! Reads JSON with Go's error messages, because `fromJson` hands them to the chart as data.

use permatrix_value::{Map, Value};

use crate::error::{Error, Result};
use crate::format::quoted_character;
use crate::limits;
use crate::text::runes;

struct JsonReader<'a> {
    rest: &'a [u8],
    nodes: usize,
    overflow: Option<Error>,
}

pub(super) fn parse(text: &[u8]) -> Result<Value> {
    let (value, overflow) = parse_past_overflow(text)?;
    overflow.map_or(Ok(value), Err)
}

/// Go reads a number that is too large as nil, goes on, and reports the first one at the end.
pub(super) fn parse_past_overflow(text: &[u8]) -> Result<(Value, Option<Error>)> {
    let mut reader = JsonReader { rest: text, nodes: 0, overflow: None };
    let value = reader.value(0)?;
    reader.skip_space();
    if !reader.rest.is_empty() {
        return Err(reader.unexpected("after top-level value"));
    }
    Ok((value, reader.overflow))
}

impl<'a> JsonReader<'a> {
    fn value(&mut self, depth: usize) -> Result<Value> {
        self.nodes = limits::items(self.nodes + 1)?;
        self.skip_space();
        match self.rest.first() {
            Some(b'{') => self.object(limits::depth(depth + 1)?),
            Some(b'[') => self.array(limits::depth(depth + 1)?),
            Some(b'"') => self.string().map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word("true", true.into()),
            Some(b'f') => self.word("false", false.into()),
            Some(b'n') => self.word("null", Value::NIL),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Value> {
        let map = Map::default();
        self.members(b"}", "after object key:value pair", |reader| {
            if !reader.rest.starts_with(b"\"") {
                return Err(reader.unexpected("looking for beginning of object key string"));
            }
            let key = reader.string()?;
            reader.skip_space();
            reader.eat(b":").ok_or_else(|| reader.unexpected("after object key"))?;
            map.insert(key, reader.value(depth)?);
            Ok(())
        })?;
        Ok(map.into())
    }

    fn array(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        self.members(b"]", "after array element", |reader| {
            reader.value(depth).map(|item| items.push(item))
        })?;
        Ok(items.into())
    }

    fn members(
        &mut self,
        close: &[u8],
        place: &str,
        mut member: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.eat(b"[{");
        self.skip_space();
        if self.eat(close).is_some() {
            return Ok(());
        }
        loop {
            member(self)?;
            self.skip_space();
            if self.eat(b",").is_none() {
                return self.eat(close).map(drop).ok_or_else(|| self.unexpected(place));
            }
            self.skip_space();
        }
    }

    fn word(&mut self, word: &str, value: Value) -> Result<Value> {
        for letter in word.chars() {
            self.eat(&[letter as u8]).ok_or_else(|| {
                self.cut_short(&format!("in literal {word} (expecting '{letter}')"))
            })?;
        }
        Ok(value)
    }

    fn number(&mut self) -> Result<Value> {
        let start = self.rest;
        self.eat(b"-");
        if self.eat(b"0").is_none() {
            self.digits("in numeric literal")?;
        }
        if self.eat(b".").is_some() {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(b"eE").is_some() {
            self.eat(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        let text = String::from_utf8_lossy(&start[..start.len() - self.rest.len()]);
        if let Some(number) = text.parse().ok().filter(|number: &f64| number.is_finite()) {
            return Ok(number.into());
        }
        let cause = format!("json: cannot unmarshal number {text} into Go value of type float64");
        self.overflow.get_or_insert(Error::Failed(cause));
        Ok(Value::NIL)
    }

    fn digits(&mut self, place: &str) -> Result<()> {
        if self.take_while(u8::is_ascii_digit).is_empty() {
            Err(self.cut_short(place))
        } else {
            Ok(())
        }
    }

    fn string(&mut self) -> Result<String> {
        self.eat(b"\"");
        let mut out = String::new();
        loop {
            out.extend(runes(self.take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' '))));
            let mut units = Vec::new();
            while self.eat(b"\\").is_some() {
                units.push(self.escape()?);
            }
            out.push_str(&String::from_utf16_lossy(&units));
            match self.rest.first() {
                None | Some(..b' ') => return Err(self.unexpected("in string literal")),
                _ if self.eat(b"\"").is_some() => return Ok(out),
                _ => {}
            }
        }
    }

    /// The UTF-16 code unit that an escape stands for.
    fn escape(&mut self) -> Result<u16> {
        Ok(
            match self.eat(b"\"\\/bfnrtu").ok_or_else(|| self.cut_short("in string escape code"))? {
                b'b' => 8,
                b't' => 9,
                b'n' => 10,
                b'f' => 12,
                b'r' => 13,
                b'u' => (0..4).try_fold(0, |unit, _| {
                    let digit = self
                        .eat(b"0123456789abcdefABCDEF")
                        .and_then(|d| char::from(d).to_digit(16));
                    let digit = digit
                        .ok_or_else(|| self.cut_short("in \\u hexadecimal character escape"))?;
                    Ok(unit << 4 | digit as u16)
                })?,
                other => other.into(),
            },
        )
    }

    /// Takes the next byte if it is one of these.
    fn eat(&mut self, wanted: &[u8]) -> Option<u8> {
        self.rest
            .first()
            .copied()
            .filter(|byte| wanted.contains(byte))
            .inspect(|_| self.rest = &self.rest[1..])
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) =
            self.rest.split_at(self.rest.iter().take_while(|byte| wanted(byte)).count());
        self.rest = rest;
        taken
    }

    fn skip_space(&mut self) {
        self.take_while(|byte| b" \t\r\n".contains(byte));
    }

    fn unexpected(&self, place: &str) -> Error {
        if self.rest.is_empty() {
            Error::failed("unexpected end of JSON input")
        } else {
            self.cut_short(place)
        }
    }

    /// An error inside a token, where Go takes the end of the input for a space.
    fn cut_short(&self, place: &str) -> Error {
        let character = self.rest.first().map_or(' ', |&byte| byte.into());
        Error::failed(format!("invalid character {} {place}", quoted_character(character)))
    }
}
