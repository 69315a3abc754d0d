use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_rbac::TokenMount;
use permatrix_value::Site;

use super::Rule;
use crate::check::context::Context;
use crate::check::context::links::AccountReference;
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, qualified_name, text, title};
use crate::habits::{ABOUT_TOKENS, CREATES_AN_ACCOUNT, declines_rbac, mentions};
use crate::permissions::holders::union;

pub(super) const RULE: Rule = Rule {
    id: "token-not-mounted",
    summary: "An account has permissions, and none of its pods gets a token",
    explanation: "With automountServiceAccountToken false and no projected token, a pod cannot use what \
        its account is allowed. Either the program fails, or the role is not needed. A token that the user \
        turns off is no finding. It is a note where the user has to turn on the RBAC objects as well, and \
        where the chart has a Secret that holds a token.",
    fix: "Mount the token under the same values that grant the permissions, or drop them.",
};

const TOKEN_SECRET: &str = "kubernetes.io/service-account-token";

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let workloads = &context.links().workloads;
    let lacking = Vec::from_iter(workloads.iter().map(|it| withheld(context, it)));
    let (mut suspects, mut first_of_account) = (Vec::new(), BTreeMap::new());
    for (workload, withheld) in workloads.iter().zip(&lacking).filter(|it| !it.1.is_empty()) {
        let users = workloads.iter().zip(&lacking);
        let used = Cond::any(
            users.map(|(other, its)| workload.same(other) - Cond::any(its.iter().map(|it| it.0))),
        );
        let is_secret = context
            .model
            .sources
            .iter()
            .any(|it| it.text.text().contains(TOKEN_SECRET) && !it.path.contains("crd"));
        let idle = (context.as_shipped(granted(context, workload)) & workload.created) - used;
        // A workload whose own account is turned off borrows one, and was not meant to use its permissions.
        let switches = context.axes(idle).filter(|(_, axis)| {
            mentions(axis, ABOUT_TOKENS)
                || (mentions(axis, CREATES_AN_ACCOUNT) && axis.choices[0].value == true)
        });
        let idle = idle & idle.at_baseline(&Vec::from_iter(switches.map(|it| it.0)));
        let opt_in =
            context.axes(idle).filter(|(_, axis)| declines_rbac(axis, &axis.choices[0].value));
        let unasked =
            idle & idle.at_baseline(&Vec::from_iter(opt_in.map(|it| it.0))) & (!is_secret).into();
        let Some(usual) = context.space.simplest(idle) else { continue };
        for &(when, own) in withheld.iter().filter(|it| it.0.intersects(idle)) {
            // The workloads of one account are one finding.
            let site = *first_of_account.entry(text(workload.name, &usual)).or_insert(own);
            for (severity, idle) in [(Severity::Warning, unasked), (Severity::Note, idle)] {
                let message = move |at: &_| {
                    let account = qualified_name(workload.namespace, workload.name, at);
                    format!(
                        "ServiceAccount {account} has permissions, but {} mounts no token",
                        title(workload.owner, at)
                    )
                };
                let suspect =
                    Suspect::new(severity, idle & when, site, message).see(own, "no token either");
                // Such a choice gives the workload another's account.
                suspects.push(
                    Suspect { shuns: |it| it.is_fragment || it.is_example, ..suspect }
                        .see(workload.name.site, "runs as the account"),
                );
            }
        }
    }
    suspects
}

/// Where the workload's pods get no token, with the line that says so.
fn withheld(context: &Context, workload: &AccountReference) -> Vec<(Cond, Site)> {
    let objects = &context.model.objects;
    let TokenMount { given, withheld, site } = objects.workloads[workload.index].token;
    let mut places = vec![(withheld - given, site)];
    for account in objects.service_accounts.iter().filter(|it| !it.token.withheld.is_false()) {
        let is_own = workload.name.equals(&account.meta.name)
            & workload.namespace.equals(&account.meta.namespace);
        places.push(((is_own & account.token.withheld) - given - withheld, account.token.site));
    }
    places.retain(|(when, _)| !when.is_false());
    places
}

/// Where the account is allowed something that takes a token. Admission asks about `use` without one.
fn granted(context: &Context, workload: &AccountReference) -> Cond {
    let held = context.holders.held(&context.holders.workloads()[workload.index]);
    let own = held
        .iter()
        .filter(|it| it.permission.subject == *it.identity && &*it.permission.verb != "use");
    union(own.map(|it| it.when()))
}
