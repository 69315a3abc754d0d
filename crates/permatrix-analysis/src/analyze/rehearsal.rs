//! The analysis only knows some of the ways to fail, so the values that an interactive report is likely to propose are
//! really rendered.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use permatrix_chart::Chart;
use permatrix_cond::{Cond, Configuration};

use super::ChartAnalysis;
use crate::permissions::UsualNames;

const MAX_RENDERS: usize = 32;
/// The bytes of templates for all renders together. A limit of time would make the report differ from run to run.
const MAX_BYTES: usize = 32 << 20;

/// A render that failed though the analysis expected none to. Other values may or may not avert it.
pub(super) struct FailedRender {
    /// The changes to the usual values without which it does not fail.
    pub changes: Configuration,
    pub error: String,
}

impl FailedRender {
    pub fn when(&self) -> Cond {
        Cond::all(self.changes.iter().map(|(dimension, choice)| dimension.is(*choice)))
    }
}

struct Rehearsal<'a> {
    analysis: &'a ChartAnalysis<'a>,
    renders_left: usize,
}

/// Tries each choice that some witness makes, in as few renders as it can.
pub(super) fn failed_renders(
    analysis: &ChartAnalysis,
    usual_names: &UsualNames,
) -> Vec<FailedRender> {
    let Some(chart) = analysis.release.source.chart() else { return Vec::new() };
    let renders_left = (MAX_BYTES / template_bytes(chart).max(1)).clamp(1, MAX_RENDERS);
    let mut rehearsal = Rehearsal { analysis, renders_left };
    if let Some(error) = rehearsal.error(&analysis.usual) {
        return vec![FailedRender { changes: Configuration::new(), error }];
    }
    let (mut failed, mut tried) = (Vec::<FailedRender>::new(), BTreeSet::new());
    for witness in witnesses(analysis, usual_names) {
        let choices = BTreeSet::from_iter(witness.clone());
        let is_known =
            choices.is_subset(&tried) || failed.iter().any(|it| it.when().holds(&witness));
        if is_known || !rehearsal.can_try(&witness) {
            continue;
        }
        match rehearsal.error(&witness) {
            Some(error) => failed.push(rehearsal.narrowed(witness, error)),
            None => tried.extend(choices),
        }
    }
    failed
}

fn template_bytes(chart: &Chart) -> usize {
    let templates = chart.with_subcharts().into_iter().flat_map(|it| &it.templates);
    templates.map(|(_, text)| text.len()).sum()
}

/// For turning each permission on and off, those with the most changes first.
fn witnesses(analysis: &ChartAnalysis, usual_names: &UsualNames) -> Vec<Configuration> {
    let costs = analysis.flag_costs(usual_names);
    let conditions: BTreeSet<Cond> = usual_names.permissions.values().map(|it| it.when).collect();
    let renders = analysis.on_choices(!analysis.whole.fails);
    let witnesses = conditions.into_iter().filter_map(|when| {
        let when = analysis.on_choices(when.possibly());
        let turned = if when.holds(&analysis.usual) { renders - when } else { renders & when };
        turned.possibly().cheapest(|dimension, choice| costs.of(dimension, choice))
    });
    let mut witnesses = Vec::from_iter(witnesses);
    witnesses.sort_by_key(|it| Reverse(it.len()));
    witnesses
}

impl Rehearsal<'_> {
    /// Not where the failure is known, or it takes objects in the cluster.
    fn can_try(&self, configuration: &Configuration) -> bool {
        self.renders_left > 0
            && self.analysis.model.failure_at(configuration).is_none()
            && self.analysis.space.witness(configuration).lookups.is_empty()
    }

    /// `None` also where it cannot be tried.
    fn error(&mut self, configuration: &Configuration) -> Option<String> {
        if !self.can_try(configuration) {
            return None;
        }
        self.renders_left -= 1;
        self.analysis
            .renderer
            .manifests(&self.analysis.space.witness(configuration))
            .err()
            .map(|it| it.to_string())
    }

    fn narrowed(&mut self, mut changes: Configuration, mut error: String) -> FailedRender {
        for dimension in changes.clone().into_keys() {
            let mut fewer = changes.clone();
            fewer.remove(&dimension);
            if let Some(remaining) = self.error(&fewer) {
                (changes, error) = (fewer, remaining);
            }
        }
        changes.retain(|dimension, choice| self.analysis.usual.get(dimension) != Some(choice));
        FailedRender { changes, error }
    }
}
