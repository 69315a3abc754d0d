//! The paths for people.

use std::collections::BTreeSet;

use permatrix_analysis::paths::{Path, PathStep, Paths, ReleaseCaveats, ReleaseShare};
use permatrix_explore::Condition;
use serde::Serialize;
use serde_json::json;

use super::mermaid::flowchart;
use crate::error::Result;
use crate::output::{self, Caveat, Report, Terminal, Tone, briefly, counted, shell_line};

/// More lines of one step, or open inputs of one release, are summed up.
const MAX_LISTED: usize = 4;
const ASSUMED: &str =
    "Paths assume RBAC alone: an admission policy of the cluster may stop a step.";

#[derive(Serialize)]
struct Entry {
    heading: String,
    by_default: bool,
    /// Each with its lines.
    steps: Vec<(String, String)>,
    facts: Vec<Fact>,
}

#[derive(Serialize)]
struct Fact {
    label: &'static str,
    words: String,
    /// A condition, or Helm's arguments for a shell.
    code: String,
    #[serde(skip)]
    args: Vec<String>,
}

impl Fact {
    fn saying(label: &'static str, words: impl Into<String>) -> Fact {
        Fact { label, words: words.into(), code: String::new(), args: Vec::new() }
    }
}

/// One cause is one path: the others that it opens are left to the JSON.
fn shown(found: &Paths) -> Vec<&Path> {
    found.paths.iter().filter(|it| !it.same_cause).collect()
}

fn entry(path: &Path, has_several: bool) -> Entry {
    let owner = |share: &ReleaseShare| {
        if has_several { format!("{}:", share.release) } else { String::new() }
    };
    let mut facts = Vec::new();
    for share in path.releases.iter().filter(|it| it.when_text != Condition::ALWAYS) {
        let (code, is_abridged) = briefly(&share.when_text);
        facts.push(Fact {
            code: if is_abridged { code + " (abridged)" } else { code },
            ..Fact::saying("when", owner(share))
        });
    }
    if facts.is_empty() {
        facts.push(Fact::saying("when", Condition::ALWAYS));
    }
    let mut flags = |label, of: fn(&ReleaseShare) -> &Vec<String>| {
        let shares = path.releases.iter().filter(|it| !of(it).is_empty());
        facts.extend(shares.map(|it| Fact {
            label,
            words: owner(it),
            code: shell_line(of(it)),
            args: of(it).clone(),
        }));
    };
    flags("opens with", |it| &it.witness);
    if path.by_default {
        flags("closes with", |it| &it.closed_by);
    }
    let notes = [
        (path.by_default && path.closed_by.is_none(), "closes with", "no values that were found"),
        (path.witness.is_none(), "note", "no render has shown it"),
        (!path.exact, "note", "the condition may be too wide"),
        (
            path.has_more || path.has_variants,
            "note",
            "under other values it reaches this target by other steps",
        ),
    ];
    facts.extend(
        notes.into_iter().filter(|it| it.0).map(|(_, label, words)| Fact::saying(label, words)),
    );
    let lines = |step: &PathStep| {
        let lines = step.sources.iter().map(|it| {
            if has_several {
                format!("{}/{}", it.release, it.location)
            } else {
                it.location.to_string()
            }
        });
        let more = (step.sources.len() > MAX_LISTED).then(|| "…".to_owned());
        Vec::from_iter(lines.take(MAX_LISTED).chain(more)).join(" ")
    };
    let steps = path.steps.iter().map(|it| (it.text.clone(), lines(it))).collect();
    Entry {
        heading: format!("{} → {}", path.subject, path.target),
        by_default: path.by_default,
        steps,
        facts,
    }
}

fn entries(found: &Paths) -> Vec<Entry> {
    shown(found).into_iter().map(|it| entry(it, found.releases.len() > 1)).collect()
}

fn caveats(found: &Paths) -> Vec<Caveat> {
    let of_release = |release: &ReleaseCaveats| {
        let outside =
            release.outside_roles.iter().map(|it| (it.role.clone(), it.location.to_string()));
        let of_pods = release
            .pod_open_inputs
            .iter()
            .take(MAX_LISTED)
            .map(|it| (it.path.to_string(), it.location.to_string()));
        let more = release.pod_open_inputs.len().checked_sub(MAX_LISTED).filter(|it| *it > 0);
        let own = [
            Caveat::new(
                "Open inputs of pods, which are judged at their defaults",
                of_pods.chain(more.map(|it| (format!("{it} more"), "JSON has them".into()))),
            ),
            Caveat::new(
                "Bound where the chart does not define them, so their rules are unknown",
                outside,
            ),
        ];
        let all = Caveat::worded(&release.caveats, ("grant", "paths"), own).into_iter();
        Vec::from_iter(
            all.map(|it| if found.releases.len() > 1 { it.of_release(&release.name) } else { it }),
        )
    };
    found.releases.iter().flat_map(of_release).collect()
}

fn summary(found: &Paths) -> String {
    let paths = shown(found);
    let subjects = BTreeSet::from_iter(paths.iter().map(|it| &it.subject)).len();
    let usual = paths.iter().filter(|it| it.by_default).count();
    match paths.len() {
        0 => "No path was found.".into(),
        count => format!(
            "{} from {}, {usual} open by default. {ASSUMED}",
            counted(count, "path"),
            counted(subjects, "subject")
        ),
    }
}

impl Report for Paths {
    fn data(&self) -> impl Serialize {
        self
    }

    fn terminal(&self, terminal: &mut Terminal) {
        for entry in entries(self) {
            terminal.gap();
            terminal.line(match entry.by_default {
                true => Tone::Bad.on(format!("{}  [default]", entry.heading)),
                false => Tone::Strong.on(&entry.heading),
            });
            for (index, (text, lines)) in entry.steps.iter().enumerate() {
                let lines = (!lines.is_empty()).then(|| (String::new(), Tone::Faint.on(lines)));
                terminal.fields(
                    [(format!("{}.", index + 1), Tone::Plain.on(text))].into_iter().chain(lines),
                );
            }
            terminal.fields(entry.facts.iter().map(|it| match it.args.is_empty() {
                true => (it.label, Tone::Plain.on(format!("{} {}", it.words, it.code).trim())),
                false => (it.label, Tone::Plain.on(&it.words).with_command(&it.args)),
            }));
        }
        caveats(self).iter().for_each(|caveat| caveat.print(terminal));
        terminal.gap();
        terminal.line(Tone::Plain.on(summary(self)));
    }

    fn markdown(&self) -> Result<String> {
        let context = json!({"graph": flowchart(&shown(self)), "paths": entries(self), "caveats": caveats(self), "summary": summary(self)});
        let template = concat!(
            include_str!("../../../templates/caveats.md.jinja"),
            include_str!("../../../templates/paths.md.jinja")
        );
        output::markdown(template, context)
    }
}
