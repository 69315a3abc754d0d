//! Finds the objects in a document: one for each kind that it can have, and the items of a list.

use std::borrow::Cow;

use permatrix_value::Cond;
use permatrix_yaml::{Document, Node, Select};

use crate::cursor::NodeCursor;
use crate::field::{Field, Name, Word};
use crate::field_reader::FieldReader;
use crate::interest::{Interest, ObjectScope, is_list};
use crate::meta::{HelmAnnotations, Meta};

const HOOK_KEY: &str = "helm.sh/hook";
const HEAD: Select = Select::Keys(&[("kind", Select::All), ("apiVersion", Select::All)]);
/// The annotation that makes an object a hook, and Helm's others.
pub const HOOK: Select = Select::Keys(&[("helm.sh/", Select::All)]);
/// What a [`Meta`] needs of `metadata`.
pub const METADATA: Select =
    Select::Keys(&[("name", Select::All), ("namespace", Select::All), ("annotations", HOOK)]);
const LIST: Select =
    Select::Keys(&[("metadata", Select::Keys(&[("annotations", HOOK)])), ("items", Select::All)]);

#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub interest: Interest,
    /// Where an object without a namespace is.
    pub release_namespace: Name,
    /// The configurations in which the release has another namespace.
    pub other_namespaces: Vec<(Cond, Name)>,
    /// The cluster is Kubernetes 1 of this minor version.
    pub cluster_minor: u32,
    /// Whether a document with this `helm.sh/hook` annotation is kept.
    pub keeps_hook: fn(&str) -> bool,
}

/// Where an object is written.
#[derive(Clone, Copy)]
pub enum Manifest<'a> {
    /// A document of what a chart prints under all values.
    Guarded(&'a Document),
    /// A document of what a chart prints in one configuration.
    Rendered(&'a Node),
    /// One that no template printed, or the item of a list. Its hook annotation means nothing.
    Parsed(&'a Node),
}

/// An object of which the kind is known, and nothing else read yet.
pub struct ObjectHead<'a> {
    pub kind: &'a Word,
    pub api_version: &'a Field,
    manifest: Manifest<'a>,
    options: &'a ReadOptions,
    /// Where an enclosing list is a hook.
    hook: Cond,
}

type Visitor<'t> = &'t mut dyn FnMut(&ObjectHead<'_>, &mut FieldReader);

impl ReadOptions {
    /// Keeps every hook.
    pub fn new(interest: Interest, release_namespace: &str) -> ReadOptions {
        ReadOptions {
            interest,
            release_namespace: release_namespace.into(),
            other_namespaces: Vec::new(),
            cluster_minor: u32::MAX,
            keeps_hook: |_| true,
        }
    }

    /// Where the release is in this namespace.
    pub fn is_release_namespace(&self, namespace: &str) -> Cond {
        let (same, others): (Vec<_>, Vec<_>) =
            self.other_namespaces.iter().partition(|(_, name)| **name == *namespace);
        match *self.release_namespace == *namespace {
            true => !Cond::any(others.iter().map(|(when, _)| *when)),
            false => Cond::any(same.iter().map(|(when, _)| *when)),
        }
    }

    /// Hands each object of a manifest that is there under `when` to `take`, whatever its kind.
    pub fn each_object(
        &self,
        manifest: Manifest<'_>,
        when: Cond,
        fields: &mut FieldReader,
        take: Visitor<'_>,
    ) {
        self.each_within(manifest, (when, Cond::FALSE), fields, take);
    }

    fn each_within(
        &self,
        manifest: Manifest<'_>,
        (when, hook): (Cond, Cond),
        fields: &mut FieldReader,
        take: Visitor<'_>,
    ) {
        let node = manifest.read(&HEAD);
        let at = NodeCursor::new(&node, when, "a document".into());
        fields.passed_through(&at);
        // Nothing can stand in for an object of unknown kind, so it is only noted.
        fields.unknowns(&at.get("kind"));
        let kinds = kinds(&at);
        // A kind that an input supplies could be one of interest, if the rest fits.
        if kinds.iter().any(|kind| kind.origin.is_some()) {
            let fits = [self.interest.telling_keys, &["items"]]
                .map(|keys| manifest.wherever_any(keys, when));
            fields.passed_through(&at.get("kind").within(Cond::any(fits)));
        }
        for kind in &kinds {
            let version = at.within(kind.when).get("apiVersion");
            let api_version = &match self.interest.kind(&kind.text) {
                Some(_) => fields.required(&version, &kind.text),
                None => FieldReader::default().string(&version),
            };
            let head = ObjectHead { manifest, kind, api_version, options: self, hook };
            // A custom kind can be called like a list.
            let has_items = || !manifest.wherever_any(&["items"], kind.when).is_false();
            if is_list(&kind.text) && (!self.interest.takes_any_kind() || has_items()) {
                self.each_item(&head, fields, take)
            } else {
                take(&head, fields)
            }
        }
    }

    fn each_item(&self, list: &ObjectHead<'_>, fields: &mut FieldReader, take: Visitor<'_>) {
        let node = list.read(&LIST);
        let at = NodeCursor::new(&node, list.kind.when, "a list".into());
        let (dropped, hook) = list.hook(fields, &at);
        let items = at.within(!dropped).get("items");
        fields.passed_through(&items);
        for (when, item) in items.items().into_iter().flat_map(|item| item.nodes) {
            self.each_within(Manifest::Parsed(item), (when, hook), fields, take);
        }
    }
}

fn kinds(document: &NodeCursor<'_>) -> Vec<Word> {
    let mut kinds = Vec::<Word>::new();
    for (when, node) in document.get("kind").nodes {
        let Some(text) = node.as_str().map(|text| text.text()) else { continue };
        match kinds.iter_mut().find(|kind| *kind.text == *text) {
            Some(kind) => kind.when |= when,
            None => kinds.push(Word { origin: node.origin, ..Word::new(when, text, node.site) }),
        }
    }
    kinds
}

impl<'a> Manifest<'a> {
    fn read(self, select: &Select) -> Cow<'a, Node> {
        match self {
            Manifest::Guarded(document) => Cow::Owned(document.read(select)),
            Manifest::Rendered(node) | Manifest::Parsed(node) => Cow::Borrowed(node),
        }
    }

    /// Where it has one of these top-level keys.
    fn wherever_any(self, keys: &'static [&'static str], when: Cond) -> Cond {
        let node = self.read(&Select::Presence(keys));
        let at = NodeCursor::new(&node, when, "a document".into());
        Cond::any(keys.iter().map(|key| at.get(key).wherever(|_| true)))
    }
}

impl<'a> ObjectHead<'a> {
    pub fn read(&self, parts: &Select) -> Cow<'a, Node> {
        self.manifest.read(parts)
    }

    /// For parts that have too many variants: only those are told apart that differ in a line with one of the words.
    pub fn read_about(&self, parts: &Select, words: &[&str]) -> Cow<'a, Node> {
        match self.manifest {
            Manifest::Guarded(document) => Cow::Owned(document.about(words).read(parts)),
            plain => plain.read(parts),
        }
    }

    /// A quick test before a costly read. It is true of whatever is parsed already.
    pub fn may_mention(&self, words: &[&str]) -> bool {
        match self.manifest {
            _ if words.is_empty() => false,
            Manifest::Guarded(document) => document.mentions(words),
            Manifest::Rendered(_) | Manifest::Parsed(_) => true,
        }
    }

    /// Where the object is there, with an `apiVersion` that passes the test.
    pub fn with_api_version(&self, test: impl Fn(&str) -> bool) -> Cond {
        let words = self.api_version.words.iter();
        let fitting = words.filter(|word| word.is_undecided() || test(&word.text));
        self.kind.when & Cond::any(fitting.map(|word| word.when & word.doubt))
    }

    /// What all objects have, and a cursor on the rest of `node`, unless the object is never there.
    pub fn object<'n>(
        &self,
        fields: &mut FieldReader,
        node: &'n Node,
        when: Cond,
        scope: ObjectScope,
    ) -> Option<(Meta, NodeCursor<'n>)> {
        let at = NodeCursor::new(node, when, self.kind.text.as_ref().into());
        let (dropped, hook) = self.hook(fields, &at);
        let at = at.within(!dropped);
        let when = Some(at.context).filter(|when| !when.is_false())?;
        let metadata = fields.mapping(at.get("metadata"));
        let mut meta = Meta {
            when,
            site: at.site,
            kind: Word { when, ..self.kind.clone() },
            api_version: self.api_version.clone(),
            name: fields.required(&metadata.get("name"), &self.kind.text),
            namespace: Field { site: metadata.site, words: Vec::new() },
            hook: hook & when,
            helm: self.helm_annotations(&metadata),
            scope,
        };
        meta.api_version.words.iter_mut().for_each(|word| word.when &= when);
        if scope == ObjectScope::Namespace {
            let ReadOptions { release_namespace, other_namespaces, .. } = self.options;
            let elsewhere = Cond::any(other_namespaces.iter().map(|(when, _)| *when));
            let namespaces = [(!elsewhere, release_namespace.clone())].into_iter();
            let release: Vec<Word> = (namespaces.chain(other_namespaces.iter().cloned()))
                .map(|(also, name)| Word::new(when & also, name, metadata.site))
                .collect();
            meta.namespace = fields.string(&metadata.get("namespace")).or_else(when, &release);
        }
        Some((meta, at))
    }

    fn helm_annotations(&self, metadata: &NodeCursor<'_>) -> HelmAnnotations {
        if matches!(self.manifest, Manifest::Parsed(_)) {
            return HelmAnnotations::default();
        }
        // Their words show what is undecided, and few questions rest on them.
        let (fields, all) = (&mut FieldReader::default(), metadata.get("annotations"));
        let mut read = |key| fields.string(&all.get(key));
        HelmAnnotations {
            hook: read(HOOK_KEY),
            weight: read("helm.sh/hook-weight"),
            delete_policy: read("helm.sh/hook-delete-policy"),
            log_policy: read("helm.sh/hook-output-log-policy"),
            resource_policy: read("helm.sh/resource-policy"),
        }
    }

    /// Where the object is dropped for its hook annotation, and where it is a hook.
    fn hook(&self, fields: &mut FieldReader, at: &NodeCursor<'_>) -> (Cond, Cond) {
        // Helm looks only at whole documents.
        if matches!(self.manifest, Manifest::Parsed(_)) {
            return (Cond::FALSE, self.hook);
        }
        let names = fields.element(&at.path(&["metadata", "annotations", HOOK_KEY]));
        let dropped = names.words.iter().map(|word| match word.is_undecided() {
            true => word.when - word.doubt,
            false => word.when & (!(self.options.keeps_hook)(&word.text)).into(),
        });
        (Cond::any(dropped), names.present())
    }
}
