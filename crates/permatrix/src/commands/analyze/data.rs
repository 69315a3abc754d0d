//! The JSON and YAML report.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use permatrix_analysis::{Edit, Location, Scope, Space, ValuesPath, World};
use permatrix_chart::Settings;
use permatrix_cond::{Cond, Diagram, DiagramNode, Dimension};
use permatrix_rbac::Permission;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data<'a> {
    kube_version: String,
    dimensions: Vec<DimensionEntry>,
    conditions: Vec<Node>,
    fails: usize,
    pub permissions: Vec<PermissionEntry<'a>>,
    open_inputs: Vec<OpenInputEntry<'a>>,
    undecided: Vec<UndecidedEntry<'a>>,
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
enum Node {
    Leaf(bool),
    Test { dimension: usize, next: Vec<usize> },
}

#[derive(Serialize)]
pub struct PermissionEntry<'a> {
    #[serde(flatten)]
    permission: &'a Permission,
    sources: BTreeSet<Location>,
    when: usize,
    exact: bool,
}

#[derive(Serialize)]
struct OpenInputEntry<'a> {
    path: &'a ValuesPath,
    when: usize,
    #[serde(flatten)]
    location: Location,
}

#[derive(Serialize)]
struct UndecidedEntry<'a> {
    #[serde(flatten)]
    location: Location,
    reason: &'a str,
}

impl<'a> Data<'a> {
    pub fn new(space: &Space, world: &'a World, scope: &Scope, settings: &Settings) -> Data<'a> {
        let mut diagram = Diagram::default();
        let fails = diagram.add(scope.fails);
        // Thousands of permissions share few conditions.
        let mut known: HashMap<Cond, Option<(usize, bool)>> = HashMap::new();
        let mut permissions = Vec::new();
        for (permission, grant) in &world.grants.permissions {
            let condition = known.entry(grant.when).or_insert_with(|| {
                let (possibly, surely) = (grant.when.possibly(), grant.when.surely());
                (!possibly.implies(scope.fails))
                    .then(|| (diagram.add(possibly), (possibly - surely).implies(scope.fails)))
            });
            let sources = grant.ways.iter().map(|way| world.locate(way.site)).collect();
            permissions.extend(condition.map(|(when, exact)| PermissionEntry {
                permission,
                sources,
                when,
                exact,
            }));
        }
        let open_inputs = world.open_inputs.iter().filter(|input| !input.when.implies(scope.fails));
        let open_inputs = open_inputs
            .map(|input| OpenInputEntry {
                path: &input.path,
                when: diagram.add(input.when),
                location: world.locate(input.site),
            })
            .collect();

        let mut axes = space.in_edit_order();
        axes.retain(|(dimension, _)| scope.dimensions.contains(dimension));
        let indices: BTreeMap<Dimension, usize> =
            axes.iter().map(|(dimension, _)| *dimension).zip(0..).collect();
        let dimensions = axes.iter().map(|(_, axis)| {
            let choices = axis.choices.iter().enumerate().map(|(index, choice)| ChoiceEntry {
                label: choice.label(),
                edit: axis.edit(index),
                placeholder: choice.is_placeholder,
            });
            DimensionEntry { name: axis.name(), choices: choices.collect() }
        });
        let conditions = diagram.nodes().iter().map(|node| match node {
            DiagramNode::Leaf(truth) => Node::Leaf(*truth),
            DiagramNode::Test { dimension, next } => {
                Node::Test { dimension: indices[dimension], next: next.clone() }
            }
        });
        let undecided = world.undecided.iter().map(|doubt| UndecidedEntry {
            location: world.locate(doubt.site),
            reason: &doubt.reason,
        });
        Data {
            kube_version: settings.cluster_version().trim_start_matches('v').to_owned(),
            dimensions: dimensions.collect(),
            conditions: conditions.collect(),
            fails,
            permissions,
            open_inputs,
            undecided: undecided.collect(),
        }
    }
}
