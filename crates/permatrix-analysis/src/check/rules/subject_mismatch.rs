use permatrix_cond::{Cond, Configuration};

use super::Rule;
use crate::check::context::Context;
use crate::check::context::links::{AccountReference, away_from_home, left_behind};
use crate::check::finding::{Excerpt, Severity};
use crate::check::suspect::{Suspect, qualified_name, text, title};
use crate::habits::{ABOUT_ANY_ACCOUNT, mentions};

pub(super) const RULE: Rule = Rule {
    id: "subject-mismatch",
    summary: "A binding's subject is not the account that the workload runs as",
    explanation: "The two agree at the defaults, but a custom name or namespace is honoured in one \
        place only, so the workload gets none of the role's permissions. It is a warning where the \
        workload runs as an account that the user brings, where it never names the account \
        that the chart creates and binds, and where the release is not in the namespace that the \
        values name. A subject of the kind User or Group that has an account's name is no account.",
    fix: "Take the name and the namespace of the subject and of the workload's account from the same helpers.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let links = context.links();
    let mut suspects = wrong_kinds(context);
    for mismatch in &links.mismatches {
        let (subject, workload) =
            (&links.subjects[mismatch.subject], &links.workloads[mismatch.workload]);
        // A binding that should not be there at all has that one cause.
        let when = mismatch.when - links.disobeys(subject.owner);
        let away = subject.name.equals(workload.name)
            & away_from_home(context, subject.namespace, workload.namespace);
        let sure = when - mismatch.brought - away;
        for (severity, when) in [(Severity::Error, sure), (Severity::Warning, when)] {
            let blame = move |at: &_| culprit(context, subject, workload, at);
            suspects.push(suspect(severity, when, subject, workload).blaming("the subject", blame));
        }
    }
    // With other accounts in use, one that no workload has is probably for someone else.
    if links.workloads.iter().all(|workload| workload.named.is_false()) {
        let idle = links.subjects.iter().filter(|subject| !subject.created.is_false());
        for (subject, workload) in
            idle.flat_map(|it| links.workloads.first().map(|first| (it, first)))
        {
            suspects.push(suspect(
                Severity::Warning,
                subject.created & workload.when,
                subject,
                workload,
            ));
        }
    }
    suspects
}

/// The users and groups that are meant to be accounts, or each other.
fn wrong_kinds<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (links, mut suspects) = (context.links(), Vec::new());
    for binding in &context.model.objects.bindings {
        let accounts = || links.subjects.iter().filter(|it| std::ptr::eq(it.owner, &binding.meta));
        for subject in &binding.subjects {
            let [user, group] = ["User", "Group"].map(|kind| subject.kind.has(kind));
            if (user | group).is_false() {
                continue;
            }
            let starting = |start: &str| {
                let words = subject.name.words.iter().filter(|it| it.text.starts_with(start));
                Cond::any(words.map(|it| it.when))
            };
            let namesakes = links.workloads.iter().map(|workload| {
                let bound = Cond::any(accounts().map(|it| it.same(workload)));
                (workload.created & subject.name.equals(workload.name)) - bound
            });
            let slips = [
                (
                    "ServiceAccount",
                    ((user | group) & Cond::any(namesakes)) - links.inputs.supplied(&subject.name),
                ),
                ("User", group & starting("system:serviceaccount:")),
                ("Group", user & starting("system:serviceaccounts")),
            ];
            suspects.extend(slips.map(|(meant, when)| {
                let message = move |at: &_| {
                    let (kind, name) = (text(&subject.kind, at), text(&subject.name, at));
                    format!(
                        "{} binds the {kind} {name}, but that is the name of a {meant}",
                        title(&binding.meta, at)
                    )
                };
                let fix = Some(format!("Write the subject with the kind {meant}."));
                Suspect { fix, ..Suspect::new(Severity::Error, when, subject.kind.site, message) }
                    .because(meant)
            }));
        }
    }
    suspects
}

/// The line that does not follow the values, if it is not the subject's name.
fn culprit(
    context: &Context,
    subject: &AccountReference,
    workload: &AccountReference,
    at: &Configuration,
) -> Option<Excerpt> {
    let is_given = |it: &AccountReference| {
        let word = it.name.words.iter().find(|word| word.when.holds(at));
        let value = word.and_then(|word| context.links().inputs.supplier(word));
        value.is_some_and(|axis| mentions(axis, ABOUT_ANY_ACCOUNT))
    };
    let site = match text(subject.name, at) == text(workload.name, at) {
        true => left_behind(context, [subject.namespace, workload.namespace], at)?,
        false if is_given(subject) && !is_given(workload) => workload.name.site,
        false => return None,
    };
    Some(context.place(site, ""))
}

fn suspect<'a>(
    severity: Severity,
    when: Cond,
    subject: &'a AccountReference,
    workload: &'a AccountReference,
) -> Suspect<'a> {
    let message = move |at: &Configuration| {
        let account = Some(text(workload.name, at)).filter(|name| !name.is_empty());
        format!(
            "{} binds ServiceAccount {}, but {} runs as {}/{}",
            title(subject.owner, at),
            qualified_name(subject.namespace, subject.name, at),
            title(workload.owner, at),
            text(workload.namespace, at),
            account.unwrap_or("default"),
        )
    };
    Suspect::new(severity, when, subject.name.site, message).see(workload.name.site, "the workload")
}
