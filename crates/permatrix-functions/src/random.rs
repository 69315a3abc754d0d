//! Random text and numbers.

use data_encoding::HEXLOWER;
use permatrix_value::Value;
use rand::seq::SliceRandom;

use crate::encoding::encode_base64;
use crate::error::{Error, Result};
use crate::function::Env;
use crate::limits;
use crate::text::runes;

table!(functions {
    "randAlpha" => letters(env, Int);
    "randAlphaNum" => letters_and_digits(env, Int);
    "randNumeric" => digits(env, Int);
    "randAscii" => printable(env, Int);
    "randBytes" => base64_bytes(env, Int);
    "randInt" => integer(env, Int, Int);
    "uuidv4" => uuid(env);
    "shuffle" => shuffle(env, Str);
});

pub(crate) fn fill(env: &Env, bytes: &mut [u8]) {
    if env.stand_ins { bytes.fill(b'x') } else { rand::fill(bytes) }
}

fn characters(env: &Env, count: i64, wanted: fn(&u8) -> bool) -> Result<Vec<u8>> {
    let count = limits::string(count.max(0) as usize)?;
    if env.stand_ins {
        return Ok(vec![if wanted(&b'x') { b'x' } else { b'1' }; count]);
    }
    Ok(rand::random_iter().filter(wanted).take(count).collect())
}

fn letters(env: &Env, count: i64) -> Result<Vec<u8>> {
    characters(env, count, u8::is_ascii_alphabetic)
}

fn letters_and_digits(env: &Env, count: i64) -> Result<Vec<u8>> {
    characters(env, count, u8::is_ascii_alphanumeric)
}

fn digits(env: &Env, count: i64) -> Result<Vec<u8>> {
    characters(env, count, u8::is_ascii_digit)
}

fn printable(env: &Env, count: i64) -> Result<Vec<u8>> {
    characters(env, count, |byte| matches!(byte, b' '..=b'~'))
}

fn base64_bytes(env: &Env, count: i64) -> Result<String> {
    let count = usize::try_from(count).map_err(|_| Error::failed("negative length"))?;
    let mut bytes = vec![0; limits::string(count)?];
    fill(env, &mut bytes);
    Ok(encode_base64(&bytes))
}

fn integer(env: &Env, least: i64, end: i64) -> Result<Value> {
    if least >= end {
        return Err(Error::failed("the range is empty"));
    }
    Ok(Value::int(if env.stand_ins { least } else { rand::random_range(least..end) }))
}

fn uuid(env: &Env) -> String {
    let mut bytes = [0; 16];
    fill(env, &mut bytes);
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| HEXLOWER.encode(&bytes[group])).join("-")
}

fn shuffle(env: &Env, text: &[u8]) -> String {
    let mut characters: Vec<char> = runes(text).collect();
    if !env.stand_ins {
        characters.shuffle(&mut rand::rng());
    }
    characters.into_iter().collect()
}
