//! Which versions of Kubernetes serve a kind under which API.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::model::Resource;
use super::types::{MINOR, MODEL, NEWEST_MINOR};

/// Each API and the versions that serve it.
type Apis = Vec<(&'static str, Range<u32>)>;

/// By kind.
static HISTORY: LazyLock<FxHashMap<&str, Apis>> = LazyLock::new(|| {
    let mut history = FxHashMap::<_, Vec<_>>::default();
    for line in include_str!("../../data/history.txt").lines() {
        let mut words = line.split(' ');
        let (Some(api), Some((first, gone))) =
            (words.next(), words.next().and_then(|it| it.split_once("..")))
        else {
            continue;
        };
        let minors = first.parse().unwrap_or(0)..gone.parse().unwrap_or(u32::MAX);
        words.for_each(|kind| history.entry(kind).or_default().push((api, minors.clone())));
    }
    history
});

pub enum Service {
    Served(&'static Resource),
    /// With a clause about `apiVersion`.
    Unserved(String),
}

/// None if there is nothing to judge such an object by.
pub fn service(api_version: &str, kind: &str, minor: u32) -> Option<Service> {
    let resources = MODEL.resources.get(kind).map_or(&[][..], Vec::as_slice);
    let resource = resources.iter().find(|resource| resource.api_version == api_version);
    let problem = match minors(api_version, kind).or(resource.map(|it| it.first_minor..u32::MAX)) {
        Some(minors) if minors.contains(&minor) => return resource.map(Service::Served),
        Some(minors) if minor < minors.start => format!("only from Kubernetes 1.{}", minors.start),
        Some(minors) => format!("only before Kubernetes 1.{}", minors.end),
        None if is_surely_unserved(api_version, kind, minor) => {
            format!("in no cluster of Kubernetes 1.{minor}")
        }
        None => return None,
    };
    let is_served = |it: &&Resource| {
        is_stable(it.api_version)
            && minors(it.api_version, kind).unwrap_or(it.first_minor..u32::MAX).contains(&minor)
    };
    let advice = resources.iter().rfind(is_served).map(|it| format!("; use {}", it.api_version));
    Some(Service::Unserved(format!(
        "{api_version} has {kind} {problem}{}",
        advice.unwrap_or_default()
    )))
}

fn minors(api_version: &str, kind: &str) -> Option<Range<u32>> {
    HISTORY.get(kind)?.iter().find(|(api, _)| *api == api_version).map(|(_, minors)| minors.clone())
}

/// A built-in kind under a built-in group, in a combination that is on no list.
fn is_surely_unserved(api_version: &str, kind: &str, minor: u32) -> bool {
    // The lists lack some alpha and beta APIs of older versions.
    let is_listed = minor <= NEWEST_MINOR && (minor >= MINOR || is_stable(api_version));
    let is_built_in = |api: &str| group(api) == group(api_version);
    is_listed
        && !api_version.is_empty()
        && (MODEL.resources.contains_key(kind) || HISTORY.contains_key(kind))
        && (group(api_version) == "extensions"
            || MODEL.resources.values().flatten().any(|resource| is_built_in(resource.api_version)))
}

fn group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

fn is_stable(api_version: &str) -> bool {
    !api_version.contains("alpha") && !api_version.contains("beta")
}
