use permatrix_cond::Cond;
use permatrix_objects::Word;
use permatrix_rbac::Catalogue;

use super::Rule;
use super::cluster_version::unless_newer;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;
use crate::check::vocabulary::{BORROWED_VERBS, ORDINARY_VERBS, is_slip, is_verb};

pub(super) const RULE: Rule = Rule {
    id: "unknown-verb",
    summary: "A rule has a verb that Kubernetes never asks about",
    explanation: "Any word is accepted as a verb, and a misspelt or capitalised one allows nothing. It \
        is an error if the rule is about Kubernetes' own resources and lacks the verb that was \
        meant. Other groups may have verbs of their own, so only likely slips are reported there.",
    fix: "Use get, list, watch, create, update, patch, delete or deletecollection.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    for rule in context.model.objects.roles.iter().flat_map(|role| &role.policy.rules) {
        for verb in rule.verbs.words.iter().filter(|verb| is_unknown(context, verb)) {
            let typed = verb.text.to_lowercase();
            let slip = ORDINARY_VERBS
                .into_iter()
                .find(|it| *it == typed || typed.len() > 3 && is_slip(&typed, it));
            let borrowed =
                BORROWED_VERBS.iter().find(|(word, _)| *word == typed).map(|(_, verb)| *verb);
            let groups = rule.api_groups.words.iter();
            let foreign = groups.filter(|group| !Catalogue::kubernetes().has_group(&group.text));
            // On a URL the verb is an HTTP method.
            let when = verb.when & rule.resources.present();
            let judged = when - Cond::any(foreign.map(|group| group.when));
            let Some(meant) = borrowed.or(slip) else {
                let message = format!("there is no verb {:?}", verb.text);
                let suspect = Suspect::saying(Severity::Warning, judged, verb.site, message);
                let word = format!("the verb {}", verb.text);
                suspects.push(unless_newer(context, &[], &word, suspect));
                continue;
            };
            let message = format!("there is no verb {:?}; did you mean {meant}?", verb.text);
            let certain = judged - rule.verbs.has(meant) - rule.verbs.has("*");
            let likely = if borrowed.is_none() { when } else { judged };
            for (severity, when) in [(Severity::Error, certain), (Severity::Warning, likely)] {
                suspects.push(Suspect::saying(severity, when, verb.site, message.clone()));
            }
        }
    }
    suspects
}

fn is_unknown(context: &Context, verb: &Word) -> bool {
    !is_verb(&verb.text) && !verb.is_undecided() && !context.links().inputs.is_made_up(verb)
}
