//! The pods of one release by themselves, for answers that need no permissions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{ConditionScope, Options, Renderer, Result, Space, explore_with};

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
}
