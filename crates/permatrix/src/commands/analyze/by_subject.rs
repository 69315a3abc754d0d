//! For each subject: what it always has, and then what depends on values, as a tree of conditions.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_analysis::analyze::{ChartAnalysis, Holding};
use permatrix_cond::Cond;
use permatrix_explore::Phrase;
use permatrix_rbac::{Permission, Subject};

use super::families::{Leaf, fold_families};
use super::lines::lines;
use super::report::{AnalyzeSection, Group, MAX_LINES};
use crate::output::{Brief, counted};

const MAX_DEPTH: usize = 4;
/// A branch refers to an earlier one only if that saves this many permissions.
const MIN_REPEATED: usize = 24;

/// Permissions by condition. One that is under several is granted by each.
type Grouped<'a> = BTreeMap<Cond, Vec<&'a Permission>>;
/// What a branch allows, whoever holds it and where, with the conditions that remain within the branch.
type Content<'a> = BTreeMap<Permission, (&'a Permission, BTreeSet<String>)>;

struct Writer<'a> {
    analysis: &'a ChartAnalysis<'a>,
    shows_all: bool,
    /// The branches so far, each with words that lead a reader to it.
    written: Vec<(String, Content<'a>)>,
    /// Where each conjunct holds, by its text.
    meanings: RefCell<BTreeMap<String, Cond>>,
}

/// Where a branch is in the tree.
#[derive(Clone, Copy)]
struct Position<'a> {
    name: &'a str,
    depth: usize,
    /// What holds there.
    care: Cond,
}

pub fn sections(
    analysis: &ChartAnalysis,
    holdings: &[Holding],
    shows_all: bool,
) -> Vec<AnalyzeSection> {
    let mut writer =
        Writer { analysis, shows_all, written: Vec::new(), meanings: RefCell::default() };
    let mut sections = Vec::new();
    for holding in holdings {
        let mut grouped = Grouped::new();
        for held in &holding.permissions {
            held.cases.iter().for_each(|&it| grouped.entry(it).or_default().push(&held.permission));
        }
        let root = Position { name: &holding.heading, depth: 0, care: analysis.care };
        let groups = writer.branch(grouped, root);
        sections.push(AnalyzeSection { heading: holding.heading.clone(), groups });
    }
    sections
}

impl<'a> Writer<'a> {
    /// What all of the permissions require, and beneath it the rest.
    fn branch(&mut self, mut grouped: Grouped<'a>, at: Position<'_>) -> Vec<Group> {
        let requirements = self.requirements(&grouped, at.care).into_iter();
        let shared = requirements.filter(|(_, requiring)| requiring.len() == grouped.len());
        let shared = Cond::all(shared.map(|(required, _)| required));
        let mut head = self.group(shared, at);
        let name = match shared.is_true() {
            true => at.name.to_owned(),
            false => format!("{} {} {}", at.name, head.title, head.condition),
        };
        let depth = at.depth + usize::from(!shared.is_true());
        let within = Position { name: &name, depth, care: at.care & shared };

        let content = self.content(&grouped, within.care);
        let reference = self.refer(&mut grouped, &content, depth);
        let is_certain = |when: &Cond, _: &mut _| {
            when.unknowns().is_empty() && self.analysis.space.phrase(*when, within.care).is_always()
        };
        let certain: Vec<_> = grouped.extract_if(.., is_certain).flat_map(|it| it.1).collect();
        let mut groups = Vec::new();
        if reference.is_empty() {
            self.fill(&mut head, &certain, at.depth == 0);
            groups.extend((!shared.is_true() || !certain.is_empty()).then_some(head));
        } else {
            let mut always = self.group(Cond::TRUE, within);
            self.fill(&mut always, &certain, false);
            groups.extend((!shared.is_true()).then_some(head).into_iter().chain(reference));
            groups.extend((!certain.is_empty()).then_some(always));
        }
        groups.extend(self.children(grouped, within));
        self.written.extend((content.len() >= MIN_REPEATED).then_some((name, content)));
        groups
    }

    /// Conditions with a conjunct in common go into a branch. What is on by default comes first.
    fn children(&mut self, mut grouped: Grouped<'a>, at: Position<'_>) -> Vec<Group> {
        let mut children = Vec::new();
        let mut requirements = self.requirements(&grouped, at.care);
        loop {
            requirements.iter_mut().for_each(|it| it.1.retain(|when| grouped.contains_key(when)));
            let texts = |conds: &[Cond]| {
                let text = |&when: &Cond| self.analysis.space.phrase(when, at.care).to_string();
                conds.iter().map(text).collect::<BTreeSet<_>>().len()
            };
            let counted = requirements.iter().map(|(_, requiring)| (texts(requiring), requiring));
            let best = counted.min_by_key(|(count, _)| Reverse(*count));
            let Some((_, requiring)) = best.filter(|it| it.0 > 1 && at.depth < MAX_DEPTH) else {
                break;
            };
            let branch = requiring.iter().filter_map(|when| grouped.remove_entry(when)).collect();
            children.push(self.branch(branch, at));
        }
        let mut leaves = BTreeMap::<_, (Cond, Vec<&Permission>)>::new();
        for (when, permissions) in grouped {
            let verdict = self.analysis.verdict(when, at.care);
            leaves.entry(verdict).or_insert((when, Vec::new())).1.extend(permissions);
        }
        let leaves = leaves.into_values().map(|(when, permissions)| {
            let mut group = self.group(when, at);
            self.fill(&mut group, &permissions, false);
            Leaf { group, phrase: self.analysis.space.phrase(when, at.care), permissions }
        });
        let leaves = fold_families(leaves.collect(), self.shows_all);
        children.extend(leaves.into_iter().map(|leaf| vec![leaf]));
        children.sort_by_cached_key(|groups| {
            groups.first().map(|it| (!it.by_default, groups.len() > 1, it.condition.clone()))
        });
        children.into_iter().flatten().collect()
    }

    /// Each conjunct that the conditions are worded with, and the conditions that require it.
    fn requirements(&self, grouped: &Grouped<'_>, care: Cond) -> Vec<(Cond, Vec<Cond>)> {
        let space = &self.analysis.space;
        let mut conjuncts = BTreeMap::<String, (Phrase, Vec<Cond>)>::new();
        for &when in grouped.keys() {
            for conjunct in space.phrase(when, care).conjuncts() {
                let known = conjuncts.entry(conjunct.to_string());
                known.or_insert((conjunct, Vec::new())).1.push(when);
            }
        }
        let meanings = &mut self.meanings.borrow_mut();
        let meaning = |(text, (conjunct, requiring))| {
            let Phrase::Exact(it) = conjunct else { return None };
            Some((
                *meanings.entry(text).or_insert_with(|| it.evaluate(space, &self.analysis.fixed)),
                requiring,
            ))
        };
        conjuncts.into_iter().filter_map(meaning).collect()
    }

    fn group(&self, when: Cond, at: Position<'_>) -> Group {
        let title = if at.depth == 0 { "when" } else { "and" };
        let (verdict, phrase) =
            (self.analysis.verdict(when, at.care), self.analysis.space.phrase(when, at.care));
        let brief = || match self.shows_all {
            true => Brief { condition: phrase.condition().clone(), is_abridged: false },
            false => Brief::keeping_default(phrase.condition(), self.analysis),
        };
        let group = match phrase.is_always() {
            true => Group { exact: verdict.exact, ..Group::titled("always".into(), Vec::new()) },
            false => Group::when(title, &verdict, Vec::new()).worded(&brief(), at.depth > 0),
        };
        // A mark speaks for the whole way down to it.
        let by_default = group.by_default && at.care.holds(&self.analysis.usual);
        Group { depth: at.depth, by_default, ..group }
    }

    fn fill(&self, group: &mut Group, permissions: &[&Permission], may_sum_up: bool) {
        group.lines = lines(permissions, self.shows_all);
        if may_sum_up && !self.shows_all && group.lines.len() > MAX_LINES {
            let safe = group.lines.extract_if(.., |line| line.risk.is_empty());
            let count = safe.map(|line| line.permissions).sum();
            if count > 0 {
                let count = counted(count, "permission");
                group.note = format!("{count} without a risk mark (--all shows them)");
            }
        }
    }

    fn content(&self, grouped: &Grouped<'a>, care: Cond) -> Content<'a> {
        let mut content = Content::new();
        for (&when, permissions) in grouped {
            let verdict = self.analysis.verdict(when, care);
            for &held in permissions {
                let texts = &mut content.entry(action(held)).or_insert((held, BTreeSet::new())).1;
                texts.insert(format!("{} {}", verdict.when_text, verdict.exact));
            }
        }
        content
    }

    /// Takes out what an earlier branch has too, if that is much, and gives the groups that say so.
    fn refer(&self, grouped: &mut Grouped<'a>, content: &Content<'a>, depth: usize) -> Vec<Group> {
        let repeats = |action: &Permission, model: &Content<'_>| {
            model.get(action).zip(content.get(action)).is_some_and(|(one, other)| one.1 == other.1)
        };
        // Exceptions count double, since they are harder to read.
        let saving = |model: &Content<'_>| {
            let repeated = content.keys().filter(|action| repeats(action, model)).count();
            repeated.saturating_sub(2 * (model.len() - repeated))
        };
        let models = self.written.iter().filter(|_| !self.shows_all);
        let best = models.map(|model| (saving(&model.1), model)).min_by_key(|it| Reverse(it.0));
        let Some((_, (name, model))) = best.filter(|(saving, _)| *saving >= MIN_REPEATED) else {
            return Vec::new();
        };
        grouped.values_mut().for_each(|held| held.retain(|it| !repeats(&action(it), model)));
        grouped.retain(|_, permissions| !permissions.is_empty());
        let lacking = model.iter().filter(|(action, _)| !content.contains_key(action));
        let lacking: Vec<&Permission> = lacking.map(|(_, (held, _))| *held).collect();
        let except = if grouped.is_empty() && lacking.is_empty() { "" } else { "; except" };
        let same = Group::titled(format!("the same as above for {name}{except}"), Vec::new());
        let groups =
            [same].into_iter().chain((!lacking.is_empty()).then(|| Group::without(&lacking)));
        groups.map(|group| Group { depth, ..group }).collect()
    }
}

fn action(held: &Permission) -> Permission {
    Permission { subject: Subject::new("", None, ""), namespace: None, ..held.clone() }
}
