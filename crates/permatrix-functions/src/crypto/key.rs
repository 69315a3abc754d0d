//! Private keys, in the formats that Sprig writes.

use bstr::ByteSlice;
use ring::rand::SystemRandom;
use ring::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RsaKeyPair};

use super::der;
use super::der::{Der, oid, sequence};
use super::prime_keys::{new_dsa, new_rsa};
use crate::error::{Error, Result};
use crate::function::Env;

table!(functions {
    "genPrivateKey" => generate(env, Str);
});

pub(super) const RSA_LABEL: &str = "RSA PRIVATE KEY";
const EC_LABEL: &str = "EC PRIVATE KEY";
const PKCS8_LABEL: &str = "PRIVATE KEY";

const RSA: &[u64] = &[1, 2, 840, 113549, 1, 1, 1];
const RSA_WITH_SHA256: &[u64] = &[1, 2, 840, 113549, 1, 1, 11];
const ELLIPTIC: &[u64] = &[1, 2, 840, 10045, 2, 1];
const ED25519: &[u64] = &[1, 3, 101, 112];

pub(super) struct Curve {
    name: &'static [u64],
    signature: &'static [u64],
    algorithm: &'static signature::EcdsaSigningAlgorithm,
}

static CURVES: [Curve; 2] = [
    Curve {
        name: &[1, 2, 840, 10045, 3, 1, 7],
        signature: &[1, 2, 840, 10045, 4, 3, 2],
        algorithm: &signature::ECDSA_P256_SHA256_ASN1_SIGNING,
    },
    Curve {
        name: &[1, 3, 132, 0, 34],
        signature: &[1, 2, 840, 10045, 4, 3, 3],
        algorithm: &signature::ECDSA_P384_SHA384_ASN1_SIGNING,
    },
];

pub(super) enum Key {
    Rsa { pkcs1: Der, modulus: Der, exponent: Der },
    Elliptic { curve: &'static Curve, secret: Vec<u8>, public: Vec<u8> },
    Ed25519 { seed: Vec<u8>, public: Vec<u8> },
}

/// Text with the look of a key or certificate.
pub(super) fn stand_in(label: &str) -> String {
    der::to_pem(label, b"stand-in".repeat(12))
}

fn generate(env: &Env, kind: &[u8]) -> Result<String> {
    let (label, make): (_, fn() -> Option<Der>) = match kind {
        b"" | b"rsa" => (RSA_LABEL, || new_rsa(4096)),
        b"dsa" => ("DSA PRIVATE KEY", new_dsa),
        b"ecdsa" => (EC_LABEL, new_elliptic),
        b"ed25519" => (PKCS8_LABEL, || Some(ed25519_der(&rand::random::<[u8; 32]>()))),
        _ => return Ok(format!("Unknown type {}", kind.as_bstr())),
    };
    if env.stand_ins {
        return Ok(stand_in(label));
    }
    Ok(der::to_pem(label, make().ok_or_else(not_generated)?))
}

fn not_generated() -> Error {
    Error::failed("failed to generate private key")
}

fn new_elliptic() -> Option<Der> {
    let pkcs8 = EcdsaKeyPair::generate_pkcs8(CURVES[0].algorithm, &SystemRandom::new()).ok()?;
    Some(Key::from_pkcs8(pkcs8.as_ref())?.to_der().1)
}

fn ed25519_der(seed: &[u8]) -> Der {
    sequence(&[der::small(0), sequence(&[oid(ED25519)]), der::octets(&der::octets(seed))])
}

impl Key {
    pub fn for_certificate() -> Result<Key> {
        new_rsa(2048).and_then(|pkcs1| Key::from_pkcs1(&pkcs1)).ok_or_else(not_generated)
    }

    pub fn from_pem(text: &[u8]) -> Result<Key> {
        let (label, der) = der::from_pem(text)?;
        let key = match label.as_str() {
            RSA_LABEL => Key::from_pkcs1(&der),
            EC_LABEL => Key::from_sec1(&der, None),
            PKCS8_LABEL => Key::from_pkcs8(&der),
            _ => None,
        };
        key.ok_or_else(|| {
            Error::failed("the private key is not a valid RSA, P-256, P-384 or Ed25519 key")
        })
    }

    fn from_pkcs1(pkcs1: &[u8]) -> Option<Key> {
        let [_, modulus, exponent, ..]: [Der; 9] = der::members(pkcs1)?.try_into().ok()?;
        Some(Key::Rsa { pkcs1: pkcs1.to_vec(), modulus, exponent })
    }

    fn from_sec1(sec1: &[u8], curve: Option<&Der>) -> Option<Key> {
        let members = der::members(sec1)?;
        let curve = curve.cloned().or_else(|| der::content(members.get(2)?))?;
        let public = der::content(&der::content(members.last()?)?)?;
        Some(Key::Elliptic {
            curve: CURVES.iter().find(|known| oid(known.name) == curve)?,
            secret: der::content(members.get(1)?)?,
            // A bit string starts with its count of unused bits.
            public: public.get(1..)?.to_vec(),
        })
    }

    fn from_pkcs8(pkcs8: &[u8]) -> Option<Key> {
        let members = der::members(pkcs8)?;
        let (algorithm, key) = (der::members(members.get(1)?)?, der::content(members.get(2)?)?);
        match algorithm.first()? {
            kind if *kind == oid(RSA) => Key::from_pkcs1(&key),
            kind if *kind == oid(ELLIPTIC) => Key::from_sec1(&key, algorithm.get(1)),
            _ => {
                let pair = Ed25519KeyPair::from_pkcs8_maybe_unchecked(pkcs8).ok()?;
                Some(Key::Ed25519 {
                    seed: der::content(&key)?,
                    public: pair.public_key().as_ref().into(),
                })
            }
        }
    }

    /// The PEM label and the content.
    pub fn to_der(&self) -> (&'static str, Der) {
        match self {
            Key::Rsa { pkcs1, .. } => (RSA_LABEL, pkcs1.clone()),
            Key::Elliptic { curve, secret, public } => {
                let (curve, public) =
                    (der::explicit(0, &oid(curve.name)), der::explicit(1, &der::bits(public)));
                (EC_LABEL, sequence(&[der::small(1), der::octets(secret), curve, public]))
            }
            Key::Ed25519 { seed, .. } => (PKCS8_LABEL, ed25519_der(seed)),
        }
    }

    /// X.509's `SubjectPublicKeyInfo`.
    pub fn public_info(&self) -> Der {
        let (algorithm, public) = match self {
            Key::Rsa { modulus, exponent, .. } => {
                (vec![oid(RSA), der::null()], &sequence(&[modulus.clone(), exponent.clone()]))
            }
            Key::Elliptic { curve, public, .. } => (vec![oid(ELLIPTIC), oid(curve.name)], public),
            Key::Ed25519 { public, .. } => (vec![oid(ED25519)], public),
        };
        sequence(&[sequence(&algorithm), der::bits(public)])
    }

    pub fn signature_algorithm(&self) -> Der {
        match self {
            Key::Rsa { .. } => sequence(&[oid(RSA_WITH_SHA256), der::null()]),
            Key::Elliptic { curve, .. } => sequence(&[oid(curve.signature)]),
            Key::Ed25519 { .. } => sequence(&[oid(ED25519)]),
        }
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        let random = SystemRandom::new();
        let rejected = |cause| Error::failed(format!("cannot sign with this private key: {cause}"));
        let signed = match self {
            Key::Rsa { pkcs1, .. } => {
                let pair = RsaKeyPair::from_der(pkcs1).map_err(rejected)?;
                let mut signed = vec![0; pair.public().modulus_len()];
                pair.sign(&signature::RSA_PKCS1_SHA256, &random, message, &mut signed)
                    .map(|()| signed)
            }
            Key::Elliptic { curve, secret, public } => {
                let pair = EcdsaKeyPair::from_private_key_and_public_key(
                    curve.algorithm,
                    secret,
                    public,
                    &random,
                );
                pair.map_err(rejected)?.sign(&random, message).map(|signed| signed.as_ref().into())
            }
            Key::Ed25519 { seed, .. } => Ok(Ed25519KeyPair::from_seed_unchecked(seed)
                .map_err(rejected)?
                .sign(message)
                .as_ref()
                .into()),
        };
        signed.map_err(|_| Error::failed("signing failed"))
    }
}
