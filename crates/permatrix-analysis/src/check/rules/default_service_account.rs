use std::collections::BTreeMap;

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, qualified_name, title};
use crate::habits::{ABOUT_ANY_ACCOUNT, mentions};

pub(super) const RULE: Rule = Rule {
    id: "default-service-account",
    summary: "Permissions land on a namespace's default account",
    explanation: "Every pod of that namespace that names no account gets them too. It mostly happens \
        when serviceAccount.create is false and no name is given. That is what helm create writes, so \
        it is only a note where the user has turned the switch off and could give a name.",
    fix: "Require a name when the chart does not create the account.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let links = context.links();
    let defaults = links.subjects.iter().filter_map(|subject| {
        let when = (subject.when - subject.named) - links.disobeys(subject.owner);
        Some((subject, when, context.space.simplest(when)?))
    });
    let mut defaults: Vec<_> = defaults.collect();
    defaults.sort_by_key(|(.., simplest)| simplest.len());
    let (mut suspects, mut first_of_cause) = (Vec::new(), BTreeMap::new());
    for (subject, when, mut cause) in defaults {
        // The bindings that one value sends to the default account are one finding.
        cause.retain(|it, _| {
            context.space.axis(*it).is_some_and(|axis| mentions(axis, ABOUT_ANY_ACCOUNT))
        });
        let site = *first_of_cause.entry(cause).or_insert(subject.name.site);
        let message = |at: &_| {
            let account = qualified_name(subject.namespace, subject.name, at);
            format!("{} binds ServiceAccount {account}", title(subject.owner, at))
        };
        let chosen = subject.left_to_user(context, |off| off > 0);
        for (severity, when) in [(Severity::Warning, when - chosen), (Severity::Note, when)] {
            let suspect = Suspect::new(severity, when, site, message);
            suspects.push(suspect.see(subject.name.site, "also here"));
        }
    }
    suspects
}
