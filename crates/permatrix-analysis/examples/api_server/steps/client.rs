//! Requests with someone's own credentials, in which a refusal differs from any other failure.

use std::fmt;
use std::time::{Duration, Instant};

use minreq::Method;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::server::Server;
use crate::workloads::collection;

/// Starts from what the server has cached, since a fresher start may time out.
const WATCH: &str = "&watch&resourceVersion=0&timeoutSeconds=1";

/// The server knows who asks, and says no.
#[derive(Debug)]
pub struct Forbidden(pub String);

impl fmt::Display for Forbidden {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Forbidden {}

#[derive(Clone)]
pub struct Client<'a> {
    pub server: &'a Server,
    pub token: String,
    pub headers: Vec<(&'static str, String)>,
}

pub fn path(object: &Json) -> String {
    format!("{}/{}", collection(object), text(&object["metadata"]["name"]))
}

pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn ensure(holds: bool, answer: &Json) -> Result<()> {
    if holds { Ok(()) } else { Err(format!("the answer shows no gain: {answer}").into()) }
}

/// Waits for a controller or a cache. Running out of time is never taken for a refusal.
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + Duration::from_secs(20);
    loop {
        match attempt() {
            Ok(result) => return Ok(result),
            Err(error) if Instant::now() > deadline => return Err(format!("still: {error}").into()),
            Err(_) => std::thread::sleep(Duration::from_millis(30)),
        }
    }
}

pub fn token_path(namespace: &str, account: &str) -> String {
    format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token")
}

impl<'a> Client<'a> {
    pub fn new(server: &'a Server, token: &str) -> Client<'a> {
        Client { server, token: token.to_owned(), headers: Vec::new() }
    }

    /// Of a watch, the answer is the first event.
    pub fn send(&self, method: Method, path: &str, body: &Json) -> Result<Json> {
        let mut headers = self.headers.clone();
        headers.push(("Authorization", format!("Bearer {}", self.token)));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let response = self.server.exchange(method, path, &headers, &body)?;
        let mut answers = serde_json::Deserializer::from_slice(response.as_bytes()).into_iter();
        let answer: Json = answers.next().transpose()?.unwrap_or_default();
        match response.status_code {
            200..300 => Ok(answer),
            403 => Err(Forbidden(text(&answer["message"]).to_owned()).into()),
            _ => Err(format!("{path}: {answer}").into()),
        }
    }

    /// Server-side apply, which creates what is not there.
    pub fn apply(&self, object: &Json) -> Result<Json> {
        let headers = vec![("Content-Type", "application/apply-patch+yaml".into())];
        let path = path(object) + "?fieldManager=actor";
        Client { headers, ..self.clone() }.send(Method::Patch, &path, object)
    }

    pub fn create(&self, object: &Json) -> Result<Json> {
        self.send(Method::Post, &collection(object), object)
    }

    /// By `update` or `patch`. For an update, the administrator tells what the object is now.
    pub fn change(&self, verb: &str, path: &str, changes: &Json) -> Result<Json> {
        if verb == "patch" {
            return self.send(Method::Patch, path, changes);
        }
        let mut object = self.server.get(path)?;
        merge(&mut object, changes);
        self.send(Method::Put, path, &object)
    }

    /// The object, by any verb whose answer may have it.
    pub fn read(&self, verb: &str, collection: &str, name: &str) -> Result<Json> {
        let one = format!("{collection}/{name}");
        let selected = format!("{collection}?fieldSelector=metadata.name%3D{name}");
        let (method, path, body, place) = match verb {
            "get" => (Method::Get, one, Json::Null, ""),
            "patch" => (Method::Patch, one, json!({}), ""),
            "list" => (Method::Get, selected, Json::Null, "/items/0"),
            "watch" => (Method::Get, selected + WATCH, Json::Null, "/object"),
            "deletecollection" => {
                (Method::Delete, selected + "&dryRun=All", Json::Null, "/items/0")
            }
            _ => return Err(format!("there is no proof that {verb} reads an object").into()),
        };
        Ok(self.send(method, &path, &body)?.pointer(place).cloned().unwrap_or_default())
    }
}

fn merge(object: &mut Json, changes: &Json) {
    match changes.as_object() {
        Some(entries) => entries.iter().for_each(|(key, value)| merge(&mut object[key], value)),
        None => *object = changes.clone(),
    }
}
