//! What pods may do on their node, and whose accounts they borrow.

use crate::pods::deed;
use crate::pods::{open_inputs, passed_fields};
use std::collections::BTreeSet;

use permatrix_cond::Cond;
use permatrix_explore::{Error, FixedInputs, Result};
use permatrix_rbac::RiskLevel;
use permatrix_rbac::pods::{CONTROLS, Control};

use super::Rule;
use crate::check::contract::Clause;
use crate::pods::{Borrowed, Borrowing, Grounded, PodExploration, WorkloadName};

pub const FORBIDDEN: Rule = Rule {
    id: "forbidden-privilege",
    summary: "Some values give a pod a privilege that the contract forbids",
    explanation: "A workload breaks a control of the Pod Security Standards that a `forbid` entry of \
        permatrix.yaml names as its `privilege`.",
    fix: "Remove the privilege, or narrow the entry with `workload` or `when`.",
};

const BORROWED: Rule = Rule {
    id: "borrowed-account",
    summary: "Runs as an account that is not the chart's own",
    explanation: "The workload gets whatever that account is allowed, and no role of the chart shows it.",
    fix: "Give the workload an account of its own in the release's namespace, or ignore it with a reason.",
};

/// What one rule has against one workload.
pub struct PodSuspect<'a> {
    pub rule: Rule,
    /// `None` for a breach of the contract.
    pub level: Option<RiskLevel>,
    pub workload: &'a WorkloadName,
    /// `None` for a borrowed account.
    pub control: Option<&'static Control>,
    /// What the workload does, to be followed by the details.
    pub deed: String,
    pub remark: String,
    pub details: Vec<(String, Grounded)>,
}

fn risk(control: &Control) -> Option<(Rule, RiskLevel)> {
    let (id, level) = control.risk?;
    let fix = "Remove it from the pod, or ignore it with a reason.";
    Some((Rule { id, summary: control.title, explanation: control.why, fix }, level))
}

pub(in crate::check) fn risks() -> impl Iterator<Item = Rule> + Clone {
    CONTROLS.iter().filter_map(risk).map(|(rule, _)| rule).chain([BORROWED])
}

pub fn find<'a>(
    pods: &'a PodExploration<'_>,
    (forbidden, fixed): (&[Clause], Option<&FixedInputs>),
) -> Result<Vec<PodSuspect<'a>>> {
    let (passed, release) = (
        passed_fields(&pods.space, &open_inputs(&pods.space, &pods.model, pods.care())),
        &pods.space.settings().release,
    );
    let mut clauses = Vec::new();
    for (clause, fixed) in forbidden.iter().zip(fixed.into_iter().cycle()) {
        if !clause.is_about_anyone()
            && !pods.workloads.keys().any(|it| clause.is_about(it, release))
        {
            let names = Vec::from_iter(BTreeSet::from_iter(
                pods.workloads.keys().map(|it| it.name.as_str()),
            ))
            .join(", ");
            return Err(Error::at(
                clause.location.clone(),
                format!(
                    "the chart has no such workload; it has {}",
                    if names.is_empty() { "none" } else { &names }
                ),
            ));
        }
        clauses.push((clause, clause.applies(fixed, &pods.space, &pods.model.sources)?));
    }
    let mut suspects = Vec::new();
    for (name, workload) in &pods.workloads {
        for (control, details) in workload.causes() {
            let mut add = |rule, level, within: Cond, remark| {
                let narrowed = |grounds: &Grounded| Grounded {
                    when: grounds.when.at_baseline(&passed) & within,
                    ..grounds.clone()
                };
                let details = details
                    .iter()
                    .map(|(text, grounds)| (text.to_string(), narrowed(grounds)))
                    .collect();
                suspects.push(PodSuspect {
                    rule,
                    level,
                    workload: name,
                    control: Some(control),
                    deed: deed(control),
                    remark,
                    details,
                });
            };
            if let Some((rule, level)) = risk(control) {
                add(rule, Some(level), Cond::TRUE, String::new());
            }
            for (clause, within) in &clauses {
                if clause.privilege.is_some_and(|it| it.includes(control))
                    && clause.is_about(name, release)
                {
                    add(
                        FORBIDDEN,
                        None,
                        *within,
                        format!(", which is forbidden ({})", clause.citation()),
                    );
                }
            }
        }
        suspects.extend(workload.borrowed.iter().filter_map(|it| borrowing(name, it)));
    }
    Ok(suspects)
}

fn borrowing<'a>(
    workload: &'a WorkloadName,
    Borrowed { reason, account, grounds, .. }: &Borrowed,
) -> Option<PodSuspect<'a>> {
    let level = match reason {
        Borrowing::BuiltIn => RiskLevel::Critical,
        Borrowing::OtherNamespace if account.namespace.as_deref() == Some("kube-system") => {
            RiskLevel::High
        }
        Borrowing::OtherNamespace => RiskLevel::Medium,
        // Nearly every chart lets users bring their own account, and `default` has a rule of its own.
        Borrowing::NotCreated
            if grounds.when.holds(&Default::default()) && &*account.name != "default" =>
        {
            RiskLevel::Medium
        }
        Borrowing::NotCreated => return None,
    };
    let (deed, remark) = ("borrows an account".into(), format!(", which is {}", reason.words()));
    Some(PodSuspect {
        rule: BORROWED,
        level: Some(level),
        workload,
        control: None,
        deed,
        remark,
        details: vec![(account.to_string(), grounds.clone())],
    })
}
