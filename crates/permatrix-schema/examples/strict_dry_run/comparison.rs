//! Asks the server and the crate about the same objects, and counts.

use std::collections::BTreeMap;

use permatrix_schema::{Fault, FaultKind, Schemas, Step};
use serde_json::Value as Json;

use crate::manifests::parse;
use crate::server::{Answer, Result, Server, text};

const THREADS: usize = 3;
/// Refusals that depend on the state or the settings of the cluster.
const ABOUT_THE_CLUSTER: &[&str] = &[
    "failed to allocate",
    "provided port is",
    "configured on this cluster",
    "this cluster is not configured",
    "is forbidden:",
    // Admission fills in the account.
    "must not be specified when serviceAccountName is not set",
];
/// Refusals that come from CEL, which the crate does not run.
const ABOUT_CEL: &[&str] = &["compilation failed", "x-kubernetes-validations[", "failed rule:"];

#[derive(Clone)]
pub struct Case {
    pub label: String,
    pub text: String,
    /// The server finds every duplicate key only in YAML, but reads JSON much faster.
    pub is_yaml: bool,
    pub json: Json,
    /// A refusal is a disagreement, whatever the crate says.
    pub must_pass: bool,
}

enum Outcome {
    Accepted,
    Rejected,
    LeftOut(&'static str),
    Disagreement(String),
}

#[derive(Default)]
pub struct Tally {
    /// The indexes of the cases.
    pub accepted: Vec<usize>,
    rejected: usize,
    left_out: BTreeMap<&'static str, usize>,
    disagreements: Vec<String>,
}

impl Tally {
    /// Whether all agree.
    pub fn print(&self, what: &str) -> bool {
        self.disagreements.iter().for_each(|disagreement| println!("{disagreement}"));
        let (accepted, rejected, differing) =
            (self.accepted.len(), self.rejected, self.disagreements.len());
        println!(
            "{what}: {accepted} accepted by both, {rejected} rejected by both, {differing} disagreements"
        );
        self.left_out.iter().for_each(|(why, count)| println!("  {count} left out: {why}"));
        differing == 0
    }
}

pub struct Comparison<'a> {
    pub server: &'a Server,
    pub schemas: &'a Schemas,
}

impl Comparison<'_> {
    pub fn run(&self, count: usize, case: &(dyn Fn(usize) -> Case + Sync)) -> Result<Tally> {
        let share = |first: usize| -> Result<Vec<_>> {
            (first..count)
                .step_by(THREADS)
                .map(|index| Ok((index, self.compare(&case(index))?)))
                .collect()
        };
        let mut outcomes = Vec::new();
        std::thread::scope(|scope| -> Result<()> {
            let threads: Vec<_> =
                (0..THREADS).map(|first| scope.spawn(move || share(first))).collect();
            for thread in threads {
                outcomes.extend(thread.join().map_err(|_| "a thread panicked")??);
            }
            Ok(())
        })?;
        outcomes.sort_by_key(|(index, _)| *index);
        let mut tally = Tally::default();
        for (index, outcome) in outcomes {
            match outcome {
                Outcome::Accepted => tally.accepted.push(index),
                Outcome::Rejected => tally.rejected += 1,
                Outcome::LeftOut(why) => *tally.left_out.entry(why).or_default() += 1,
                Outcome::Disagreement(text) => tally.disagreements.push(text),
            }
        }
        Ok(tally)
    }

    fn compare(&self, case: &Case) -> Result<Outcome> {
        let faults = self.schemas.faults(&parse(&case.text)?);
        let answer = match case.is_yaml {
            true => self.server.dry_run(&case.json, "yaml", &case.text)?,
            false => self.server.dry_run(&case.json, "json", &case.json.to_string())?,
        };
        if faults.is_none() && answer.is_none() {
            return Ok(Outcome::LeftOut("neither knows the kind"));
        }
        let faults = faults.unwrap_or_default();
        let refusal = answer.as_ref().map_or(Some("no such API".into()), |it| refusal(it, &faults));
        let mentions =
            |words: &[&str]| refusal.iter().any(|it| words.iter().any(|word| it.contains(word)));
        let exists = answer.is_some_and(|answer| answer.status == 409);
        Ok(match (&refusal, &faults[..]) {
            _ if mentions(ABOUT_THE_CLUSTER) => {
                Outcome::LeftOut("refused for the state of the cluster")
            }
            (None, []) => Outcome::Accepted,
            (Some(_), [_, ..]) if !case.must_pass => Outcome::Rejected,
            (Some(_), []) if mentions(ABOUT_CEL) => Outcome::LeftOut("refused by CEL"),
            (None, [Fault { kind: FaultKind::UnknownField, .. }]) if exists => {
                Outcome::LeftOut("exists already, so the server does not show what it drops")
            }
            (None, [fault])
                if fault.kind == FaultKind::BadValue
                    && fault.message.starts_with("spec.ports[].nodePort is ") =>
            {
                Outcome::LeftOut("only a real run looks at the range of a node port")
            }
            _ => {
                let messages: Vec<&str> =
                    faults.iter().map(|fault| fault.message.as_str()).collect();
                let sort = match (&refusal, faults.is_empty()) {
                    (None, _) => "false fault",
                    (_, true) => "missed",
                    _ => "refused",
                };
                let refusal = refusal.as_deref().unwrap_or("accepts");
                Outcome::Disagreement(format!(
                    "{sort}: {}\n  server: {refusal:.600}\n  faults: {messages:?}",
                    case.label
                ))
            }
        })
    }
}

/// Why the server rejects the object or drops part of it.
fn refusal(answer: &Answer, faults: &[Fault]) -> Option<String> {
    match answer.status {
        200..300 => {
            // Strict validation does not reach below `items` in a definition.
            let is_dropped =
                |it: &&Fault| it.kind == FaultKind::UnknownField && !has(&answer.body, &it.path);
            let dropped = faults.iter().find(is_dropped).map(|_| "drops the field".to_owned());
            dropped.or_else(|| {
                answer.warnings.lines().find(|it| is_repeated_port(it)).map(str::to_owned)
            })
        }
        // The name is looked up after validation.
        409 => None,
        _ => Some(text(&answer.body["message"]).to_owned()),
    }
}

fn has(object: &Json, path: &[Step]) -> bool {
    let found = path.iter().try_fold(object, |value, step| match step {
        Step::Key(key) => value.get(key),
        Step::Item(index) => value.get(index),
    });
    found.is_some()
}

/// The server also warns of one port in two containers, but drops neither.
fn is_repeated_port(warning: &str) -> bool {
    let container = |text: &str| Some(text.split_once(".ports[")?.0.rsplit('.').next()?.to_owned());
    warning
        .split_once(": duplicate port definition with ")
        .is_some_and(|(one, other)| container(one) == container(other))
}
