//! What the values change, and what they cannot.

use permatrix_analysis::minimize::{LevelOutcome, Minimized, Obstacle, Shortfall};
use permatrix_rbac::{Permission, fold};
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::output;
use crate::output::{Report, Section, Terminal, Tone, counted, harmless, shell_line};

pub struct MinimizeReport<'a> {
    pub minimized: &'a Minimized,
    /// The user fixed some values, so these were not tried.
    pub has_pins: bool,
}

/// A sentence, and the permissions that it is about.
#[derive(Serialize)]
struct Paragraph {
    title: String,
    /// Helm's arguments, for a shell.
    flags: Option<String>,
    #[serde(skip)]
    args: Vec<String>,
    sections: Vec<Section<()>>,
}

impl Paragraph {
    fn new(title: impl Into<String>, permissions: &[Permission]) -> Paragraph {
        let sections = output::sections(fold(permissions.iter().map(|held| (held, ()))));
        Paragraph { title: title.into(), flags: None, args: Vec::new(), sections }
    }

    fn line(&self) -> String {
        [Some(&self.title), self.flags.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl MinimizeReport<'_> {
    pub fn values_file(&self) -> String {
        let mut lines = Vec::new();
        for part in self.parts() {
            lines.push(part.line());
            for section in &part.sections {
                lines.push(format!("  {}", section.heading));
                let rows = section.lines.iter();
                lines.extend(rows.map(|line| format!("    {}: {}", line.resource, line.verbs)));
            }
        }
        let comments: String = lines.iter().map(|line| format!("# {}\n", harmless(line))).collect();
        comments + &self.minimized.values_file
    }

    fn summary(&self) -> String {
        let Minimized { changes, removed, remaining, .. } = self.minimized;
        match changes {
            0 if remaining.is_empty() => "Nothing to change: none of that is granted.".into(),
            0 => "No values take any of that away and leave the release working.".into(),
            _ => format!(
                "{} to take away {}:",
                counted(*changes, "change"),
                counted(removed.len(), "permission")
            ),
        }
    }

    fn parts(&self) -> Vec<Paragraph> {
        let minimized = self.minimized;
        let mut parts = Vec::from_iter(
            minimized.level.iter().flat_map(level_sentences).map(|it| Paragraph::new(it, &[])),
        );
        if minimized.level.is_none() || !minimized.removed.is_empty() {
            parts.push(Paragraph::new(self.summary(), &minimized.removed));
        }
        parts.extend(minimized.remaining.iter().map(|(obstacle, permissions)| Paragraph {
            flags: obstacle.witness.as_ref().map(shell_line),
            args: obstacle.witness.clone().unwrap_or_default(),
            ..Paragraph::new(self.why_it_stays(obstacle), permissions)
        }));
        let others = [
            ("Not asked about, but still granted and as revealing:", &minimized.equivalent),
            ("Also taken away:", &minimized.also_removed),
            ("Newly granted:", &minimized.added),
        ];
        let others = others.into_iter().filter(|(_, permissions)| !permissions.is_empty());
        parts.extend(others.map(|(title, permissions)| Paragraph::new(title, permissions)));
        let placeholders = (minimized.placeholders.iter())
            .map(|path| format!("The value of {path} is made up. Put in your own."));
        let undecided = minimized.undecided.iter().map(|(location, reason)| {
            format!("Undecided, so there may be a better answer: {location}: {reason}")
        });
        parts.extend(placeholders.chain(undecided).map(|note| Paragraph::new(note, &[])));
        parts
    }

    fn why_it_stays(&self, obstacle: &Obstacle) -> String {
        let Obstacle { changes_kept, drops_workloads, strips_workloads, .. } = obstacle;
        if obstacle.witness.is_none() {
            let pins = ", other than perhaps those that you fixed (--vary PATH frees one)";
            return format!(
                "Remains. No values remove it{}:",
                if self.has_pins { pins } else { "" }
            );
        }
        let mut costs: Vec<String> =
            changes_kept.iter().map(|path| format!("changing {path}, which you keep")).collect();
        if !drops_workloads.is_empty() {
            costs.push(format!("dropping {}", drops_workloads.join(", ")));
        }
        if !obstacle.deprives_workloads.is_empty() {
            costs.push(format!("leaving {}", obstacle.deprives_workloads.join(", ")));
        }
        if obstacle.switches_off_rbac {
            costs.push("switching off RBAC altogether".into());
        } else if !strips_workloads.is_empty() {
            costs.push(format!("switching off all RBAC of {}", strips_workloads.join(", ")));
        }
        match costs.is_empty() {
            true => "Remains, since removing it would grant something else that was to go:".into(),
            false => format!("Remains. It can go only by {}:", costs.join(" and ")),
        }
    }
}

fn level_sentences(LevelOutcome { level, reached, short }: &LevelOutcome) -> Vec<String> {
    let mut sentences =
        Vec::from_iter(reached.iter().map(|it| format!("{it} now meets the {level} level.")));
    if !reached.is_empty() {
        sentences.push("Whether their programs work without those privileges, the chart does not tell. Try them.".into());
    } else if short.is_empty() {
        sentences.push(format!("Every workload meets the {level} level already."));
    }
    for own in short.chunk_by(|one, other| one.workload == other.workload) {
        let breach = |it: &Shortfall| format!("{} ({})", it.control, it.details.join(", "));
        let breaches = Vec::from_iter(own.iter().map(breach)).join("; ");
        sentences.push(format!("No values were found with which {} meets the {level} level and stays whole. It breaks {breaches}.", own[0].workload));
    }
    sentences
}

impl Report for MinimizeReport<'_> {
    fn data(&self) -> impl Serialize {
        let minimized = self.minimized;
        let remaining = minimized.remaining.iter();
        let remaining =
            remaining.map(|(obstacle, held)| json!({"obstacle": obstacle, "permissions": held}));
        let undecided = minimized.undecided.iter();
        let undecided =
            undecided.map(|(at, why)| json!({"file": at.file, "line": at.line, "reason": why}));
        json!({
            "values": minimized.witness.values,
            "witness": minimized.witness.args(),
            "placeholders": minimized.placeholders,
            "removed": minimized.removed,
            "remaining": remaining.collect::<Vec<_>>(),
            "equivalent": minimized.equivalent,
            "alsoRemoved": minimized.also_removed,
            "added": minimized.added,
            "level": minimized.level,
            "undecided": undecided.collect::<Vec<_>>(),
        })
    }

    fn terminal(&self, terminal: &mut Terminal) {
        for part in self.parts() {
            terminal.line(Tone::Strong.on(&part.title).with_command(&part.args));
            for section in &part.sections {
                terminal.line(Tone::Plain.on(&section.heading));
                let rows = section.lines.iter();
                terminal.table(
                    &[],
                    rows.map(|row| vec![Tone::Plain.on(&row.resource), Tone::Plain.on(&row.verbs)]),
                );
            }
            terminal.gap();
        }
        if self.minimized.changes > 0 {
            terminal.line(Tone::Good.on("").with_command(&self.minimized.witness.args()));
        }
    }

    fn markdown(&self) -> Result<String> {
        let flags = shell_line(self.minimized.witness.args());
        let context = json!({"parts": self.parts(), "flags": flags});
        output::markdown(include_str!("../../../templates/minimize.md.jinja"), context)
    }
}
