//! From guarded text to objects.

mod cursor;
mod notes;
mod others;
mod rbac;

use std::borrow::Cow;

use permatrix_cond::Cond;
use permatrix_value::{Site, Text};
use permatrix_yaml::{Document, Node, Select, documents};

use crate::field::{Field, Word};
use crate::model::{Binding, Constraint, Crd, Meta, Role, ServiceAccount, Workload};
use crate::permission::Name;
use cursor::Cursor;
use notes::Notes;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io/";
const HOOK_KEY: &str = "helm.sh/hook";

const HEAD: Select = Select::Keys(&[("kind", Select::All), ("apiVersion", Select::All)]);
const HOOK: Select = Select::Keys(&[(HOOK_KEY, Select::All)]);
const METADATA: Select =
    Select::Keys(&[("name", Select::All), ("namespace", Select::All), ("annotations", HOOK)]);
const BODY: Select = Select::Keys(&[
    ("rules", Select::Keys(&[])),
    ("aggregationRule", Select::Keys(&[])),
    ("roleRef", Select::Keys(&[])),
    ("items", Select::Keys(&[])),
]);
const LIST: Select =
    Select::Keys(&[("metadata", Select::Keys(&[("annotations", HOOK)])), ("items", Select::All)]);

/// How to read manifests.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Where an object without a namespace is.
    pub release_namespace: Name,
    /// The configurations in which the release has another namespace.
    pub other_namespaces: Vec<(Cond, Name)>,
    /// Whether a document with this `helm.sh/hook` annotation is kept.
    pub keeps_hook: fn(&str) -> bool,
    /// Also read service accounts, workloads and constraints, and keep the whole `node` of each RBAC
    /// object. Otherwise a `node` has only the fields that permissions depend on.
    pub details: bool,
    /// Also read CustomResourceDefinitions, which are big.
    pub crds: bool,
}

/// The objects of some manifests, in the order in which they were added.
#[derive(Clone, Debug)]
pub struct Objects {
    pub roles: Vec<Role>,
    pub bindings: Vec<Binding>,
    pub service_accounts: Vec<ServiceAccount>,
    pub workloads: Vec<Workload>,
    pub crds: Vec<Crd>,
    pub constraints: Vec<Constraint>,
    pub(crate) notes: Notes,
    options: ReadOptions,
}

/// Where an object is written.
#[derive(Clone, Copy)]
enum Manifest<'a> {
    Document(&'a Document),
    /// A whole document of a chart's output.
    Rendered(&'a Node),
    Parsed(&'a Node),
}

/// An object of which the kind is known, and nothing else read yet.
struct Head<'a> {
    manifest: Manifest<'a>,
    kind: &'a Word,
    api_version: &'a Field,
    /// Where an enclosing list is a hook.
    hook: Cond,
}

impl ReadOptions {
    /// Reads roles and bindings only, and keeps every hook.
    pub fn new(release_namespace: &str) -> ReadOptions {
        let release_namespace = release_namespace.into();
        ReadOptions {
            release_namespace,
            other_namespaces: Vec::new(),
            keeps_hook: |_| true,
            details: false,
            crds: false,
        }
    }
}

impl<'a> Manifest<'a> {
    fn read(self, select: &Select) -> Cow<'a, Node> {
        match self {
            Manifest::Document(document) => Cow::Owned(document.read(select)),
            Manifest::Rendered(node) | Manifest::Parsed(node) => Cow::Borrowed(node),
        }
    }
}

impl Head<'_> {
    fn with_api_version(&self, test: impl Fn(&str) -> bool) -> Cond {
        let words = self.api_version.words.iter();
        let fitting = words.filter(|word| word.is_undecided() || test(&word.text));
        self.kind.when & Cond::any(fitting.map(|word| word.when & word.doubt))
    }
}

impl Objects {
    pub fn new(options: ReadOptions) -> Objects {
        let (roles, bindings, service_accounts, workloads, crds, constraints, notes) =
            Default::default();
        Objects { roles, bindings, service_accounts, workloads, crds, constraints, notes, options }
    }

    /// Adds the documents of one file, which is there under `when`. Invalid YAML counts as
    /// undecided; to refuse it instead, ask the documents for their syntax errors first.
    pub fn add_text(&mut self, text: &Text, when: Cond) {
        for document in documents(text, when) {
            self.add_document(&document);
        }
    }

    /// Where a rule lacks something without which the API server refuses its role.
    pub fn incomplete_rules(&self) -> impl Iterator<Item = (Cond, Site, String)> {
        let rules = self.roles.iter().flat_map(|role| &role.policy.rules);
        let gaps = rules.flat_map(|rule| rule.gaps().map(|(when, gap)| (when, rule.site, gap)));
        gaps.filter(|(when, ..)| !when.is_false()).map(|(when, site, gap)| (when, site, gap.into()))
    }

    pub fn add_document(&mut self, document: &Document) {
        self.add(Manifest::Document(document), document.when, Cond::FALSE);
    }

    /// Adds a document that a chart printed in one configuration.
    pub fn add_rendered(&mut self, document: &Node) {
        self.add(Manifest::Rendered(document), Cond::TRUE, Cond::FALSE);
    }

    /// Adds an object that is parsed already. As in a list, its hook annotation means nothing.
    pub fn add_node(&mut self, node: &Node, when: Cond) {
        self.add(Manifest::Parsed(node), when, Cond::FALSE);
    }

    fn add(&mut self, manifest: Manifest, when: Cond, hook: Cond) {
        let node = manifest.read(&HEAD);
        let at = Cursor::new(&node, when, "a document".into());
        self.notes.passed_through(&at);
        // Nothing can stand in for an object of unknown kind, so it is only noted.
        self.notes.unknowns(&at.get("kind"));
        let mut kinds = Vec::<Word>::new();
        for (when, node) in at.get("kind").nodes {
            let Some(text) = node.as_str().map(|text| text.text()) else { continue };
            match kinds.iter_mut().find(|kind| *kind.text == *text) {
                Some(kind) => kind.when |= when,
                None => {
                    kinds.push(Word { origin: node.origin, ..Word::new(when, text, node.site) })
                }
            }
        }
        // A kind that an input supplies could be a role's or a binding's, if the rest fits.
        if kinds.iter().any(|kind| kind.origin.is_some()) {
            let body = manifest.read(&BODY);
            let body = Cursor::new(&body, when, "a document".into());
            let fits = ["rules", "aggregationRule", "roleRef", "items"]
                .map(|key| body.get(key).wherever(|_| true));
            self.notes.passed_through(&at.get("kind").within(Cond::any(fits)));
        }
        for kind in &kinds {
            let version = at.within(kind.when).get("apiVersion");
            let api_version = &match is_rbac(&kind.text) {
                true => self.notes.required(&version, &kind.text),
                false => Notes::default().string(&version),
            };
            self.add_kind(&Head { manifest, kind, api_version, hook });
        }
    }

    fn add_kind(&mut self, head: &Head) {
        let (kind, site) = (&*head.kind.text, head.kind.site);
        if kind.ends_with("List") {
            return self.add_list(head);
        }
        let in_rbac_group = head.with_api_version(|version| version.starts_with(RBAC_GROUP));
        if is_rbac(kind) {
            let is_slip =
                |version: &str| !version.contains('/') || version.starts_with("rbac.auth");
            let mistyped = head.with_api_version(is_slip) - in_rbac_group;
            let message = format!("the apiVersion of a {kind} is {RBAC_GROUP}v1");
            self.notes.malformed(mistyped, head.api_version.site, message);
            return self.add_rbac(head, in_rbac_group);
        }
        if !in_rbac_group.is_false() {
            self.notes.malformed(in_rbac_group.surely(), site, format!("RBAC has no kind {kind}"));
        }
        // Faults in other kinds change no permission, and their words show what is undecided.
        let notes = &mut Notes::default();
        match kind {
            "CustomResourceDefinition" if self.options.crds => {
                let node = head.manifest.read(&others::CRD);
                let object = self.options.object(notes, head, &node, head.kind.when);
                self.crds.extend(object.map(|(meta, at)| notes.crd(meta, &at)));
            }
            _ if !self.options.details => {}
            "CustomResourceDefinition" | "ConfigMap" | "Secret" | "Service" => {}
            "SecurityContextConstraints" => {
                let node = head.manifest.read(&Select::All);
                let object = self.options.object(notes, head, &node, head.kind.when);
                self.constraints.extend(object.map(|(meta, at)| notes.constraint(meta, &at)));
            }
            "ServiceAccount" => {
                let node = head.manifest.read(&Select::All);
                let when = head.with_api_version(|version| version == "v1");
                let meta = self.options.object(notes, head, &node, when).map(|(meta, _)| meta);
                let node = node.into_owned();
                self.service_accounts.extend(meta.map(|meta| ServiceAccount { meta, node }));
            }
            _ => {
                let node = head.manifest.read(&others::WORKLOAD);
                let at = Cursor::new(&node, head.kind.when, head.kind.text.as_ref().into());
                let when = others::runs_as_account(kind, &at);
                let object = self.options.object(notes, head, &node, when);
                self.workloads.extend(object.map(|(meta, at)| notes.workload(meta, &at)));
            }
        }
    }

    fn add_list(&mut self, head: &Head) {
        let node = head.manifest.read(&LIST);
        let at = Cursor::new(&node, head.kind.when, "a list".into());
        let (dropped, hook) = self.options.hook(&mut self.notes, head, &at);
        let items = at.within(!dropped).get("items");
        self.notes.passed_through(&items);
        for (when, item) in items.items().into_iter().flat_map(|item| item.nodes) {
            self.add(Manifest::Parsed(item), when, hook);
        }
    }

    fn add_rbac(&mut self, head: &Head, when: Cond) {
        if when.is_false() {
            return;
        }
        let node = head.manifest.read(match &*head.kind.text {
            _ if self.options.details => &Select::All,
            "Role" => &rbac::ROLE,
            "ClusterRole" => &rbac::CLUSTER_ROLE,
            _ => &rbac::BINDING,
        });
        let Some((meta, at)) = self.options.object(&mut self.notes, head, &node, when) else {
            return;
        };
        if head.kind.text.ends_with("Binding") {
            self.bindings.push(self.notes.binding(meta, &at, &node));
        } else {
            self.roles.push(self.notes.role(meta, &at, &node));
        }
    }
}

/// Whether a document without conditions can add anything to objects that are read without details.
pub fn bears_on_permissions(document: &Node) -> bool {
    let is = |key, test: fn(&str) -> bool| {
        document.get(key).iter().any(|(_, node)| node.as_str().is_some_and(|it| test(&it.text())))
    };
    is("kind", |kind| is_rbac(kind) || kind.ends_with("List"))
        || is("apiVersion", |version| version.starts_with(RBAC_GROUP))
}

fn is_rbac(kind: &str) -> bool {
    matches!(kind, "Role" | "ClusterRole" | "RoleBinding" | "ClusterRoleBinding")
}

impl ReadOptions {
    /// What all objects have, and a cursor on the rest, unless the object is never there.
    fn object<'a>(
        &self,
        notes: &mut Notes,
        head: &Head,
        node: &'a Node,
        when: Cond,
    ) -> Option<(Meta, Cursor<'a>)> {
        let at = Cursor::new(node, when, head.kind.text.as_ref().into());
        let (dropped, hook) = self.hook(notes, head, &at);
        let at = at.within(!dropped);
        let when = Some(at.context).filter(|when| !when.is_false())?;
        let metadata = notes.mapping(at.get("metadata"));
        let mut meta = Meta {
            when,
            site: at.site,
            kind: Word { when, ..head.kind.clone() },
            api_version: head.api_version.clone(),
            name: notes.required(&metadata.get("name"), &head.kind.text),
            namespace: Field { site: metadata.site, words: Vec::new() },
            hook: hook & when,
        };
        meta.api_version.words.iter_mut().for_each(|word| word.when &= when);
        if !meta.is_cluster_scoped() {
            let elsewhere = Cond::any(self.other_namespaces.iter().map(|(when, _)| *when));
            let namespaces = [(!elsewhere, self.release_namespace.clone())].into_iter();
            let release: Vec<Word> = (namespaces.chain(self.other_namespaces.iter().cloned()))
                .map(|(also, name)| Word::new(when & also, name, metadata.site))
                .collect();
            meta.namespace = notes.string(&metadata.get("namespace")).or_else(when, &release);
        }
        Some((meta, at))
    }

    /// Where the object is dropped for its hook annotation, and where it is a hook.
    fn hook(&self, notes: &mut Notes, head: &Head, at: &Cursor) -> (Cond, Cond) {
        // Helm looks only at whole documents.
        if matches!(head.manifest, Manifest::Parsed(_)) {
            return (Cond::FALSE, head.hook);
        }
        let names = notes.element(&at.path(&["metadata", "annotations", HOOK_KEY]));
        let dropped = names.words.iter().map(|word| match word.is_undecided() {
            true => word.when - word.doubt,
            false => word.when & (!(self.keeps_hook)(&word.text)).into(),
        });
        (Cond::any(dropped), names.present())
    }
}
