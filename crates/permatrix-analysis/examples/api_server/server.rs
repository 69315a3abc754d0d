//! The API server of `scripts/with-api-server`, reached through `kubectl proxy`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use minreq::{Method, Request, Response};
use serde_json::{Value as Json, json};

use crate::Result;

/// The server is Kubernetes 1 of this minor version.
pub const MINOR: u32 = 34;
pub const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
/// Where objects without a namespace go, as in [`permatrix_chart::Settings::default`].
const RELEASE_NAMESPACE: &str = "default";
/// How long no role has to change for the aggregation controller to count as done.
pub const QUIET: Duration = Duration::from_millis(150);

pub struct Server {
    proxy: Child,
    address: String,
    /// Whether there is a namespace of this name.
    namespaces: Mutex<HashMap<String, bool>>,
}

impl Server {
    pub fn connect() -> Result<Server> {
        let configuration = std::env::var("THROWAWAY_KUBECONFIG")
            .map_err(|_| "this creates roles and bindings; run it under scripts/with-api-server")?;
        let mut proxy = Command::new("kubectl")
            .args(["proxy", "--port=0", "--kubeconfig", &configuration])
            .stdout(Stdio::piped())
            .spawn()?;
        let output = proxy.stdout.take().ok_or("kubectl has no output")?;
        let namespaces = [(RELEASE_NAMESPACE.into(), true), ("kube-system".into(), true)];
        let namespaces = Mutex::new(HashMap::from(namespaces));
        let mut server = Server { proxy, address: String::new(), namespaces };
        let greeting = BufReader::new(output).lines().next().ok_or("kubectl proxy ended")??;
        server.address = greeting.rsplit(' ').next().unwrap_or_default().to_owned();
        Ok(server)
    }

    /// The administrator makes the request, unless the headers have other credentials.
    pub fn exchange(
        &self,
        method: Method,
        path: &str,
        headers: &[(&str, String)],
        body: &str,
    ) -> Result<Response> {
        let format = if method == Method::Patch { "merge-patch+json" } else { "json" };
        let request = Request::new(method, format!("http://{}{path}", self.address));
        let mut all = HashMap::from([("Content-Type", format!("application/{format}"))]);
        all.extend(headers.iter().cloned());
        Ok(request.with_headers(all).with_timeout(60).with_body(body).send()?)
    }

    /// The server's answer, or else why it refuses. A fault of the server's own is an error.
    fn send(
        &self,
        method: Method,
        path: &str,
        body: &str,
    ) -> Result<std::result::Result<Json, String>> {
        let response = self.exchange(method, path, &[], body)?;
        let answer: Json = serde_json::from_slice(response.as_bytes())?;
        match response.status_code {
            200..300 => Ok(Ok(answer)),
            400 | 404 | 422 => Ok(Err(answer["message"].to_string())),
            _ => Err(format!("{path}: {body}: {answer}").into()),
        }
    }

    pub fn get(&self, path: &str) -> Result<Json> {
        Ok(self.send(Method::Get, path, "")??)
    }

    pub fn post(&self, path: &str, body: &Json) -> Result<Json> {
        Ok(self.send(Method::Post, path, &body.to_string())??)
    }

    /// Gives the path of the new object.
    pub fn create(&self, object: &Json) -> Result<String> {
        let path = self.collection(object["kind"].as_str().unwrap_or_default(), object)?;
        let created = self.post(&path, object)?;
        Ok(format!("{path}/{}", created["metadata"]["name"].as_str().unwrap_or_default()))
    }

    /// The aggregation controller brings back a role that it was about to update, so this repeats.
    pub fn delete(&self, paths: &[String]) -> Result<()> {
        let mut left: Vec<&String> = paths.iter().collect();
        while !left.is_empty() {
            for path in std::mem::take(&mut left) {
                if self.send(Method::Delete, path, "")?.is_ok() && path.contains("/clusterroles/") {
                    left.push(path);
                }
            }
            self.settle(QUIET)?;
        }
        Ok(())
    }

    /// Why the server would not create the object that is written as `text`.
    pub fn refusal(&self, kind: &str, object: &Json, text: &str) -> Result<Option<String>> {
        let path = self.collection(kind, object)? + "?dryRun=All&fieldValidation=Strict";
        Ok(self.send(Method::Post, &path, text)?.err())
    }

    /// Where such an object is posted. Its namespace is created, if there can be one of that name.
    fn collection(&self, kind: &str, object: &Json) -> Result<String> {
        let root = if kind == "ServiceAccount" { "/api/v1" } else { RBAC };
        let plural = kind.to_lowercase() + "s";
        if kind.starts_with("Cluster") {
            return Ok(format!("{root}/{plural}"));
        }
        let written = object["metadata"]["namespace"].as_str();
        let mut namespace = RELEASE_NAMESPACE;
        if let Some(name) = written.filter(|name| !name.is_empty())
            && self.provide_namespace(name)?
        {
            namespace = name;
        }
        Ok(format!("{root}/namespaces/{namespace}/{plural}"))
    }

    fn provide_namespace(&self, name: &str) -> Result<bool> {
        let mut known = self.namespaces.lock().map_err(|error| error.to_string())?;
        if !known.contains_key(name) {
            let namespace = json!({"metadata": {"name": name}}).to_string();
            let is_created = self.send(Method::Post, "/api/v1/namespaces", &namespace)?.is_ok();
            known.insert(name.to_owned(), is_created);
        }
        Ok(known[name])
    }

    /// Waits until the aggregation controller has been quiet for a moment.
    pub fn settle(&self, quiet: Duration) -> Result<()> {
        let roles =
            || -> Result<Json> { Ok(self.get(&format!("{RBAC}/clusterroles"))?["items"].take()) };
        let mut before = roles()?;
        for _ in 0..100 {
            std::thread::sleep(quiet);
            let now = roles()?;
            if now == before {
                return Ok(());
            }
            before = now;
        }
        Err("the aggregated roles keep changing".into())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.proxy.kill().is_ok() {
            self.proxy.wait().ok();
        }
    }
}

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list["items"].as_array().into_iter().flatten()
}
