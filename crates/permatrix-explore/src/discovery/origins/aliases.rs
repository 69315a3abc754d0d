//! Two spellings of one input: a chart keeps its defaults under one key, and merges what users set onto them.

use permatrix_template::PathStep;
use permatrix_value::Origin;

use super::{OriginEntry, Origins};
use crate::path::ValuesPath;

impl Origins {
    /// Notes that `over` was merged onto `under`, if that makes them two spellings of the same inputs.
    pub fn alias(&mut self, under: Origin, over: Origin) -> bool {
        let plain = |origin| match &self.inputs(origin)[..] {
            [only] => *only,
            _ => Origin::NONE,
        };
        let (under, over) = (plain(under), plain(over));
        let is_alias = over.is_some()
            && self.entry(under).items == 0
            && self.lineage(under).skip(1).any(|above| above == over);
        if is_alias && !self.aliases.contains(&(under, over)) {
            self.aliases.push((under, over));
        }
        is_alias
    }

    pub fn has_aliases(&self) -> bool {
        !self.aliases.is_empty()
    }

    /// The spelling that users write.
    pub fn public(&mut self, origin: Origin) -> Origin {
        if let Some(&(_, over)) = self.aliases.iter().find(|(under, _)| *under == origin) {
            return over;
        }
        let OriginEntry { parent, key, .. } = self.entry(origin);
        let (parent, key) = (*parent, key.clone());
        match parent.is_some().then(|| self.public(parent)).filter(|public| *public != parent) {
            Some(public) if self.entry(parent).item_key == origin => {
                let item = self.step(public, PathStep::Item);
                self.key_of_item(item).unwrap_or(origin)
            }
            Some(public) => self.step(public, key.as_ref().map_or(PathStep::Item, PathStep::Key)),
            None => origin,
        }
    }

    /// Where the default of a public path may be kept instead.
    pub fn hidden_spellings(&self, path: &ValuesPath) -> Vec<ValuesPath> {
        let respell = |&(under, over): &(Origin, Origin)| {
            let rest = path.keys().strip_prefix(self.path(over).keys())?;
            Some(self.path(under).keys().iter().chain(rest).collect())
        };
        self.aliases.iter().filter_map(respell).collect()
    }
}
