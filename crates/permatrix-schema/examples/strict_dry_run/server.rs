//! The API server of `scripts/with-api-server`, reached through `kubectl proxy`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value as Json;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub struct Server {
    proxy: Child,
    address: String,
}

pub struct Answer {
    pub status: u16,
    pub body: Json,
    pub warnings: String,
}

impl Server {
    pub fn connect() -> Result<Server> {
        let configuration = std::env::var("THROWAWAY_KUBECONFIG")
            .map_err(|_| "this creates definitions; run it under scripts/with-api-server")?;
        let mut proxy = Command::new("kubectl")
            .args(["proxy", "--port=0", "--kubeconfig", &configuration])
            .stdout(Stdio::piped())
            .spawn()?;
        let output = proxy.stdout.take().ok_or("kubectl has no output")?;
        let mut server = Server { proxy, address: String::new() };
        let greeting = BufReader::new(output).lines().next().ok_or("kubectl proxy ended")??;
        server.address = greeting.rsplit(' ').next().unwrap_or_default().to_owned();
        Ok(server)
    }

    fn send(&self, request: minreq::Request) -> Result<Answer> {
        let response = request.with_timeout(120).send()?;
        let warnings =
            response.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("warning"));
        Ok(Answer {
            status: response.status_code,
            body: serde_json::from_slice(response.as_bytes()).unwrap_or_default(),
            warnings: warnings.map(|(_, text)| format!("{text}\n")).collect(),
        })
    }

    fn get(&self, path: &str) -> Result<Json> {
        Ok(self.send(minreq::get(format!("http://{}{path}", self.address)))?.body)
    }

    fn post(&self, path: &str, format: &str, body: &str) -> Result<Answer> {
        let request = minreq::post(format!("http://{}{path}", self.address));
        self.send(
            request.with_header("Content-Type", format!("application/{format}")).with_body(body),
        )
    }

    pub fn minor(&self) -> Result<u32> {
        Ok(self.get("/version")?["minor"].as_str().unwrap_or_default().parse()?)
    }

    /// Whether the server took the definition. It then serves the kind.
    pub fn install(&self, definition: &Json) -> Result<bool> {
        let mut definition = definition.clone();
        // No webhook is running, and the server must not look for one.
        definition["spec"]["conversion"] = Json::Null;
        if self.post(DEFINITIONS, "json", &definition.to_string())?.status != 201 {
            return Ok(false);
        }
        let spec = &definition["spec"];
        for version in items(&spec["versions"]).filter(|version| version["served"] == true) {
            let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
            let mut tries = 0;
            while self.resource(&api_version, &spec["names"]["kind"])?.is_none() {
                tries += 1;
                if tries > 1000 {
                    return Err(format!("{api_version} is not served").into());
                }
                std::thread::sleep(Duration::from_millis(20));
            }
        }
        Ok(true)
    }

    /// What discovery says of a kind.
    fn resource(&self, api_version: &str, kind: &Json) -> Result<Option<Json>> {
        let list = self.get(&root(api_version))?;
        let is_it = |it: &&Json| it["kind"] == *kind && !text(&it["name"]).contains('/');
        Ok(items(&list["resources"]).find(is_it).cloned())
    }

    /// None if the server has no such kind, so that a client could not send it.
    pub fn dry_run(&self, object: &Json, format: &str, body: &str) -> Result<Option<Answer>> {
        let api_version = text(&object["apiVersion"]);
        let Some(resource) = self.resource(api_version, &object["kind"])? else { return Ok(None) };
        let mut path = root(api_version);
        if resource["namespaced"] == true {
            // One that does not fit in a URL is refused for differing from this.
            let fits = |it: &&str| {
                !it.is_empty()
                    && it.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
            };
            path += "/namespaces/";
            path += object["metadata"]["namespace"].as_str().filter(fits).unwrap_or("default");
        }
        path += &format!("/{}?dryRun=All&fieldValidation=Strict", text(&resource["name"]));
        self.post(&path, format, body).map(Some)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.proxy.kill().is_ok() {
            self.proxy.wait().ok();
        }
    }
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}
