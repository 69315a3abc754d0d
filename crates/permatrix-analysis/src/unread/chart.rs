//! The releases that a chart prints, as one for an "app of apps" does.

use std::collections::BTreeMap;

use memchr::{memchr_iter, memmem};
use permatrix_chart::{Chart, Engine, Release, Source, UserValues, manifests};
use permatrix_explore::{Location, render};
use permatrix_value::{Str, Value};
use serde_json::Value as Json;

use super::kinds::RELEASES;
use super::references::{References, is_input};
use super::{INSTALLS, Unread, Weight, digest, kinds};
use crate::habits::holds_other_values;

/// Text that names the kind of a release.
pub(super) struct Mention {
    line: u32,
    kind: String,
    /// It is a document's own kind, and no other API group is likely to have it.
    is_plain: bool,
}

/// These kinds need no API group to be known.
const DISTINCT_KINDS: [&str; 4] = ["HelmRelease", "Kustomization", "Application", "ApplicationSet"];

/// A quick test that spares most charts the render.
pub(crate) fn may_print_releases<'v>(
    chart: &Chart,
    values: impl IntoIterator<Item = &'v UserValues>,
) -> bool {
    let mentions_any = |text: &[u8]| mentions(text).next().is_some();
    let in_chart = |chart: &&Chart| {
        sources(chart).map(|(_, text)| text).chain([&chart.values_text]).any(|it| mentions_any(it))
    };
    let passed = |values: &UserValues| Value::from(values.to_map()).to_json().to_string();
    chart.with_subcharts().iter().any(in_chart)
        || values.into_iter().any(|it| mentions_any(passed(it).as_bytes()))
}

/// One for each file and kind.
pub(crate) fn of_chart(chart: &Chart, release: &Release<'_>) -> Vec<Unread> {
    let new = |location: Location, kind: &str| {
        // Its name may hold a value that the user passed.
        let unread =
            Unread::new(location, format!("the {kind} of this file"), INSTALLS, String::new());
        let inputs = values_files(chart).map(|(name, text)| (name.clone(), text.to_string()));
        Unread { weight: Weight::Possible, ..unread.with_inputs(inputs) }
    };
    let mut found = BTreeMap::new();
    for inner in chart.with_subcharts() {
        let folder = inner.location.strip_prefix(&chart.location).unwrap_or_default();
        for (name, text) in sources(inner) {
            let file = format!("{folder}/{name}").trim_start_matches('/').to_owned();
            for Mention { line, kind, .. } in mentions(text).filter(|it| it.is_plain) {
                let mut unread = new(Location { file: file.clone(), line }, &kind);
                if !name.starts_with("templates/") {
                    unread.digest = digest([text.as_bytes()]);
                }
                if name.starts_with("crds/") {
                    unread.weight = Weight::Present;
                }
                found.entry((file.clone(), kind)).or_insert(unread);
            }
        }
    }
    let printed = printed(chart, release);
    let references = References::new(printed.iter().map(|(at, object)| (&*at.file, object)));
    for (location, object) in &printed {
        let Some(kind) = kinds::release_kind(object) else { continue };
        let key = (location.file.clone(), kind);
        let known = found.remove(&key).unwrap_or_else(|| new(location.clone(), &key.1));
        let digest = digest([&known.digest, &kinds::essence(object)]);
        let unread = Unread { weight: Weight::Present, digest, ..known };
        found.insert(key, unread.with_inputs(references.of(object)));
    }
    found.into_values().collect()
}

/// The files whose text can end up in the cluster.
fn sources(chart: &Chart) -> impl Iterator<Item = &(String, Str)> {
    let reads_files = chart.templates.iter().any(|(_, it)| memmem::find(it, b".Files").is_some());
    let files = chart.files.iter().filter(move |(name, _)| {
        name.starts_with("crds/") || reads_files && Source::is_wanted_path(name)
    });
    chart.templates.iter().filter(|(name, _)| !name.ends_with("NOTES.txt")).chain(files)
}

/// What these do to a release is not covered by varying the values.
fn values_files(chart: &Chart) -> impl Iterator<Item = &(String, Str)> {
    chart
        .files
        .iter()
        .filter(|(name, _)| holds_other_values(name) && Source::is_manifest_path(name))
}

/// The releases and their possible inputs. Values with which the chart does not render print none.
fn printed(chart: &Chart, release: &Release<'_>) -> Vec<(Location, Json)> {
    let helm = release.settings.helm;
    let (engine, mut found) = (Engine::new(chart, helm), Vec::new());
    let Ok((rendered, _)) = render(&engine, release) else { return found };
    _ = manifests::each_file(&rendered.files, |file| {
        manifests::read(file, helm, |document| {
            let site = document.get("kind").first().map_or(document.site, |(_, it)| it.site);
            let file = &rendered.sources.get(site.file).path;
            let objects = kinds::listed(document.to_value().to_json()).into_iter();
            let wanted = objects.filter(|it| kinds::release_kind(it).is_some() || is_input(it));
            found.extend(wanted.map(|it| (Location { file: file.clone(), line: site.line }, it)));
        })
    });
    found
}

/// Reads text that need not be YAML.
pub(super) fn mentions(text: &[u8]) -> impl Iterator<Item = Mention> {
    let has = |part: &str| memmem::find(text, part.as_bytes()).is_some();
    memmem::find_iter(text, "kind").filter_map(move |at| {
        let rest = &text[at + "kind".len()..];
        let rest = &rest[rest.iter().position(|it| !b"\\\"': ".contains(it))?..];
        let word = str::from_utf8(rest.split(|it| !it.is_ascii_alphabetic()).next()?).ok()?;
        let mut fitting = RELEASES.iter().filter(|(_, kinds, _)| kinds.contains(&word));
        let named = fitting.clone().find(|(group, ..)| has(&format!("{group}/v")));
        let (.., tool) = named.or_else(|| fitting.next().filter(|_| has("apiVersion: {{")))?;
        Some(Mention {
            line: memchr_iter(b'\n', &text[..at]).count() as u32 + 1,
            kind: format!("{tool} {word}"),
            is_plain: (named.is_some() || DISTINCT_KINDS.contains(&word))
                && (at == 0 || text[at - 1] == b'\n'),
        })
    })
}
