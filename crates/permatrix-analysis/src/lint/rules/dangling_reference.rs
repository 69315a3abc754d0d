use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use permatrix_value::{FileId, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::Severity;
use crate::habits::{brings_its_own, is_misspelling, is_near_name, may_replace_an_object};
use crate::lint::case::{Case, add_words};
use crate::lint::inputs::{Choice, Inputs};
use crate::lint::links::{Labels, Object, Reference};
use crate::lint::observe::{Observation, Sign, Symptom};
use crate::lint::search::Place;

const SCALED: [&str; 4] = ["Deployment", "StatefulSet", "DaemonSet", "Rollout"];
const RENDERED: &str = "rendered here under other values";

type Name = (String, String);

/// What the chart renders and asks for under any of the scenarios.
#[derive(Default)]
pub(in crate::lint) struct Repertoire {
    objects: BTreeMap<Name, BTreeSet<Place>>,
    parts: FxHashMap<(Name, String), BTreeSet<Place>>,
    pods: BTreeMap<Labels, BTreeSet<Place>>,
    referenced: FxHashSet<Name>,
    mentioned: FxHashSet<String>,
    /// The texts among the values, which name what the user brings.
    given: FxHashSet<String>,
    release: String,
    own_files: FxHashSet<FileId>,
}

fn selects(selector: &Labels, pod: &Labels) -> bool {
    selector.iter().all(|it| pod.contains(it))
}

fn objects<'o>(
    files: impl IntoIterator<Item = (usize, &'o Arc<Observation>)>,
) -> impl Iterator<Item = (usize, &'o Object)> {
    files.into_iter().flat_map(|(file, seen)| seen.objects.iter().map(move |it| (file, it)))
}

impl Repertoire {
    pub fn new(inputs: &Inputs, seen: &[(usize, &Arc<Observation>)]) -> Repertoire {
        let mut given = Vec::new();
        add_words(&inputs.subject.values, &mut given);
        let release = inputs.subject.release.settings.release.clone();
        let mut all =
            Repertoire { given: given.into_iter().collect(), release, ..Repertoire::default() };
        for (file, object) in objects(seen.iter().copied()) {
            all.own_files.extend(inputs.subject.flow_of(file).map(|_| object.site.file));
            let name = (object.kind.clone(), object.name.clone());
            for (part, site) in &object.parts {
                all.parts.entry((name.clone(), part.clone())).or_default().insert((file, *site));
            }
            all.objects.entry(name).or_default().insert((file, object.site));
            for labels in object.pod_labels.iter() {
                all.pods.entry(labels.clone()).or_default().insert((file, object.site));
            }
            all.referenced
                .extend(object.references.iter().map(|it| (it.kind.clone(), it.name.clone())));
            all.mentioned.extend(object.mentions.iter().cloned());
        }
        all
    }

    /// Each line that needs something, with the lines that were seen to provide it.
    pub fn needs(&self, seen: &[(usize, &Arc<Observation>)]) -> BTreeMap<Place, BTreeSet<Place>> {
        let mut needs = BTreeMap::<Place, BTreeSet<Place>>::new();
        for (file, object) in objects(seen.iter().copied()) {
            for reference in &object.references {
                let name = (reference.kind.clone(), reference.name.clone());
                self.objects
                    .get(&name)
                    .into_iter()
                    .for_each(|it| needs.entry((file, reference.site)).or_default().extend(it));
                for (part, site) in &reference.parts {
                    let providers = self.parts.get(&(name.clone(), part.clone()));
                    providers
                        .into_iter()
                        .for_each(|it| needs.entry((file, *site)).or_default().extend(it));
                }
            }
            for (name, site) in &object.mounts {
                let volumes = object.volumes.iter().filter(|it| it.0 == *name);
                volumes.for_each(|it| {
                    _ = needs.entry((file, *site)).or_default().insert((file, it.1))
                });
            }
            for (selector, site) in object.selector.iter() {
                for (_, places) in self.pods.iter().filter(|it| selects(selector, it.0)) {
                    needs.entry((file, *site)).or_default().extend(places);
                }
            }
        }
        needs
    }

    /// What is amiss among the objects of one scenario, each with its file.
    pub fn symptoms(&self, files: &[Arc<Observation>]) -> Vec<(usize, Symptom)> {
        let all = Vec::from_iter(objects(files.iter().enumerate()));
        let here = Vec::from_iter(all.iter().map(|it| it.1));
        let mut found = Vec::new();
        for (file, object) in all {
            let lacks = object.references.iter().flat_map(|it| self.lacks(object, it, &here));
            found.extend(lacks.chain(self.selection(object, &here)).map(|it| (file, it)));
        }
        found
    }

    fn lacks(&self, from: &Object, wanted: &Reference, here: &[&Object]) -> Vec<Symptom> {
        let Reference { kind, name, .. } = wanted;
        let named = Vec::from_iter(here.iter().filter(|it| it.name == *name && it.kind == *kind));
        let key = || (kind.clone(), name.clone());
        let start = || format!("the {} names {kind} {name}", from.kind);
        let say = |site, cause: &str, message, related, is_certain: bool| Symptom {
            sign: Sign::Dangling {
                name: name.clone(),
                is_certain: is_certain && !wanted.is_lenient,
            },
            cause: format!("{kind} {cause}"),
            site,
            message,
            related,
        };
        if let Some(other) =
            named.first().filter(|_| named.iter().all(|it| it.namespace != wanted.namespace))
        {
            let message = format!(
                "{} in namespace {}, but it is in {}",
                start(),
                wanted.namespace,
                other.namespace
            );
            return vec![say(
                wanted.site,
                "namespace",
                message,
                vec![(other.site, "rendered here")],
                self.own_files.contains(&other.site.file) && wanted.namespace == from.namespace,
            )];
        }
        if let Some(target) = named.first() {
            let what = if kind == "Service" { "port" } else { "key" };
            let lacking = wanted
                .parts
                .iter()
                .filter(|part| named.iter().all(|it| it.parts.iter().all(|it| it.0 != part.0)));
            // A program fills what is rendered without any data.
            let symptoms = lacking
                .filter(|it| {
                    !target.parts.is_empty() || self.parts.contains_key(&(key(), it.0.clone()))
                })
                .map(|(part, site)| {
                    let elsewhere =
                        self.parts.get(&(key(), part.clone())).and_then(BTreeSet::first);
                    let related =
                        elsewhere.map_or((target.site, "rendered here"), |it| (it.1, RENDERED));
                    let message = format!("{}, which has no {what} {part}", start());
                    Symptom {
                        sign: Sign::Dangling { name: part.clone(), is_certain: true },
                        ..say(*site, what, message, vec![related], true)
                    }
                });
            return symptoms.collect();
        }
        let is_data = kind == "Secret" || kind == "ConfigMap";
        let is_made_later = is_data && here.iter().any(|it| it.may_create(name));
        if is_made_later || self.given.contains(name) || name == "default" {
            return Vec::new();
        }
        let other_kind = here.iter().find(|it| {
            it.name == *name && SCALED.contains(&&*it.kind) && SCALED.contains(&&**kind)
        });
        if let Some(other) = other_kind {
            let message = format!("{}, but that is a {}", start(), other.kind);
            return vec![say(
                wanted.site,
                "",
                message,
                vec![(other.site, "rendered here")],
                other.kind != "DaemonSet",
            )];
        }
        let near = here.iter().filter(|it| it.kind == *kind && is_near_name(&it.name, name));
        let is_spare = |name: &str| {
            !is_data
                || !self.referenced.contains(&(kind.clone(), name.to_owned()))
                    && !self.mentioned.contains(name)
        };
        let (message, related, is_certain) = match self
            .objects
            .get(&key())
            .and_then(BTreeSet::first)
        {
            Some(place) => (
                "which the chart does not render under these values".to_owned(),
                (place.1, RENDERED),
                // A Secret may be the user's to bring, and an object without its component only idles.
                from.pod_labels.is_some() && kind != "Secret",
            ),
            None if !name.contains(&self.release)
                && !near.clone().any(|it| is_misspelling(&it.name, name))
                || self.mentioned.contains(name) && is_data =>
            {
                return Vec::new();
            }
            None => {
                let anywhere =
                    self.objects.iter().filter(|it| it.0.0 == *kind && is_near_name(&it.0.1, name));
                let anywhere = anywhere.filter_map(|it| Some((&it.0.1, it.1.first()?.1, false)));
                let twins = near
                    .map(|it| (&it.name, it.site, true))
                    .chain(anywhere)
                    .filter(|it| is_spare(it.0));
                let Some((twin, site, is_here)) =
                    twins.min_by_key(|it| (!it.2, it.0.len().abs_diff(name.len())))
                else {
                    return Vec::new();
                };
                (
                    format!("which the chart never renders; did you mean {twin}?"),
                    (site, "rendered here"),
                    is_here,
                )
            }
        };
        vec![say(wanted.site, "", format!("{}, {message}", start()), vec![related], is_certain)]
    }

    fn selection(&self, service: &Object, here: &[&Object]) -> Vec<Symptom> {
        let Some((selector, site)) = &service.selector else { return Vec::new() };
        let pods = || {
            here.iter()
                .filter(|it| it.namespace == service.namespace)
                .filter_map(|it| Some((*it, it.pod_labels.as_ref()?)))
        };
        let selected = Vec::from_iter(pods().filter(|it| selects(selector, it.1)).map(|it| it.0));
        let say = |site: Site, name: String, message: String, related| Symptom {
            sign: Sign::Dangling { name, is_certain: false },
            cause: "pods".into(),
            site,
            message: format!("Service {} {message}", service.name),
            related: vec![related],
        };
        if let Some(first) = selected.first() {
            let lacking = service
                .target_ports
                .iter()
                .filter(|port| selected.iter().all(|it| it.parts.iter().all(|it| it.0 != port.0)));
            let symptoms = lacking.map(|(port, site)| {
                say(
                    *site,
                    port.clone(),
                    format!("sends to the port {port}, which its pods do not have"),
                    (first.site, "the pods"),
                )
            });
            return symptoms.collect();
        }
        if let Some(place) =
            self.pods.iter().find(|it| selects(selector, it.0)).and_then(|it| it.1.first())
        {
            let labels = Vec::from_iter(selector.iter().map(|it| &*it.1)).join(" ");
            return vec![say(
                *site,
                labels,
                "selects no pod under these values".into(),
                (place.1, RENDERED),
            )];
        }
        // An operator or a StatefulSet may add the label that is missing.
        let nearly = pods()
            .filter(|_| {
                here.iter().all(|it| {
                    !it.is_custom || it.kind.ends_with("Monitor") || it.kind.ends_with("Rule")
                })
            })
            .find_map(|(pod, labels)| {
                let mut lacking = selector.iter().filter(|it| !labels.contains(it));
                let only = lacking.next().filter(|_| lacking.next().is_none())?;
                let has_key = labels.iter().any(|it| it.0 == only.0);
                (has_key || selector.len() > 1 && pod.kind != "StatefulSet").then_some((pod, only))
            });
        let symptom = nearly.map(|(pod, (key, value))| {
            let message = format!("selects no pod: none has {key}: {value}");
            say(*site, value.clone(), message, (pod.site, "has its other labels"))
        });
        symptom.into_iter().collect()
    }
}

pub(in crate::lint) fn judge(case: &Case, inputs: &Inputs) -> Option<Severity> {
    let Sign::Dangling { name, is_certain } = &case.symptom.sign else { return None };
    let turned_off = inputs.turned_off(&case.scenario);
    let mut changed = inputs.chosen(&case.scenario).filter(|it| it.0.0 < inputs.defaults.len());
    // A name for the whole release is in every name, and brings no object.
    let own = Case {
        scenario: case
            .scenario
            .iter()
            .filter(|it| !inputs.renames_all(*it.0))
            .map(|it| (*it.0, *it.1))
            .collect(),
        ..case.clone()
    };
    let is_brought =
        own.words(inputs).iter().any(|it| name.contains(it) && (it.len() > 4 || it == name));
    if is_brought || case.has_odd_choice(inputs) || turned_off.iter().any(brings_its_own) {
        return None;
    }
    let is_elsewhere = |path| {
        inputs.subject.sections.iter().any(|it| inputs.subject.named_part(path).keys()[0] == *it)
    };
    let replaces = changed.any(|(path, choice)| {
        is_elsewhere(path)
            || may_replace_an_object(&inputs.subject.named_part(path), *choice == Choice::Filled)
    });
    let is_error = *is_certain
        && turned_off.is_empty()
        && !replaces
        && case.filled(inputs).iter().all(|it| inputs.defaults[it.0].is_string())
        && !case.changes_items(inputs)
        && !case.is_far_fetched(inputs);
    Some(if is_error { Severity::Error } else { Severity::Warning })
}
