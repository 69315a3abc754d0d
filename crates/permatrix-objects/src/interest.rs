//! Which objects a question is about, so that no work is spent on the rest.

use memchr::memmem;
use permatrix_yaml::{Node, Select};

/// Kinds of objects, and the parts of them that are read.
#[derive(Clone, Copy, Debug)]
pub struct Interest {
    /// What messages call these objects, as in "this file might print RBAC".
    pub name: &'static str,
    /// Every test in a file that may print one of these is accounted for.
    pub kinds: &'static [ObjectKind],
    /// Their API group, if they all have the same.
    pub api_group: Option<&'static str>,
    /// Top-level keys. A document of a computed kind that has none of them is of no interest.
    pub telling_keys: &'static [&'static str],
    /// Whatever text may bring one of those keys has one of these in it.
    pub telling_words: &'static [&'static str],
    /// Top-level keys beneath which none of the kinds has anything. Text that lands there is not followed.
    pub foreign_keys: &'static [&'static str],
    /// The kinds' `parts` name every key that is read, so a template's statements that only print others are not
    /// followed.
    pub names_all_keys: bool,
    /// Then: the lists in which an item counts only for the keys that it has besides its `name`.
    pub sparse_lists: &'static [&'static str],
    /// The keys of booleans that decide a fact. A value that a template puts under one in a map of its own varies.
    pub switch_keys: &'static [&'static str],
    /// Kinds that decide no fact, but that the objects refer to.
    pub supporting_kinds: &'static [&'static str],
    /// Also read all other objects, as far as that is affordable, and vary the switches, modes and names of
    /// every file.
    pub is_wide: bool,
    /// Also read CustomResourceDefinitions, which are big.
    pub reads_crds: bool,
    /// For a wide interest: words that are sought in the other objects. The tests around them vary in every file.
    pub signs: &'static [&'static str],
    /// Every call of `lookup` is followed and recorded.
    pub reads_lookups: bool,
    /// A word has an origin also if it is random, or comes from the clock or the release's revision.
    pub traces_chance: bool,
}

/// As the name of an [`ObjectKind`], it stands for every kind.
pub const ANY_KIND: &str = "*";

#[derive(Clone, Copy, Debug)]
pub struct ObjectKind {
    pub name: &'static str,
    pub scope: ObjectScope,
    /// What is read of it. That must include [`METADATA`](crate::METADATA).
    pub parts: Select,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectScope {
    Namespace,
    Cluster,
}

impl Interest {
    /// These kinds and nothing else.
    pub const fn new(
        name: &'static str,
        kinds: &'static [ObjectKind],
        telling_keys: &'static [&'static str],
    ) -> Interest {
        Interest {
            name,
            kinds,
            api_group: None,
            telling_keys,
            telling_words: telling_keys,
            foreign_keys: &[],
            names_all_keys: false,
            sparse_lists: &[],
            switch_keys: &[],
            supporting_kinds: &[],
            is_wide: false,
            reads_crds: false,
            signs: &[],
            reads_lookups: false,
            traces_chance: false,
        }
    }

    /// Those of any object's head, and those that the kinds' `parts` name.
    pub fn keys(&self) -> Vec<&'static str> {
        let mut keys = vec!["apiVersion", "kind", "items"];
        keys.extend(self.kinds.iter().flat_map(|kind| kind.parts.keys()));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    pub fn kind(&self, name: &str) -> Option<&'static ObjectKind> {
        self.kinds.iter().find(|kind| kind.name == name || kind.name == ANY_KIND)
    }

    pub fn takes_any_kind(&self) -> bool {
        self.kind(ANY_KIND).is_some()
    }

    /// Whether a document without conditions is of one of the kinds or of their group, or is a list.
    pub fn covers(&self, document: &Node) -> bool {
        let is = |key, test: &dyn Fn(&str) -> bool| {
            document
                .get(key)
                .iter()
                .any(|(_, node)| node.as_str().is_some_and(|it| test(&it.text())))
        };
        is("kind", &|kind| self.kind(kind).is_some() || is_list(kind))
            || is("apiVersion", &|version| {
                version.split_once('/').is_some_and(|(group, _)| Some(group) == self.api_group)
            })
    }

    /// A quick test of whether text, which need not be YAML, has the head of such an object.
    pub fn sign_finder(&self) -> impl Fn(&[u8]) -> bool + use<> {
        let signs = match self.api_group {
            Some(group) => vec![format!("{group}/v")],
            None if self.takes_any_kind() => vec!["kind: ".into()],
            None => self.kinds.iter().map(|kind| format!("kind: {}", kind.name)).collect(),
        };
        let finders = Vec::from_iter(signs.iter().map(|it| memmem::Finder::new(it).into_owned()));
        move |text| finders.iter().any(|finder| finder.find(text).is_some())
    }
}

pub(crate) fn is_list(kind: &str) -> bool {
    kind.ends_with("List")
}
