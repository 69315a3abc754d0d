//! Releases as one cluster: the search for chains, and for the values that open and close them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{FlagCosts, Renderer, Space, Witness};
use permatrix_rbac::Subject;
use permatrix_rbac::paths::{Cluster, Edge, Graph, Target};

use super::part::{Part, joined};

/// The most configurations that are rendered to open or close one path.
const MAX_REPLAYS: usize = 4;
/// The most chains from one subject to one target.
pub(super) const MAX_CHAINS: usize = 6;

/// One release. All members' conditions are in one store.
pub(crate) struct Member<'a> {
    pub name: &'a str,
    pub space: &'a Space,
    pub part: &'a Part,
    pub renderer: &'a Renderer<'a>,
}

pub(crate) struct Network<'a> {
    pub members: Vec<Member<'a>>,
    pub cluster: Cluster,
    pub graph: Graph,
    /// Where no release is known to fail, and where none fails for sure.
    pub renders: Cond,
    pub care: Cond,
    /// The defaults, or the nearest configuration that is not known to fail.
    pub usual: Configuration,
    /// Whether to look for the values that close a path.
    pub closes: bool,
    costs: Vec<FlagCosts<'a>>,
    /// `None` where a release does not render.
    replays: RefCell<BTreeMap<Configuration, Option<Rc<Graph>>>>,
}

pub(crate) struct Chain<'g> {
    pub edges: Vec<&'g Edge>,
    pub when: Cond,
    /// Where it was found.
    pub at: Configuration,
}

impl<'a> Network<'a> {
    pub fn new(members: Vec<Member<'a>>) -> Network<'a> {
        let minor = members.first().map_or(u32::MAX, |it| it.space.settings().cluster_minor());
        let cluster = joined(members.iter().map(|it| it.part), minor);
        let [renders, care] = [0, 1].map(|which| {
            !Cond::any(members.iter().flat_map(|it| it.part.failing).map(|it| it[which]))
        });
        let costs = members
            .iter()
            .map(|it| FlagCosts::new(it.space, it.part.cluster.permissions.iter().map(|it| it.1)))
            .collect();
        let (usual, replays) = Default::default();
        let mut network = Network {
            graph: Graph::new(&cluster),
            cluster,
            renders,
            care,
            closes: true,
            costs,
            members,
            usual,
            replays,
        };
        network.usual = network.cheapest(Cond::TRUE).unwrap_or_default();
        network
    }

    pub fn owner(&self, dimension: Dimension) -> Option<usize> {
        self.members.iter().position(|it| it.space.has(dimension))
    }

    /// The fewest flags with which a condition holds and the releases render.
    fn cheapest(&self, cond: Cond) -> Option<Configuration> {
        let concrete =
            self.members.iter().fold(cond & self.renders, |cond, it| it.space.concrete(cond));
        let cost = |dimension, choice| self.costs.iter().map(|it| it.of(dimension, choice)).sum();
        let mut at = concrete.surely().cheapest(cost).or_else(|| concrete.cheapest(cost))?;
        at.retain(|dimension, _| dimension.unknown_reason().is_none());
        Some(at)
    }

    /// Chains that together cover `wanted`, that of the defaults first. Also tells whether some of it is left.
    pub fn chains(
        &self,
        subject: &Subject,
        target: Target,
        wanted: Cond,
    ) -> (Vec<Chain<'_>>, bool) {
        let (mut chains, mut left) = (Vec::new(), wanted.possibly() & self.care);
        while chains.len() < MAX_CHAINS && left.intersects(self.renders) {
            // What only a named test leads to has no flags, and is a path all the same.
            let Some(at) = self.cheapest(left).or_else(|| left.cheapest(|_, _| 1)) else { break };
            let Some(edges) = self.graph.chain(subject, target, &at) else { break };
            let when = Cond::all(edges.iter().map(|edge| edge.when));
            left -= when.possibly();
            chains.push(Chain { edges, when, at });
        }
        (chains, left.intersects(self.renders))
    }

    pub fn witnesses(&self, at: &Configuration) -> Vec<Witness> {
        self.members.iter().map(|it| it.space.witness(at)).collect()
    }

    /// Whether renders show the subject reaching the target. Under other names, any subject counts.
    pub fn replay(&self, subject: &Subject, target: Target, at: &Configuration) -> Option<bool> {
        let render = || {
            let parts = self
                .members
                .iter()
                .zip(self.witnesses(at))
                .map(|(it, witness)| Part::rendered(it.renderer, &witness).ok());
            Some(Rc::new(Graph::new(&joined(
                &parts.collect::<Option<Vec<_>>>()?,
                self.cluster.minor,
            ))))
        };
        let graph = self.replays.borrow_mut().entry(at.clone()).or_insert_with(render).clone()?;
        let is_new = |other: &&Subject| self.graph.subjects().all(|known| known != *other);
        let mut renamed =
            graph.subjects().filter(is_new).filter(|_| graph.subjects().all(|it| it != subject));
        Some(
            graph.reaches(subject, target).is_true()
                || renamed.any(|it| graph.reaches(it, target).is_true()),
        )
    }

    /// The fewest flags for `wanted` that `bears_out` accepts.
    pub fn find(
        &self,
        mut wanted: Cond,
        bears_out: impl Fn(&Configuration) -> bool,
    ) -> Option<Configuration> {
        for _ in 0..MAX_REPLAYS {
            let at = self.cheapest(wanted)?;
            if bears_out(&at) {
                return Some(at);
            }
            // The same changes with further ones are not worth a render.
            wanted -= Cond::all(at.iter().map(|(dimension, choice)| dimension.is(*choice)));
        }
        None
    }
}
