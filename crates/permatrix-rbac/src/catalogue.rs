//! The resources that Kubernetes knows. `make catalogue` regenerates data/resources.txt.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use crate::permission::qualified;

/// What every stored resource supports.
const STORAGE_VERBS: [&str; 8] =
    ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"];

static KUBERNETES: LazyLock<Catalogue> = LazyLock::new(|| {
    let mut catalogue = Catalogue::default();
    catalogue.read(include_str!("../data/resources.txt"));
    catalogue.read(include_str!("../data/unlisted.txt"));
    catalogue.read_versions(include_str!("../data/versions.txt"));
    catalogue
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Availability {
    /// Defined by a CustomResourceDefinition, or only known from a rule.
    Custom,
    Served,
    /// Never served, but asked about with a special verb such as `impersonate`.
    Virtual,
    /// No longer served from this Kubernetes version on.
    Removed(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    pub group: String,
    pub plural: String,
    pub singular: String,
    pub kind: String,
    pub short_names: Vec<String>,
    pub namespaced: bool,
    pub verbs: Vec<&'static str>,
    /// Each with its verbs. `*` stands for any subresource.
    pub subresources: BTreeMap<String, Vec<&'static str>>,
    pub availability: Availability,
}

/// Resources by group and plural. Clone [`Catalogue::kubernetes`] to add a chart's own.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    groups: BTreeMap<String, BTreeMap<String, Resource>>,
    /// By qualified name.
    minors: BTreeMap<&'static str, Range<u32>>,
}

impl Resource {
    /// A namespaced custom resource of which only the name is known.
    pub fn custom(group: &str, plural: &str) -> Resource {
        Resource {
            group: group.to_owned(),
            plural: plural.to_owned(),
            singular: String::new(),
            kind: String::new(),
            short_names: Vec::new(),
            namespaced: true,
            verbs: STORAGE_VERBS.to_vec(),
            subresources: BTreeMap::new(),
            availability: Availability::Custom,
        }
    }

    /// The verbs that mean something on a subresource, if there is one of that name.
    pub fn subresource(&self, name: &str) -> Option<&[&'static str]> {
        // Admission asks for `update` on `finalizers` of any owner, though none serves it.
        let finalizers = (name == "finalizers").then_some(&["update"][..]);
        let listed = self.subresources.get(name).or_else(|| self.subresources.get("*"));
        listed.map(Vec::as_slice).or(finalizers)
    }

    /// The plural, the singular, the kind and the short names.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        let names = [&self.plural, &self.singular, &self.kind].into_iter().chain(&self.short_names);
        names.map(String::as_str).filter(|name| !name.is_empty())
    }

    fn parse(line: &'static str, availability: Availability) -> Option<Resource> {
        let mut words = line.split(' ').map(|word| if word == "-" { "" } else { word });
        Some(Resource {
            group: words.next()?.to_owned(),
            plural: words.next()?.to_owned(),
            singular: words.next()?.to_owned(),
            kind: words.next()?.to_owned(),
            namespaced: words.next()? == "namespaced",
            short_names: words.next()?.split_terminator(',').map(str::to_owned).collect(),
            verbs: parse_verbs(words.next()?),
            subresources: words
                .filter_map(|word| word.split_once('='))
                .map(|(name, verbs)| (name.to_owned(), parse_verbs(verbs)))
                .collect(),
            availability,
        })
    }
}

fn parse_verbs(list: &'static str) -> Vec<&'static str> {
    let expand = |verb| if verb == "all" { STORAGE_VERBS.to_vec() } else { vec![verb] };
    list.split_terminator(',').flat_map(expand).collect()
}

fn minor(version: &str) -> Option<u32> {
    version.strip_prefix("1.")?.parse().ok()
}

impl Catalogue {
    /// The last minor version of Kubernetes 1 whose resources and verbs are all known.
    pub const NEWEST_MINOR: u32 = 36;

    /// What an API server can serve, what it once served, and what special verbs are used on.
    pub fn kubernetes() -> &'static Catalogue {
        &KUBERNETES
    }

    pub fn get(&self, group: &str, plural: &str) -> Option<&Resource> {
        self.groups.get(group)?.get(plural)
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> Option<&Resource> {
        self.groups.get(group)?.values().find(|it| it.kind == kind && !kind.is_empty())
    }

    /// The minor versions of Kubernetes 1 that can have a resource or subresource: all, if it is unknown.
    pub fn minors(&self, group: &str, resource: &str) -> Range<u32> {
        let plural = resource.split('/').next().unwrap_or(resource);
        let removed = match self.get(group, plural).map(|known| known.availability) {
            Some(Availability::Removed(version)) => minor(version),
            _ => None,
        };
        let listed = [plural, resource].map(|name| self.minors.get(&*qualified(group, name)));
        listed.into_iter().flatten().fold(0..removed.unwrap_or(u32::MAX), |all, own| {
            all.start.max(own.start)..all.end.min(own.end)
        })
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.groups.contains_key(group)
    }

    /// In order of group and plural, so the core group is first.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.groups.values().flat_map(BTreeMap::values)
    }

    /// Adds a resource. One that is known already only gains its verbs and subresources.
    pub fn add(&mut self, resource: Resource) {
        let group = self.groups.entry(resource.group.clone()).or_default();
        let Some(known) = group.get_mut(&resource.plural) else {
            group.insert(resource.plural.clone(), resource);
            return;
        };
        known.verbs.extend(resource.verbs);
        known.verbs.sort_unstable();
        known.verbs.dedup();
        for (name, verbs) in resource.subresources {
            known.subresources.entry(name).or_insert(verbs);
        }
    }

    fn read(&mut self, table: &'static str) {
        let mut availability = Availability::Served;
        for line in table.lines().filter(|line| !line.starts_with('#')) {
            if line == "[virtual]" {
                availability = Availability::Virtual;
            } else if let Some(version) = line.strip_prefix("[removed ") {
                availability = Availability::Removed(version.trim_end_matches(']'));
            } else if let Some(resource) = Resource::parse(line, availability) {
                self.add(resource);
            }
        }
    }

    fn read_versions(&mut self, table: &'static str) {
        for (versions, names) in table.lines().filter_map(|line| line.split_once(' ')) {
            let mut ends = versions.split('-').map_while(minor);
            if let Some(first) = ends.next() {
                let minors = first..ends.next().unwrap_or(u32::MAX);
                self.minors.extend(names.split(' ').map(|name| (name, minors.clone())));
            }
        }
    }
}
