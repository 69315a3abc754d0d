//! Rules for annotations, ConfigMaps and Secrets.

use crate::fault::FaultKind;
use crate::format;
use crate::place::Place;
use crate::report::Report;

const MOST_ANNOTATION_BYTES: usize = 256 << 10;
const MOST_DATA_BYTES: usize = 1 << 20;

fn value_bytes(map: &Place) -> usize {
    map.entries().iter().map(|entry| map.entry(entry).text().len()).sum()
}

/// Too low rather than too high.
fn decoded_bytes(map: &Place) -> usize {
    match value_bytes(map) {
        // Line breaks matter only near the limit.
        written if written <= MOST_DATA_BYTES => {
            (written / 4 * 3).saturating_sub(2 * map.entries().len())
        }
        _ => {
            map.entries().iter().map(|it| format::decoded_base64(map.entry(it).text()).len()).sum()
        }
    }
}

pub fn annotations_size(annotations: &Place, report: &mut Report) {
    let keys: usize = annotations.entries().iter().map(|entry| entry.key.len()).sum();
    if keys + value_bytes(annotations) > MOST_ANNOTATION_BYTES {
        report.bad(annotations, "is larger than 256 KiB");
    }
}

fn check_size(text: &Place, encoded: &Place, report: &mut Report) {
    if value_bytes(text) + decoded_bytes(encoded) > MOST_DATA_BYTES {
        report.bad(if text.is_nil() { encoded } else { text }, "makes the data larger than 1 MiB");
    }
}

pub fn config_map(object: &Place, report: &mut Report) {
    let (text, binary) = (object.field("data"), object.field("binaryData"));
    check_size(&text, &binary, report);
    for entry in binary.entries() {
        let twin = text.field(&entry.key);
        if twin.node.is_some() {
            report.add(
                FaultKind::DuplicateKey,
                &binary.entry(entry),
                Some(twin.site),
                &"is in data too",
            );
        }
    }
}

pub fn secret(object: &Place, report: &mut Report) {
    let (text, encoded) = (object.field("stringData"), object.field("data"));
    check_size(&text, &encoded, report);
    let value = |key: &'static str| match text.field(key) {
        plain if plain.node.is_some() || (encoded.is_nil() && !text.is_nil()) => plain,
        _ => encoded.field(key),
    };
    let is_absent = |key| value(key).node.is_none();
    let mut missing = |at: &Place| report.missing_because(at, " for this type of Secret");
    match object.field("type").text() {
        b"kubernetes.io/tls" => {
            ["tls.crt", "tls.key"]
                .into_iter()
                .filter(|key| is_absent(key))
                .for_each(|key| missing(&value(key)));
        }
        b"kubernetes.io/basic-auth" if is_absent("username") && is_absent("password") => {
            missing(&value("password"))
        }
        b"kubernetes.io/ssh-auth" if value("ssh-privatekey").is_zero() => {
            missing(&value("ssh-privatekey"))
        }
        b"kubernetes.io/service-account-token" => object.below("metadata.annotations", |all| {
            let account = all.field("kubernetes.io/service-account.name");
            if account.is_zero() {
                missing(&account);
            }
        }),
        of @ (b"kubernetes.io/dockerconfigjson" | b"kubernetes.io/dockercfg") => {
            let key = if of.ends_with(b"json") { ".dockerconfigjson" } else { ".dockercfg" };
            match text.field(key).node {
                _ if value(key).is_zero() => missing(&value(key)),
                Some(_) => check_json(&value(key), value(key).text(), report),
                None => check_json(&value(key), &format::decoded_base64(value(key).text()), report),
            }
        }
        _ => {}
    }
}

fn check_json(at: &Place, bytes: &[u8], report: &mut Report) {
    type Object = Option<serde_json::Map<String, serde_json::Value>>;
    if at.string().is_some()
        && serde_json::from_str::<Object>(&String::from_utf8_lossy(bytes)).is_err()
    {
        report.bad(at, "must hold a JSON object");
    }
}
