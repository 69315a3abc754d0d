//! What an upgrade needs of an installer that had just enough for the old version.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::alongside;
use permatrix_explore::Witness;
use permatrix_rbac::{Coverage, Permission};

use crate::diff::pair::{NEW, OLD, Pair};
use crate::diff::{Change, Direction, Note, Topic};
use crate::installer::{Reason, of_render};
use crate::rule_text::in_words;

/// Besides the defaults, so many witnesses of gained permissions are tried.
const MAX_WITNESSES: usize = 2;
/// A note names no more rules for one namespace.
const MAX_RULES: usize = 6;

pub(super) fn further_needs(pair: &Pair<'_>, changes: &[Change]) -> Vec<Note> {
    if pair.sides.iter().any(|it| it.source.chart().is_none()) {
        return Vec::new();
    }
    let mut witnesses = vec![pair.space.witness(&pair.usual)];
    for change in changes.iter().filter(|it| it.direction == Direction::Gained) {
        if witnesses.len() <= MAX_WITNESSES && !witnesses.contains(&change.witness) {
            witnesses.push(change.witness.clone());
        }
    }
    let mut told = BTreeSet::new();
    let note = |witness: &Witness| {
        let (renderers, upgrade) =
            (&pair.renderers, Witness { is_upgrade: true, ..witness.clone() });
        // Some charts refuse an upgrade in which `lookup` finds nothing.
        let needs = |side: usize| {
            of_render(&renderers[side], &upgrade).or_else(|_| of_render(&renderers[side], witness))
        };
        let (old, new) = alongside(|| needs(OLD), || needs(NEW)).ok()?;
        let (old, mut new) = (old.ok()?, new.ok()?);
        let had = Coverage::from_iter(old.iter().map(|it| &it.0));
        new.retain(|(it, _)| had.allowed(it).is_false() && told.insert(it.clone()));
        let note = Note::new(Topic::InstallerNeeds, message(&new)?, None);
        Some(Note { witness: witness.args(), ..note })
    };
    witnesses.iter().filter_map(note).collect()
}

fn message(needs: &[(Permission, Reason)]) -> Option<String> {
    let all = Coverage::from_iter(needs.iter().map(|it| &it.0));
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (own, _) in needs.iter().filter(|it| it.1 != Reason::Granted) {
        if all.covering(own).all(|(it, _)| it == own) {
            places.entry(&own.namespace).or_default().push(own);
        }
    }
    let mut parts = Vec::from_iter(places.into_iter().map(|(namespace, permissions)| {
        let words = in_words(permissions);
        let rules = Vec::from_iter(words.split("; "));
        let more = if rules.len() > MAX_RULES { "; and more" } else { "" };
        let place =
            namespace.as_ref().map_or("Cluster-wide".into(), |it| format!("In namespace {it}"));
        format!("{place}, it needs {}{more}.", rules[..rules.len().min(MAX_RULES)].join("; "))
    }));
    if needs.iter().any(|it| it.1 == Reason::Granted) {
        parts.push("It has to hold what the chart's roles gain.".into());
    }
    (!parts.is_empty()).then(|| {
        format!("An installer with just enough for the old version is refused. {}", parts.join(" "))
    })
}
