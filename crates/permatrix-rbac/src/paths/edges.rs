//! The steps that one actor can take in a cluster, each with its condition.

use super::cluster::granted_by;
use crate::builtin::BuiltinRole;
use std::collections::BTreeSet;

use permatrix_cond::{Cond, Configuration};
use permatrix_objects::Name;

use super::Target;
use super::cluster::{BUILT_IN, Cluster, SYSTEM, authenticated_as};
use super::escapes::{ESCAPES, USE_TOKEN};
use super::step::{Names, Need, Outcome, Place, Step};
use super::steps::STEPS;
use crate::builtin::BuiltinBinding;
use crate::permission::{Permission, Subject, qualified};

/// What someone can be, or have reached.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    Goal(Target),
    Subject(Subject),
    /// An index into [`Cluster::pods`].
    Pod(usize),
    /// Whoever may do anything in this namespace.
    Admin(Name),
    /// Whoever is bound to this ClusterRole cluster-wide.
    Role(Name),
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub from: Actor,
    pub to: Actor,
    pub step: &'static Step,
    pub when: Cond,
    /// For each of the step's needs, what may meet it.
    pub means: Vec<Vec<Means>>,
    /// For an escape, its index among the pod's breaches.
    pub breach: Option<usize>,
}

/// One permission that meets one need.
#[derive(Clone, Debug)]
pub struct Means {
    pub when: Cond,
    /// An index into [`Cluster::permissions`], unless it is built in or comes from an earlier step.
    pub index: Option<usize>,
    pub verb: &'static str,
    pub resource: String,
    pub name: Option<Name>,
    /// `None` is cluster-wide.
    pub namespace: Option<Name>,
}

/// A permission that meets a need, apart from its names and its namespace.
struct Candidate<'a> {
    held: &'a Permission,
    when: Cond,
    index: Option<usize>,
    action: (&'static str, &'static str, &'static str),
}

/// Where a step may lead, and the namespace in which it is taken.
type Aim = (Actor, Option<Name>, Cond);

pub(super) struct EdgeFinder<'a> {
    cluster: &'a Cluster,
    /// Those that hold a permission which some step needs. The releases' own come first.
    subjects: Vec<&'a Subject>,
    namespaces: BTreeSet<Name>,
}

impl Edge {
    /// The permissions by which it is taken in one configuration.
    pub fn used(&self, at: &Configuration) -> impl Iterator<Item = &Means> {
        self.means
            .iter()
            .filter_map(|all| all.iter().find(|it| it.when.possibly().holds(at)).or(all.first()))
    }
}

/// Where each need is met, with one name for the object that the actor creates.
fn all_met(step: &Step, means: &[Vec<Means>]) -> Cond {
    let needs = || step.needs.iter().map(|need| matches!(need.names, Names::Chosen)).zip(means);
    let names = needs().filter(|it| it.0).flat_map(|it| it.1).map(|it| &it.name);
    Cond::any(BTreeSet::from_iter(names.chain([&None])).into_iter().map(|name| {
        Cond::all(needs().map(|(is_chosen, all)| {
            let fitting =
                all.iter().filter(|it| !is_chosen || it.name.is_none() || it.name == *name);
            Cond::any(fitting.map(|it| it.when))
        }))
    }))
}

impl<'a> EdgeFinder<'a> {
    pub fn new(cluster: &'a Cluster) -> EdgeFinder<'a> {
        let own = BTreeSet::from_iter(cluster.permissions.iter().map(|it| &it.0.subject));
        let built_in = BTreeSet::from_iter(BUILT_IN.iter().map(|it| &it.subject));
        let subjects = Vec::from_iter(own.iter().chain(built_in.difference(&own)).copied());
        let homes = subjects
            .iter()
            .flat_map(|it| &it.namespace)
            .chain(cluster.pods.iter().map(|it| &it.namespace));
        let scopes = cluster.permissions.iter().flat_map(|it| &it.0.namespace);
        EdgeFinder { cluster, namespaces: homes.chain(scopes).cloned().collect(), subjects }
    }

    pub fn edges(&self, from: &Actor) -> Vec<Edge> {
        let mut edges = match from {
            Actor::Goal(_) => Vec::new(),
            Actor::Pod(index) => self.of_pod(*index),
            Actor::Admin(namespace) => {
                let all = Permission {
                    namespace: Some(namespace.clone()),
                    ..Permission::on_resource(Subject::default(), "*", "*", "*")
                };
                self.by_permissions(from, &[], &[(&all, Cond::TRUE, None)])
            }
            Actor::Role(name) => {
                let built_in = BuiltinRole::find(None, name)
                    .map(|it| granted_by(it, &Subject::default(), None))
                    .unwrap_or_default();
                let own = self
                    .cluster
                    .cluster_roles
                    .iter()
                    .filter(|it| it.0 == *name)
                    .map(|(_, held, when)| (held, *when, None));
                self.by_permissions(
                    from,
                    &[],
                    &Vec::from_iter(
                        own.chain(built_in.iter().map(|held| (held, Cond::TRUE, None))),
                    ),
                )
            }
            Actor::Subject(subject) => {
                let aliases = subject.aliases();
                let own = self
                    .cluster
                    .permissions
                    .iter()
                    .enumerate()
                    .map(|(index, (held, when))| (held, *when, Some(index)));
                let held = own.chain(BUILT_IN.iter().map(|held| (held, Cond::TRUE, None)));
                self.by_permissions(
                    from,
                    &aliases,
                    &Vec::from_iter(held.filter(|it| aliases.contains(&it.0.subject))),
                )
            }
        };
        edges.retain(|edge| !edge.when.is_false() && edge.to != *from);
        edges
    }

    fn of_pod(&self, index: usize) -> Vec<Edge> {
        let pod = &self.cluster.pods[index];
        let edge = |to, step, when, breach| Edge {
            from: Actor::Pod(index),
            to,
            step,
            when,
            means: Vec::new(),
            breach,
        };
        let mut edges = Vec::new();
        for escape in ESCAPES {
            let breaches = pod
                .breaches
                .iter()
                .enumerate()
                .filter(|(_, it)| it.0.id == escape.control && (escape.opens)(&it.1));
            edges.extend(
                breaches
                    .map(|(at, it)| edge(Actor::Goal(Target::Node), &escape.step, it.2, Some(at))),
            );
        }
        edges.extend(pod.accounts.iter().map(|(account, when)| {
            edge(Actor::Subject(account.clone()), &USE_TOKEN, *when & pod.has_token, None)
        }));
        edges
    }

    fn by_permissions(
        &self,
        from: &Actor,
        aliases: &[Subject],
        held: &[(&Permission, Cond, Option<usize>)],
    ) -> Vec<Edge> {
        let mut edges = Vec::new();
        for step in
            STEPS.iter().filter(|step| step.until.is_none_or(|until| self.cluster.minor < until))
        {
            let candidates = |need: &Need| {
                let meeting = held.iter().flat_map(|&(held, when, index)| {
                    need.met_by(held).map(move |action| Candidate { held, when, index, action })
                });
                meeting.collect::<Vec<_>>()
            };
            let candidates = Vec::from_iter(step.needs.iter().map(candidates));
            if candidates.iter().any(Vec::is_empty) {
                continue;
            }
            for aim in self.aims(step) {
                let needs = step.needs.iter().zip(&candidates);
                let means = Vec::from_iter(needs.map(|(need, all)| {
                    Vec::from_iter(all.iter().filter_map(|it| self.means(need, it, &aim, aliases)))
                }));
                let when = aim.2 & all_met(step, &means);
                edges.push(Edge { from: from.clone(), to: aim.0, step, when, means, breach: None });
            }
        }
        edges
    }

    fn aims(&self, step: &Step) -> Vec<Aim> {
        let in_each_namespace = |to: &dyn Fn(&Name) -> Actor| {
            self.namespaces.iter().map(|it| (to(it), Some(it.clone()), Cond::TRUE)).collect()
        };
        let of_kinds = |kinds: &[&str]| {
            let subjects = self.subjects.iter().map(|it| authenticated_as(it));
            subjects
                .filter(|it| kinds.contains(&&*it.kind))
                .map(|it| (Actor::Subject(it.clone()), it.namespace, Cond::TRUE))
                .collect()
        };
        match step.outcome {
            Outcome::Goal(target) if step.needs.iter().any(|need| need.place == Place::Here) => {
                in_each_namespace(&|_| Actor::Goal(target))
            }
            Outcome::Goal(target) => vec![(Actor::Goal(target), None, Cond::TRUE)],
            Outcome::Admin => in_each_namespace(&|it| Actor::Admin(it.clone())),
            Outcome::Role => {
                let binding = self
                    .cluster
                    .permissions
                    .iter()
                    .filter(|it| matches!(&*it.0.verb, "bind" | "*"));
                let names = BTreeSet::from_iter(binding.flat_map(|it| &it.0.resource_name));
                names.into_iter().map(|it| (Actor::Role(it.clone()), None, Cond::TRUE)).collect()
            }
            Outcome::Account => of_kinds(&["ServiceAccount"]),
            Outcome::Identity(kinds) => of_kinds(kinds),
            Outcome::Pod => self
                .cluster
                .pods
                .iter()
                .enumerate()
                .map(|(index, pod)| (Actor::Pod(index), Some(pod.namespace.clone()), pod.runs))
                .collect(),
        }
    }

    fn means(
        &self,
        need: &Need,
        candidate: &Candidate<'_>,
        (to, namespace, _): &Aim,
        aliases: &[Subject],
    ) -> Option<Means> {
        let &Candidate { held, when, index, action: (verb, group, resource) } = candidate;
        let applies = held.namespace.as_deref().is_none_or(|scope| match need.place {
            Place::Cluster => false,
            Place::Here => namespace.as_deref() == Some(scope),
            Place::System => scope == SYSTEM,
            Place::Anywhere => true,
        });
        let (name, here) = (
            held.resource_name.as_deref(),
            namespace.as_deref().filter(|_| need.place == Place::Here),
        );
        let named: Cond = match (need.names, name, to) {
            _ if !applies => return None,
            (Names::Running, ..) => self.running(resource, here.unwrap_or_default(), name),
            (Names::BoundRole, ..) => self.bound(aliases, here, name),
            (Names::NamedRole, ..) => name.is_some_and(|it| *to == Actor::Role(it.into())).into(),
            (Names::Chosen, Some(""), _) => Cond::FALSE,
            (_, None, _) | (Names::Any | Names::Chosen, ..) => Cond::TRUE,
            (Names::Among(names), Some(name), _) => names.contains(&name).into(),
            (Names::Target, Some(name), Actor::Subject(subject)) => (name == &*subject.name).into(),
            (Names::Target, Some(name), Actor::Pod(pod)) => {
                self.cluster.pods[*pod].may_be_called(name).into()
            }
            (Names::Target | Names::Unnamed, ..) => Cond::FALSE,
        };
        let (name, namespace) = (held.resource_name.clone(), held.namespace.clone());
        Some(Means {
            when: when & named,
            index,
            verb,
            resource: qualified(group, resource),
            name,
            namespace,
        })
        .filter(|it| !it.when.is_false())
    }

    /// Where there is such a workload. One that a rule names and no release has is taken to come from elsewhere.
    fn running(&self, resource: &str, namespace: &str, name: Option<&str>) -> Cond {
        let is_usual = namespace == SYSTEM
            && (matches!(resource, "deployments" | "daemonsets") || resource.starts_with("pods"));
        let alike = self
            .cluster
            .pods
            .iter()
            .filter(|pod| pod.is_of(resource) && name.is_none_or(|name| name == &*pod.name));
        let is_known = alike.clone().next().is_some();
        let known = Cond::any(alike.filter(|pod| &*pod.namespace == namespace).map(|pod| pod.runs));
        // A namespace that users name has their own workloads.
        known
            | if name.is_some() { !is_known } else { is_usual || namespace.starts_with('<') }.into()
    }

    /// Where a role of that name, or any, is bound to one of the aliases. `None` is a ClusterRole, bound cluster-wide.
    fn bound(&self, aliases: &[Subject], namespace: Option<&str>, name: Option<&str>) -> Cond {
        let fits = |scope: Option<&str>, is_cluster_role: bool, own: &str| {
            scope == namespace
                && is_cluster_role == namespace.is_none()
                && name.is_none_or(|it| it == own)
        };
        let is_built_in = BuiltinBinding::all().iter().any(|it| {
            (aliases.contains(&it.subject) || &*it.subject.name == "system:authenticated")
                && fits(it.namespace, it.role.namespace.is_none(), it.role.name)
        });
        let own = self.cluster.roles.iter().filter(|it| {
            aliases.contains(&it.subject)
                && fits(it.namespace.as_deref(), it.is_cluster_role, &it.name)
        });
        Cond::from(is_built_in) | Cond::any(own.map(|it| it.when))
    }
}
