//! Asks the server's Pod Security admission which of its checks a workload fails.

use std::collections::BTreeSet;

use minreq::Method;
use permatrix_rbac::pods::Level;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::server::Server;
use crate::workloads::collection;

pub type Checks = BTreeSet<&'static str>;

pub const LEVELS: [Level; 2] = [Level::Baseline, Level::Restricted];
/// At the restricted level, the server runs a stricter check in the place of each of these.
pub const REPLACED: &[&str] =
    &["capabilities_baseline", "hostPathVolumes", "seccompProfile_baseline"];

fn namespace(level: Level, minor: u32) -> String {
    format!("{level}-{minor}")
}

/// Creates the namespaces that have the standards of this minor version.
pub fn prepare(server: &Server, minor: u32) -> Result<()> {
    for level in LEVELS {
        let (name, mut labels) = (namespace(level, minor), json!({}));
        for mode in ["enforce", "warn"] {
            labels[format!("pod-security.kubernetes.io/{mode}")] = level.to_string().into();
            labels[format!("pod-security.kubernetes.io/{mode}-version")] =
                format!("v1.{minor}").into();
        }
        server
            .post("/api/v1/namespaces", &json!({"metadata": {"name": name, "labels": labels}}))?;
        let accounts = format!("/api/v1/namespaces/{name}/serviceaccounts");
        server.post(&accounts, &json!({"metadata": {"name": "default"}}))?;
    }
    Ok(())
}

/// `None` if the workload is invalid, and so never reaches the admission.
pub fn failed(
    server: &Server,
    workload: &Json,
    level: Level,
    minor: u32,
) -> Result<Option<Checks>> {
    let mut workload = workload.clone();
    workload["metadata"]["namespace"] = namespace(level, minor).into();
    let path = collection(&workload) + "?dryRun=All&fieldValidation=Strict";
    let response = server.exchange(Method::Post, &path, &[], &workload.to_string())?;
    let lead = format!("PodSecurity \"{level}:v1.{minor}\": ");
    let after_lead = |text: &str| Some(text.split_once(&lead)?.1.to_owned());
    let reasons = match response.status_code {
        422 => return Ok(None),
        // A pod is refused, and another workload gets a warning.
        201 => {
            let warnings = response.headers("warning").map(|it| it.replace("\\\"", "\""));
            warnings.filter_map(|it| after_lead(it.trim_end_matches('"'))).collect()
        }
        _ => {
            let answer: Json = serde_json::from_slice(response.as_bytes())?;
            let reasons = answer["message"].as_str().and_then(after_lead);
            reasons.ok_or_else(|| format!("{workload}: {answer}"))?
        }
    };
    let reasons = without_details(&reasons);
    let reasons = reasons.split(',').map(str::trim).filter(|it| !it.is_empty());
    reasons.map(|reason| check(reason, level)).collect::<Result<_>>().map(Some)
}

/// Each reason has its details in parentheses.
fn without_details(reasons: &str) -> String {
    let mut depth = 0;
    let is_outside = |letter: &char| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        depth == 0 && *letter != ')'
    };
    reasons.chars().filter(is_outside).collect()
}

fn check(reason: &str, level: Level) -> Result<&'static str> {
    Ok(match reason {
        "allowPrivilegeEscalation != false" => "allowPrivilegeEscalation",
        "forbidden AppArmor profile" | "forbidden AppArmor profiles" => "appArmorProfile",
        "forbidden sysctls" => "sysctls",
        "host namespaces" => "hostNamespaces",
        "hostPath volumes" => "hostPathVolumes",
        "hostPort" => "hostPorts",
        "hostProcess" => "windowsHostProcess",
        "non-default capabilities" => "capabilities_baseline",
        "privileged" => "privileged",
        "probe or lifecycle host" => "hostProbesAndHostLifecycle",
        "procMount" => "procMount",
        "restricted volume types" => "restrictedVolumes",
        "runAsNonRoot != true" => "runAsNonRoot",
        "runAsUser=0" => "runAsUser",
        "seLinuxOptions" => "seLinuxOptions",
        "seccompProfile" if level == Level::Baseline => "seccompProfile_baseline",
        "seccompProfile" => "seccompProfile_restricted",
        "unrestricted capabilities" => "capabilities_restricted",
        _ => return Err(format!("no check is known to give the reason {reason:?}").into()),
    })
}
