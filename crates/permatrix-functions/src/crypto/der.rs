//! DER values as byte strings that nest, and PEM around them.

use num_bigint::BigUint;
use yasna::models::ObjectIdentifier;
use yasna::{Tag, construct_der, parse_der};

use crate::error::{Error, Result};

pub type Der = Vec<u8>;

pub fn sequence(members: &[Der]) -> Der {
    construct_der(|w| w.write_sequence(|w| members.iter().for_each(|der| w.next().write_der(der))))
}

pub fn set(member: &[u8]) -> Der {
    construct_der(|w| w.write_set(|w| w.next().write_der(member)))
}

pub fn integer(number: &BigUint) -> Der {
    construct_der(|w| w.write_biguint(number))
}

pub fn small(number: u8) -> Der {
    integer(&number.into())
}

pub fn boolean(truth: bool) -> Der {
    yasna::encode_der(&truth)
}

pub fn null() -> Der {
    construct_der(|w| w.write_null())
}

pub fn oid(arcs: &[u64]) -> Der {
    yasna::encode_der(&ObjectIdentifier::from_slice(arcs))
}

pub fn octets(bytes: &[u8]) -> Der {
    construct_der(|w| w.write_bytes(bytes))
}

pub fn bits(bytes: &[u8]) -> Der {
    construct_der(|w| w.write_bitvec_bytes(bytes, 8 * bytes.len()))
}

pub fn explicit(tag: u64, inner: &[u8]) -> Der {
    construct_der(|w| w.write_tagged(Tag::context(tag), |w| w.write_der(inner)))
}

pub fn implicit(tag: u64, bytes: &[u8]) -> Der {
    construct_der(|w| w.write_tagged_implicit(Tag::context(tag), |w| w.write_bytes(bytes)))
}

pub fn members(sequence: &[u8]) -> Option<Vec<Der>> {
    parse_der(sequence, |r| r.collect_sequence_of(|r| r.read_der())).ok()
}

/// What follows a value's tag and length.
pub fn content(der: &[u8]) -> Option<Vec<u8>> {
    parse_der(der, |r| r.read_tagged_der()).ok().map(|value| value.value().to_vec())
}

pub fn to_pem(label: &str, der: Der) -> String {
    let config = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_config(&pem::Pem::new(label, der), config)
}

/// The label and content of the first block.
pub fn from_pem(text: &[u8]) -> Result<(String, Der)> {
    let block = pem::parse(text).map_err(|_| Error::failed("no PEM data in input"))?;
    Ok((block.tag().to_owned(), block.into_contents()))
}
