use permatrix_cond::{Cond, Dimension};
use permatrix_explore::Axis;
use permatrix_objects::Meta;

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, qualified_name, title};

pub(super) const RULE: Rule = Rule {
    id: "unbound-account",
    summary: "A workload's account loses all its bindings under some values",
    explanation: "The workload is bound at the values nearest to the defaults. Under others it still runs, \
        with no permission at all, although no switch for RBAC objects is off. It is a warning if the \
        workload shows that it needs the API server, or if the value that takes the bindings away is \
        in its guard too and changes nothing in it. Otherwise it is a note, since the need may go with that value.",
    fix: "Give the bindings the same guard as the workload.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (links, mut suspects) = (context.links(), Vec::new());
    for workload in links.workloads.iter().filter(|it| !it.created.is_false()) {
        let Some(usual) = context.space.simplest(workload.created) else { continue };
        let naming = links.subjects.iter().map(|it| (it, it.when & it.same(workload)));
        let naming = Vec::from_iter(naming.filter(|it| !it.1.is_false()));
        let own = Vec::from_iter(naming.iter().filter(|it| it.1.holds(&usual)).map(|it| it.0));
        let Some(first) = own.first() else { continue };
        let bound = Cond::any(naming.iter().map(|it| it.1));
        // A binding that names another account, and a role that is left behind, are other rules' matter.
        let rendered = Cond::any(own.iter().map(|it| it.when));
        let roles = own.iter().flat_map(|it| links.roles.of_binding(it.index));
        let left_behind = Cond::any(roles.map(|it| context.model.facts.unbound[it.role]));
        let lost = workload.created - bound - rendered - left_behind;
        if lost.is_false() {
            continue;
        }
        let lost = context.as_shipped(lost - context.declined(bound | rendered));
        let has_drifted = rendered.exists(&mere_guards(context, workload.owner));
        let likely = lost & (has_drifted | context.needs().of_workload(workload.index));
        for (severity, when) in [(Severity::Warning, likely), (Severity::Note, lost)] {
            let message = move |at: &_| {
                let account = qualified_name(workload.namespace, workload.name, at);
                format!(
                    "{} runs as ServiceAccount {account}, which nothing binds",
                    title(workload.owner, at)
                )
            };
            let suspect = Suspect::new(severity, when, first.owner.name.site, message);
            suspects.push(suspect.see(workload.name.site, "runs as the account"));
        }
    }
    suspects
}

/// The values that decide whether the workload is there, and that its own lines do not read.
fn mere_guards(context: &Context, workload: &Meta) -> Vec<Dimension> {
    let text = context.model.sources.get(workload.site.file).text.text();
    let from_start = text.lines().skip(workload.site.line as usize);
    let mut lines = Vec::from_iter(from_start.take_while(|line| !line.starts_with("---")));
    while lines
        .pop_if(|line| line.trim_start().starts_with("{{") && !line.contains("indent"))
        .is_some()
    {}
    let is_read = |axis: &Axis| {
        axis.path().is_some_and(|path| lines.iter().any(|it| it.contains(&format!(".{path}"))))
    };
    context.axes(workload.when).filter(|(_, axis)| !is_read(axis)).map(|it| it.0).collect()
}
