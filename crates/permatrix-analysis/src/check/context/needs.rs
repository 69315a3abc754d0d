//! What each workload shows that it will ask of the API server.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_rbac::needs::{self, Call, ConfigFile, Container, Election, KUBECTL, Request};
use permatrix_rbac::{Catalogue, Resource, Workload};
use permatrix_value::Site;

use super::Context;

#[derive(Default)]
pub(crate) struct EvidentNeeds {
    pub all: Vec<EvidentNeed>,
    /// The scripts that may call kubectl, and could not be read.
    pub unread: Vec<Site>,
}

pub(crate) struct EvidentNeed {
    /// An index into the workloads.
    pub workload: usize,
    pub when: Cond,
    /// The line that shows it.
    pub site: Site,
    pub evidence: Evidence,
    pub requests: Vec<Request>,
    /// The values by which a script may decide, once it runs, whether to make the requests.
    pub steering: Vec<Dimension>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evidence {
    Election {
        names_its_lock: bool,
    },
    /// Only the namespace of a lock is given. The program may elect without being told to.
    LockNamespace,
    Kubectl {
        subcommand: &'static str,
        is_direct: bool,
    },
}

impl EvidentNeeds {
    pub(super) fn new(context: &Context) -> EvidentNeeds {
        let (objects, mut found) = (&context.model.objects, EvidentNeeds::default());
        let catalogue = std::cell::LazyCell::new(|| with_ruled_resources(context));
        for (index, workload) in objects.workloads.iter().enumerate() {
            workload.elections.iter().for_each(|it| found.add_election(index, it));
            let mounted = mounted(workload, &objects.scripts);
            for container in &workload.containers {
                if mounted.is_empty() && !container.may_call_kubectl() {
                    continue;
                }
                let (calls, unread) = needs::calls(container, &mounted, &catalogue);
                found.all.extend(calls.into_iter().filter(|it| !it.requests.is_empty()).map(
                    |call| EvidentNeed {
                        workload: index,
                        when: call.when,
                        site: line_of(context, &call),
                        evidence: Evidence::Kubectl {
                            subcommand: call.subcommand,
                            is_direct: call.is_direct,
                        },
                        steering: steering(workload, container, &call),
                        requests: call.requests,
                    },
                ));
                found.unread.extend(unread.into_iter().filter(|it| names_kubectl(context, *it)));
            }
        }
        found
    }

    fn add_election(&mut self, workload: usize, election: &Election) {
        let named = election.lock.present();
        let stated = election.on().flat_map(|word| {
            [(word.when & named, true), (word.when - named, false)].map(|(when, names_its_lock)| {
                (when, word.site, Evidence::Election { names_its_lock })
            })
        });
        let placed = election.namespace.words.iter().filter(|_| election.switch.words.is_empty());
        for (when, site, evidence) in
            stated.chain(placed.map(|it| (it.when, it.site, Evidence::LockNamespace)))
        {
            let cases = election.requests(when).into_iter();
            self.all.extend(cases.map(|(when, requests)| EvidentNeed {
                workload,
                when,
                site,
                evidence,
                requests,
                steering: Vec::new(),
            }));
        }
    }

    /// Those of a workload that it is sure to have.
    pub fn certain(&self, workload: usize) -> impl Iterator<Item = &EvidentNeed> {
        let own = self.all.iter().filter(move |it| it.workload == workload);
        own.filter(|it| it.evidence != Evidence::LockNamespace)
    }

    /// Where a workload surely talks to the API server.
    pub fn of_workload(&self, workload: usize) -> Cond {
        Cond::any(self.certain(workload).map(|it| it.when))
    }
}

/// The values in a container's script and variables, if a test in the script may pass the call by.
fn steering(workload: &Workload, container: &Container, call: &Call) -> Vec<Dimension> {
    let given = container.conditions_of_variables().chain([call.when]);
    let all = BTreeSet::from_iter(given.filter(|_| call.follows_test).flat_map(Cond::dimensions));
    Vec::from_iter(&all - &workload.meta.when.dimensions())
}

fn mounted<'a>(workload: &Workload, scripts: &'a [ConfigFile]) -> Vec<(Cond, &'a ConfigFile)> {
    let all = scripts.iter().map(|file| {
        let near = workload.meta.namespace.equals(&file.owner.namespace);
        (workload.config_maps.equals(&file.owner.name) & near, file)
    });
    all.filter(|(when, _)| !when.is_false()).collect()
}

/// The chart's rules tell of the resources that other charts define.
fn with_ruled_resources(context: &Context) -> Catalogue {
    let mut catalogue = context.catalogue().clone();
    for held in context.model.facts.permissions.keys() {
        if let Some((group, plural)) = held.api_group.as_ref().zip(held.resource.as_ref())
            && !Catalogue::kubernetes().has_group(group)
            && ![group, plural]
                .iter()
                .any(|it| it.contains(['*', '/']) || it.contains(permatrix_explore::MADE_UP))
            && catalogue.get(group, plural).is_none()
        {
            catalogue.add(Resource::custom(group, plural));
        }
    }
    catalogue
}

/// A script is one word, so a call's own line is sought in the template: the first that has the most of its words.
fn line_of(context: &Context, call: &Call) -> Site {
    let text = context.model.sources.get(call.site.file).text.text();
    let start = if call.is_direct { usize::MAX } else { call.site.line.saturating_sub(1) as usize };
    let lines = text.lines().zip(1..).skip(start).take_while(|(line, _)| !line.starts_with("---"));
    let calling =
        lines.filter(|(line, _)| line.contains(KUBECTL) && !line.trim_start().starts_with('#'));
    let shared = |line: &str| call.arguments.iter().filter(|it| line.contains(it.as_str())).count();
    let best = calling
        .filter(|(line, _)| line.contains(call.subcommand))
        .min_by_key(|(line, _)| std::cmp::Reverse(shared(line)));
    Site { line: best.map_or(call.site.line, |(_, number)| number), ..call.site }
}

/// Whether the template has the word in this line, or in those that are indented beneath it.
fn names_kubectl(context: &Context, start: Site) -> bool {
    let text = context.model.sources.get(start.file).text.text();
    let mut lines = text.lines().skip(start.line.saturating_sub(1) as usize);
    let depth = |line: &str| line.len() - line.trim_start().len();
    let first = lines.next().unwrap_or_default();
    let is_beneath = |line: &&str| {
        depth(line) > depth(first) || line.trim().is_empty() || line.trim_start().starts_with("{{")
    };
    [first].into_iter().chain(lines.take_while(is_beneath)).any(|line| line.contains(KUBECTL))
}
