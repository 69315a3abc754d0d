//! Which exceptions are in use, and which ones would let today's state pass.

use std::collections::BTreeSet;

use permatrix_rbac::Permission;

use super::entry::Entry;
use super::facts::{Deed, Fact};
use super::matching::{Identity, Offence};
use crate::check::finding::Finding;
use crate::rule_text::{fields, rules_for, scalar};

/// Enough to tell a finding from the next one of its rule.
const MAX_MESSAGE: usize = 160;
const REASON: &str = "It was so when the policy began.";

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Indices into the policy's entries.
    pub(super) used: BTreeSet<usize>,
    /// The fields of an exception for each error that none covers.
    pub(super) wanted: BTreeSet<String>,
}

impl Tally {
    pub fn absorb(&mut self, other: Tally) {
        self.used.extend(other.used);
        self.wanted.extend(other.wanted);
    }

    /// The number of exceptions that [`with_exceptions`] adds.
    pub fn lacking(&self) -> usize {
        self.wanted.len()
    }

    /// Gives the reason for a finding that the exception covers.
    pub(super) fn used(&mut self, index: usize, exception: &Entry) -> String {
        self.used.insert(index);
        exception.citation()
    }
}

/// A name from a chart must not become a glob that matches others.
fn field(key: &str, text: &str) -> Option<String> {
    let literal =
        if text.contains(['*', '?']) { glob::Pattern::escape(text) } else { text.to_owned() };
    (!text.is_empty()).then(|| format!("{key}: {}", scalar(&literal)))
}

fn audience(release: &Identity) -> Vec<String> {
    let Identity { chart, release: name, namespace, cluster, file, .. } = release;
    let own = match chart.is_empty() {
        true => vec![field("file", file).or_else(|| Some("file: \"*\"".into()))],
        false if file.is_empty() => vec![field("chart", chart)],
        false => vec![field("chart", chart), field("release", name), field("namespace", namespace)],
    };
    own.into_iter().chain([field("cluster", cluster)]).flatten().collect()
}

pub(super) fn for_finding(release: &Identity, finding: &Finding) -> String {
    let start: String = finding.message.chars().take(MAX_MESSAGE).collect();
    let own = vec![format!("rule: {}", finding.rule), format!("message: {}", scalar(&start))];
    [audience(release), own].concat().join(", ")
}

pub(super) fn for_offence(
    release: &Identity,
    fact: &Fact,
    offence: &Offence,
    permissions: &[Permission],
) -> Vec<String> {
    let mut start = audience(&release.narrowed(&fact.location.file, Some(fact)));
    let own = |name: &str| {
        let name = name
            .strip_prefix(&format!("{}-", release.release))
            .filter(|_| release.file.is_empty())
            .unwrap_or(name);
        // Such a name is the release's, whatever that is called.
        if release.file.is_empty() && name == release.release {
            String::new()
        } else {
            name.to_owned()
        }
    };
    start.extend(match &fact.deed {
        Deed::Privilege(..) => {
            fact.workloads.first().and_then(|it| field("workload", &own(&it.name)))
        }
        _ => fact.subject.as_ref().and_then(|it| field("subject", &own(&it.name))),
    });
    let matters = match offence {
        Offence::Action(_) => {
            rules_for(permissions).iter().map(|rule| fields(rule).join(", ")).collect()
        }
        Offence::Risk(id, _) => vec![format!("risk: {id}")],
        Offence::Privilege(control) => vec![format!("privilege: {}", control.id)],
        Offence::Path(target) => vec![format!("target: {target}")],
    };
    let scope = matches!(&fact.deed, Deed::Permission(held) if held.namespace.is_some())
        .then(|| "scope: namespace".to_owned());
    matters
        .into_iter()
        .map(|matter| {
            Vec::from_iter(start.iter().cloned().chain([matter]).chain(scope.clone())).join(", ")
        })
        .collect()
}

/// The text of a policy with the exceptions that it lacks, first in its list. All else stays as it is.
pub fn with_exceptions(text: &str, tally: &Tally) -> String {
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines = Vec::from_iter(text.split_inclusive('\n').map(str::to_owned));
    let at = lines.iter().position(|it| it.trim_start_matches('\u{feff}').starts_with("except:"));
    let first = lines
        .iter()
        .skip(at.map_or(lines.len(), |it| it + 1))
        .find(|it| !it.trim().is_empty() && !it.trim().starts_with('#'));
    let indent = first
        .and_then(|it| it.split_once("- "))
        .map(|it| it.0)
        .filter(|it| it.trim().is_empty())
        .unwrap_or("  ");
    let added = String::from_iter(
        tally.wanted.iter().map(|it| format!("{indent}- {{{it}, reason: {REASON}}}{end}")),
    );
    let finished =
        |line: &str| if line.ends_with('\n') { line.to_owned() } else { format!("{line}{end}") };
    match at {
        _ if added.is_empty() => {}
        Some(at) => lines[at] = finished(&lines[at].replacen(" []", "", 1)) + &added,
        None => return format!("{}except:{end}{added}", finished(text)),
    }
    lines.concat()
}
