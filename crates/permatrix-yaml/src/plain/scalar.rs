//! Scalars and keys as they come out of Helm's conversion from YAML to JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use permatrix_value::Str;

use crate::node::{Kind, Scalar};
use crate::resolve::{resolve, yaml_float};

pub(super) const CORE_TAGS: &str = "tag:yaml.org,2002:";

pub(super) fn unquoted(text: &str) -> Scalar {
    resolve(text).unwrap_or_else(|| Scalar::Str(text.into()))
}

pub(super) fn tagged(tag: &str, text: &str) -> Result<Scalar, String> {
    let name = tag.strip_prefix(CORE_TAGS).unwrap_or_default();
    match (name, unquoted(text)) {
        ("null", found @ Scalar::Null)
        | ("bool", found @ Scalar::Bool(_))
        | ("int", found @ Scalar::Int(_))
        | ("float", found @ Scalar::Float(_)) => Ok(found),
        ("float", Scalar::Int(number)) => Ok(Scalar::Float(number as f64)),
        ("null" | "bool" | "int" | "float", _) => {
            Err(format!("cannot decode the value as a !!{name}"))
        }
        ("binary", _) => match STANDARD.decode(text.replace(['\n', '\r'], "")) {
            Ok(bytes) => Ok(Scalar::Str(replace_invalid(&bytes).as_ref().into())),
            Err(_) => Err("!!binary value contains invalid base64 data".into()),
        },
        _ => Ok(Scalar::Str(text.into())),
    }
}

/// The text with each invalid byte replaced, as Go's JSON encoder does it.
pub(crate) fn replace_invalid(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let repaired = |chunk: std::str::Utf8Chunk| {
        chunk.valid().to_owned() + &"\u{fffd}".repeat(chunk.invalid().len())
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.utf8_chunks().map(repaired).collect(), Into::into)
}

/// The string that a node becomes when it is used as a key.
pub(super) fn key(kind: Kind) -> Result<Str, &'static str> {
    match kind {
        Kind::Scalar(Scalar::Str(text)) => Ok(text),
        Kind::Scalar(Scalar::Bool(truth)) => Ok(truth.to_string().into()),
        Kind::Scalar(Scalar::Int(number)) => Ok(number.to_string().into()),
        Kind::Scalar(Scalar::Float(number)) => Ok(yaml_float(number as f32).into()),
        Kind::Scalar(Scalar::Null) => Err("unsupported map key: null"),
        _ => Err("invalid map key: a list or a map"),
    }
}
