//! The methods of `.Files` and `.Capabilities.APIVersions`.

use std::borrow::Cow;

use bstr::ByteSlice;
use permatrix_value::{Data, Entries, List, Map, MapKind, Str, Value};

use crate::convert::to_string;
use crate::encoding::encode_base64;
use crate::error::Result;
use crate::{limits, paths, regex, yaml};

table!(methods {
    "Get" => get(This, Str);
    "GetBytes" => get_bytes(This, Str);
    "Lines" => lines(This, Str);
    "Glob" => glob(This, Str);
    "AsConfig" => as_config(This);
    "AsSecrets" => as_secrets(This);
});

table!(api_version_methods {
    "Has" => has(This, Str);
});

fn has(versions: &List, wanted: &Str) -> bool {
    versions.items().iter().any(|version| version.as_str() == Some(wanted))
}

fn get(files: &Map, path: &[u8]) -> Str {
    files.get(path).as_ref().map(to_string).unwrap_or_default()
}

fn get_bytes(files: &Map, path: &[u8]) -> Value {
    Value::new(Data::Bytes(get(files, path)))
}

fn lines(files: &Map, path: &[u8]) -> Result<Value> {
    let content = get(files, path);
    limits::items(content.find_iter("\n").count())?;
    Ok(Value::strings(
        content.lines_with_terminator().map(|line| line.strip_suffix(b"\n").unwrap_or(line)),
    ))
}

fn by_base_name(files: &Map, encode: fn(Str) -> Str) -> Result<Str> {
    let entries = files.to_vec();
    let entries =
        entries.iter().map(|(path, content)| (paths::base(path), encode(to_string(content))));
    yaml::to_yaml(&entries.collect::<Map>().into())
}

fn as_config(files: &Map) -> Result<Str> {
    by_base_name(files, |content| content)
}

fn as_secrets(files: &Map) -> Result<Str> {
    by_base_name(files, |content| encode_base64(&content).into())
}

fn glob(files: &Map, pattern: Cow<str>) -> Result<Map> {
    let is_literal = |text: &str| !text.contains(['*', '?', '[', '{', '\\']);
    // Helm tests the two ends of `a/**/b` apart, so that they may overlap and match `a/b`.
    let ends = pattern.split_once("**").filter(|(start, end)| is_literal(start) && is_literal(end));
    let expression = glob_to_regex(&pattern);
    let mut matching = Entries::new();
    for (path, content) in files.entries().iter() {
        let matches = match (ends, &expression) {
            (Some((start, end)), _) => path.starts_with_str(start) && path.ends_with_str(end),
            (None, Some(expression)) => regex::matches(expression.as_bytes(), path)?,
            (None, None) => true,
        };
        matching.extend(matches.then(|| (path.clone(), content.clone())));
    }
    Ok(Map::new(MapKind::Files, matching))
}

/// `None` for a malformed pattern, which matches everything.
fn glob_to_regex(pattern: &str) -> Option<String> {
    let mut out = String::from("(?s)^(?:");
    let mut open_braces = 0;
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '*' if characters.next_if_eq(&'*').is_some() => out.push_str(".*"),
            '*' => out.push_str("[^/]*"),
            '?' => out.push_str("[^/]"),
            '{' => {
                open_braces += 1;
                out.push_str("(?:");
            }
            ',' if open_braces > 0 => out.push('|'),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                out.push(')');
            }
            '[' => {
                out.push_str(if characters.next_if_eq(&'!').is_some() { "[^" } else { "[" });
                out += &class_members(&mut characters)?;
                out.push(']');
            }
            '\\' => out.extend(characters.next().map(literal)),
            _ => out += &literal(character),
        }
    }
    Some(out + &")".repeat(open_braces) + ")$")
}

/// A class is either one range or a list of characters.
fn class_members(characters: &mut impl Iterator<Item = char>) -> Option<String> {
    let mut members = Vec::new();
    loop {
        match (characters.next()?, &members[..]) {
            (']', _) => {
                return (!members.is_empty()).then(|| members.into_iter().map(literal).collect());
            }
            ('-', &[low]) => {
                let high = characters.next().filter(|&high| high >= low)?;
                return (characters.next()? == ']').then(|| literal(low) + "-" + &literal(high));
            }
            ('\\', _) => members.push(characters.next()?),
            (member, _) => members.push(member),
        }
    }
}

fn literal(character: char) -> String {
    format!("\\x{{{:x}}}", u32::from(character))
}
