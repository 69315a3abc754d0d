//! The JSON and YAML report.

use super::pod_data::PodData;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use permatrix_analysis::analyze::{
    ChartAnalysis, Effects, Filter, OutsideBinding, WordedCondition,
};
use permatrix_analysis::caveats::{DefaultsFailure, UndecidedLine};
use permatrix_analysis::unread::Unread;
use permatrix_cond::{Cond, Diagram, DiagramNode, Dimension};
use permatrix_explore::{Axis, Edit, Location, ValuesPath};
use permatrix_rbac::{Permission, RiskLevel, Way, risks};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AnalyzeData<'a> {
    kube_version: String,
    dimensions: Vec<DimensionEntry>,
    /// The values that only give a name, and are left out.
    renamed_by: Vec<String>,
    conditions: Vec<NodeEntry>,
    fails: usize,
    defaults_fail: Option<DefaultsFailure>,
    permissions: Vec<PermissionEntry<'a>>,
    open_inputs: Vec<OpenInputEntry<'a>>,
    outside_roles: Vec<OutsideBinding>,
    undecided: Vec<UndecidedLine>,
    unread: &'a [Unread],
    #[serde(flatten)]
    pods: Option<PodData<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    by_value: Option<Vec<Effects<'a>>>,
}

#[derive(Serialize)]
struct DimensionEntry {
    name: String,
    choices: Vec<ChoiceEntry>,
}

#[derive(Serialize)]
struct ChoiceEntry {
    label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit: Option<Edit>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    placeholder: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum NodeEntry {
    Leaf(bool),
    Test {
        dimension: usize,
        next: Vec<usize>,
    },
    /// A test of something that the report does not list. [`ChartAnalysis::on_choices`] leaves none. To guess
    /// a branch would misstate a condition, so this makes writing the report fail instead.
    #[serde(skip_serializing)]
    Unlisted,
}

#[derive(Serialize)]
struct PermissionEntry<'a> {
    #[serde(flatten)]
    permission: &'a Permission,
    sources: BTreeSet<SourceLine<'a>>,
    #[serde(flatten)]
    condition: Rc<ConditionEntry>,
    risks: Vec<RiskEntry>,
}

/// A [`Location`] that borrows its file's name, since there are many.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct SourceLine<'a> {
    file: &'a str,
    line: u32,
}

#[derive(Serialize)]
struct ConditionEntry {
    when: usize,
    #[serde(flatten)]
    verdict: WordedCondition,
}

#[derive(Serialize)]
struct RiskEntry {
    id: &'static str,
    severity: RiskLevel,
}

#[derive(Serialize)]
struct OpenInputEntry<'a> {
    path: &'a ValuesPath,
    #[serde(flatten)]
    condition: Rc<ConditionEntry>,
    #[serde(flatten)]
    location: Location,
}

impl<'a> AnalyzeData<'a> {
    /// The dimensions in `held` stay at their baselines.
    pub fn new(
        analysis: &'a ChartAnalysis<'a>,
        filter: &Filter,
        held: &[Dimension],
        by_value: Option<Vec<Effects<'a>>>,
    ) -> AnalyzeData<'a> {
        let ChartAnalysis { space, model, .. } = analysis;
        let mut diagram = Diagram::default();
        // Thousands of permissions share few conditions.
        let mut known = HashMap::new();
        let mut condition = |cond: Cond, ways: &[Way]| {
            let entry = known.entry(cond).or_insert_with(|| {
                let cond = cond.at_baseline(held);
                (!analysis.is_never(cond)).then(|| {
                    if ways.len() > 1 && !space.phrase(cond.possibly(), analysis.care).is_exact() {
                        let parts = ways.iter().map(|way| way.when.at_baseline(held));
                        space.phrase_by_parts(parts, analysis.care);
                    }
                    let verdict = analysis.verdict(cond, analysis.care);
                    Rc::new(ConditionEntry {
                        when: diagram.add(analysis.on_choices(cond.possibly())),
                        verdict,
                    })
                })
            });
            entry.clone()
        };
        let mut permissions = Vec::new();
        for (permission, grant) in model.facts.permissions.iter().filter(|it| filter.admits(it.0)) {
            let Some(condition) = condition(grant.when, &grant.ways) else { continue };
            let sites = grant.ways.iter().map(|way| way.site);
            let sources = sites
                .map(|at| SourceLine { file: &model.sources.get(at.file).path, line: at.line });
            let risks = risks(permission).into_iter();
            let risks =
                risks.map(|it| RiskEntry { id: it.risk.id, severity: it.severity() }).collect();
            permissions.push(PermissionEntry {
                permission,
                sources: sources.collect(),
                condition,
                risks,
            });
        }
        let open_inputs = model.open_inputs.iter().filter_map(|input| {
            let location = model.locate(input.site);
            Some(OpenInputEntry {
                path: &input.path,
                condition: condition(input.when, &[])?,
                location,
            })
        });
        let open_inputs = open_inputs.collect();

        let pods = analysis
            .pods
            .as_ref()
            .map(|pods| PodData::new(analysis, pods, (filter, held), &mut diagram));
        // It comes last, since its run could use up what the other conditions may cost.
        let fails = diagram.add(!analysis.on_choices(!analysis.known_failures(held)));
        let mut axes = axes(analysis);
        axes.retain(|(dimension, _)| !held.contains(dimension));
        let dimensions = axes.iter().map(|(_, axis)| {
            let choices = axis.choices.iter().enumerate().map(|(index, choice)| ChoiceEntry {
                label: axis.label(index),
                edit: axis.edit(index),
                placeholder: choice.is_placeholder,
            });
            DimensionEntry { name: axis.name(), choices: choices.collect() }
        });
        AnalyzeData {
            kube_version: analysis
                .release
                .settings
                .cluster_version()
                .trim_start_matches('v')
                .to_owned(),
            dimensions: dimensions.collect(),
            renamed_by: held.iter().filter_map(|name| Some(space.axis(*name)?.name())).collect(),
            conditions: nodes(&diagram, &axes),
            fails,
            permissions,
            open_inputs,
            outside_roles: analysis.outside_roles(),
            undecided: analysis.undecided(),
            unread: &analysis.unread,
            defaults_fail: analysis.defaults_failure(),
            pods,
            by_value,
        }
    }
}

/// The axes that a report shows, in the order in which their edits apply.
pub fn axes<'s>(analysis: &'s ChartAnalysis<'_>) -> Vec<(Dimension, &'s Axis)> {
    let mut axes = analysis.space.in_edit_order();
    axes.retain(|(dimension, _)| analysis.whole.dimensions.contains(dimension));
    axes
}

/// The diagram, with each dimension as its index in `axes`.
pub fn nodes(diagram: &Diagram, axes: &[(Dimension, &Axis)]) -> Vec<NodeEntry> {
    let indices: BTreeMap<Dimension, usize> =
        axes.iter().map(|(dimension, _)| *dimension).zip(0..).collect();
    let nodes = diagram.nodes().iter().map(|node| match node {
        DiagramNode::Leaf(truth) => NodeEntry::Leaf(*truth),
        DiagramNode::Test { dimension, next } => match indices.get(dimension) {
            Some(&dimension) => NodeEntry::Test { dimension, next: next.clone() },
            None => NodeEntry::Unlisted,
        },
    });
    nodes.collect()
}
