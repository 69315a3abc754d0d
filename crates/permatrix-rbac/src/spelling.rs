//! Understands resources as people type them for kubectl.

use std::fmt;

use crate::catalogue::{Catalogue, Resource};
use crate::permission::{Permission, Subject, qualified};

/// How alike two words must be for one to pass as a misspelling of the other.
const LIKENESS: f32 = 0.7;

/// What a verb is used on, spelled as in a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResourceTarget {
    Resource { group: String, resource: String },
    Url(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownResource {
    pub typed: String,
    pub suggestion: Option<String>,
}

impl ResourceTarget {
    /// The cluster-wide permission to use `verb` on this.
    pub fn permission(&self, subject: Subject, verb: &str) -> Permission {
        match self {
            ResourceTarget::Resource { group, resource } => {
                Permission::on_resource(subject, verb, group, resource)
            }
            ResourceTarget::Url(url) => Permission::on_url(subject, verb, url),
        }
    }
}

impl Permission {
    /// Whether this allows `verb` on at least some objects of `target`, somewhere.
    pub fn reaches(&self, verb: &str, target: &ResourceTarget) -> bool {
        let (namespace, resource_name) = (self.namespace.clone(), self.resource_name.clone());
        let wanted = target.permission(self.subject.clone(), verb);
        self.covers_action(&Permission { namespace, resource_name, ..wanted })
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    similar::get_close_matches(word, &candidates, 1, LIKENESS).pop()
}

impl Catalogue {
    /// What `po`, `Deployment`, `pods/exec`, `deployments.v1.apps` or `/metrics` can mean, the
    /// likeliest first. A name in a group that the catalogue lacks is taken as it is typed.
    pub fn targets(&self, typed: &str) -> Result<Vec<ResourceTarget>, UnknownResource> {
        if typed.starts_with('/') {
            return Ok(vec![ResourceTarget::Url(typed.to_owned())]);
        }
        let (whole, part) = split(typed, '/');
        let (name, group) = split(whole, '.');
        let group = group.map(without_version);
        let with_part = |plural: &str| match part {
            Some(part) => format!("{plural}/{part}"),
            None => plural.to_owned(),
        };
        let target = |group: &str, plural: &str| ResourceTarget::Resource {
            group: group.to_owned(),
            resource: with_part(plural),
        };
        let unknown = |suggestion| UnknownResource { typed: typed.to_owned(), suggestion };
        if name == "*" {
            return Ok(vec![target(group.unwrap_or("*"), name)]);
        }

        let in_group = |resource: &&Resource| group.is_none_or(|group| resource.group == group);
        let mut found = self.spelled(name);
        let elsewhere = found.first().copied();
        found.retain(in_group);
        if let (Some(first), Some(part)) = (found.first().copied(), part) {
            found.retain(|resource| may_have(resource, part));
            if found.is_empty() {
                let meant = did_you_mean(part, first.subresources.keys().map(String::as_str));
                return Err(unknown(meant.map(|meant| format!("{whole}/{meant}"))));
            }
        }
        if !found.is_empty() {
            return Ok(found.iter().map(|found| target(&found.group, &found.plural)).collect());
        }
        if let Some(group) = group.filter(|group| self.is_foreign(group)) {
            return Ok(vec![target(group, elsewhere.map_or(name, |known| &known.plural))]);
        }
        let meant = elsewhere.or_else(|| self.closest(name, group));
        Err(unknown(meant.map(|meant| qualified(&meant.group, &with_part(&meant.plural)))))
    }

    /// The resources of any group that go by this plural, singular, kind or short name.
    pub fn spelled(&self, name: &str) -> Vec<&Resource> {
        let goes_by = |resource: &&Resource| {
            resource.spellings().any(|spelling| spelling.eq_ignore_ascii_case(name))
        };
        let plurals: Vec<&str> = self.resources().filter(goes_by).map(|it| &*it.plural).collect();
        // Of a resource that is only known from a rule, the other spellings are a namesake's.
        let is_namesake = |it: &&Resource| it.kind.is_empty() && plurals.contains(&&*it.plural);
        let mut found =
            Vec::from_iter(self.resources().filter(|it| goes_by(it) || is_namesake(it)));
        found.sort_by_key(|resource| (!resource.group.is_empty(), resource.availability));
        found
    }

    /// The resource that `name` is most likely a misspelling of, within `group` if one is given.
    pub fn closest(&self, name: &str, group: Option<&str>) -> Option<&Resource> {
        let in_group = |resource: &&Resource| group.is_none_or(|group| resource.group == group);
        let plurals = self.resources().filter(in_group).map(|resource| resource.plural.as_str());
        let plural = did_you_mean(&name.to_lowercase(), plurals)?;
        self.spelled(plural).into_iter().find(in_group)
    }

    /// A custom resource's group must have a dot, so a word without one is a mistake.
    fn is_foreign(&self, group: &str) -> bool {
        group == "*" || group.contains('.') && !self.has_group(group)
    }
}

/// Of a resource known only from a rule, nothing can be ruled out.
fn may_have(resource: &Resource, part: &str) -> bool {
    resource.kind.is_empty() || resource.subresource(part).is_some()
}

fn split(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(head, tail)| (head, Some(tail)))
}

fn without_version(group: &str) -> &str {
    let (first, rest) = split(group, '.');
    let digits = first.strip_prefix('v').map(|rest| rest.replace("alpha", "").replace("beta", ""));
    let is_version = digits.is_some_and(|digits| digits.parse::<u32>().is_ok());
    match if is_version { rest.unwrap_or("") } else { group } {
        "core" => "",
        group => group,
    }
}

impl fmt::Display for ResourceTarget {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ResourceTarget::Resource { group, resource } => {
                out.write_str(&qualified(group, resource))
            }
            ResourceTarget::Url(url) => out.write_str(url),
        }
    }
}

impl fmt::Display for UnknownResource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "no resource is called {:?}", self.typed)?;
        match &self.suggestion {
            Some(suggestion) => write!(out, "; did you mean {suggestion}?"),
            None => write!(out, "; spell a custom resource as PLURAL.GROUP"),
        }
    }
}

impl std::error::Error for UnknownResource {}
