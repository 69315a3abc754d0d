//! What one chart does in all configurations.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::FileTable;
use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_objects::{Facts, UndecidedPart};
use permatrix_template::{Failure, GuardKind, RunRecord};
use permatrix_value::{FileId, Origin, Site};

use crate::error::{Error, Result};
use crate::location::Location;
use crate::path::ValuesPath;
use crate::question::Question;

/// The most diagram nodes spent on knowing where a chart fails. Failures beyond it are left out.
const MAX_FAILS_NODES: usize = 20_000;

/// Conditions here may hold unknowns: see [`Cond::possibly`]. Where the chart fails they mean nothing.
pub struct ChartModel<Q: Question> {
    pub objects: Q::Objects,
    pub facts: Q::Facts,
    /// In the order in which Helm would meet them. One without frames comes from a schema or from `Chart.yaml`.
    pub failures: Vec<Failure>,
    pub open_inputs: Vec<OpenInput>,
    pub undecided: Vec<UndecidedPlace>,
    pub sources: FileTable,
    /// Has the guards of each [`Site`].
    pub record: RunRecord,
    /// The varying values behind the doubts of each line, as far as they are known.
    pub doubted: Doubted,
    /// The choices that an old revision's schema refuses and the new one's allows. It is run without them.
    pub unknown_choices: UnknownChoices,
    /// The doubts that come from reading the output, and are not in `record`.
    pub output_doubts: Vec<UndecidedPart>,
    pub(crate) varying: BTreeSet<Origin>,
}

pub(crate) type Doubted = BTreeMap<(FileId, u32), BTreeSet<ValuesPath>>;
pub(crate) type UnknownChoices = BTreeSet<(Dimension, usize)>;

/// A value through which users pass whole objects or parts of them, about which nothing can be said.
#[derive(Clone, Debug)]
pub struct OpenInput {
    pub path: ValuesPath,
    pub when: Cond,
    pub site: Site,
    /// The origins of the parts that pass through it whole.
    pub passed: BTreeSet<Origin>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UndecidedPlace {
    pub when: Cond,
    pub site: Site,
    pub reason: String,
}

/// The dimensions that matter to some conditions, and where the chart fails while only those vary.
#[derive(Clone)]
pub struct ConditionScope {
    pub dimensions: BTreeSet<Dimension>,
    /// Holds only where the chart is known not to render. It may be incomplete.
    pub fails: Cond,
    /// The part of `fails` that no value outside the space could avert. Only this may be left out when
    /// a condition is simplified, as the result is read for all values.
    pub hopeless: Cond,
}

impl ConditionScope {
    /// `fails`, with as many of the further failures as fit.
    pub fn fails_with(&self, more: impl IntoIterator<Item = Cond>) -> Cond {
        bounded_union(self.fails, more.into_iter().collect())
    }
}

impl<Q: Question> ChartModel<Q> {
    pub fn locate(&self, site: Site) -> Location {
        Location { file: self.sources.get(site.file).path.clone(), line: site.line }
    }

    /// Whether text of this origin can change with a free value, the cluster or chance. It is known for
    /// [`Question::traced`], and for the names of lookups.
    pub fn varies(&self, origin: Origin) -> bool {
        self.varying.contains(&origin)
    }

    /// The template's line as it is written.
    pub fn line(&self, site: Site) -> String {
        let mut lines = self.sources.get(site.file).text.split(|&byte| byte == b'\n');
        let line = (site.line as usize).checked_sub(1).and_then(|index| lines.nth(index));
        String::from_utf8_lossy(line.unwrap_or_default()).trim_end().to_owned()
    }

    /// The line of the manifest's own template that leads to a line of a helper.
    pub fn outermost(&self, site: Site) -> Site {
        let includes =
            self.record.guards(site.trail).filter(|guard| guard.kind == GuardKind::Include);
        includes.last().map_or(site, |guard| guard.site)
    }

    /// One for each line, with the first of its reasons.
    pub fn undecided_by_line(&self) -> Vec<UndecidedPlace> {
        let mut lines = indexmap::IndexMap::<_, UndecidedPlace>::new();
        for place in &self.undecided {
            lines
                .entry((place.site.file, place.site.line))
                .or_insert_with(|| place.clone())
                .when |= place.when;
        }
        lines.into_values().collect()
    }

    /// The failure that Helm reports for a configuration, if one is known.
    pub fn failure_at(&self, configuration: &Configuration) -> Option<&Failure> {
        self.failures.iter().find(|failure| failure.when.surely().holds(configuration))
    }

    /// Refuses a chart that no values make render: there is nothing to report about it.
    pub fn check_renders(&self, scope: &ConditionScope) -> Result<()> {
        match self.failure_at(&Configuration::new()).filter(|_| scope.fails.is_true()) {
            Some(failure) => Err(self.error(failure)),
            None => Ok(()),
        }
    }

    pub fn error(&self, failure: &Failure) -> Error {
        permatrix_chart::Error::Template(Box::new(self.sources.explain(failure))).into()
    }

    /// The scope of `conds`: their dimensions, and those that can avert a failure which these can cause.
    pub fn scope(&self, conds: impl IntoIterator<Item = Cond>) -> ConditionScope {
        let conds: BTreeSet<Cond> = conds.into_iter().collect();
        let mut dimensions: BTreeSet<Dimension> =
            conds.into_iter().flat_map(Cond::dimensions).collect();
        dimensions.retain(|dimension| dimension.unknown_reason().is_none());
        let known: BTreeSet<Cond> =
            self.failures.iter().map(|failure| failure.when.surely()).collect();
        let (mut waiting, mut reached): (Vec<Cond>, Vec<Cond>) =
            (known.into_iter().collect(), Vec::new());
        loop {
            // With the other dimensions at their baselines, a failure is reachable if that costs nothing.
            let is_reachable = |when: &Cond| {
                let outside = |dimension: Dimension| !dimensions.contains(&dimension);
                let cheapest = when.cheapest(|dimension, _| outside(dimension).into());
                cheapest.is_some_and(|configuration| !configuration.into_keys().any(outside))
            };
            let (found, rest): (Vec<Cond>, Vec<Cond>) = waiting.into_iter().partition(is_reachable);
            if found.is_empty() {
                break;
            }
            dimensions.extend(found.iter().flat_map(|when| when.dimensions()));
            reached.extend(found);
            waiting = rest;
        }
        let final_failures = self.failures.iter().filter(|failure| !failure.may_have_escape);
        let is_final: BTreeSet<Cond> =
            final_failures.map(|failure| failure.when.surely()).collect();
        let (hopeless, others) = reached.into_iter().partition(|when| is_final.contains(when));
        let hopeless = bounded_union(Cond::FALSE, hopeless);
        ConditionScope { dimensions, fails: bounded_union(hopeless, others), hopeless }
    }

    /// The scope of all facts and open inputs.
    pub fn facts_scope(&self) -> ConditionScope {
        let facts = self.facts.all().values().map(|fact| fact.when);
        self.scope(facts.chain(self.open_inputs.iter().map(|input| input.when)))
    }
}

/// Failures of the defaults come first, then the simplest.
fn bounded_union(start: Cond, mut conds: Vec<Cond>) -> Cond {
    conds.sort_by_cached_key(|when| (!when.holds(&Default::default()), when.size()));
    let fits = |union: Cond| union.size() <= MAX_FAILS_NODES && union.unknowns().is_empty();
    conds.chunks(16).fold(start, |union, batch| {
        let add = |union: Cond, more: Cond| Some(union | more).filter(|wider| fits(*wider));
        add(union, Cond::any(batch.iter().copied())).unwrap_or_else(|| {
            batch.iter().fold(union, |union, when| add(union, *when).unwrap_or(union))
        })
    })
}
