//! The audit event in a record, as the API server, EKS, GKE or AKS writes it.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::event::Event;
use super::omissions::{Omissions, is_review};

/// The columns of Azure's AKSAudit tables that hold JSON, with the fields that they stand for.
const AKS_OBJECTS: [(&str, &str); 4] = [
    ("User", "user"),
    ("ObjectRef", "objectRef"),
    ("ResponseStatus", "responseStatus"),
    ("Annotations", "annotations"),
];
const DECISION: &str = "authorization.k8s.io/decision";
/// gRPC's code for HTTP's 403.
const PERMISSION_DENIED: u64 = 7;
/// EKS's audit policy drops the requests for events.
const EKS: Omissions = Omissions { events: true, ..Omissions::NONE };
/// So does AKS's in most namespaces, and its admin log has no reads.
const AKS: Omissions = Omissions { reads: true, ..EKS };

pub(super) enum LogRecord<'a> {
    Event(&'a Event<'a>),
    /// The output of another program, which the clouds keep in the same place.
    Other,
    CutOff,
}

type Take<'a> = &'a mut dyn FnMut(LogRecord);

pub(super) fn unwrap(record: &Value, take: Take) -> Result<(), String> {
    let first = |keys: &[&str]| keys.iter().find_map(|key| record.pointer(key));
    if record["verb"].is_string() {
        event(record, Omissions::NONE, take)
    } else if record["protoPayload"].is_object() {
        cloud_logging(record, take)
    } else if record["Verb"].is_string() {
        aks_row(record, take)
    } else if let Some(log) = first(&["/properties/log", "/log_s"]) {
        message(log, AKS, take)
    } else if let Some(text) = first(&["/message", "/@message"]) {
        message(text, EKS, take)
    } else if let Some(field) = record["field"].as_str() {
        // A result of Logs Insights is a list of fields.
        if field == "@message" { message(&record["value"], EKS, take) } else { Ok(()) }
    } else if let Some((columns, rows)) =
        record["columns"].as_array().zip(record["rows"].as_array())
    {
        let names = columns.iter().map(|it| it["name"].as_str().unwrap_or_default().to_owned());
        rows.iter().try_for_each(|row| {
            let cells = row.as_array().into_iter().flatten().cloned();
            unwrap(&Map::from_iter(names.clone().zip(cells)).into(), take)
        })
    } else if first(&["/textPayload", "/jsonPayload", "/metricName"]).is_some() {
        take(LogRecord::Other);
        Ok(())
    } else {
        event(record, Omissions::NONE, take)
    }
}

pub(super) fn cloudwatch(text: &str, take: Take) {
    written(text, EKS, take);
}

fn event(record: &Value, omits: Omissions, take: Take) -> Result<(), String> {
    let refused = |cause: &str| format!("not a Kubernetes audit event: {cause}");
    let event = Event::deserialize(record).map_err(|error| refused(&error.to_string()))?;
    if !event.is_request() {
        return Err(refused("it has no verb or no requestURI"));
    }
    take(LogRecord::Event(&event.omitting(omits)));
    Ok(())
}

/// A line of some program's log, which the export may have parsed.
fn message(line: &Value, omits: Omissions, take: Take) -> Result<(), String> {
    match line.as_str() {
        Some(text) => written(text, omits, take),
        None if line["requestURI"].is_string() => event(line, omits, take)?,
        None => take(LogRecord::Other),
    }
    Ok(())
}

fn written(text: &str, omits: Omissions, take: Take) {
    match serde_json::from_str::<Event>(text) {
        Ok(event) if event.is_request() => take(LogRecord::Event(&event.omitting(omits))),
        // The clouds cut a line that passes their limit. The request is told before its bodies.
        Err(_) if text.starts_with(r#"{"kind":"Event""#) => {
            let bodies = [r#","requestObject":"#, r#","responseObject":"#];
            match bodies.iter().find_map(|key| text.split_once(key)) {
                Some((head, _)) => written(&format!("{head}}}"), omits, take),
                None => take(LogRecord::CutOff),
            }
        }
        Err(error) if error.is_eof() && text.starts_with('{') => take(LogRecord::CutOff),
        _ => take(LogRecord::Other),
    }
}

/// A row of AKSAudit or AKSAuditAdmin. A query gives its objects as text, and an export as they are.
fn aks_row(row: &Value, take: Take) -> Result<(), String> {
    let mut fields = json!({
        "verb": row["Verb"],
        "requestURI": row["RequestUri"].as_str().unwrap_or_default(),
        "requestReceivedTimestamp": row["RequestReceivedTime"].as_str().unwrap_or_default(),
    });
    for (column, field) in AKS_OBJECTS {
        let cell = &row[column];
        let parsed = cell.as_str().and_then(|text| serde_json::from_str(text).ok());
        if let object @ Value::Object(_) = parsed.unwrap_or_else(|| cell.clone()) {
            fields[field] = object;
        }
    }
    // Without them, a query that picks columns would make every permission seem unused.
    let is_resource = row["RequestUri"].as_str().is_some_and(|uri| uri.contains("/namespaces/"));
    let is_answered = row["Stage"] != "RequestReceived";
    let needed = [("User", true), ("ObjectRef", is_resource), ("ResponseStatus", is_answered)];
    if let Some((column, _)) = needed.iter().find(|it| it.1 && row.get(it.0).is_none()) {
        return Err(format!("the row lacks the column {column}; export all columns"));
    }
    event(&fields, Omissions { impersonation: true, ..AKS }, take)
}

/// An entry of Cloud Audit Logs, where a method is such as `io.k8s.core.v1.pods.exec.create`.
fn cloud_logging(entry: &Value, take: Take) -> Result<(), String> {
    let payload = &entry["protoPayload"];
    if payload["serviceName"] != "k8s.io" {
        take(LogRecord::Other);
        return Ok(());
    }
    let text = |pointer| entry.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let (subject, verb) = text("/protoPayload/methodName").rsplit_once('.').unwrap_or_default();
    let path = text("/protoPayload/resourceName");
    let is_refused = payload["status"]["code"] == PERMISSION_DENIED;
    let message = text("/protoPayload/status/message");
    let decision = match entry["labels"][DECISION].as_str() {
        Some(decision) => decision,
        None if payload["authorizationInfo"][0]["granted"] == true => "allow",
        None if is_refused && !message.contains(" cannot impersonate") => "forbid",
        None => "",
    };
    let fields = json!({
        "verb": verb,
        "requestURI": format!("/{}", path.trim_start_matches('/')),
        "requestReceivedTimestamp": text("/timestamp"),
        "user": {"username": text("/protoPayload/authenticationInfo/principalEmail")},
        "objectRef": if subject == "io.k8s" { None } else { object_at(path, verb) },
        "responseStatus": {"code": if is_refused { 403 } else { 200 }, "message": message},
        "annotations": {DECISION: decision},
    });
    // Reads, reviews and status updates go to the Data Access log, where each is off by default.
    let is_data_access = text("/logName").ends_with("data_access");
    let is_status = subject.ends_with(".status") && matches!(verb, "update" | "patch");
    let omits = Omissions {
        reads: true,
        statuses: !(is_data_access && is_status),
        reviews: !(is_data_access && is_review(subject)),
        writes: is_data_access,
        events: true,
        impersonation: true,
        queries: true,
    };
    event(&fields, omits, take)
}

/// Reads `GROUP/VERSION[/namespaces/NAMESPACE]/RESOURCE[/NAME[/SUBRESOURCE]]`.
fn object_at(path: &str, verb: &str) -> Option<Value> {
    let parts: Vec<&str> = path.split('/').collect();
    let [group, _version, rest @ ..] = &parts[..] else { return None };
    let (namespace, object) = match rest {
        // A namespace is within itself, once it exists.
        ["namespaces", _] if verb == "create" => ("", rest),
        ["namespaces", name] | ["namespaces", name, "status" | "finalize"] => (*name, rest),
        ["namespaces", name, object @ ..] => (*name, object),
        _ => ("", rest),
    };
    let part = |index: usize| object.get(index).copied().unwrap_or_default();
    Some(json!({
        "apiGroup": if *group == "core" { "" } else { group },
        "namespace": namespace,
        "resource": part(0),
        "name": part(1),
        "subresource": part(2),
    }))
}
