//! Versions as templates see them.

use std::borrow::Cow;
use std::rc::Rc;

use permatrix_value::{Helm, Record, Value};

use super::constraint::Constraint;
use super::version::Version;
use crate::error::{Error, Result};
use crate::function::Env;
use crate::table::unsupported_method;
use crate::types::typed_integer;

const POINTER: &str = "*semver.Version";

table!(functions {
    "semver" => semver(env, Str);
    "semverCompare" => semver_compare(env, Str, Str);
});

table!(methods {
    "Major" => major(This);
    "Minor" => minor(This);
    "Patch" => patch(This);
    "Prerelease" => prerelease(This);
    "Metadata" => metadata(This);
    "Original" => original(This);
    "String" => string(This);
    "IncMajor" => next_major(This);
    "IncMinor" => next_minor(This);
    "IncPatch" => next_patch(This);
    "SetPrerelease" => with_prerelease(This, Str);
    "SetMetadata" => with_metadata(This, Str);
    "Compare" => compare(This, Record(POINTER));
    "Equal" => equal(This, Record(POINTER));
    "LessThan" => less(This, Record(POINTER));
    "LessThanEqual" => at_most(This, Record(POINTER));
    "GreaterThan" => greater(This, Record(POINTER));
    "GreaterThanEqual" => at_least(This, Record(POINTER));
    "MarshalJSON" | "MarshalText" | "Value" => unsupported_method(Any, ..Any);
});

struct ParsedVersion {
    version: Version,
    original: String,
}

impl ParsedVersion {
    fn into_record(self, type_name: &'static str) -> Value {
        let text = self.version.to_string();
        Value::from(Record {
            type_name,
            text: Some(text.as_str().into()),
            json: Some(text.into()),
            native: Some(Rc::new(self)),
            ..Record::default()
        })
    }

    /// Another version, which keeps this one's `v`.
    fn changed_to(&self, version: Version) -> Value {
        let prefix = if self.original.starts_with('v') { "v" } else { "" };
        ParsedVersion { original: format!("{prefix}{version}"), version }
            .into_record("semver.Version")
    }

    fn checked_change(&self, version: Version) -> Result<Value> {
        match Version::parse(&version.to_string()).map_err(Error::Failed)? {
            read if read.metadata == version.metadata => Ok(self.changed_to(version)),
            _ => Err(Error::failed("invalid prerelease string")),
        }
    }
}

fn parse_version(env: &Env, text: &str) -> Result<Version> {
    if env.helm == Helm::V4 && text.len() > 256 {
        return Err(Error::failed("the version is too long"));
    }
    Version::parse(text).map_err(Error::Failed)
}

fn semver(env: &Env, text: Cow<str>) -> Result<Value> {
    let version = parse_version(env, &text)?;
    Ok(ParsedVersion { version, original: text.into_owned() }.into_record(POINTER))
}

fn semver_compare(env: &Env, constraint: Cow<str>, version: Cow<str>) -> Result<bool> {
    if env.helm == Helm::V4 && (constraint.len() > 512 || constraint.split("||").count() > 32) {
        return Err(Error::failed("the constraint is too long"));
    }
    let constraint = Constraint::parse(&constraint).map_err(Error::Failed)?;
    Ok(constraint.matches(&parse_version(env, &version)?))
}

fn major(this: Rc<ParsedVersion>) -> Value {
    typed_integer("uint64", this.version.major.into(), None)
}

fn minor(this: Rc<ParsedVersion>) -> Value {
    typed_integer("uint64", this.version.minor.into(), None)
}

fn patch(this: Rc<ParsedVersion>) -> Value {
    typed_integer("uint64", this.version.patch.into(), None)
}

fn prerelease(this: Rc<ParsedVersion>) -> String {
    this.version.prerelease.clone()
}

fn metadata(this: Rc<ParsedVersion>) -> String {
    this.version.metadata.clone()
}

fn original(this: Rc<ParsedVersion>) -> String {
    this.original.clone()
}

fn string(this: Rc<ParsedVersion>) -> String {
    this.version.to_string()
}

fn next_major(this: Rc<ParsedVersion>) -> Value {
    this.changed_to(this.version.next(1))
}

fn next_minor(this: Rc<ParsedVersion>) -> Value {
    this.changed_to(this.version.next(2))
}

fn next_patch(this: Rc<ParsedVersion>) -> Value {
    let [major, minor, patch] = this.version.numbers();
    this.changed_to(match this.version.prerelease.as_str() {
        "" => this.version.next(3),
        _ => Version::new(major, minor, patch),
    })
}

fn with_prerelease(this: Rc<ParsedVersion>, prerelease: Cow<str>) -> Result<Value> {
    this.checked_change(Version { prerelease: prerelease.into(), ..this.version.clone() })
}

fn with_metadata(this: Rc<ParsedVersion>, metadata: Cow<str>) -> Result<Value> {
    this.checked_change(Version { metadata: metadata.into(), ..this.version.clone() })
}

fn compare(this: Rc<ParsedVersion>, other: Rc<ParsedVersion>) -> Value {
    Value::int(this.version.cmp(&other.version) as i64)
}

fn equal(this: Rc<ParsedVersion>, other: Rc<ParsedVersion>) -> bool {
    this.version == other.version
}

fn less(this: Rc<ParsedVersion>, other: Rc<ParsedVersion>) -> bool {
    this.version < other.version
}

fn at_most(this: Rc<ParsedVersion>, other: Rc<ParsedVersion>) -> bool {
    this.version <= other.version
}

fn greater(this: Rc<ParsedVersion>, other: Rc<ParsedVersion>) -> bool {
    this.version > other.version
}

fn at_least(this: Rc<ParsedVersion>, other: Rc<ParsedVersion>) -> bool {
    this.version >= other.version
}
