//! Which parts of a document are read.

use crate::node::{Kind, Node};

/// The parts of a document that a reader wants. A key that an input printed is kept in any case, with null
/// beneath it, since the input could print a wanted one.
#[derive(Clone, Copy, Debug)]
pub enum Select {
    All,
    /// These keys of a mapping, or of each item of a sequence. Other entries are left out. A key that ends in a
    /// slash stands for all that start with it.
    Keys(&'static [(&'static str, Select)]),
    /// These keys, with nothing of what is beneath them.
    Presence(&'static [&'static str]),
}

impl Select {
    /// The keys that it names, at whatever depth.
    pub fn keys(&self) -> Vec<&'static str> {
        match *self {
            Select::All => Vec::new(),
            Select::Presence(keys) => keys.into(),
            Select::Keys(keys) => keys
                .iter()
                .flat_map(|(key, below)| [*key].into_iter().chain(below.keys()))
                .collect(),
        }
    }

    /// What is wanted of the value under this key, if anything.
    pub(crate) fn below(&self, key: &[u8]) -> Option<&Select> {
        match self {
            Select::All => Some(self),
            Select::Presence(keys) => {
                keys.iter().any(|name| name.as_bytes() == key).then_some(&Select::Keys(&[]))
            }
            Select::Keys(keys) => {
                let fits = |name: &str| {
                    name.as_bytes() == key
                        || name.ends_with('/') && key.starts_with(name.as_bytes())
                };
                keys.iter().find(|(name, _)| fits(name)).map(|(_, select)| select)
            }
        }
    }

    /// Drops the entries that are not wanted.
    pub(crate) fn prune(&self, node: &mut Node) {
        match &mut node.kind {
            _ if matches!(self, Select::All) => {}
            Kind::Sequence(nodes) | Kind::Choice(nodes) => {
                nodes.iter_mut().for_each(|(_, node)| self.prune(node));
            }
            Kind::Mapping(entries) => entries.retain_mut(|entry| {
                let select = self.below(&entry.key);
                match select {
                    Some(select) => select.prune(&mut entry.value),
                    None => entry.value = Node::null(entry.site),
                }
                select.is_some() || entry.origin.is_some()
            }),
            Kind::Scalar(_) | Kind::Unknown(_) => {}
        }
    }
}
