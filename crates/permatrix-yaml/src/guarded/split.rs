//! Helm's split of a template's output into documents.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use permatrix_value::{Cond, MAX_DEPTH};

use super::line::Line;
use super::lines::force;
use super::states::{Group, States, give};

const SEPARATOR: &[u8] = b"---";

#[derive(Clone, Copy, PartialEq)]
enum FilePhase {
    /// White space at the start of the file, after which even an indented `---` separates.
    Start,
    /// White space after a separator. It takes the line break that another `---` would need.
    Gap,
    Inside,
}

enum Effect {
    Skip(FilePhase),
    Extend,
    Start { skipped: usize },
}

pub(super) fn split(lines: Vec<Line>, scope: Cond) -> Vec<Group<Vec<Line>>> {
    let mut pending: Vec<(Line, usize)> = without_trailing_blanks(lines);
    let (mut documents, mut phases) = (Vec::new(), States::new(scope, FilePhase::Start));
    // Where a document is known to be under way. Most lines lie within it, which spares asking the phases.
    let mut inside = Cond::FALSE;
    while let Some((line, depth)) = pending.pop() {
        let may_separate =
            line.text.starts_with(SEPARATOR) || line.can_force() && may_affect_split(&line, &[]);
        if !may_separate && line.when.implies(inside) {
            give(&mut documents, line.when, |lines: &mut Vec<Line>, when| {
                lines.push(line.under(when))
            });
            continue;
        }
        if line.can_force() && depth < MAX_DEPTH && may_affect_split(&line, phases.under(line.when))
        {
            pending.extend(force(&line).into_iter().rev().map(|line| (line, depth + 1)));
            continue;
        }
        match line.text.trim_start_with(char::is_whitespace) {
            text if text.starts_with(SEPARATOR) => inside = Cond::FALSE,
            [] => {}
            _ => inside = line.when,
        }
        let mut starts = BTreeMap::new();
        phases.expect(line.when, |phase| {
            phase == FilePhase::Inside
                || phase == FilePhase::Start && line.text.starts_with(SEPARATOR)
        });
        phases.step(line.when, |when, phase| match effect(&line, phase) {
            Effect::Skip(next) => next,
            Effect::Extend => {
                give(&mut documents, when, |lines: &mut Vec<Line>, when| {
                    lines.push(line.under(when))
                });
                FilePhase::Inside
            }
            Effect::Start { skipped } => {
                *starts.entry(skipped).or_insert(Cond::FALSE) |= when;
                FilePhase::Inside
            }
        });
        for (skipped, when) in starts {
            start(Line { when, ..line.without_first(skipped) }, when != line.when, &mut documents);
        }
    }
    documents
}

/// The lines in reverse, without the blank ones that end a document. Helm trims those, and they would
/// otherwise be shared out among all the optional documents above them.
fn without_trailing_blanks(lines: Vec<Line>) -> Vec<(Line, usize)> {
    let mut kept = Vec::with_capacity(lines.len());
    // Joined only when a line asks, since each join copies the whole condition.
    let mut content_follows: Vec<Cond> = Vec::new();
    for mut line in lines.into_iter().rev() {
        if line.text.starts_with(SEPARATOR) {
            content_follows = vec![Cond::any(content_follows) - line.when];
        } else if !line.is_complete() || leading_space(&line.text) < line.text.len() {
            content_follows
                .extend((content_follows.last() != Some(&line.when)).then_some(line.when));
        } else if content_follows.last() != Some(&line.when) {
            content_follows = vec![Cond::any(content_follows)];
            line.when &= content_follows[0];
            if line.when.is_false() {
                continue;
            }
        }
        kept.push((line, 0));
    }
    kept
}

fn leading_space(text: &[u8]) -> usize {
    text.len() - text.trim_start_with(char::is_whitespace).len()
}

fn may_affect_split(line: &Line, phases: &[(Cond, FilePhase)]) -> bool {
    let is_first = phases.iter().any(|(_, phase)| *phase != FilePhase::Inside);
    line.hidden_indent() == Some(0)
        || line.text.starts_with(SEPARATOR)
        || SEPARATOR.starts_with(if is_first { line.text.trim_ascii() } else { &line.text })
}

fn effect(line: &Line, phase: FilePhase) -> Effect {
    let mut skipped = if phase == FilePhase::Inside { 0 } else { leading_space(&line.text) };
    let separates = phase != FilePhase::Gap && line.text[skipped..].starts_with(SEPARATOR);
    if separates {
        skipped += SEPARATOR.len();
        skipped += leading_space(&line.text[skipped..]);
    } else if phase == FilePhase::Inside {
        return Effect::Extend;
    }
    if skipped == line.text.len() && line.is_complete() {
        return Effect::Skip(if separates { FilePhase::Gap } else { phase });
    }
    Effect::Start { skipped }
}

/// A line that comes first only in some configurations, or is another spelling of the last document's
/// first line, joins that document if the two are never present together.
fn start(first: Line, only_in_some: bool, documents: &mut Vec<Group<Vec<Line>>>) {
    let is_related = |last: &&mut Group<Vec<Line>>| {
        (only_in_some || last.content[0].site() == first.site())
            && !last.when.intersects(first.when)
    };
    match documents.last_mut().filter(is_related) {
        Some(last) => {
            last.when |= first.when;
            last.content.push(first);
        }
        None => documents.push(Group { when: first.when, content: vec![first] }),
    }
}
