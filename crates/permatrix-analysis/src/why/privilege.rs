//! When a control of the Pod Security Standards is broken, by which lines, and which flags turn that on and off.

use permatrix_chart::{FileTable, Release};
use permatrix_cond::Cond;
use permatrix_explore::{Error, Options, Renderer, Reproduction, Result, WitnessSearch};
use permatrix_rbac::pods::{Control, Level};
use serde::Serialize;

use super::LIMITS;
use super::trace::{TraceLine, lines_to};
use crate::analyze::WordedCondition;
use crate::caveats::{Caveats, usual_configuration};
use crate::pods::{PodExploration, Privilege, WorkloadName, open_inputs};
use crate::unread::unread;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivilegeExplanation {
    /// A control's ID, or a level.
    pub privilege: String,
    #[serde(flatten)]
    pub verdict: WordedCondition,
    pub turn_on: Reproduction,
    pub turn_off: Reproduction,
    pub breaches: Vec<Breach>,
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    pub sources: FileTable,
}

/// One workload breaks one control in one way.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Breach {
    pub workload: WorkloadName,
    pub control: &'static str,
    pub level: Level,
    pub detail: String,
    #[serde(flatten)]
    pub verdict: WordedCondition,
    pub turn_on: Reproduction,
    pub lines: Vec<TraceLine>,
}

impl PrivilegeExplanation {
    /// The privilege is as the user typed it.
    pub fn new(
        release: &Release<'_>,
        options: &Options,
        typed: &str,
    ) -> Result<PrivilegeExplanation> {
        let privilege = Privilege::parse(typed).map_err(|cause| {
            Error::invalid(format!("{cause}\nFor a permission, give a verb and a resource."))
        })?;
        let renderer = Renderer::new(release);
        let pods = PodExploration::new(&renderer, options)?;
        let PodExploration { space, model, scope, .. } = &pods;
        model.check_renders(scope)?;
        let (usual, care) = (usual_configuration(space, scope), pods.care());
        let turn = |on: bool, when: Cond, is_it: &dyn Fn(&WorkloadName, &Control) -> bool| {
            WitnessSearch::new(space, LIMITS).reproduce(
                if on { when } else { !when },
                (model, scope),
                |at, _| {
                    let Some(rendered) = pods.replay(at) else { return false };
                    on == rendered
                        .iter()
                        .any(|(name, it)| it.causes().any(|(control, _)| is_it(name, control)))
                },
            )
        };
        let (mut breaches, mut anywhere) = (Vec::new(), Cond::FALSE);
        for (name, workload) in &pods.workloads {
            for (control, details) in workload.causes().filter(|it| privilege.includes(it.0)) {
                for (detail, grounds) in details {
                    anywhere |= grounds.when;
                    breaches.push(Breach {
                        workload: name.clone(),
                        control: control.id,
                        level: control.level,
                        detail: detail.clone(),
                        verdict: WordedCondition::new(space, grounds.when, care, &usual),
                        turn_on: turn(true, grounds.when, &|other, broken| {
                            other.kind == name.kind && broken == control
                        }),
                        lines: lines_to(
                            space,
                            model,
                            care,
                            grounds.sites.iter().map(|it| (*it, control.id)).collect(),
                        ),
                    });
                }
            }
        }
        let [turn_on, turn_off] =
            [true, false].map(|on| turn(on, anywhere, &|_, it| privilege.includes(it)));
        Ok(PrivilegeExplanation {
            privilege: match privilege {
                Privilege::Control(control) => control.id.into(),
                Privilege::Beyond(level) => level.to_string(),
            },
            verdict: WordedCondition::new(space, anywhere, care, &usual),
            turn_on,
            turn_off,
            breaches,
            caveats: Caveats {
                open_inputs: open_inputs(space, model, care),
                ..Caveats::new(space, model, scope, unread(release))
            },
            sources: pods.model.sources,
        })
    }
}
