//! What the cluster's version means for the words of a rule.

use std::collections::BTreeSet;

use permatrix_cond::Cond;
use permatrix_explore::Input;
use permatrix_rbac::{Catalogue, qualified};

use crate::check::api_history::{is_past_catalogue, minor};
use crate::check::context::Context;
use crate::check::suspect::Suspect;
use crate::check::vocabulary::lacks;

/// The suspect, except where a later Kubernetes could bring its word to one of these groups. A word that is
/// only written for such clusters is kept for the [`notes`].
pub(super) fn unless_newer<'a>(
    context: &Context,
    groups: &[&str],
    word: &str,
    suspect: Suspect<'a>,
) -> Suspect<'a> {
    let when = suspect.when - past_catalogue(context, groups);
    if when != suspect.when && (when - context.model.facts_scope().fails).is_false() {
        context.unjudged.borrow_mut().insert(word.to_owned());
    }
    Suspect { when, ..suspect }
}

/// Where the cluster is newer than the catalogue, or says that it has more of one of these groups.
fn past_catalogue(context: &Context, groups: &[&str]) -> Cond {
    let mut by_version = Cond::from(is_past_catalogue(context.release.settings.cluster_version()));
    let mut by_api = Cond::FALSE;
    for (dimension, axis) in context.space.axes() {
        match &axis.input {
            Input::KubeVersion => {
                let versions = axis.choices.iter().map(|it| it.value.as_str()).enumerate();
                let newer = versions.filter(|(_, version)| version.is_some_and(is_past_catalogue));
                by_version = Cond::any(newer.map(|(index, _)| dimension.is(index)));
            }
            Input::ApiVersion(api)
                if api.split_once('/').is_some_and(|(group, _)| groups.contains(&group)) =>
            {
                by_api |= dimension.is(1);
            }
            _ => {}
        }
    }
    by_version | by_api
}

/// What the catalogue is too old to judge, and what the version that the user names does not have.
pub(super) fn notes(context: &Context) -> Vec<String> {
    let listed =
        |words: BTreeSet<String>| (!words.is_empty()).then(|| Vec::from_iter(words).join(", "));
    let unjudged = listed(context.unjudged.take()).map(|words| {
        let newest = Catalogue::NEWEST_MINOR;
        format!("Not judged, since permatrix knows Kubernetes only up to 1.{newest}: {words}.")
    });
    let absent =
        context.release.settings.kube_version.as_deref().and_then(minor).and_then(|minor| {
            let words = listed(absent_from(context, minor))?;
            Some(format!(
                "Rules allow nothing on what Kubernetes 1.{minor} does not have: {words}."
            ))
        });
    unjudged.into_iter().chain(absent).collect()
}

fn absent_from(context: &Context, minor: u32) -> BTreeSet<String> {
    let catalogue = Catalogue::kubernetes();
    let mut absent = BTreeSet::new();
    for rule in context.model.objects.roles.iter().flat_map(|role| &role.policy.rules) {
        for resource in &rule.resources.words {
            let groups =
                rule.api_groups.words.iter().filter(|it| it.when.intersects(resource.when));
            let known = groups
                .filter(|it| !lacks(catalogue, &it.text, &resource.text))
                .map(|it| (&it.text, catalogue.minors(&it.text, &resource.text)));
            // Listing the old group beside the new one is how a rule serves all versions.
            if known.clone().any(|(_, minors)| minors.contains(&minor)) {
                continue;
            }
            absent.extend(known.map(|(group, minors)| {
                let name = qualified(group, &resource.text);
                match minor < minors.start {
                    true => format!("{name} (added in 1.{})", minors.start),
                    false => format!("{name} (removed in 1.{})", minors.end),
                }
            }));
        }
    }
    absent
}
