use permatrix_cond::{Cond, Configuration};
use permatrix_objects::Meta;
use permatrix_template::GuardKind;

use super::Rule;
use crate::check::context::Context;
use crate::check::context::links::{AccountReference, away_from_home, left_behind};
use crate::check::finding::{Excerpt, Severity};
use crate::check::suspect::{Suspect, qualified_name, text, title};
use crate::habits::{BRINGS_AN_ACCOUNT, mentions};

pub(super) const RULE: Rule = Rule {
    id: "missing-service-account",
    summary: "A workload or binding names an account that the chart should have created",
    explanation: "Pods cannot be created while their account is missing, and a binding to it helps \
        nobody. An account counts as the chart's own if other values make the chart create it while \
        the switches for accounts stay as they are. So with serviceAccount.create=false the user is \
        meant to bring it, and that is no finding. It is a warning where a component whose own \
        switch is off borrows the account of another, and where the release is not in the namespace \
        that the values name.",
    fix: "Create the account under the same guard, name and namespace as what uses it.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let links = context.links();
    let mut suspects = Vec::new();
    for workload in &links.workloads {
        for absence in &workload.absences {
            // However many workloads miss one account, its template is the one cause.
            let account = &absence.account.meta;
            for (severity, when) in graded(context, workload, account, absence.when) {
                let suspect = Suspect::new(severity, when, account.name.site, message(workload))
                    .blaming("the account", move |at| culprit(context, workload, account, at));
                suspects.push(suspect.see(workload.name.site, "runs as the account"));
            }
        }
        let when = never_created(context, workload);
        suspects.push(Suspect::new(Severity::Warning, when, workload.name.site, message(workload)));
    }
    for (index, subject) in links.subjects.iter().enumerate() {
        // A subject that parts from its workload has that one cause, whatever else follows.
        let is_astray = links.mismatches.iter().any(|mismatch| mismatch.subject == index);
        let explained = links.disobeys(subject.owner) | is_astray.into();
        let open = context.model.facts.resolved[subject.index] - explained;
        let missing = never_created(context, subject);
        if subject.absences.is_empty() && missing.is_false() {
            continue;
        }
        let used = Cond::any(links.workloads.iter().map(|workload| subject.same(workload)));
        let own = |severity, when| {
            Suspect::new(severity, when & open, subject.name.site, message(subject))
        };
        suspects.push(own(Severity::Warning, missing - used));
        for absence in &subject.absences {
            let account = &absence.account.meta;
            let blame = move |at: &_| culprit(context, subject, account, at);
            for (severity, when) in graded(context, subject, account, absence.when & used) {
                let shared = Suspect::new(severity, when, account.name.site, message(subject));
                suspects.push(
                    shared
                        .blaming("the account", blame)
                        .see(subject.name.site, "binds the account"),
                );
            }
            // A subject that is left over from a component that is off does no harm yet.
            let alone = absence.when - used;
            let [(_, sure), _] = graded(context, subject, account, alone & account.when);
            let error = own(Severity::Error, sure).blaming("binds the account", blame);
            suspects.push(error.see(account.name.site, "the account"));
            suspects.push(own(Severity::Warning, alone).see(account.name.site, "the account"));
        }
    }
    suspects
}

/// Where an absent account is the chart's fault, and where it may be the user's part.
fn graded(
    context: &Context,
    user: &AccountReference,
    account: &Meta,
    when: Cond,
) -> [(Severity, Cond); 2] {
    let away = account.when & away_from_home(context, user.namespace, &account.namespace);
    let sure = when - user.left_to_user(context, |_| true) - away;
    [(Severity::Error, sure), (Severity::Warning, when - sure)]
}

/// The guard that leaves the account out, or the namespace that differs.
fn culprit(
    context: &Context,
    user: &AccountReference,
    account: &Meta,
    at: &Configuration,
) -> Option<Excerpt> {
    let site = if !account.when.holds(at) {
        let guards = context.model.record.guards(account.kind.site.trail);
        let failed = guards.filter(|it| it.kind != GuardKind::Include && !it.when.holds(at));
        failed.last()?.site
    } else if text(&account.name, at) == text(user.name, at) {
        left_behind(context, [&account.namespace, user.namespace], at)?
    } else {
        return None;
    };
    Some(context.place(site, ""))
}

/// Where the name is made from the release's or misnames an account, and yet no template ever creates
/// it; or none does and the user has no way to name another.
fn never_created(context: &Context, reference: &AccountReference) -> Cond {
    let names = reference.name.words.iter();
    let generated = names.filter(|name| name.text.contains(&context.release.settings.release));
    let missing =
        (Cond::any(generated.map(|name| name.when)) & reference.named) - reference.created;
    let accounts = context.model.objects.service_accounts.iter().map(|account| &account.meta);
    let namesakes: Vec<_> =
        accounts.clone().filter(|it| !it.name.equals(reference.name).is_false()).collect();
    if namesakes.is_empty() {
        let missing = missing | misnamed(context, reference);
        return missing & Cond::any(accounts.map(|account| account.when));
    }
    let mut guards = namesakes.iter().flat_map(|account| context.axes(account.when));
    let has_a_say = guards.any(|(_, axis)| mentions(axis, BRINGS_AN_ACCOUNT))
        || !context.links().inputs.supplied(reference.name).is_false();
    if has_a_say { Cond::FALSE } else { missing - reference.absent() }
}

/// Where a name that users cannot give stands beside an account of the chart that ends in it, or that
/// no binding names. Any other may be one that an operator creates.
fn misnamed(context: &Context, reference: &AccountReference) -> Cond {
    let links = context.links();
    if !links.inputs.supplied(reference.name).is_false() {
        return Cond::FALSE;
    }
    let mut found = Vec::new();
    for account in context.model.objects.service_accounts.iter().map(|account| &account.meta) {
        let is_bound = links.subjects.iter().any(|it| !it.name.equals(&account.name).is_false());
        let beside = account.namespace.equals(reference.namespace);
        for name in reference.name.words.iter().filter(|name| !name.is_undecided()) {
            let meant = account
                .name
                .words
                .iter()
                .filter(|own| !is_bound || own.text.ends_with(&*name.text));
            found.push(name.when & beside & Cond::any(meant.map(|own| own.when)));
        }
    }
    Cond::any(found) & reference.named
}

fn message<'a>(reference: &'a AccountReference) -> impl Fn(&Configuration) -> String + 'a {
    move |at| {
        let account = qualified_name(reference.namespace, reference.name, at);
        format!(
            "{} needs ServiceAccount {account}, which is not rendered",
            title(reference.owner, at)
        )
    }
}
