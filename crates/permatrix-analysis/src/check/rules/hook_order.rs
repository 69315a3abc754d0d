use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::Input;
use permatrix_objects::{Collection, Meta};
use permatrix_rbac::Way;

use super::Rule;
use crate::check::context::Context;
use crate::check::context::links::AccountReference;
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, title};
use crate::hooks::{Phase, goes_on_success, is_there_for};
use crate::permissions::holders::union;

pub(super) const RULE: Rule = Rule {
    id: "hook-order",
    summary: "A hook runs before its account, role or binding exists, or after it is gone",
    explanation: "Helm creates a release's ordinary objects after its pre-install hooks, and deletes them \
        before its post-delete hooks. Within a phase it goes by weight, then by name, and waits for each \
        Job and Pod. Without its account the hook never starts, and without its role it is refused. A role \
        that other workloads of the account may be the ones to need is only a note. An ordinary workload \
        is reported too, if what it needs is a hook that Helm deletes on success.",
    fix: "Make the account, the role and the binding hooks of the same phases, with a lower helm.sh/hook-weight.",
};

const FIX_OF_ORDINARY: &str =
    "Give the workload an account, a role and a binding that are no hooks.";

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    let upgrade = context.space.axes().find(|it| it.1.input == Input::Upgrade).map(|it| it.0);
    let objects = &context.model.objects;
    let accounts = objects.service_accounts.iter().map(|it| &it.meta);
    let some_go = objects.metas().chain(accounts).any(|it| !goes_on_success(it).is_false());
    for workload in &context.links().workloads {
        let is_waited_for = matches!(&*workload.owner.kind.text, "Job" | "Pod");
        let phases = Phase::ALL.into_iter().filter(|_| is_waited_for).map(Some);
        for phase in phases.chain(some_go.then_some(None)) {
            let run = Run { context, workload, phase, upgrade };
            let within = run.when() & workload.created;
            if !within.is_false() {
                let without_account = run.accounts(within, &mut suspects);
                run.roles(within - without_account, &mut suspects);
            }
        }
    }
    suspects
}

/// A hook in one of its phases, or without a phase an ordinary workload.
#[derive(Clone, Copy)]
struct Run<'a> {
    context: &'a Context<'a>,
    workload: &'a AccountReference<'a>,
    phase: Option<Phase>,
    /// There is none unless a template asks whether it is an upgrade.
    upgrade: Option<Dimension>,
}

impl<'a> Run<'a> {
    fn when(&self) -> Cond {
        let owner = self.workload.owner;
        let Some(phase) = self.phase else { return owner.when - owner.hook };
        let is_rendered_for = match (phase, self.upgrade) {
            (Phase::PreInstall | Phase::PostInstall, Some(upgrade)) => upgrade.is(0),
            (Phase::PreInstall | Phase::PostInstall, None) => {
                (!self.context.release.settings.is_upgrade).into()
            }
            (Phase::PreUpgrade | Phase::PostUpgrade, Some(upgrade)) => upgrade.is(1),
            _ => Cond::TRUE,
        };
        phase.of(owner) & is_rendered_for
    }

    fn has(&self, object: &Meta) -> Cond {
        match self.phase {
            Some(phase) => {
                is_there_for(object, (self.workload.owner, phase), &self.context.model.sources)
            }
            None => object.when - (object.hook & goes_on_success(object)),
        }
    }

    /// An upgrade also finds what the install has left.
    fn or_since_install(&self, there: Cond) -> Cond {
        there | there.at_baseline(self.upgrade.as_slice())
    }

    fn is_of_phase(&self, object: &Meta) -> Cond {
        self.phase.map_or(Cond::FALSE, |it| it.of(object))
    }

    /// Gives where the account is missing.
    fn accounts(&self, within: Cond, suspects: &mut Vec<Suspect<'a>>) -> Cond {
        let all = self.context.model.objects.service_accounts.iter().map(|it| &it.meta);
        let is_own = |it: &Meta| {
            self.workload.named
                & self.workload.name.equals(&it.name)
                & self.workload.namespace.equals(&it.namespace)
        };
        let own = Vec::from_iter(all.map(|it| (it, is_own(it))).filter(|it| !it.1.is_false()));
        let there = Cond::any(own.iter().map(|(account, when)| *when & self.has(account)));
        let missing = within - self.or_since_install(there);
        suspects.extend(
            own.iter()
                .map(|&(account, when)| self.suspect(Severity::Error, missing & when, account)),
        );
        missing
    }

    fn roles(&self, within: Cond, suspects: &mut Vec<Suspect<'a>>) {
        let (links, objects) = (self.context.links(), &self.context.model.objects);
        // Each binding and role, with where the account's permissions come through it.
        let (mut parts, mut served) = (Vec::new(), Cond::FALSE);
        for subject in &links.subjects {
            let (binding, named) = (subject.owner, subject.when & subject.same(self.workload));
            if named.is_false() {
                continue;
            }
            let roles = Vec::from_iter(
                links
                    .roles
                    .of_binding(subject.index)
                    .map(|it| (&objects.roles[it.role].meta, it.bound)),
            );
            let has_role = !Cond::any(roles.iter().map(|it| it.1))
                | Cond::any(roles.iter().map(|(role, bound)| *bound & self.has(role)));
            served |= named & self.has(binding) & has_role;
            parts.push((binding, named - self.has(binding)));
            parts.extend(
                roles
                    .iter()
                    .map(|&(role, bound)| (role, (named & bound & self.has(binding)) - has_role)),
            );
        }
        parts.retain(|(_, missing)| missing.intersects(within));
        if parts.is_empty() {
            return;
        }
        let others = links.workloads.iter().filter(|it| it.index != self.workload.index);
        let shared = Cond::any(others.map(|it| it.same(self.workload)));
        let is_needed = !shared | self.context.needs().of_workload(self.workload.index);
        // An ordinary workload may well share its account with hooks that have roles of their own.
        let unserved = self.phase.map_or(Cond::FALSE, |_| !self.or_since_install(served));
        let sure = (unserved & is_needed) | self.refused();
        for (object, missing) in parts {
            let missing = missing & within;
            let error = missing & (sure | self.is_of_phase(object));
            suspects.push(self.suspect(Severity::Error, error, object));
            suspects.push(self.suspect(Severity::Note, missing & unserved, object));
        }
    }

    /// Where the workload shows a need that only objects meet which are not there.
    fn refused(&self) -> Cond {
        let (objects, holders) = (&self.context.model.objects, self.context.holders);
        let held = holders.held(&holders.workloads()[self.workload.index]);
        let is_there = |way: &Way| {
            let role = way.role.map(|it| &objects.roles[it.index].meta);
            let binding = way.binding.map(|it| &objects.bindings[it.index].meta);
            way.when & Cond::all(role.into_iter().chain(binding).map(|it| self.has(it)))
        };
        let mut refused = Vec::new();
        for need in self.context.needs().certain(self.workload.index) {
            for request in need.requests.iter().filter(|it| it.instead.is_none()) {
                let allowing = Vec::from_iter(held.iter().filter(|it| {
                    request.may_be_allowed_by(it.permission, it.identity.namespace.as_ref())
                }));
                let in_time = allowing
                    .iter()
                    .map(|it| it.as_identity & union(it.grant.ways.iter().map(is_there)));
                let allowed = union(allowing.iter().map(|it| it.when()));
                refused.push((need.when & allowed) - self.or_since_install(union(in_time)));
            }
        }
        union(refused)
    }

    fn suspect(self, severity: Severity, when: Cond, object: &'a Meta) -> Suspect<'a> {
        let Run { workload, phase, .. } = self;
        let message = move |at: &Configuration| {
            let (own, other) = (title(workload.owner, at), title(object, at));
            let Some(phase) = phase else {
                return format!(
                    "{own} needs {other}, which is a hook that Helm deletes on success"
                );
            };
            let why = match phase {
                _ if phase.of(object).holds(at) => "comes later by weight or name",
                _ if object.hook.holds(at) => "is a hook of other phases, and not there by then",
                Phase::PreInstall => "Helm creates only after these hooks",
                _ => "Helm has deleted by then",
            };
            format!("{own} is a {phase} hook and needs {other}, which {why}")
        };
        let part = if &*object.kind.text == "ServiceAccount" { "account" } else { "permissions" };
        // How a name sorts that the user gives is not the chart's doing.
        let supplied = self.context.links().inputs.supplied(&object.name);
        let when = when - (self.is_of_phase(object) & supplied);
        let site = phase.map_or(workload.name.site, |_| workload.owner.helm.hook.site);
        let fix = phase.is_none().then(|| FIX_OF_ORDINARY.into());
        Suspect { fix, ..Suspect::new(severity, when, site, message) }
            .because(part)
            .see(object.name.site, "not there in time")
    }
}
