//! What the JSON and YAML report says of pods.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use permatrix_analysis::analyze::{ChartAnalysis, Filter, WordedCondition};
use permatrix_analysis::caveats::{OpenInputLine, UndecidedLine};
use permatrix_analysis::pods::{Borrowing, Grounded, PodSummary, WorkloadName};
use permatrix_cond::{Cond, Diagram, Dimension};
use permatrix_explore::Location;
use permatrix_rbac::Subject;
use permatrix_rbac::pods::Level;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodData<'a> {
    workloads: Vec<WorkloadEntry<'a>>,
    privileges: Vec<PrivilegeEntry<'a>>,
    borrowed_accounts: Vec<BorrowedEntry<'a>>,
    pod_open_inputs: &'a [OpenInputLine],
    pod_undecided: Vec<UndecidedLine>,
}

#[derive(Serialize)]
struct ConditionEntry {
    when: usize,
    #[serde(flatten)]
    verdict: WordedCondition,
    witness: Option<Vec<String>>,
}

#[derive(Serialize)]
struct WorkloadEntry<'a> {
    #[serde(flatten)]
    name: &'a WorkloadName,
    /// By default, or else with the fewest changes that render it.
    level: Level,
    #[serde(flatten)]
    condition: Rc<ConditionEntry>,
}

#[derive(Serialize)]
struct PrivilegeEntry<'a> {
    workload: &'a WorkloadName,
    control: &'static str,
    level: Level,
    details: Vec<DetailEntry<'a>>,
    #[serde(flatten)]
    condition: Rc<ConditionEntry>,
    sources: BTreeSet<Location>,
}

#[derive(Serialize)]
struct DetailEntry<'a> {
    text: &'a str,
    when: usize,
}

#[derive(Serialize)]
struct BorrowedEntry<'a> {
    workload: &'a WorkloadName,
    account: &'a Subject,
    reason: Borrowing,
    #[serde(flatten)]
    condition: Rc<ConditionEntry>,
    sources: BTreeSet<Location>,
}

struct Writer<'w> {
    analysis: &'w ChartAnalysis<'w>,
    /// These stay at their baselines.
    held: &'w [Dimension],
    diagram: &'w mut Diagram,
    known: HashMap<Cond, Rc<ConditionEntry>>,
}

impl Writer<'_> {
    fn node(&mut self, cond: Cond) -> usize {
        self.diagram.add(self.analysis.on_choices(cond.at_baseline(self.held).possibly()))
    }

    fn condition(&mut self, cond: Cond) -> Rc<ConditionEntry> {
        let (analysis, when) = (self.analysis, self.node(cond));
        let new = || {
            Rc::new(ConditionEntry {
                when,
                verdict: analysis.pod_verdict(cond, analysis.pod_care()),
                witness: analysis.simplest_args(cond),
            })
        };
        self.known.entry(cond).or_insert_with(new).clone()
    }
}

impl<'a> PodData<'a> {
    pub fn new(
        analysis: &'a ChartAnalysis<'a>,
        pods: &'a PodSummary,
        (filter, held): (&Filter, &[Dimension]),
        diagram: &mut Diagram,
    ) -> PodData<'a> {
        let mut writer = Writer { analysis, held, diagram, known: HashMap::new() };
        let (workloads, privileges, borrowed_accounts) = Default::default();
        let mut data = PodData {
            workloads,
            privileges,
            borrowed_accounts,
            pod_open_inputs: &pods.open_inputs,
            pod_undecided: analysis.undecided_pods(),
        };
        for (name, workload) in
            pods.workloads.iter().filter(|it| filter.admits_workload(it.0, it.1))
        {
            let level = analysis.usual_level(workload);
            data.workloads.push(WorkloadEntry {
                name,
                level,
                condition: writer.condition(workload.runs.when),
            });
            for (control, details) in workload.causes() {
                let Grounded { when, sources, .. } = Grounded::union(details.iter().map(|it| it.1));
                data.privileges.push(PrivilegeEntry {
                    workload: name,
                    control: control.id,
                    level: control.level,
                    details: details
                        .iter()
                        .map(|(text, grounds)| DetailEntry {
                            text,
                            when: writer.node(grounds.when),
                        })
                        .collect(),
                    condition: writer.condition(when),
                    sources,
                });
            }
            data.borrowed_accounts.extend(workload.borrowed.iter().map(|it| BorrowedEntry {
                workload: name,
                account: &it.account,
                reason: it.reason,
                condition: writer.condition(it.grounds.when),
                sources: it.grounds.sources.clone(),
            }));
        }
        data
    }
}
