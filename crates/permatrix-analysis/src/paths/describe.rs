//! A chain as plain data.

use permatrix_rbac::paths::Names;
use std::collections::BTreeSet;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Condition, Location};
use permatrix_rbac::Subject;
use permatrix_rbac::paths::{Actor, Edge, Means, Target};
use serde::Serialize;

use super::network::{Chain, Network};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Path {
    pub subject: Subject,
    pub target: Target,
    pub steps: Vec<PathStep>,
    /// With several releases, each one's part is led by its name.
    pub when_text: String,
    pub by_default: bool,
    pub exact: bool,
    /// Helm's arguments with which renders showed it, for all releases in a row. `None` if none were found.
    pub witness: Option<Vec<String>>,
    /// The same for the fewest with which no chain leads from the subject to the target.
    pub closed_by: Option<Vec<String>>,
    /// Those that its condition or its flags concern.
    pub releases: Vec<ReleaseShare>,
    /// An earlier path starts from the same rule or pod, and says as much.
    pub same_cause: bool,
    /// Further chains to the target, under other values, are left out.
    pub has_more: bool,
    /// Later paths to its target have the same cause.
    #[serde(skip)]
    pub has_variants: bool,
    #[serde(skip)]
    pub when: Cond,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PathStep {
    pub id: &'static str,
    pub from: String,
    pub to: String,
    pub text: String,
    /// The permissions that it takes, or else what the pod has.
    pub by: String,
    pub sources: BTreeSet<StepSource>,
    pub reference: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct StepSource {
    pub release: String,
    #[serde(flatten)]
    pub location: Location,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseShare {
    pub release: String,
    pub when_text: String,
    pub witness: Vec<String>,
    pub closed_by: Vec<String>,
}

impl Network<'_> {
    /// `when` is the part of the chain's condition to speak of.
    pub fn describe(
        &self,
        subject: &Subject,
        target: Target,
        chain: &Chain<'_>,
        when: Cond,
        opened: Option<Configuration>,
    ) -> Path {
        let closed = self
            .find(Cond::from(self.closes) - self.graph.reaches(subject, target).possibly(), |at| {
                self.replay(subject, target, at) == Some(false)
            });
        let args = |at: &Option<Configuration>| {
            at.as_ref().map(|at| Vec::from_iter(self.witnesses(at).iter().map(|it| it.args())))
        };
        let (opening, closing) = (args(&opened), args(&closed));
        let (mut releases, mut product, mut exact) =
            (Vec::new(), Cond::TRUE, when.possibly() == when.surely());
        for (index, member) in self.members.iter().enumerate() {
            let others = when
                .possibly()
                .dimensions()
                .into_iter()
                .filter(|it| self.owner(*it) != Some(index));
            let own = when.possibly().exists(&Vec::from_iter(others));
            let phrase =
                member.space.phrase(own, member.part.failing.map_or(Cond::TRUE, |it| !it[1]));
            (product, exact) = (product & own, exact && phrase.is_exact());
            let [witness, closed_by] = [&opening, &closing]
                .map(|all| all.as_ref().map(|it| it[index].clone()).unwrap_or_default());
            if !(phrase.is_always() && witness.is_empty() && closed_by.is_empty()) {
                releases.push(ReleaseShare {
                    release: member.name.into(),
                    when_text: phrase.to_string(),
                    witness,
                    closed_by,
                });
            }
        }
        Path {
            subject: subject.clone(),
            target,
            steps: chain.edges.iter().map(|edge| self.step(edge, &chain.at)).collect(),
            when_text: self.joint_text(&releases),
            by_default: when.possibly().holds(&self.usual),
            exact: exact && product == when.possibly(),
            witness: opening.map(|it| it.concat()),
            closed_by: closing.map(|it| it.concat()),
            releases,
            same_cause: false,
            has_more: false,
            has_variants: false,
            when,
        }
    }

    fn joint_text(&self, shares: &[ReleaseShare]) -> String {
        let conditional = shares.iter().filter(|it| it.when_text != Condition::ALWAYS);
        let part = |it: &ReleaseShare| {
            if self.members.len() > 1 {
                format!("{}: {}", it.release, it.when_text)
            } else {
                it.when_text.clone()
            }
        };
        let parts = Vec::from_iter(conditional.map(part));
        if parts.is_empty() { Condition::ALWAYS.into() } else { parts.join("; ") }
    }

    fn actor(&self, actor: &Actor) -> String {
        match actor {
            Actor::Goal(target) => target.to_string(),
            Actor::Subject(subject) => subject.to_string(),
            Actor::Admin(namespace) => format!("an admin of namespace {namespace}"),
            Actor::Role(name) => format!("a holder of ClusterRole {name}"),
            Actor::Pod(index) => {
                let pod = &self.cluster.pods[*index];
                format!("{} {}/{}", pod.kind, pod.namespace, pod.name)
            }
        }
    }

    fn step(&self, edge: &Edge, at: &Configuration) -> PathStep {
        let (from, to) = (self.actor(&edge.from), self.actor(&edge.to));
        let (by, text, sources) = if let Actor::Pod(index) = edge.from {
            let lines = self
                .members
                .iter()
                .flat_map(|member| member.part.pod_lines.iter().map(move |it| (member, it)))
                .nth(index);
            let sources = lines.map(|(member, (own, breaches))| {
                (member.name, edge.breach.map_or(own, |it| &breaches[it]))
            });
            let effect = edge.step.effect.replace(
                "{}",
                edge.breach.map_or(&to, |it| &self.cluster.pods[index].breaches[it].1),
            );
            let by = if edge.breach.is_some() { effect.clone() } else { "its token".into() };
            (by, format!("{from} {effect}"), Vec::from_iter(sources))
        } else {
            let rules = || {
                self.members
                    .iter()
                    .flat_map(|member| member.part.rules.iter().map(|it| (member.name, it)))
            };
            let sources = edge.used(at).filter_map(|it| rules().nth(it.index?)).collect();
            let by = in_words(&Vec::from_iter(edge.used(at)));
            let mut used = edge.step.needs.iter().zip(edge.used(at));
            let takes_name =
                used.any(|(need, it)| matches!(need.names, Names::Chosen) && it.name.is_some());
            let proviso = if takes_name { ", while that name is free" } else { "" };
            let text =
                format!("{from} may {by}, so it {}{proviso}", edge.step.effect.replace("{}", &to));
            (by, text, sources)
        };
        let sources = sources.into_iter().flat_map(|(release, lines)| {
            lines.iter().map(move |it| StepSource { release: release.into(), location: it.clone() })
        });
        PathStep {
            id: edge.step.id,
            from,
            to,
            text,
            by,
            sources: sources.collect(),
            reference: edge.step.source,
        }
    }
}

/// `create and get secrets in apps`
fn in_words(used: &[&Means]) -> String {
    let places = used.chunk_by(|one, next| one.namespace == next.namespace).map(|in_place| {
        let things = in_place
            .chunk_by(|one, next| (&one.resource, &one.name) == (&next.resource, &next.name))
            .map(|alike| {
                let verbs = Vec::from_iter(alike.iter().map(|it| it.verb)).join(" and ");
                let name =
                    alike[0].name.as_ref().map(|it| format!(" named {it}")).unwrap_or_default();
                if alike[0].verb == "*" {
                    "use every verb on every resource".to_owned()
                } else {
                    format!("{verbs} {}{name}", alike[0].resource)
                }
            });
        let place =
            in_place[0].namespace.as_ref().map_or("cluster-wide".into(), |it| format!("in {it}"));
        format!("{} {place}", Vec::from_iter(things).join(" and "))
    });
    Vec::from_iter(places).join(" and ")
}
