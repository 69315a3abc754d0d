//! A condition, with the lines behind it.

use permatrix_chart::FileTable;
use permatrix_value::Site;
use std::collections::BTreeSet;

use permatrix_cond::Cond;
use permatrix_explore::{Location, Space};
use permatrix_objects::{Fact, Occurrence};

/// Where something is true of a workload, and the lines that make it so.
#[derive(Clone, Debug)]
pub struct Grounded {
    pub when: Cond,
    pub sources: BTreeSet<Location>,
    /// The same lines, as the run that met them knows them.
    pub(crate) sites: BTreeSet<Site>,
}

impl Default for Grounded {
    fn default() -> Grounded {
        Grounded { when: Cond::FALSE, sources: BTreeSet::new(), sites: BTreeSet::new() }
    }
}

impl Grounded {
    pub(super) fn add(&mut self, fact: &Fact<Occurrence>, sources: &FileTable, care: Cond) {
        self.when |= fact.when;
        let ways = fact.ways.iter().filter(|way| way.word.when.intersects(care));
        self.sites.extend(ways.clone().map(|way| way.word.site));
        self.sources.extend(ways.map(|way| Location {
            file: sources.get(way.word.site.file).path.clone(),
            line: way.word.site.line,
        }));
    }

    pub fn union<'a>(parts: impl IntoIterator<Item = &'a Grounded> + Clone) -> Grounded {
        let sources = parts.clone().into_iter().flat_map(|it| &it.sources).cloned().collect();
        let sites = parts.clone().into_iter().flat_map(|it| &it.sites).copied().collect();
        Grounded { when: Cond::any(parts.into_iter().map(|it| it.when)), sources, sites }
    }
}

/// With `<path>` in place of a made-up word.
pub(crate) fn explained(space: &Space, when: Cond, text: &str) -> String {
    match text.contains(permatrix_explore::MADE_UP) {
        true => space.labels(when).explain_text(text),
        false => text.to_owned(),
    }
}
