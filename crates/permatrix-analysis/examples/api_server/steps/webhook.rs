//! An admission webhook on loopback that answers each review with one patch. openssl speaks its TLS.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value as Json, json};

use super::programs::{new_key, scratch_file, to_base64};
use crate::Result;

pub struct Webhook {
    tls: Child,
    /// How the server reaches it, and why it trusts it.
    pub client_config: Json,
}

impl Webhook {
    pub fn start(name: &str, patch: &Json) -> Result<Webhook> {
        let (key, file) =
            (scratch_file(&format!("{name}.key"))?, scratch_file(&format!("{name}.crt"))?);
        let certificate =
            new_key(&key, "/CN=webhook", &["-x509", "-addext", "subjectAltName=IP:127.0.0.1"])?;
        std::fs::write(&file, &certificate)?;
        let tls = Command::new("openssl")
            .args(["s_server", "-accept", "127.0.0.1:0", "-key", &key, "-cert", &file])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut webhook = Webhook { tls, client_config: Json::Null };
        let mut requests =
            BufReader::new(webhook.tls.stdout.take().ok_or("openssl has no output")?);
        let mut answers = webhook.tls.stdin.take().ok_or("openssl has no input")?;
        let url = format!("https://{}/", line_after(&mut requests, "ACCEPT ")?);
        webhook.client_config = json!({"url": url, "caBundle": to_base64(&certificate)?});
        let patch = to_base64(&patch.to_string())?;
        std::thread::spawn(move || while answer(&mut requests, &mut answers, &patch).is_ok() {});
        Ok(webhook)
    }
}

/// Skips to the line that starts so, and gives its rest.
fn line_after(input: &mut impl BufRead, start: &str) -> Result<String> {
    let mut line = String::new();
    while input.read_line(&mut line)? > 0 {
        if let Some(rest) = line.strip_prefix(start) {
            return Ok(rest.trim().to_owned());
        }
        line.clear();
    }
    Err("openssl ended".into())
}

fn answer(requests: &mut impl BufRead, answers: &mut impl Write, patch: &str) -> Result<()> {
    let mut body = vec![0; line_after(requests, "Content-Length:")?.parse()?];
    line_after(requests, "\r\n")?;
    requests.read_exact(&mut body)?;
    let review: Json = serde_json::from_slice(&body)?;
    let response = json!({
        "uid": review["request"]["uid"], "allowed": true, "patchType": "JSONPatch", "patch": patch,
    });
    let body =
        json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response});
    let body = body.to_string();
    let head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length";
    Ok(answers.write_all(format!("{head}: {}\r\n\r\n{body}", body.len()).as_bytes())?)
}

impl Drop for Webhook {
    fn drop(&mut self) {
        if self.tls.kill().is_ok() {
            self.tls.wait().ok();
        }
    }
}
