//! For each subject: what it always has, and then what depends on values.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use permatrix_analysis::{Fixed, Phrase};
use permatrix_cond::Cond;
use permatrix_rbac::{Permission, Subject};

use super::holdings::Holding;
use super::lines::lines;
use super::report::{Group, MAX_LINES, Section};
use crate::output::counted;
use crate::study::{Study, Verdict};

const ALWAYS: &str = "always";
/// A section refers to an earlier one only if that saves this many permissions.
const MIN_REPEATED: usize = 24;

/// A holding's permissions by what they allow, each with its condition beyond what all share.
type Worded<'a> = BTreeMap<Permission, (&'a Permission, Verdict)>;

pub fn sections(study: &Study, holdings: &[Holding], shows_all: bool) -> Vec<Section> {
    let mut written_out: Vec<(&Holding, Worded<'_>)> = Vec::new();
    let mut sections = Vec::new();
    for holding in holdings {
        let conds: BTreeSet<Cond> = holding.permissions.iter().map(|(_, when)| *when).collect();
        let shared = shared(study, &conds);
        let care = study.care & shared;
        let verdicts: HashMap<Cond, Verdict> =
            conds.into_iter().map(|when| (when, study.verdict(when, care))).collect();
        let worded = holding.permissions.iter();
        let worded: Worded<'_> =
            worded.map(|(held, when)| (action(held), (held, verdicts[when].clone()))).collect();

        let shared = study.verdict(shared, study.care);
        let is_unconditional = shared.when_text == ALWAYS;
        let mut section = Section::new(&holding.heading);
        section.shared = (!is_unconditional).then(|| Group::when("only when", &shared, Vec::new()));
        let model = written_out.iter().filter(|_| !shows_all);
        let model = model.map(|(other, model)| (saving(&worded, model), other, model));
        match model.filter(|(saving, ..)| *saving >= MIN_REPEATED).max_by_key(|it| it.0) {
            Some((_, other, model)) => {
                let lacking = model.iter().filter(|(action, _)| !worded.contains_key(action));
                let lacking: Vec<_> = lacking.map(|(_, (held, _))| *held).collect();
                let own = worded.iter().filter(|entry| !repeats(*entry, model)).map(|it| it.1);
                section.groups = groups(own, is_unconditional, shows_all);
                section.groups.extend((!lacking.is_empty()).then(|| Group::without(&lacking)));
                let but = if section.groups.is_empty() { "" } else { ", except:" };
                let title = format!("the same as {}{but}", other.heading);
                section.groups.insert(0, Group::titled(title, Vec::new()));
            }
            None => {
                section.groups = groups(worded.values(), is_unconditional, shows_all);
                written_out.push((holding, worded));
            }
        }
        sections.push(section);
    }
    sections
}

/// The conjuncts that all of the conditions require.
fn shared(study: &Study, conds: &BTreeSet<Cond>) -> Cond {
    let conds: Vec<Cond> = conds.iter().map(|when| when.possibly()).collect();
    let phrases: Vec<Phrase> =
        conds.iter().map(|&when| study.space.phrase(when, study.care)).collect();
    let mut candidates: Vec<Phrase> = Vec::new();
    for conjunct in phrases.iter().flat_map(Phrase::conjuncts) {
        if !candidates.contains(&conjunct) {
            candidates.push(conjunct);
        }
    }
    let meanings = candidates.iter().filter_map(|candidate| match candidate {
        Phrase::Exact(condition) => Some(condition.evaluate(&study.space, &Fixed::default())),
        Phrase::Involved(_) => None,
    });
    Cond::all(
        meanings.filter(|&required| conds.iter().all(|&when| study.is_never(when - required))),
    )
}

fn action(held: &Permission) -> Permission {
    Permission { subject: Subject::new("", None, ""), namespace: None, ..held.clone() }
}

fn repeats((action, (_, own)): (&Permission, &(&Permission, Verdict)), model: &Worded<'_>) -> bool {
    let same = |other: &Verdict| (&other.when_text, other.exact) == (&own.when_text, own.exact);
    model.get(action).is_some_and(|(_, other)| same(other))
}

/// Exceptions count double, since they are harder to read.
fn saving(worded: &Worded<'_>, model: &Worded<'_>) -> usize {
    let repeated = worded.iter().filter(|entry| repeats(*entry, model)).count();
    repeated.saturating_sub(2 * (model.len() - repeated))
}

fn groups<'a>(
    worded: impl Iterator<Item = &'a (&'a Permission, Verdict)>,
    is_unconditional: bool,
    shows_all: bool,
) -> Vec<Group> {
    let mut by_condition = BTreeMap::<_, Vec<&Permission>>::new();
    for (held, verdict) in worded {
        let order = (verdict.when_text != ALWAYS, !verdict.by_default);
        by_condition.entry((order, verdict)).or_default().push(held);
    }
    let group = |((_, verdict), permissions): ((_, &Verdict), Vec<&Permission>)| {
        let mut group = Group::when("when", verdict, lines(&permissions, shows_all));
        if verdict.when_text == ALWAYS {
            group.title = if is_unconditional { ALWAYS } else { "then always" }.into();
            group.condition.clear();
            group.by_default = false;
            if !shows_all && group.lines.len() > MAX_LINES {
                let safe = group.lines.extract_if(.., |line| line.risk.is_empty());
                let count = safe.map(|line| line.permissions).sum();
                if count > 0 {
                    group.note = format!(
                        "{} without a risk mark (--all shows them)",
                        counted(count, "permission")
                    );
                }
            }
        }
        group
    };
    by_condition.into_iter().map(group).collect()
}
