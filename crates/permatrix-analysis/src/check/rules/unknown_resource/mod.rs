mod crossed;

use permatrix_cond::Cond;
use permatrix_objects::Word;
use permatrix_rbac::{Availability, Catalogue, Policy, Resource, did_you_mean, qualified};

use super::Rule;
use super::cluster_version::unless_newer;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;
use crate::check::vocabulary::{is_identity, is_slip, lacks};

pub(super) const RULE: Rule = Rule {
    id: "unknown-resource",
    summary: "A rule names a resource or an API group that does not exist",
    explanation: "Kubernetes accepts any word here, and a wrong group, a version in the group, a \
        singular or a misspelling silently allows nothing. The groups of Kubernetes, past and \
        present, and those of the chart's own CRDs are judged; others are not. It is a warning \
        where it is unclear what was meant, or where the role has that too. A rule with several \
        groups and several resources names every pair of them. Nobody but a cluster-admin holds a pair that \
        does not exist, so that is a warning where it alone keeps a namespace's admin from installing the \
        chart, and otherwise a note.",
    fix: "Use the plural and the group that `kubectl api-resources` shows.",
};

/// What a rule probably should have said, and whether that is beyond doubt.
struct Meant {
    group: String,
    resource: String,
    is_certain: bool,
    /// What was typed is another spelling of it, which no later Kubernetes will give a meaning.
    is_respelling: bool,
}

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = crossed::pairs(context);
    let is_written = |word: &&Word| {
        !word.is_undecided()
            && !context.links().inputs.is_made_up(word)
            && !word.text.contains(&format!("/{}-", context.release.settings.release))
    };
    for policy in context.model.objects.roles.iter().map(|role| &role.policy) {
        for rule in &policy.rules {
            for group in rule.api_groups.words.iter().filter(is_written) {
                suspects.extend(judge_group(context.catalogue(), rule, group));
            }
            for resource in rule.resources.words.iter().filter(is_written) {
                judge_resource(context, policy, rule, resource, &mut suspects);
            }
        }
    }
    suspects
}

fn judge_group<'a>(
    catalogue: &Catalogue,
    rule: &permatrix_rbac::RoleRule,
    group: &Word,
) -> Option<Suspect<'a>> {
    let typed = &*group.text;
    // Kubernetes' subprojects have groups such as scheduling.x-k8s.io, with resources of the same names.
    if typed == "*" || catalogue.has_group(typed) || typed.ends_with(".x-k8s.io") {
        return None;
    }
    let bare = match typed.split('/').next().unwrap_or_default() {
        "v1" | "core" => "",
        bare => bare,
    };
    let plurals = rule.resources.words.iter().filter_map(|word| word.text.split('/').next());
    let homes: Vec<&str> =
        plurals.flat_map(|it| catalogue.spelled(it)).map(|it| &*it.group).collect();
    // Only a group without a dot cannot be someone else's.
    let is_certain = bare != typed || !typed.contains('.');
    let short_for = || homes.iter().copied().find(|home| home.starts_with(&format!("{typed}.")));
    let meant = match bare != typed {
        true => bare,
        false if is_certain => short_for()
            .or_else(|| did_you_mean(typed, homes.iter().copied()))
            .or(homes.first().copied())?,
        false => short_for().or_else(|| homes.iter().copied().find(|home| is_slip(typed, home)))?,
    };
    let is_harmless = rule.api_groups.has(meant).intersects(group.when);
    let severity = if is_certain && !is_harmless { Severity::Error } else { Severity::Warning };
    let message = format!("there is no API group {typed:?}; did you mean {meant:?}?");
    Some(Suspect::saying(severity, group.when, group.site, message))
}

fn judge_resource(
    context: &Context,
    policy: &Policy,
    rule: &permatrix_rbac::RoleRule,
    resource: &Word,
    suspects: &mut Vec<Suspect>,
) {
    let (catalogue, typed) = (context.catalogue(), &*resource.text);
    // A rule is a cross product, so one group that has the resource is enough.
    let (lacking, others): (Vec<&Word>, Vec<&Word>) =
        rule.api_groups.words.iter().partition(|group| {
            lacks(catalogue, &group.text, typed)
                && !rule.verbs.words.iter().any(|verb| is_identity(&verb.text, &group.text, typed))
        });
    let Some(group) = lacking.first() else { return };
    let any = |groups: &[&Word]| Cond::any(groups.iter().map(|group| group.when));
    let when = (resource.when & any(&lacking)) - any(&others);
    if when.is_false() {
        return;
    }
    let groups: Vec<&str> = lacking.iter().map(|group| &*group.text).collect();
    let shown = qualified(&group.text, typed);
    // Another chart may define more resources in a group of this one's.
    let is_closed = groups.iter().all(|group| Catalogue::kubernetes().has_group(group));
    let Some(meant) = meant(catalogue, &groups, typed) else {
        let cause = format!("there is no resource {shown}");
        let message = format!("{cause} up to Kubernetes 1.{}", Catalogue::NEWEST_MINOR);
        let suspect =
            Suspect::saying(Severity::Warning, when & is_closed.into(), resource.site, message);
        return suspects.push(unless_newer(context, &groups, &shown, suspect.because(cause)));
    };
    let has_meant = |it: &permatrix_rbac::RoleRule| {
        it.api_groups.has(&meant.group) & it.resources.has(&meant.resource)
    };
    let harmless = Cond::any(policy.rules.iter().map(has_meant));
    let message = format!(
        "there is no resource {shown}; did you mean {}?",
        match &*meant.group {
            "" if !group.text.is_empty() => format!("{} in the core group", meant.resource),
            group => qualified(group, &meant.resource),
        }
    );
    let certain = (when & meant.is_certain.into()) - harmless;
    for (severity, when) in [(Severity::Error, certain), (Severity::Warning, when)] {
        let suspect = Suspect::saying(severity, when, resource.site, message.clone());
        match is_closed && !meant.is_respelling {
            true => suspects.push(unless_newer(context, &groups, &shown, suspect)),
            false => suspects.push(suspect),
        }
    }
}

fn meant(catalogue: &Catalogue, groups: &[&str], typed: &str) -> Option<Meant> {
    let (plural, part) = typed.split_once('/').map_or((typed, None), |(it, part)| (it, Some(part)));
    let suggest = |known: &Resource, part: Option<&str>, is_certain| Meant {
        group: known.group.clone(),
        resource: [&*known.plural].into_iter().chain(part).collect::<Vec<_>>().join("/"),
        is_certain,
        is_respelling: is_certain && groups.contains(&&*known.group),
    };
    if let Some((known, part)) = groups.iter().find_map(|it| catalogue.get(it, plural)).zip(part) {
        let parts = || known.subresources.keys().map(String::as_str);
        // `pods/*` is no wildcard.
        let meant = if part == "*" { parts().next() } else { did_you_mean(part, parts()) }?;
        let meant = suggest(known, Some(meant), is_slip(part, meant));
        return Some(Meant { is_respelling: meant.is_certain || part == "*", ..meant });
    }
    let is_closed = groups.iter().all(|group| Catalogue::kubernetes().has_group(group));
    let last_word = plural.rsplit('.').next().unwrap_or(plural);
    let first_word = plural.split('.').next().unwrap_or(plural);
    let spelled: Vec<&Resource> =
        [plural, last_word, first_word].iter().flat_map(|it| catalogue.spelled(it)).collect();
    let is_listed = |known: &&&Resource| groups.contains(&&*known.group);
    if let Some(known) = spelled.iter().find(is_listed) {
        return Some(suggest(known, part, true));
    }
    // Other groups have virtual resources of their own, such as signers, and had recent names first.
    let is_likely = |known: &&&Resource| match catalogue.minors(&known.group, &known.plural).start {
        first if is_closed => first <= Catalogue::NEWEST_MINOR,
        first => first == 0 && known.availability != Availability::Virtual,
    };
    if let Some(known) = spelled.iter().find(is_likely) {
        return Some(suggest(known, part, is_closed));
    }
    let closest = groups.iter().find_map(|group| catalogue.closest(plural, Some(group)))?;
    let is_close = is_slip(&plural.to_lowercase(), &closest.plural);
    (is_close || is_closed).then(|| suggest(closest, part, is_close && is_closed))
}
