//! Passwords, encryption, keys and certificates.

pub(crate) mod certificate;
pub(crate) mod der;
pub(crate) mod key;
pub(crate) mod password;
mod prime_keys;
