//! The lines that lead to a permission.

use permatrix_explore::{ChartModel, Question, Space};
use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_explore::Location;
use permatrix_rbac::Way;
use permatrix_template::GuardKind;
use permatrix_value::{FileId, Site};
use serde::Serialize;

use crate::analyze::{ChartAnalysis, WordedCondition};

/// One rule, reaching a subject through one binding.
#[derive(Serialize)]
pub struct Trace {
    #[serde(flatten)]
    pub verdict: WordedCondition,
    pub rule: Location,
    pub binding: Option<Location>,
    /// In the order of the files.
    pub lines: Vec<TraceLine>,
}

#[derive(Serialize)]
pub struct TraceLine {
    #[serde(flatten)]
    pub location: Location,
    #[serde(skip)]
    pub file: FileId,
    /// The template's line as it is written.
    pub text: String,
    pub note: String,
}

impl Trace {
    /// `None` if the ways are never taken where the chart renders.
    pub fn new(analysis: &ChartAnalysis, ways: &[&Way]) -> Option<Trace> {
        let when = Cond::any(ways.iter().map(|way| way.when));
        let changes =
            |way: &&&Way| analysis.space.simplest(way.when).map_or(usize::MAX, |it| it.len());
        let way = ways.iter().min_by_key(changes).filter(|_| !analysis.is_never(when))?;
        let mut parts = match way.role {
            Some(_) => vec![(way.resource_site, "the resource"), (way.verb_site, "the verb")],
            None => vec![(way.site, "the built-in role")],
        };
        parts.extend(way.role.map(|role| (role.site, "the role")));
        parts.extend(way.binding.map(|binding| (binding.site, "the binding")));
        parts.extend(way.subject.map(|subject| (subject.site, "the subject")));

        Some(Trace {
            verdict: analysis.verdict(when, analysis.care),
            rule: analysis.model.locate(way.site),
            binding: way.binding.map(|binding| analysis.model.locate(binding.site)),
            lines: lines_to(&analysis.space, &analysis.model, analysis.care, parts),
        })
    }
}

/// The lines themselves, each with its note, and those that lead to them.
pub(super) fn lines_to<Q: Question>(
    space: &Space,
    model: &ChartModel<Q>,
    care: Cond,
    parts: Vec<(Site, &str)>,
) -> Vec<TraceLine> {
    let mut steps = BTreeMap::<Location, (Site, Vec<String>)>::new();
    for (site, part) in parts {
        for (site, note) in
            guards(space, model, care, site).into_iter().chain([(site, part.into())])
        {
            let notes = &mut steps.entry(model.locate(site)).or_insert((site, Vec::new())).1;
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    let step = |(location, (site, notes)): (Location, (Site, Vec<String>))| TraceLine {
        location,
        file: site.file,
        text: model.line(site),
        note: notes.join(", "),
    };
    steps.into_iter().map(step).collect()
}

/// The includes around a line, and the guards that rule out some values, each with what it requires.
fn guards<Q: Question>(
    space: &Space,
    model: &ChartModel<Q>,
    care: Cond,
    site: Site,
) -> Vec<(Site, String)> {
    let mut guards: Vec<_> = model.record.guards(site.trail).collect();
    guards.reverse();
    let (mut reached, mut notes) = (Cond::TRUE, Vec::new());
    for guard in guards {
        if guard.kind == GuardKind::Include {
            notes.push((guard.site, "included here".into()));
        } else if guard.when != reached {
            let requirement = space.phrase(guard.when, care & reached);
            let branch = if guard.kind == GuardKind::Else { "its else " } else { "" };
            if !requirement.is_always() {
                notes.push((guard.site, format!("{branch}needs {requirement}")));
            }
        }
        reached = guard.when;
    }
    notes
}
