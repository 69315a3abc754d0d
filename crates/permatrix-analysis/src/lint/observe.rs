//! What one file's output shows: its faults, its objects and the branches that it took.

use permatrix_chart::{FileTable, RenderedFile, manifests};
use permatrix_schema::{Fault, FaultKind, Schemas, Step};
use permatrix_template::{CrashCause, FailureKind, Frame, GuardKind, ROOT_FIELDS, RunRecord};
use permatrix_value::Site;
use permatrix_yaml::{Kind, Node};

use super::landing::{Landing, landings};
use super::links::{LinkReader, Object};
use super::nodes::{follow, text, text_at};
use super::subject::Subject;
use crate::check::Clues;

pub(super) type Branch = (Site, GuardKind);

/// Something wrong in one render. Whose fault it is remains to be seen.
#[derive(Clone, Debug)]
pub(super) struct Symptom {
    pub sign: Sign,
    pub site: Site,
    /// Tells it from others on its line.
    pub cause: String,
    pub message: String,
    pub related: Vec<(Site, &'static str)>,
}

#[derive(Clone, Debug)]
pub(super) enum Sign {
    /// `is_of_root` if the fields that fail start at one of the root object's.
    Crash {
        cause: Option<CrashCause>,
        is_of_root: bool,
    },
    BrokenYaml,
    /// `is_written` if the template spells the key, which otherwise comes with a value.
    Invalid {
        kind: FaultKind,
        is_written: bool,
        text: String,
    },
    Dangling {
        name: String,
        is_certain: bool,
    },
}

#[derive(Default)]
pub(super) struct Observation {
    pub symptoms: Vec<Symptom>,
    /// It crashes, or refuses its values.
    pub fails: bool,
    pub objects: Vec<Object>,
    pub branches: Vec<Branch>,
    pub landings: Vec<Landing>,
    /// About how long it took, in branches, includes and pieces of text.
    pub work: usize,
    /// The kinds of its objects that have no schema.
    pub unjudged: Vec<String>,
}

pub(super) struct Observer<'a> {
    pub subject: &'a Subject<'a>,
    pub schemas: &'a Schemas,
    /// The files that the sites of the render point into.
    pub sources: &'a FileTable,
    pub seeks_marks: bool,
}

impl Symptom {
    pub fn is_like(&self, other: &Symptom) -> bool {
        (self.site, &self.cause) == (other.site, &other.cause)
    }
}

impl Observer<'_> {
    fn site(&self, site: Site) -> Site {
        self.subject.site(site, self.sources)
    }

    pub fn branches(&self, record: &RunRecord) -> Vec<Branch> {
        let taken = record.all_guards().iter().filter(|it| it.kind != GuardKind::Include);
        let mut branches =
            Vec::from_iter(taken.map(|it| (Site::new(it.site.file, it.site.line), it.kind)));
        branches.sort_unstable();
        branches.dedup();
        branches
            .iter()
            .map(|it| (self.site(it.0), it.1))
            .filter(|it| self.subject.is_own(it.0.file))
            .collect()
    }

    pub fn failure(&self, failure: &permatrix_template::Failure) -> Observation {
        let sites =
            Vec::from_iter(failure.frames.iter().map(|it| self.site(Site::new(it.file, it.line))));
        let crash =
            failure.frames.first().filter(|_| failure.kind == FailureKind::Crash).map(|frame| {
                // A library's helper only does what its caller asks for.
                let own = sites.iter().position(|it| self.subject.is_own(it.file)).unwrap_or(0);
                let inner = (own > 0).then(|| (sites[0], "fails here"));
                let callers = sites[own + 1..].iter().map(|it| (*it, "included from here"));
                Symptom {
                    sign: Sign::Crash {
                        cause: failure.cause,
                        is_of_root: self.starts_at_root(frame),
                    },
                    site: sites[own],
                    cause: String::new(),
                    message: failure.message.trim().to_owned(),
                    related: inner.into_iter().chain(callers).collect(),
                }
            });
        Observation { symptoms: crash.into_iter().collect(), fails: true, ..Observation::default() }
    }

    fn starts_at_root(&self, frame: &Frame) -> bool {
        let (source, offset) = (&self.sources.get(frame.file).text, frame.offset as usize);
        let is_end = |byte: &u8| b" (){}|\n".contains(byte);
        let Some((before, after)) = source.split_at_checked(offset) else { return false };
        let chain = [before.rsplit(is_end).next(), after.split(is_end).next()]
            .map(Option::unwrap_or_default)
            .concat();
        chain
            .split(|it| *it == b'.')
            .nth(1)
            .is_some_and(|it| ROOT_FIELDS.iter().any(|field| field.as_bytes() == it))
    }

    pub fn output(&self, file: &RenderedFile, record: &RunRecord) -> Observation {
        let mut seen = Observation::default();
        if !manifests::is_manifest_file(&file.path) {
            return seen;
        }
        let settings = &self.subject.release.settings;
        let site = |site| self.site(site);
        let links =
            LinkReader { release: &settings.release, namespace: &settings.namespace, site: &site };
        let read = manifests::read(file, settings.helm, |document| match self.seeks_marks {
            _ if document.is_null() => {}
            true => seen.landings.extend(landings(&document, self.schemas)),
            false => {
                seen.objects.push(links.object(&document));
                match self.schemas.faults(&document) {
                    Some(faults) => seen
                        .symptoms
                        .extend(faults.into_iter().map(|it| self.invalid(&document, it))),
                    None => match self.kindless(&document) {
                        Some(symptom) => seen.symptoms.push(symptom),
                        None => seen.unjudged.push(text_at(&document, "kind")),
                    },
                }
            }
        });
        match read {
            Ok(()) => seen,
            Err(error) => {
                let symptoms = vec![self.broken(file, record, &error.to_string())];
                Observation { symptoms, fails: true, ..Observation::default() }
            }
        }
    }

    /// For a document that no schema could ever be for.
    fn kindless(&self, document: &Node) -> Option<Symptom> {
        let [api, kind] = ["apiVersion", "kind"].map(|it| text_at(document, it));
        let is_known_cluster = self.subject.release.settings.cluster_minor() >= Schemas::MINOR;
        let message = match () {
            _ if kind.is_empty() => "a document has no kind".to_owned(),
            _ if api.is_empty() => format!("{kind}: apiVersion is missing, and is required"),
            // The group of a custom resource has a dot.
            _ if !api.contains('.') && is_known_cluster && !kind.ends_with("List") => {
                format!("{api} has no kind {kind}")
            }
            _ => return None,
        };
        let fault = Fault {
            kind: FaultKind::UnknownField,
            path: Vec::new(),
            site: document.site,
            message: String::new(),
            related: None,
        };
        let symptom = self.invalid(document, fault);
        matches!(symptom.sign, Sign::Invalid { is_written: true, .. })
            .then_some(Symptom { message, ..symptom })
    }

    fn broken(&self, file: &RenderedFile, record: &RunRecord, error: &str) -> Symptom {
        let blamed =
            Clues::new(file, self.sources, record).blamed().and_then(|it| self.subject.site_at(it));
        let first = file.text.pieces().first().map(|it| self.site(it.site));
        let cause = error.split_once("manifest: ").map_or(error, |it| it.1);
        Symptom {
            sign: Sign::BrokenYaml,
            site: blamed.or(first).unwrap_or_default(),
            cause: "yaml".into(),
            message: format!("the output is not a valid manifest: {cause}"),
            related: Vec::new(),
        }
    }

    fn invalid(&self, document: &Node, fault: Fault) -> Symptom {
        let key = fault
            .path
            .iter()
            .rev()
            .find_map(|it| if let Step::Key(key) = it { Some(&**key) } else { None });
        let (site, key) = (self.site(fault.site), key.unwrap_or_default());
        let line = self.subject.line(site);
        let value = follow(document, &fault.path);
        let is_collection = value.is_some_and(|it| !matches!(it.kind, Kind::Scalar(_)));
        let is_literal = is_collection
            && value.is_some_and(|it| {
                it.site.line != fault.site.line
                    && spells_yaml(&self.subject.line(self.site(it.site)))
            });
        let text = if is_literal { "…".into() } else { value.map(text).unwrap_or_default() };
        // A block may follow its key on the same line.
        let is_of_key = matches!(
            fault.kind,
            FaultKind::UnknownField | FaultKind::WrongType | FaultKind::BadValue
        );
        let is_below = is_of_key
            && line.contains("indent ")
            && !line.split("{{").next().is_some_and(|it| it.contains(key));
        let is_written = spells_yaml(&line) && !is_below;
        let varies = line.contains("}}:") || line.contains("}}\":");
        Symptom {
            cause: format!("{:?} {}", fault.kind, if varies { "" } else { key }),
            sign: Sign::Invalid {
                kind: fault.kind,
                is_written,
                text: if varies { format!("{key} {text}") } else { text },
            },
            site,
            message: format!("{}: {}", text_at(document, "kind"), fault.message),
            related: Vec::from_iter(fault.related.map(|it| (self.site(it), "see also"))),
        }
    }
}

/// Whether a line of a template has a key or an item of its own.
fn spells_yaml(line: &str) -> bool {
    let written = line.split("{{").next().unwrap_or_default();
    written.contains(':') || written.trim_start().starts_with('-') || line.contains("}}:")
}
