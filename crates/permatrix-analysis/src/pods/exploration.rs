//! The pods of one release by themselves, for answers that need no permissions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{ConditionScope, Options, Renderer, Result, Space, explore_with};
use permatrix_rbac::pods::PODS;

use super::question::{PodModel, Pods, pod_interest};
use super::workloads::{Workloads, replayed_workloads, workloads};

pub(crate) struct PodExploration<'r> {
    pub space: Space,
    pub model: PodModel,
    pub scope: ConditionScope,
    pub workloads: Workloads,
    renderer: &'r Renderer<'r>,
    replays: RefCell<BTreeMap<Configuration, Option<Rc<Workloads>>>>,
}

impl<'r> PodExploration<'r> {
    pub fn new(renderer: &'r Renderer<'r>, options: &Options) -> Result<PodExploration<'r>> {
        let mut exploration =
            explore_with::<Pods>(&[renderer], &pod_interest(&[renderer.release]), options)?;
        let (space, mut model) = (exploration.space, exploration.models.swap_remove(0));
        model.undecided = model.undecided_by_line();
        let scope = model.facts_scope();
        let workloads = workloads(&space, &model, !scope.hopeless);
        Ok(PodExploration { space, model, scope, workloads, renderer, replays: RefCell::default() })
    }

    /// Where the chart renders.
    pub fn care(&self) -> Cond {
        !self.scope.hopeless
    }

    /// What an ordinary render shows, or `None` if it fails.
    pub fn replay(&self, at: &Configuration) -> Option<Rc<Workloads>> {
        let render =
            || replayed_workloads(self.renderer, &self.space.witness(at)).ok().map(Rc::new);
        self.replays.borrow_mut().entry(at.clone()).or_insert_with(render).clone()
    }

    /// The fields of a pod that stand in a map which passes through whole. Whoever sets one writes the pod's spec
    /// themselves, so they are no choice that the chart offers.
    pub fn passed_fields(&self) -> Vec<Dimension> {
        let keys = PODS.keys();
        let passed = self.space.axes().filter(|(_, axis)| {
            axis.path().is_some_and(|path| {
                keys.contains(&path.last())
                    && self
                        .model
                        .open_inputs
                        .iter()
                        .any(|open| path.parent().starts_with(&open.path))
            })
        });
        passed.map(|(dimension, _)| dimension).collect()
    }
}
