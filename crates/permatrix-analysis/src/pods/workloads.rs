//! Each workload under its usual name, with what its pods may do.

use super::borrowed::{Borrowed, Borrowing, Loans, borrowings};
use super::grounded::{Grounded, explained};
use permatrix_chart::FileTable;
use permatrix_explore::Rendition;
use permatrix_explore::{Renderer, Result, Witness};
use permatrix_objects::Meta;
use permatrix_rbac::pods::PODS;
use permatrix_rbac::pods::{PodFacts, PodObjects};
use std::collections::BTreeMap;
use std::fmt;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Conditional, Space};
use permatrix_objects::{Field, Name};
use permatrix_rbac::Subject;
use permatrix_rbac::pods::{Control, Level, PodFact, PodTrait, THROUGH_HOST_NETWORK};
use serde::Serialize;

use super::question::PodModel;

/// What a workload is called with the fewest changes to the values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct WorkloadName {
    pub kind: Name,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub runs: Grounded,
    /// By the control, and by what breaks it.
    pub breaches: BTreeMap<&'static Control, BTreeMap<String, Grounded>>,
    /// Under each name that its account can have.
    pub accounts: BTreeMap<Subject, Grounded>,
    pub borrowed: Vec<Borrowed>,
    pub token: Grounded,
}

pub type Workloads = BTreeMap<WorkloadName, Workload>;

impl Conditional for Workload {
    fn each_condition(&mut self, visit: &mut dyn FnMut(&mut Cond)) {
        let Workload { runs, breaches, accounts, borrowed, token } = self;
        let breaches = breaches.values_mut().flat_map(BTreeMap::values_mut);
        let all = [runs, token]
            .into_iter()
            .chain(breaches)
            .chain(accounts.values_mut())
            .chain(borrowed.iter_mut().map(|it| &mut it.grounds));
        all.for_each(|it| visit(&mut it.when));
    }
}

impl Workload {
    /// Where it breaks the control by this detail, or by one that includes it.
    pub(crate) fn has(&self, control: &Control, detail: &str) -> Cond {
        let includes = |own: &str| match control.id {
            "hostPathVolumes" => {
                own == detail
                    || own.starts_with('/') && std::path::Path::new(detail).starts_with(own)
            }
            _ => own == detail || own == "ALL",
        };
        let details = self.breaches.get(control).into_iter().flatten();
        Cond::any(details.filter(|it| includes(it.0)).map(|it| it.1.when))
    }

    /// What breaks each control, without what only follows from another breach.
    pub fn causes(&self) -> impl Iterator<Item = (&'static Control, Vec<(&String, &Grounded)>)> {
        let causes = self.breaches.iter().map(|(control, details)| {
            (*control, Vec::from_iter(details.iter().filter(|it| it.0 != THROUGH_HOST_NETWORK)))
        });
        causes.filter(|(_, details)| !details.is_empty())
    }

    /// Where it runs, and a namespace that enforces `level` would refuse its pods.
    pub fn falls_short_of(&self, level: Level) -> Cond {
        let broken = self.breaches.iter().filter(|(control, _)| control.level <= level);
        Cond::any(broken.flat_map(|(_, details)| details.values()).map(|it| it.when))
    }
}

/// `care` is where the chart renders.
pub fn workloads(space: &Space, model: &PodModel, care: Cond) -> Workloads {
    gathered(space, (&model.objects, &model.facts, &model.sources), care)
}

/// Those of an ordinary render.
pub(crate) fn replayed_workloads(renderer: &Renderer<'_>, witness: &Witness) -> Result<Workloads> {
    let Rendition::<PodObjects> { mut objects, sources, .. } = renderer.replay(witness, PODS)?;
    let facts = objects.facts();
    Ok(gathered(&Space::default(), (&objects, &facts, &sources), Cond::TRUE))
}

fn gathered(
    space: &Space,
    (objects, facts, sources): (&PodObjects, &PodFacts, &FileTable),
    care: Cond,
) -> Workloads {
    let (mut all, mut names) = (Workloads::new(), BTreeMap::new());
    let mut loans = BTreeMap::<WorkloadName, Loans>::new();
    for (PodFact { object, what }, fact) in
        facts.iter().filter(|it| !space.is_never(it.1.when, care))
    {
        if matches!(what, PodTrait::Is(_)) {
            continue;
        }
        let name =
            names.entry(*object).or_insert_with(|| usual_name(space, objects.meta(*object), care));
        let workload = all.entry(name.clone()).or_default();
        let grounded = match what {
            PodTrait::Runs | PodTrait::Is(_) => &mut workload.runs,
            PodTrait::Breaks(control, detail) => {
                let detail = explained(space, fact.when, detail);
                workload.breaches.entry(control).or_default().entry(detail).or_default()
            }
            PodTrait::RunsAs(account) => workload.accounts.entry(account.clone()).or_default(),
            PodTrait::Borrows(account) => loan(&mut loans, name, Borrowing::NotCreated, account),
            PodTrait::RunsElsewhere(account) => {
                loan(&mut loans, name, Borrowing::OtherNamespace, account)
            }
            PodTrait::HasToken => &mut workload.token,
        };
        grounded.add(fact, sources, care);
    }
    for (name, workload) in &mut all {
        workload.borrowed =
            borrowings(&workload.accounts, &loans.remove(name).unwrap_or_default(), space, care);
    }
    all
}

fn loan<'l>(
    loans: &'l mut BTreeMap<WorkloadName, Loans>,
    name: &WorkloadName,
    reason: Borrowing,
    account: &Subject,
) -> &'l mut Grounded {
    loans.entry(name.clone()).or_default().entry((reason, account.clone())).or_default()
}

fn usual_name(space: &Space, meta: &Meta, care: Cond) -> WorkloadName {
    let simplest: Configuration = space.simplest(meta.when & care).unwrap_or_default();
    let text = |field: &Field| {
        let word = field.words.iter().find(|word| word.when.possibly().holds(&simplest));
        word.or(field.words.first())
            .map(|word| explained(space, word.when, &word.text))
            .unwrap_or_default()
    };
    WorkloadName {
        kind: meta.kind.text.clone(),
        namespace: text(&meta.namespace),
        name: text(&meta.name),
    }
}

impl fmt::Display for WorkloadName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}
