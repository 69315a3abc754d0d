//! Holds the rule `invalid-object` against the server's strict validation, in both directions.

use fastrand::Rng;
use permatrix_analysis::check::{Config, Finding, check};
use permatrix_chart::Release;
use permatrix_explore::Options;
use serde_json::{Value as Json, json};

use crate::access::manifests;
use crate::server::Server;
use crate::{Result, Tally, damage, policies};

const OBJECTS: usize = 3000;

pub fn compare(server: &Server, rng: &mut Rng) -> Result<Tally> {
    let mut tally = Tally::default();
    for _ in 0..OBJECTS {
        let mut object = valid_object(rng);
        let kind = object["kind"].as_str().unwrap_or_default().to_owned();
        (0..[0, 1, 1, 1, 1, 1, 1, 2][rng.usize(..8)])
            .for_each(|_| damage::damage(&mut object, rng));
        let text = damage::text(&object);
        let refusal = server.refusal(&kind, &object, &text)?;
        let objections = objections(&text)?;
        tally.asked += 1;
        tally.approved += usize::from(refusal.is_none());
        if refusal.is_some() == objections.is_empty() {
            let verdicts = format!("  server: {refusal:?}\n  permatrix: {objections:?}");
            tally.disagreements.push(format!("{text}\n{verdicts}"));
        }
    }
    Ok(tally)
}

fn objections(text: &str) -> Result<Vec<String>> {
    let source = manifests(text.to_owned());
    let findings = check(&Release::new(&source), &Options::default(), &Config::default())?.findings;
    let invalid = findings.iter().filter(|finding| finding.rule == "invalid-object");
    let messages = invalid.flat_map(|Finding { message, .. }| message.split("; "));
    // The rule reports this one because the server accepts it.
    let refusals = messages.filter(|message| !message.starts_with("resourceNames is empty"));
    Ok(refusals.map(str::to_owned).collect())
}

fn valid_object(rng: &mut Rng) -> Json {
    let account = json!({
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": {"name": "runner", "namespace": "red"},
        "automountServiceAccountToken": false,
        "secrets": [{"name": "token", "namespace": "red"}],
        "imagePullSecrets": [{"name": "registry"}],
    });
    let objects = policies::objects(rng);
    let mut object = rng.choice(objects).filter(|_| rng.u8(..6) > 0).unwrap_or(account);
    if rng.u8(..3) == 0 {
        object["metadata"]["labels"]["app.kubernetes.io/version"] = "1.2.3".into();
        object["metadata"]["annotations"] = json!({"example.com/note": "any text!"});
    }
    if rng.u8(..8) == 0 {
        object["metadata"]["finalizers"] = json!(["example.com/keep"]);
    }
    object
}
