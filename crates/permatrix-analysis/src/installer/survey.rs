//! Runs a chart, and words what its installer needs.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{
    Axis, ChartModel, Exploration, Input, Location, MADE_UP, Options, Renderer, Rendition, Result,
    Space, Witness, explore_with,
};
use permatrix_objects::{Interest, Name};
use permatrix_rbac::{Availability, Catalogue, Coverage, Permission};
use permatrix_value::Origin;

use super::need::{Needs, Reason, Steadiness};
use super::question::Installation;
use super::roles::{ALWAYS, Line};
use super::terms::Terms;
use crate::caveats::Caveats;
use crate::inventory::{EVERYTHING, Inventory};

/// It holds no conditions, so it outlives its exploration.
pub(super) struct Survey {
    pub lines: Vec<Line>,
    pub remarks: BTreeSet<String>,
    pub caveats: Caveats,
    pub created: BTreeSet<Name>,
}

impl Steadiness for (&Space, &ChartModel<Installation>) {
    fn varies(&self, origin: Origin) -> bool {
        self.1.varies(origin)
    }

    fn is_made_up(&self, text: &str, when: Cond) -> bool {
        text.contains(MADE_UP) && self.0.labels(when).appear_in(text)
    }
}

fn created_namespaces(inventory: &Inventory) -> BTreeSet<Name> {
    let namespaces = inventory.all.iter().filter(|it| &*it.kind.text == "Namespace");
    namespaces.flat_map(|it| &it.name.words).map(|word| word.text.clone()).collect()
}

/// What one ordinary render needs, in which no `lookup` finds anything.
pub(crate) fn of_render(
    renderer: &Renderer<'_>,
    witness: &Witness,
) -> Result<Vec<(Permission, Reason)>> {
    let Rendition::<Inventory> { objects, sources, lookups, .. } =
        renderer.replay(witness, EVERYTHING)?;
    let (settings, created) =
        (witness.settings(&renderer.release.settings), created_namespaces(&objects));
    let mut needs = Needs::new((&objects, &sources), (&settings.namespace, &created), &());
    needs.add_revisions();
    needs.add_objects(false);
    needs.add_lookups(&lookups);
    needs.add_escalation(false, false);
    Ok(needs.all.into_keys().collect())
}

/// `created` are the namespaces that an earlier survey has seen the chart create.
pub(super) fn survey(
    renderer: &Renderer<'_>,
    (interest, options): (&Interest, &Options),
    terms: &Terms,
    created: &BTreeSet<Name>,
) -> Result<Survey> {
    let Exploration { space, models } =
        explore_with::<Installation>(&[renderer], interest, options)?;
    let (model, release) = (&models[0], renderer.release);
    let (steadiness, created) = ((&space, model), created | &created_namespaces(&model.objects));
    let mut needs = Needs::new(
        (&model.objects, &model.sources),
        (&release.settings.namespace, &created),
        &steadiness,
    );
    needs.add_revisions();
    needs.add_objects(terms.with_tests);
    needs.add_lookups(&model.record.lookups);
    if model.objects.has_rbac() {
        needs.add_escalation(terms.escalates, terms.with_tests);
        if !terms.escalates && !terms.all_values {
            needs.spare_holding(terms.with_tests);
        }
    }
    let Needs { all, mut remarks, .. } = needs;
    let scope =
        model.scope(all.values().map(|it| it.0).chain(model.open_inputs.iter().map(|it| it.when)));
    model.check_renders(&scope)?;

    let (renders, catalogue) = (!scope.hopeless, model.objects.catalogue());
    let held = space.axes().filter(|(_, axis)| !terms.all_values && is_assumed(axis, &catalogue));
    let held = Vec::from_iter(held.map(|(dimension, _)| dimension));
    let (mut lines, mut left_out) = (Vec::new(), Vec::new());
    for ((permission, reason), (when, site)) in
        all.into_iter().filter(|it| !space.is_never(it.1.0, renders))
    {
        let when_text = match terms.all_values {
            true => space.phrase(when.possibly(), renders).to_string(),
            false if space.concrete(when).at_baseline(&held).is_false() => {
                left_out.push((permission, when));
                continue;
            }
            false => ALWAYS.to_owned(),
        };
        let source: Option<Location> = site.map(|it| model.locate(it));
        lines.push(Line { permission, reason, when_text, source });
    }
    remarks.extend(other_clusters(&space, &held, &lines, &left_out));
    let caveats = Caveats::new(&space, model, &scope, Vec::new());
    Ok(Survey { lines, remarks, caveats, created })
}

/// Whether the flags say what the cluster is like in this. Any cluster may have Kubernetes' own kinds, and after an
/// install it has the chart's.
fn is_assumed(axis: &Axis, catalogue: &Catalogue) -> bool {
    let Input::ApiVersion(api) = &axis.input else { return axis.input == Input::KubeVersion };
    let group = api.split('/').next().filter(|it| *it != "v1").unwrap_or_default();
    let kind = api.rsplit('/').next().filter(|it| it.starts_with(char::is_uppercase));
    !catalogue.resources().any(|it| {
        it.group == group
            && kind.is_none_or(|kind| it.kind == kind)
            && matches!(it.availability, Availability::Served | Availability::Custom)
    })
}

/// Names what the cluster could have that would take more permissions.
fn other_clusters(
    space: &Space,
    held: &[Dimension],
    lines: &[Line],
    left_out: &[(Permission, Cond)],
) -> Vec<String> {
    let coverage = Coverage::from_iter(lines.iter().map(|it| &it.permission));
    let more = left_out.iter().filter(|(it, _)| coverage.allowed(it).is_false());
    let deciding = BTreeSet::from_iter(
        more.flat_map(|(_, when)| space.simplest(*when)).flat_map(|it| it.into_keys()),
    );
    let axes = held.iter().filter(|it| deciding.contains(it)).filter_map(|it| space.axis(*it));
    let remark = |axis: &Axis| match &axis.input {
        Input::ApiVersion(api) => format!(
            "If the cluster has {api}, the chart makes more. Pass --api-versions to cover that."
        ),
        _ => format!(
            "This is for Kubernetes {}. On some other versions the chart makes more; pass --kube-version.",
            space.settings().cluster_version()
        ),
    };
    axes.map(remark).collect()
}
