//! X.509 certificates with the fields and extensions that Sprig gives them.

use std::borrow::Cow;
use std::net::IpAddr;

use jiff::{SignedDuration, Timestamp};
use permatrix_value::{Data, List, Record, Str, Value};
use ring::digest::{SHA256, digest};
use yasna::construct_der;
use yasna::models::TaggedDerValue;
use yasna::tags::{TAG_GENERALIZEDTIME, TAG_UTCTIME};

use super::der::{Der, oid, sequence};
use super::key::{Key, RSA_LABEL};
use super::{der, key};
use crate::encoding::decode_base64;
use crate::error::{Error, Result};
use crate::format::display;
use crate::function::Env;
use crate::table::Argument;

const GO_TYPE: &str = "sprig.certificate";
const LABEL: &str = "CERTIFICATE";

// The last arc of each extension's identifier.
const SUBJECT_KEY_ID: u64 = 14;
const KEY_USAGE: u64 = 15;
const ALTERNATIVE_NAMES: u64 = 17;
const BASIC_CONSTRAINTS: u64 = 19;
const AUTHORITY_KEY_ID: u64 = 35;
const EXTENDED_KEY_USAGE: u64 = 37;

table!(functions {
    "genCA" => authority(env, Str, Int);
    "genCAWithKey" => authority_with_key(env, Str, Int, Str);
    "genSelfSignedCert" => self_signed(env, Str, List, List, Int);
    "genSelfSignedCertWithKey" => self_signed_with_key(env, Str, List, List, Int, Str);
    "genSignedCert" => signed(env, Str, List, List, Int, Record(GO_TYPE));
    "genSignedCertWithKey" => signed_with_key(env, Str, List, List, Int, Record(GO_TYPE), Str);
    "buildCustomCert" => custom(env, Str, Str);
});

/// A certificate and its private key, both in PEM.
struct Pair {
    certificate: Str,
    key: Str,
}

impl Argument<'_> for Pair {
    fn from_value(value: &Value) -> Option<Pair> {
        let Data::Record(record) = &value.data else { return None };
        let field = |name: &[u8]| record.field(name)?.as_str().cloned();
        Some(Pair { certificate: field(b"Cert")?, key: field(b"Key")? })
    }
}

fn pair(certificate: impl Into<Str>, key: impl Into<Str>) -> Value {
    Record::new(GO_TYPE, vec![("Cert", certificate.into().into()), ("Key", key.into().into())])
        .into()
}

fn authority(env: &Env, name: Cow<str>, days: i64) -> Result<Value> {
    CertificateRequest::authority(&name, days).issue(env, None, None)
}

fn authority_with_key(env: &Env, name: Cow<str>, days: i64, key: &[u8]) -> Result<Value> {
    CertificateRequest::authority(&name, days).issue(env, Some(key), None)
}

fn self_signed(
    env: &Env,
    name: Cow<str>,
    addresses: &List,
    hosts: &List,
    days: i64,
) -> Result<Value> {
    CertificateRequest::leaf(&name, addresses, hosts, days)?.issue(env, None, None)
}

fn self_signed_with_key(
    env: &Env,
    name: Cow<str>,
    addresses: &List,
    hosts: &List,
    days: i64,
    key: &[u8],
) -> Result<Value> {
    CertificateRequest::leaf(&name, addresses, hosts, days)?.issue(env, Some(key), None)
}

fn signed(
    env: &Env,
    name: Cow<str>,
    addresses: &List,
    hosts: &List,
    days: i64,
    signer: Pair,
) -> Result<Value> {
    CertificateRequest::leaf(&name, addresses, hosts, days)?.issue(env, None, Some(signer))
}

fn signed_with_key(
    env: &Env,
    name: Cow<str>,
    addresses: &List,
    hosts: &List,
    days: i64,
    signer: Pair,
    key: &[u8],
) -> Result<Value> {
    CertificateRequest::leaf(&name, addresses, hosts, days)?.issue(env, Some(key), Some(signer))
}

fn custom(env: &Env, certificate: &[u8], key: &[u8]) -> Result<Value> {
    let (certificate, key) = (decode_base64(certificate)?, decode_base64(key)?);
    if !(env.stand_ins && certificate == key::stand_in(LABEL).as_bytes()) {
        Issuer::from_pem(&certificate)?;
        der::from_pem(&key)?;
    }
    Ok(pair(certificate, key))
}

/// What a new certificate takes from the one that signs it.
struct Issuer {
    name: Der,
    public_info: Der,
    key_id: Option<Vec<u8>>,
}

impl Issuer {
    fn from_pem(text: &[u8]) -> Result<Issuer> {
        Issuer::from_der(&der::from_pem(text)?.1)
            .ok_or_else(|| Error::failed("malformed certificate"))
    }

    fn from_der(certificate: &[u8]) -> Option<Issuer> {
        let fields = der::members(der::members(certificate)?.first()?)?;
        let has_version = fields.first()?.starts_with(&[0xa0]);
        let [name, public_info, optional @ ..] = fields.get(4 + usize::from(has_version)..)? else {
            return None;
        };
        let extensions = optional.last().and_then(|field| der::members(&der::content(field)?));
        let key_id = extensions.unwrap_or_default().iter().find_map(|extension| {
            let parts = der::members(extension)?;
            let value = parts.last().filter(|_| parts[0] == oid(&[2, 5, 29, SUBJECT_KEY_ID]))?;
            der::content(&der::content(value)?)
        });
        Some(Issuer { name: name.clone(), public_info: public_info.clone(), key_id })
    }
}

struct CertificateRequest<'a> {
    common_name: &'a str,
    alternative_names: Vec<Der>,
    days: i64,
    is_authority: bool,
}

impl<'a> CertificateRequest<'a> {
    fn authority(common_name: &'a str, days: i64) -> Self {
        CertificateRequest { common_name, alternative_names: Vec::new(), days, is_authority: true }
    }

    fn leaf(common_name: &'a str, addresses: &List, hosts: &List, days: i64) -> Result<Self> {
        let invalid =
            |what, item: &Value| Error::failed(format!("{} is not {what}", display(item)));
        let mut alternative_names = Vec::new();
        for item in hosts.items().iter() {
            let host = item.as_str().filter(|host| host.is_ascii());
            alternative_names
                .push(der::implicit(2, host.ok_or_else(|| invalid("a DNS name", item))?));
        }
        for item in addresses.items().iter() {
            let address = item.as_str().and_then(|text| text.text().parse::<IpAddr>().ok());
            alternative_names.push(
                match address.ok_or_else(|| invalid("an IP address", item))?.to_canonical() {
                    IpAddr::V4(address) => der::implicit(7, &address.octets()),
                    IpAddr::V6(address) => der::implicit(7, &address.octets()),
                },
            );
        }
        Ok(CertificateRequest { common_name, alternative_names, days, is_authority: false })
    }

    /// Makes a key if none is given, and signs with that key if there is no signer.
    fn issue(&self, env: &Env, key: Option<&[u8]>, signer: Option<Pair>) -> Result<Value> {
        if env.stand_ins {
            key.map(der::from_pem).transpose()?;
            return Ok(pair(
                key::stand_in(LABEL),
                key.map_or(key::stand_in(RSA_LABEL).into(), Vec::from),
            ));
        }
        let key = match key {
            Some(text) => Key::from_pem(text)?,
            None => Key::for_certificate()?,
        };
        let certificate = match signer {
            Some(signer) => self.sign(
                &key,
                Issuer::from_pem(&signer.certificate)?,
                &Key::from_pem(&signer.key)?,
            ),
            None => self.sign(
                &key,
                Issuer { name: self.subject(), public_info: key.public_info(), key_id: None },
                &key,
            ),
        };
        let (label, key) = key.to_der();
        Ok(pair(der::to_pem(LABEL, certificate?), der::to_pem(label, key)))
    }

    fn sign(&self, key: &Key, issuer: Issuer, signer: &Key) -> Result<Der> {
        if issuer.public_info != signer.public_info() {
            return Err(Error::failed("the signer's private key does not match its certificate"));
        }
        let now = Timestamp::now();
        let lifetime = SignedDuration::from_nanos(self.days.wrapping_mul(86_400_000_000_000));
        let body = sequence(&[
            der::explicit(0, &der::small(2)),
            der::integer(&rand::random::<u128>().into()),
            signer.signature_algorithm(),
            issuer.name,
            sequence(&[time(now), time(now.checked_add(lifetime).map_err(Error::failed)?)]),
            self.subject(),
            key.public_info(),
            der::explicit(3, &self.extensions(key, issuer.key_id)),
        ]);
        let signature = der::bits(&signer.sign(&body)?);
        Ok(sequence(&[body, signer.signature_algorithm(), signature]))
    }

    fn subject(&self) -> Der {
        if self.common_name.is_empty() {
            return sequence(&[]);
        }
        let name = construct_der(|writer| writer.write_utf8_string(self.common_name));
        sequence(&[der::set(&sequence(&[oid(&[2, 5, 4, 3]), name]))])
    }

    fn extensions(&self, key: &Key, authority_key_id: Option<Vec<u8>>) -> Der {
        // Digital signature and key encipherment; an authority also signs certificates.
        let usage = construct_der(|writer| match self.is_authority {
            true => writer.write_bitvec_bytes(&[0b1010_0100], 6),
            false => writer.write_bitvec_bytes(&[0b1010_0000], 3),
        });
        let server_and_client = [1, 2].map(|purpose| oid(&[1, 3, 6, 1, 5, 5, 7, 3, purpose]));
        let constraints = self.is_authority.then(|| der::boolean(true));
        let mut extensions = vec![
            extension(KEY_USAGE, true, &usage),
            extension(EXTENDED_KEY_USAGE, false, &sequence(&server_and_client)),
            extension(BASIC_CONSTRAINTS, true, &sequence(constraints.as_slice())),
        ];
        if self.is_authority {
            let id = digest(&SHA256, &key.public_info());
            extensions.push(extension(SUBJECT_KEY_ID, false, &der::octets(&id.as_ref()[..20])));
        }
        if let Some(id) = authority_key_id {
            extensions.push(extension(
                AUTHORITY_KEY_ID,
                false,
                &sequence(&[der::implicit(0, &id)]),
            ));
        }
        if !self.alternative_names.is_empty() {
            let names = sequence(&self.alternative_names);
            extensions.push(extension(ALTERNATIVE_NAMES, self.common_name.is_empty(), &names));
        }
        sequence(&extensions)
    }
}

fn extension(arc: u64, critical: bool, value: &[u8]) -> Der {
    let mut parts = vec![oid(&[2, 5, 29, arc])];
    parts.extend(critical.then(|| der::boolean(true)));
    parts.push(der::octets(value));
    sequence(&parts)
}

fn time(instant: Timestamp) -> Der {
    let text = instant.strftime("%Y%m%d%H%M%SZ").to_string();
    let (tag, text) = match ("1950".."2050").contains(&text.as_str()) {
        true => (TAG_UTCTIME, &text[2..]),
        false => (TAG_GENERALIZEDTIME, &text[..]),
    };
    construct_der(|writer| {
        writer.write_tagged_der(&TaggedDerValue::from_tag_and_bytes(tag, text.into()))
    })
}
