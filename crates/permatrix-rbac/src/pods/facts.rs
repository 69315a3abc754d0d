//! From workloads and accounts to what is true of each workload's pods.

use permatrix_cond::Cond;
use permatrix_objects::{
    Collection, Field, FieldReader, Manifest, Meta, Name, NodeCursor, ObjectList, Occurrence,
    ReadOptions, Word, WordFacts,
};

use super::controls::{CONTROLS, Control};
use super::interest::pod_spec;
use super::spec::PodSpec;
use super::token::{AUTOMOUNT, projected_token};
use crate::permission::Subject;

const ACCOUNT: &str = "ServiceAccount";

/// The objects of [`PODS`](super::PODS).
#[derive(Clone, Debug)]
pub struct PodObjects {
    list: ObjectList,
    options: ReadOptions,
    /// The words in which a value can break a control or keep it.
    pub free: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PodFact {
    /// An index for [`PodObjects::meta`].
    pub object: usize,
    pub what: PodTrait,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PodTrait {
    /// The object is a workload, and is rendered.
    Runs,
    /// With what breaks the control, such as a host path.
    Breaks(&'static Control, Name),
    RunsAs(Subject),
    /// It runs as this account, and the chart does not create that.
    Borrows(Subject),
    /// It runs as this account, in another namespace than the release's.
    RunsElsewhere(Subject),
    /// Its pods get a token that the API server takes.
    HasToken,
    /// The object is this account.
    Is(Subject),
}

pub type PodFacts = WordFacts<PodFact>;

/// One name of an account that the chart creates.
struct Account {
    subject: Subject,
    when: Cond,
    withholds_token: Cond,
}

impl Collection for PodObjects {
    fn new(options: ReadOptions) -> PodObjects {
        PodObjects { list: ObjectList::new(options.clone()), options, free: Vec::new() }
    }

    fn add(&mut self, manifest: Manifest<'_>, when: Cond) {
        self.list.add(manifest, when);
    }

    fn fields(&self) -> &FieldReader {
        &self.list.fields
    }

    fn metas(&self) -> impl Iterator<Item = &Meta> {
        self.list.metas()
    }

    fn attempt<T>(&mut self, add: impl FnOnce(&mut PodObjects) -> Option<T>) -> Option<T> {
        let before = self.list.objects.len();
        add(self).or_else(|| {
            self.list.objects.truncate(before);
            None
        })
    }
}

/// Each account that a name in a namespace can be.
fn accounts(name: &Field, namespace: &Field) -> Vec<(Subject, Word)> {
    let pairs = name.words.iter().flat_map(|name| namespace.words.iter().map(move |it| (name, it)));
    let pairs = pairs.map(|(name, namespace)| {
        let word = Word { when: name.when & namespace.when & namespace.doubt, ..name.clone() };
        (Subject::new(ACCOUNT, Some(&namespace.text), &name.text), word)
    });
    pairs.filter(|(_, word)| !word.when.is_false()).collect()
}

/// Where the object is of Kubernetes' own kind, and not a custom one of the same name.
fn is_built_in(meta: &Meta) -> Cond {
    let is_custom =
        |word: &&Word| word.text.split_once('/').is_some_and(|(group, _)| group.contains('.'));
    meta.when - Cond::any(meta.api_version.words.iter().filter(is_custom).map(|word| word.when))
}

impl PodObjects {
    pub fn meta(&self, object: usize) -> &Meta {
        &self.list.objects[object].meta
    }

    pub fn facts(&mut self) -> PodFacts {
        let PodObjects { list: ObjectList { objects, fields, .. }, options, free } = self;
        let mut facts = PodFacts::new();
        let mut add = |object: usize, what: PodTrait, word: Word| {
            let occurrence = Occurrence::new(word, &objects[object].meta);
            if !occurrence.word.when.is_false() {
                facts.entry(PodFact { object, what }).or_default().add(occurrence);
            }
        };
        let mut created = Vec::new();
        for (index, object) in
            objects.iter().enumerate().filter(|it| &*it.1.meta.kind.text == ACCOUNT)
        {
            let withholds_token = fields.switch(&object.cursor().get(AUTOMOUNT), false);
            for (subject, word) in accounts(&object.meta.name, &object.meta.namespace) {
                let when = word.when & word.doubt & is_built_in(&object.meta);
                created.push(Account { subject: subject.clone(), when, withholds_token });
                add(index, PodTrait::Is(subject), Word { when, ..word });
            }
        }
        for (index, object) in objects.iter().enumerate() {
            let Some(way) = pod_spec(&object.meta.kind.text) else { continue };
            let (meta, at) = (&object.meta, object.cursor().within(is_built_in(&object.meta)));
            let mut pod = PodSpec::new(&at, way, options.cluster_minor, (fields, free));
            add(index, PodTrait::Runs, Word::new(at.context, "", meta.site));
            for control in CONTROLS.iter().filter(|it| it.since <= options.cluster_minor) {
                for word in (control.find)(&mut pod) {
                    add(index, PodTrait::Breaks(control, word.text.clone()), word);
                }
            }
            let mut withheld = Cond::FALSE;
            for (subject, word) in accounts(&account_name(pod.fields, &pod.spec), &meta.namespace) {
                let own = || created.iter().filter(|it| it.subject == subject);
                withheld |= word.when & Cond::any(own().map(|it| it.when & it.withholds_token));
                let borrowed = word.when - Cond::any(own().map(|it| it.when));
                let elsewhere = word.when
                    - options
                        .is_release_namespace(subject.namespace.as_deref().unwrap_or_default());
                add(
                    index,
                    PodTrait::Borrows(subject.clone()),
                    Word { when: borrowed, ..word.clone() },
                );
                add(
                    index,
                    PodTrait::RunsElsewhere(subject.clone()),
                    Word { when: elsewhere, ..word.clone() },
                );
                add(index, PodTrait::RunsAs(subject), word);
            }
            let automount = pod.spec.get(AUTOMOUNT);
            let [on, off] = [true, false].map(|truth| pod.fields.switch(&automount, truth));
            let token =
                on | (at.context - off - withheld) | projected_token(pod.fields, &pod.volumes);
            add(index, PodTrait::HasToken, Word::new(token, "", automount.site));
        }
        facts
    }
}

fn account_name(fields: &mut FieldReader, spec: &NodeCursor) -> Field {
    let name = fields.first_string(&spec.get("serviceAccountName"), &spec.get("serviceAccount"));
    let default = Word::new(spec.context, "default", name.site);
    name.or_else(spec.context, &[default])
}
