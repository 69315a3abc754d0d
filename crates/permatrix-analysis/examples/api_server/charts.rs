//! Applies configurations of a chart, and holds the analysis of all its values against each.

use std::path::Path;

use fastrand::Rng;
use permatrix_analysis::permissions::Permissions;
use permatrix_chart::{
    Engine, LoadOptions, Mode, Plan, Release, Settings, Source, Subcharts, UserValues, manifests,
};
use permatrix_cond::Configuration;
use permatrix_explore::{Axis, Input, Options, Witness, explore};
use permatrix_rbac::{PERMISSIONS, Permission};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::access::{Examiner, Hints};
use crate::{Result, Tally};

const CONFIGURATIONS: usize = 6;
const REQUESTS: usize = 200;

pub fn compare(examiner: &Examiner, folder: &Path, rng: &mut Rng) -> Result<Tally> {
    let source = Source::load(folder, &LoadOptions::default())?;
    let exploration =
        explore::<Permissions>(&[&Release::new(&source)], &PERMISSIONS, &Options::default())?;
    let (space, model) = (&exploration.space, &exploration.models[0]);
    let permissions = &model.facts.permissions;

    // No flag makes a lookup succeed, and what is made up for an open input is no valid rule.
    let can_be_set = |axis: &Axis| {
        let is_open = model.open_inputs.iter().any(|open| axis.path() == Some(&open.path));
        !is_open && !matches!(axis.input, Input::Lookup(_))
    };
    let mut configurations = vec![Configuration::new()];
    for _ in 0..100 {
        let mut configuration = Configuration::new();
        for (dimension, axis) in space.axes().filter(|(_, axis)| can_be_set(axis)) {
            if rng.u8(..3) == 0 {
                configuration.insert(dimension, rng.usize(1..axis.choices.len()));
            }
        }
        if model.failure_at(&configuration).is_none() && !configurations.contains(&configuration) {
            configurations.push(configuration);
        }
    }
    let mut tally = Tally::default();
    for configuration in configurations.iter().take(CONFIGURATIONS) {
        let granted = permissions.iter().filter(|(_, grant)| grant.when.holds(configuration));
        let granted: Vec<Permission> = granted.map(|(held, _)| held.clone()).collect();
        let hints = Hints::new(&granted, permissions.keys().cloned().collect());
        let objects = rbac_objects(&source, &space.witness(configuration))?;
        tally.add(examiner.examine(&objects, &granted, &hints, REQUESTS, rng)?);
    }
    Ok(tally)
}

fn rbac_objects(source: &Source, witness: &Witness) -> Result<Vec<Json>> {
    let Source::Chart(chart) = source else { return Err("this is no chart".into()) };
    let settings = witness.settings(&Settings::default());
    let values = UserValues::new(&witness.value_flags(), settings.helm)?;
    let plan = Plan::new(chart, &values, &settings, Subcharts::AsConfigured)?;
    let rendered = Engine::new(chart, settings.helm).render(&plan, Mode::Exact)?;
    let text = manifests::print(&rendered.texts(), &manifests::Options::default())?;
    let documents = serde_yaml::Deserializer::from_slice(&text).map(Json::deserialize);
    let mut objects = documents.collect::<serde_yaml::Result<Vec<Json>>>()?;
    objects.retain(|object| object["apiVersion"] == "rbac.authorization.k8s.io/v1");
    Ok(objects)
}
