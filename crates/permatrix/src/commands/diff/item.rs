//! One of the things that a report compares.

use permatrix_analysis::diff::split_archives;
use permatrix_chart::Source;

use super::links::WebLinks;
use crate::args::HelmArgs;
use crate::error::{Error, Result};

pub struct Item<'a> {
    /// Its path in the repository with `--base`, or that of an archive in its folder.
    pub name: Option<String>,
    pub part: ItemKind,
    /// What each side has, if anything.
    pub sources: [Option<&'a Source>; 2],
    pub links: WebLinks,
}

#[derive(Clone, PartialEq, Eq)]
pub enum ItemKind {
    /// A chart or manifests that the user named, or a changed chart below that.
    Target,
    /// A target's manifests, without the packed charts among them.
    Rest,
    /// One of those charts.
    Archive,
    /// The files beside the charts of a repository.
    Loose,
    /// A release of a repository, or the plain manifests of one of its clusters.
    Release,
    /// A chart that cannot be read, and why.
    Unread(String),
}

impl Item<'_> {
    /// Hands over the item, and by themselves the packed charts among its manifests.
    pub fn each_part(
        self,
        helm: &HelmArgs,
        values_differ: bool,
        take: &mut impl FnMut(Item<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some((charts, rest)) =
            split_archives(self.sources, values_differ, &helm.load_options())
        else {
            return take(self);
        };
        let folder = self.name.clone().filter(|name| name != ".");
        let part = if self.part == ItemKind::Target { ItemKind::Rest } else { self.part };
        let sources = [0, 1].map(|side| self.sources[side].and(Some(&rest[side])));
        take(Item { name: self.name, part, sources, links: self.links })?;
        charts.iter().try_for_each(|(path, [old, new])| {
            let name = Some(folder.as_ref().map_or(path.clone(), |it| format!("{it}/{path}")));
            let sources = [old.as_ref(), new.as_ref()];
            take(Item { name, part: ItemKind::Archive, sources, links: WebLinks::default() })
                .map_err(|error| Error::new(format!("{path}: {error}")))
        })
    }
}
