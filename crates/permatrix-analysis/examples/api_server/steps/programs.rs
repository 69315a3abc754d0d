//! openssl for keys and encodings, and kubectl for the requests that its proxy does not carry.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};

use super::client::Forbidden;
use crate::Result;

/// A file in the control plane's folder, which is removed with it.
pub fn scratch_file(name: &str) -> Result<String> {
    let configuration = std::env::var("THROWAWAY_KUBECONFIG")?;
    Ok(Path::new(&configuration).with_file_name(name).display().to_string())
}

fn run(program: &str, arguments: &[&str], input: &str) -> Result<String> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    child.stdin.take().ok_or("there is no input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    match String::from_utf8(output.stderr)? {
        _ if output.status.success() => Ok(String::from_utf8(output.stdout)?),
        error if error.contains("Error from server (Forbidden)") => Err(Forbidden(error).into()),
        error => Err(format!("{program}: {error}").into()),
    }
}

pub fn to_base64(text: &str) -> Result<String> {
    Ok(run("openssl", &["base64", "-A"], text)?.trim().to_owned())
}

pub fn from_base64(text: &str) -> Result<String> {
    run("openssl", &["base64", "-A", "-d"], text)
}

/// Writes a new key to the file, and gives a request for a certificate of it.
pub fn new_key(file: &str, subject: &str, more: &[&str]) -> Result<String> {
    let key =
        ["req", "-new", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"];
    run("openssl", &[&key[..], &["-keyout", file, "-subj", subject], more].concat(), "")
}

/// Makes one request with only the credentials of `user`, as in a kubeconfig. With a body it posts.
pub fn request_as(name: &str, user: &Json, path: &str, body: Option<&Json>) -> Result<Json> {
    let mut configuration: Json =
        serde_yaml::from_slice(&std::fs::read(std::env::var("THROWAWAY_KUBECONFIG")?)?)?;
    configuration["users"][0]["user"] = user.clone();
    let [file, body_file] = ["kubeconfig", "json"].map(|it| scratch_file(&format!("{name}.{it}")));
    let (file, body_file) = (file?, body_file?);
    std::fs::write(&file, configuration.to_string())?;
    std::fs::write(&body_file, body.unwrap_or(&json!({})).to_string())?;
    let action: &[&str] = if body.is_some() { &["create", "-f", &body_file] } else { &["get"] };
    let answer = run("kubectl", &[action, &["--kubeconfig", &file, "--raw", path]].concat(), "")?;
    Ok(serde_json::from_str(&answer)?)
}
