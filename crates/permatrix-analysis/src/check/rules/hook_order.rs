use permatrix_cond::{Cond, Configuration};
use permatrix_objects::Meta;

use super::Rule;
use crate::check::context::Context;
use crate::check::context::links::AccountReference;
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, title};
use crate::hooks::{Phase, is_there_for};

pub(super) const RULE: Rule = Rule {
    id: "hook-order",
    summary: "A hook runs before its account, role or binding exists, or after it is gone",
    explanation: "Helm creates a release's ordinary objects after its pre-install hooks, and deletes them \
        before its post-delete hooks. Within a phase it goes by weight, then by name, and waits for each \
        Job and Pod. Without its account the hook never starts, and without its role it is refused. A role \
        that other workloads of the account may be the ones to need is only a note.",
    fix: "Make the account, the role and the binding hooks of the same phases, with a lower helm.sh/hook-weight.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    let waited_for =
        context.links().workloads.iter().filter(|it| matches!(&*it.owner.kind.text, "Job" | "Pod"));
    for hook in waited_for {
        for phase in Phase::ALL.into_iter().filter(|it| !it.of(hook.owner).is_false()) {
            let run = Run { context, hook, phase };
            let without_account = run.accounts(&mut suspects);
            run.roles((phase.of(hook.owner) & hook.created) - without_account, &mut suspects);
        }
    }
    suspects
}

/// A hook in one of its phases.
#[derive(Clone, Copy)]
struct Run<'a> {
    context: &'a Context<'a>,
    hook: &'a AccountReference<'a>,
    phase: Phase,
}

impl<'a> Run<'a> {
    fn has(&self, object: &Meta) -> Cond {
        is_there_for(object, (self.hook.owner, self.phase), &self.context.model.sources)
    }

    /// Gives where the account is missing.
    fn accounts(&self, suspects: &mut Vec<Suspect<'a>>) -> Cond {
        let all = self.context.model.objects.service_accounts.iter().map(|it| &it.meta);
        let is_own = |it: &Meta| {
            self.hook.named
                & self.hook.name.equals(&it.name)
                & self.hook.namespace.equals(&it.namespace)
        };
        let own = Vec::from_iter(all.map(|it| (it, is_own(it))).filter(|it| !it.1.is_false()));
        let there = Cond::any(own.iter().map(|(account, when)| *when & self.has(account)));
        let missing = (self.phase.of(self.hook.owner) & self.hook.created) - there;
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
            let (binding, named) = (subject.owner, within & subject.when & subject.same(self.hook));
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
        let others = links.workloads.iter().filter(|it| it.index != self.hook.index);
        let shared = Cond::any(others.map(|it| it.same(self.hook)));
        let is_needed = !shared | self.context.needs().of_workload(self.hook.index);
        for (object, missing) in parts {
            let is_late = missing & self.phase.of(object);
            let sure = is_late | ((missing & is_needed) - served);
            suspects.push(self.suspect(Severity::Error, sure, object));
            suspects.push(self.suspect(Severity::Note, missing - served, object));
        }
    }

    fn suspect(self, severity: Severity, when: Cond, object: &'a Meta) -> Suspect<'a> {
        let Run { hook, phase, .. } = self;
        let message = move |at: &Configuration| {
            let why = match phase {
                _ if phase.of(object).holds(at) => "comes later by weight or name",
                _ if object.hook.holds(at) => "is a hook of other phases, and not there by then",
                Phase::PreInstall => "Helm creates only after these hooks",
                _ => "Helm has deleted by then",
            };
            format!(
                "{} is a {phase} hook and needs {}, which {why}",
                title(hook.owner, at),
                title(object, at)
            )
        };
        let part = if &*object.kind.text == "ServiceAccount" { "account" } else { "permissions" };
        // How a name sorts that the user gives is not the chart's doing.
        let when = when - (phase.of(object) & self.context.links().inputs.supplied(&object.name));
        Suspect::new(severity, when, hook.owner.helm.hook.site, message)
            .because(part)
            .see(object.name.site, "not there in time")
    }
}
