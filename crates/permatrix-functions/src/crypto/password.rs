//! Password hashes, derived passwords and AES.

use aes::Aes256;
use bstr::ByteSlice;
use cbc::cipher::block_padding::{NoPadding, Pkcs7};
use cbc::cipher::{BlockDecryptMut, BlockEncryptMut, KeyIvInit};
use ring::hmac;

use crate::encoding::{decode_base64, encode_base64};
use crate::error::{Error, Result};
use crate::function::Env;
use crate::random;

table!(functions {
    "bcrypt" => bcrypt(env, Str);
    "htpasswd" => htpasswd(env, Str, Str);
    "derivePassword" => derive_password(env, Uint32, Str, Str, Str, Str);
    "encryptAES" => encrypt(env, Str, Str);
    "decryptAES" => decrypt(Str, Str);
});

fn bcrypt(env: &Env, password: &[u8]) -> Result<String> {
    if password.len() > 72 {
        return Ok(
            "failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".into(),
        );
    }
    if env.stand_ins {
        return Ok(format!("$2a$10${}", "x".repeat(53)));
    }
    let hash = bcrypt::hash_with_salt(password, 10, rand::random()).map_err(Error::failed)?;
    Ok(hash.format_for_version(bcrypt::Version::TwoA))
}

fn htpasswd(env: &Env, user: &[u8], password: &[u8]) -> Result<Vec<u8>> {
    if user.contains(&b':') {
        return Ok([b"invalid username: ", user].concat());
    }
    Ok([user, b":", bcrypt(env, password)?.as_bytes()].concat())
}

/// The patterns of the Master Password algorithm: each letter stands for an [`alphabet`].
fn patterns(kind: &[u8]) -> Option<Vec<&'static str>> {
    let patterns = match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno \
             CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno \
             CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno \
             CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    };
    Some(patterns.split(' ').collect())
}

fn alphabet(class: u8) -> &'static [u8] {
    const ALL: &[u8] = b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()";
    match class {
        b'v' => &ALL[5..10],
        b'C' => &ALL[10..31],
        b'c' => &ALL[31..52],
        b'a' => &ALL[..52],
        b'n' => &ALL[52..62],
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => ALL,
    }
}

fn derive_password(
    env: &Env,
    counter: i64,
    kind: &[u8],
    password: &[u8],
    user: &[u8],
    site: &[u8],
) -> Result<Vec<u8>> {
    let Some(patterns) = patterns(kind) else {
        return Ok(format!("cannot find password template {}", kind.as_bstr()).into());
    };
    let scoped = |text: &[u8]| {
        [b"com.lyndir.masterpassword", &(text.len() as u32).to_be_bytes()[..], text].concat()
    };
    let mut key = [0; 64];
    if !env.stand_ins {
        let cost = scrypt::Params::new(15, 8, 2, key.len()).map_err(Error::failed)?;
        scrypt::scrypt(password, &scoped(user), &cost, &mut key).map_err(Error::failed)?;
    }
    let message = [scoped(site), (counter as u32).to_be_bytes().into()].concat();
    let seed = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), &message);
    let seed = seed.as_ref();
    let classes = patterns[usize::from(seed[0]) % patterns.len()].bytes().map(alphabet);
    Ok(classes
        .zip(&seed[1..])
        .map(|(class, &byte)| class[usize::from(byte) % class.len()])
        .collect())
}

/// Sprig uses the password itself as the key, cut or padded with zeros.
fn aes_key(password: &[u8]) -> [u8; 32] {
    std::array::from_fn(|at| password.get(at).copied().unwrap_or(0))
}

fn encrypt(env: &Env, password: &[u8], text: &[u8]) -> String {
    if text.is_empty() {
        return String::new();
    }
    let mut vector = [0; 16];
    random::fill(env, &mut vector);
    let cipher = cbc::Encryptor::<Aes256>::new(&aes_key(password).into(), &vector.into());
    encode_base64(&[vector.into(), cipher.encrypt_padded_vec_mut::<Pkcs7>(text)].concat())
}

fn decrypt(password: &[u8], encoded: &[u8]) -> Result<Vec<u8>> {
    if encoded.is_empty() {
        return Ok(Vec::new());
    }
    let bytes = decode_base64(encoded)?;
    let decrypted = bytes.split_first_chunk::<16>().and_then(|(vector, blocks)| {
        let cipher = cbc::Decryptor::<Aes256>::new(&aes_key(password).into(), vector.into());
        let mut text = cipher.decrypt_padded_vec_mut::<NoPadding>(blocks).ok()?;
        text.truncate(text.len().checked_sub((*text.last()?).into())?);
        Some(text)
    });
    decrypted.ok_or_else(|| Error::failed("the text cannot be decrypted with this password"))
}
