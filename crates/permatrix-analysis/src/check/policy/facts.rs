//! What a release has that a policy can speak of.

use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_explore::{Location, Options, ValuesPath};
use permatrix_rbac::paths::Target;
use permatrix_rbac::pods::Control;
use permatrix_rbac::{Permission, Reach, Subject, risks};

use crate::analyze::ChartAnalysis;
use crate::check::finding::{Finding, Rating};
use crate::paths::PathFilter;
use crate::permissions::explained;
use crate::pods::{WorkloadName, deed, passed_fields};

#[derive(Clone)]
pub enum Deed {
    Permission(Permission),
    Privilege(&'static Control, String),
    /// With its steps.
    Path(Target, String),
    /// A risk that no permission and no control shows, in the words of its finding.
    Other(String),
}

#[derive(Clone)]
pub struct Fact {
    pub deed: Deed,
    pub risks: Vec<(&'static str, Rating)>,
    /// Who holds it, or the account that the workload runs as.
    pub subject: Option<Subject>,
    /// The one that has the privilege, or those that run as the subject.
    pub workloads: Vec<WorkloadName>,
    pub when: Cond,
    pub location: Location,
}

/// `findings` are those of the other rules, ignored or not.
pub fn facts<'f>(
    (analysis, options): (&ChartAnalysis<'_>, &Options),
    with_paths: bool,
    findings: impl Iterator<Item = &'f Finding>,
) -> Vec<Fact> {
    let (space, mut facts) = (&analysis.space, Vec::new());
    let mut running = BTreeMap::<Subject, Vec<WorkloadName>>::new();
    if let Some(pods) = &analysis.pods {
        let mut passed = passed_fields(space, &pods.open_inputs);
        let is_varied =
            |path: &ValuesPath| options.vary.iter().any(|it| path.starts_with(&it.path));
        passed.retain(|it| !space.axis(*it).and_then(|axis| axis.path()).is_some_and(is_varied));
        for (name, workload) in &pods.workloads {
            let usual = workload
                .accounts
                .iter()
                .max_by_key(|it| it.1.when.possibly().holds(&analysis.usual));
            let subject = usual.map(|it| it.0.clone());
            workload
                .accounts
                .keys()
                .for_each(|it| running.entry(it.clone()).or_default().push(name.clone()));
            for (control, details) in workload.causes() {
                let rating = |level| Rating { level, reach: Reach::ClusterWide };
                facts.extend(details.into_iter().filter_map(|(detail, grounds)| {
                    Some(Fact {
                        deed: Deed::Privilege(
                            control,
                            format!("{name} {} ({detail})", deed(control)),
                        ),
                        risks: Vec::from_iter(control.risk.map(|(id, level)| (id, rating(level)))),
                        subject: subject.clone(),
                        workloads: vec![name.clone()],
                        when: grounds.when.at_baseline(&passed),
                        location: grounds
                            .sources
                            .first()
                            .or(workload.runs.sources.first())?
                            .clone(),
                    })
                }));
            }
        }
    }
    let of_subject = |deed, risks, subject: &Subject, when, location| {
        let workloads = running.get(subject).cloned().unwrap_or_default();
        Fact { deed, risks, subject: Some(subject.clone()), workloads, when, location }
    };
    for (held, grant) in &analysis.usual_names_without_collisions().permissions {
        let held = explained(&space.labels(grant.when), held);
        // A role that nothing binds puts nobody at risk, unless its label hands it to the holders of another.
        let roles =
            grant.ways.iter().filter_map(|way| analysis.model.objects.roles.get(way.role?.index));
        let is_aggregated =
            roles.flat_map(|it| &it.policy.labels).any(|it| it.key.text.contains("aggregate"));
        let exposures =
            risks(&held).into_iter().filter(|_| is_aggregated || !held.subject.is_unbound_role());
        let rated = Vec::from_iter(
            exposures.map(|it| (it.risk.id, Rating { level: it.severity(), reach: it.reach })),
        );
        facts.extend(grant.ways.iter().map(|way| {
            let (deed, location) =
                (Deed::Permission(held.clone()), analysis.model.locate(way.site));
            of_subject(deed, rated.clone(), &held.subject, way.when & grant.when, location)
        }));
    }
    for path in with_paths.then(|| analysis.paths(&PathFilter::default())).into_iter().flatten() {
        let first = path.steps.iter().flat_map(|it| &it.sources).next();
        let location =
            first.map_or(Location { file: "Chart.yaml".into(), line: 0 }, |it| it.location.clone());
        let steps = Vec::from_iter(path.steps.iter().map(|it| it.id)).join(", ");
        facts.push(of_subject(
            Deed::Path(path.target, steps),
            Vec::new(),
            &path.subject,
            path.when,
            location,
        ));
    }
    let is_known = |finding: &&Finding| {
        let is_alike = |fact: &&Fact| fact.risks.iter().any(|it| it.0 == finding.rule);
        facts
            .iter()
            .filter(is_alike)
            .any(|fact| finding.places().any(|it| it.location.file == fact.location.file))
    };
    let others = findings.filter(|it| it.risk.is_some() && !is_known(it)).map(|finding| {
        let mut words = finding.message.clone();
        words.extend((!finding.by_default).then(|| format!(" when {}", finding.when_text)));
        Fact {
            deed: Deed::Other(words),
            risks: Vec::from_iter(finding.risk.map(|it| (finding.rule, it))),
            subject: None,
            workloads: Vec::new(),
            when: Cond::TRUE,
            location: finding.place.location.clone(),
        }
    });
    let others = Vec::from_iter(others);
    facts.extend(others);
    facts
}
