//! All steps that the subjects of a cluster can take, and where they reach a target.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use permatrix_cond::{Cond, Configuration};

use super::Target;
use super::cluster::Cluster;
use super::edges::{Actor, Edge, EdgeFinder};
use super::escapes::USE_TOKEN;
use crate::permission::Subject;

pub struct Graph {
    edges: BTreeMap<Actor, Vec<Edge>>,
    /// For each subject of the releases, the escapes of the pods that run as it. Whoever only has its token
    /// cannot take those.
    own_pods: BTreeMap<Subject, Vec<Edge>>,
    /// Where each actor reaches each target.
    reach: BTreeMap<(Target, Actor), Cond>,
}

/// Whether an actor is the target, or more than that.
fn ends(actor: &Actor, target: Target) -> bool {
    *actor == Actor::Goal(target) || *actor == Actor::Goal(Target::ClusterAdmin)
}

impl Graph {
    pub fn new(cluster: &Cluster) -> Graph {
        let finder = EdgeFinder::new(cluster);
        let mut own_pods = BTreeMap::from_iter(
            cluster.permissions.iter().map(|it| (it.0.subject.clone(), Vec::new())),
        );
        for (index, pod) in cluster.pods.iter().enumerate() {
            let mut escapes = finder.edges(&Actor::Pod(index));
            escapes.retain(|edge| edge.step.id != USE_TOKEN.id);
            for (account, when) in &pod.accounts {
                let own =
                    escapes.iter().map(|edge| Edge { when: edge.when & *when, ..edge.clone() });
                own_pods.entry(account.clone()).or_default().extend(own);
            }
        }
        let (mut edges, mut pending) =
            (BTreeMap::new(), Vec::from_iter(own_pods.keys().cloned().map(Actor::Subject)));
        while let Some(actor) = pending.pop() {
            edges.entry(actor).or_insert_with_key(|actor| {
                let own = finder.edges(actor);
                pending.extend(own.iter().map(|edge| edge.to.clone()));
                own
            });
        }
        let mut graph = Graph { edges, own_pods, reach: BTreeMap::new() };
        Target::ALL.into_iter().for_each(|target| graph.spread(target));
        graph
    }

    /// Works backwards from the target until nothing changes.
    fn spread(&mut self, target: Target) {
        // With unknowns in place of large conditions it might never, and no chain is longer than this.
        for _ in 0..self.edges.len() {
            let mut has_changed = false;
            for (actor, edges) in &self.edges {
                let when = self.through(edges, target);
                has_changed |= self.reach.insert((target, actor.clone()), when) != Some(when);
            }
            if !has_changed {
                break;
            }
        }
    }

    fn from(&self, actor: &Actor, target: Target) -> Cond {
        match ends(actor, target) {
            true => Cond::TRUE,
            false => self.reach.get(&(target, actor.clone())).copied().unwrap_or(Cond::FALSE),
        }
    }

    fn through(&self, edges: &[Edge], target: Target) -> Cond {
        Cond::any(BTreeSet::from_iter(
            edges.iter().map(|edge| edge.when & self.from(&edge.to, target)),
        ))
    }

    /// Those that the releases bind or run as.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.own_pods.keys()
    }

    /// Where any chain leads from the subject to the target.
    pub fn reaches(&self, subject: &Subject, target: Target) -> Cond {
        let own_pods =
            self.own_pods.get(subject).map_or(Cond::FALSE, |edges| self.through(edges, target));
        self.from(&Actor::Subject(subject.clone()), target) | own_pods
    }

    /// The shortest chain in one configuration.
    pub fn chain(
        &self,
        subject: &Subject,
        target: Target,
        at: &Configuration,
    ) -> Option<Vec<&Edge>> {
        let start = Actor::Subject(subject.clone());
        let first = self.edges.get(&start).into_iter().chain(self.own_pods.get(subject)).flatten();
        let (mut chains, mut seen) =
            (VecDeque::from_iter(first.map(|edge| vec![edge])), BTreeSet::from([&start]));
        // A step to the target itself says more than one to cluster-admin.
        chains.make_contiguous().sort_by_key(|chain| chain[0].to != Actor::Goal(target));
        while let Some(chain) = chains.pop_front() {
            let Some(last) =
                chain.last().filter(|edge| edge.when.possibly().holds(at) && seen.insert(&edge.to))
            else {
                continue;
            };
            if ends(&last.to, target) {
                return Some(chain);
            }
            chains.extend(
                self.edges
                    .get(&last.to)
                    .into_iter()
                    .flatten()
                    .map(|edge| [&chain[..], &[edge]].concat()),
            );
        }
        None
    }
}
