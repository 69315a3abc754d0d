//! What comes of following an object.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::object::{Object, Placement};
use super::open::public;
use super::release::DeclaredRelease;
use crate::cache::digest;

/// Something that may install anything, and was not followed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unread {
    pub file: String,
    pub line: u32,
    /// Such as `the Flux HelmRelease apps/shop`.
    pub what: String,
    pub reason: String,
    /// Empty where the repository does not name one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cluster: String,
    #[serde(skip)]
    pub(super) digest: String,
    #[serde(skip)]
    pub(super) is_wanted: bool,
    #[serde(skip)]
    pub(super) is_failed_build: bool,
    /// The file that reading started from, if only one leads to it.
    #[serde(skip)]
    pub(super) entry: String,
}

#[derive(Default)]
pub(super) struct Found {
    pub objects: Vec<Object>,
    pub releases: Vec<DeclaredRelease>,
    pub unread: Vec<Unread>,
    /// The files that were read, or were to be, each with the entry that led there.
    pub used: BTreeSet<(String, String)>,
    /// The folders that Flux applies, each with the entry that led there.
    pub applied: BTreeSet<(String, String)>,
    /// The files of a build that failed.
    pub abandoned: BTreeSet<String>,
    /// What the failure of the next step would rest on.
    pub inputs: String,
}

impl Unread {
    /// Changes with it and with its inputs.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub(super) fn new(
        (file, line): (&str, u32),
        what: &str,
        reason: &str,
        inputs: &str,
        at: &Placement,
    ) -> Unread {
        Unread {
            file: file.to_owned(),
            line,
            what: public(what),
            reason: public(reason),
            cluster: at.cluster.clone(),
            digest: digest([inputs, reason, &at.assumed]),
            is_wanted: at.is_wanted,
            is_failed_build: false,
            entry: at.entry.clone(),
        }
    }
}

impl Found {
    pub fn absorb(&mut self, other: Found) {
        self.objects.extend(other.objects);
        self.releases.extend(other.releases);
        self.unread.extend(other.unread);
        self.used.extend(other.used);
        self.applied.extend(other.applied);
        self.abandoned.extend(other.abandoned);
    }

    pub fn note_use(&mut self, file: &str, at: &Placement) {
        self.used.insert((file.to_owned(), at.entry.clone()));
    }

    /// Says that an object was not followed, or not all the way.
    pub fn give_up(&mut self, object: &Object, reason: &str) {
        let tool = if object.group() == "argoproj.io" { "Argo CD" } else { "Flux" };
        let what = format!("the {tool} {} {}", object.kind(), object.full_name());
        let mut spec = object.spec().clone();
        // These only say when to deploy, and change often.
        let idle = [
            "interval",
            "retryInterval",
            "timeout",
            "dependsOn",
            "healthChecks",
            "wait",
            "syncPolicy",
        ];
        spec.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| !idle.contains(&&**key)));
        let inputs = spec.to_string() + &self.inputs;
        let unread = Unread::new(
            (&object.file, object.line),
            what.trim_end(),
            reason,
            &inputs,
            &object.placement,
        );
        self.unread.push(Unread { is_failed_build: !self.abandoned.is_empty(), ..unread });
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} is unread: {}", self.what, self.reason)
    }
}
