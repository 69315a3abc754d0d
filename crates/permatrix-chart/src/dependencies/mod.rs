//! Which subcharts take part, under which names, and what their parents import from them.

mod coalesce;

use std::collections::BTreeSet;

use permatrix_functions::semver::{Constraint, Version};
use permatrix_value::{Helm, Map, Str, Value};

use crate::chart::Chart;
use crate::error::{Error, Result};
use crate::metadata::Dependency;
use crate::values::{deep_copy, lookup};
use coalesce::{Nulls, coalesce, coalesce_with, separate_globals, underlay};

/// The most uses of subcharts. Aliases multiply at each level.
const MAX_INSTANCES: usize = 10_000;

/// Which of the subcharts that have a condition or tags are on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Subcharts {
    /// As the values say, which is what Helm does.
    #[default]
    AsConfigured,
    All,
    /// Those with these values paths. A subchart of one that is off stays off.
    Only(BTreeSet<Vec<Str>>),
}

/// A chart and the subcharts in use beneath it.
pub(crate) struct ChartTree<'c> {
    pub chart: &'c Chart,
    pub name: &'c str,
    /// The parent's entry that can turn this chart off.
    pub switch: Option<&'c Dependency>,
    /// This chart's entries that are on.
    pub dependencies: Vec<&'c Dependency>,
    pub children: Vec<ChartTree<'c>>,
    /// What replaces the chart's defaults once it has imported values. No map is in it twice.
    imported: Option<Map>,
}

impl<'c> ChartTree<'c> {
    pub fn resolve(chart: &'c Chart, user: &Map, choice: &Subcharts, helm: Helm) -> Result<Self> {
        let mut tree = ChartTree::as_loaded(chart, &chart.metadata.name);
        let keys = deciding_keys(chart);
        Selection { choice, helm, keys, instances: 0 }.apply(&mut tree, user, &[])?;
        tree.import_values()?;
        Ok(tree)
    }

    fn as_loaded(chart: &'c Chart, name: &'c str) -> Self {
        let children =
            chart.subcharts.iter().map(|sub| ChartTree::as_loaded(sub, &sub.metadata.name));
        ChartTree {
            chart,
            name,
            switch: None,
            dependencies: chart.metadata.dependencies.iter().flatten().collect(),
            children: children.collect(),
            imported: None,
        }
    }

    /// A fresh copy.
    pub fn defaults(&self) -> Map {
        self.imported.as_ref().map_or_else(|| self.chart.defaults(), deep_copy)
    }

    /// Completes the user's values. It uses up this chart's imported defaults, to spare copying them.
    pub fn complete(&mut self, values: &Map, helm: Helm) -> Result<()> {
        let own = self.imported.take().unwrap_or_else(|| self.chart.defaults());
        let defaults =
            |tree: &ChartTree| if std::ptr::eq(tree, self) { own.clone() } else { tree.defaults() };
        coalesce_with(values, self, Nulls::Delete(helm), &defaults)
    }

    fn size(&self) -> usize {
        1 + self.children.iter().map(ChartTree::size).sum::<usize>()
    }

    fn import_values(&mut self) -> Result<()> {
        self.children.iter_mut().try_for_each(ChartTree::import_values)?;
        if self.dependencies.is_empty() {
            return Ok(());
        }
        let merged = Map::default();
        coalesce(&merged, self, Nulls::Keep)?;
        let imports = self.imports(&merged);
        self.imported = Some(if imports.is_empty() {
            separate_globals(&merged, self);
            merged
        } else {
            // Pushing globals has left maps shared, and an import must reach only its own path.
            let merged = deep_copy(&merged);
            underlay(&merged, &imports, Nulls::Keep);
            deep_copy(&merged)
        });
        Ok(())
    }

    /// Helm does not copy an imported table, so a later import to the same place also changes the
    /// subchart's values. Only a table that is imported again is copied: it could come to hold itself.
    fn imports(&self, merged: &Map) -> Map {
        let (imports, mut taken) = (Map::default(), BTreeSet::new());
        if self.dependencies.iter().all(|entry| entry.imports().next().is_none()) {
            return imports;
        }
        let untouched = deep_copy(merged);
        for dependency in &self.dependencies {
            for (child, parent) in dependency.imports() {
                let table_in = |values| {
                    let path = [dependency.key()].into_iter().chain(child.split('.'));
                    lookup(values, path)?.as_map().cloned()
                };
                let (Some(shared), Some(original)) = (table_in(merged), table_in(&untouched))
                else {
                    continue;
                };
                let table = if take(&shared, &mut taken) { shared } else { deep_copy(&original) };
                let keys = parent.rsplit('.').filter(|_| parent != ".");
                let nested = keys.fold(table, |inner, key| Map::from_iter([(key, inner)]));
                underlay(&imports, &nested, Nulls::Keep);
            }
        }
        imports
    }
}

/// Records a table and the maps within it. False if one of them was recorded before.
fn take(table: &Map, taken: &mut BTreeSet<usize>) -> bool {
    taken.insert(table.identity())
        && table.entries().values().filter_map(Value::as_map).all(|inner| take(inner, taken))
}

struct Selection<'a> {
    choice: &'a Subcharts,
    helm: Helm,
    /// Only the defaults under these keys are merged, since a chart may have thousands of others.
    keys: BTreeSet<&'a [u8]>,
    instances: usize,
}

impl Selection<'_> {
    fn apply(&mut self, tree: &mut ChartTree, outer: &Map, path: &[Str]) -> Result<()> {
        let chart = tree.chart;
        let Some(entries) = &chart.metadata.dependencies else { return Ok(()) };
        tree.children.retain(|child| !entries.iter().any(|entry| accepts(entry, child.chart)));
        for entry in entries {
            let Some(subchart) = chart.subcharts.iter().find(|sub| accepts(entry, sub)) else {
                continue;
            };
            let child = ChartTree::as_loaded(subchart, entry.key());
            self.instances += child.size();
            if self.instances > MAX_INSTANCES {
                let cause = format!("more than the limit of {MAX_INSTANCES} subcharts and aliases");
                return Err(Error::file(&chart.location, cause));
            }
            tree.children.push(child);
        }

        // At every depth Helm merges a chart's defaults into the top of the root's values. That is
        // how a subchart's own `tags` come to count.
        let mut values = outer.clone();
        if *self.choice == Subcharts::AsConfigured && has_switches(chart) {
            values = deep_copy(outer);
            let defaults = |tree: &ChartTree| tree.chart.values.only(|key| self.keys.contains(key));
            coalesce_with(&values, tree, Nulls::Delete(self.helm), &defaults)?;
        }
        let path_to = |name: &str| [path, &[name.into()]].concat();
        tree.dependencies.retain(|entry| match self.choice {
            Subcharts::AsConfigured => is_enabled(entry, &values, path),
            Subcharts::All => true,
            Subcharts::Only(paths) => !is_switch(entry) || paths.contains(&path_to(entry.key())),
        });
        tree.children.retain_mut(|child| {
            child.switch = entries.iter().find(|entry| entry.key() == child.name);
            child.switch.is_none() || tree.dependencies.iter().any(|on| on.key() == child.name)
        });
        for child in &mut tree.children {
            self.apply(child, &values, &path_to(child.name))?;
        }
        Ok(())
    }
}

fn accepts(entry: &Dependency, chart: &Chart) -> bool {
    entry.name == chart.metadata.name && satisfies(&chart.metadata.version, &entry.version)
}

/// False also when either does not parse.
pub(crate) fn satisfies(version: &str, constraint: &str) -> bool {
    match (Version::parse(version), Constraint::parse(constraint)) {
        (Ok(version), Ok(constraint)) => constraint.matches(&version),
        _ => false,
    }
}

fn is_switch(entry: &Dependency) -> bool {
    !entry.condition.is_empty() || !entry.tags.is_empty()
}

fn has_switches(chart: &Chart) -> bool {
    chart.metadata.dependencies.iter().flatten().any(is_switch)
        || chart.subcharts.iter().any(has_switches)
}

/// Every key on the way to a condition, the tags or a subchart's section, at any depth.
fn deciding_keys(chart: &Chart) -> BTreeSet<&[u8]> {
    let (mut keys, mut pending) = (BTreeSet::from([&b"tags"[..]]), vec![chart]);
    while let Some(chart) = pending.pop() {
        keys.insert(chart.metadata.name.as_bytes());
        for entry in chart.metadata.dependencies.iter().flatten() {
            keys.insert(entry.key().as_bytes());
            keys.extend(entry.condition.trim().split([',', '.']).map(str::as_bytes));
        }
        pending.extend(&chart.subcharts);
    }
    keys
}

/// The paths of an entry's condition, given the values path of the chart that declares it.
pub(crate) fn condition_paths(entry: &Dependency, parent: &[Str]) -> Vec<Vec<Str>> {
    let paths = entry.condition.trim().split(',').filter(|path| !path.is_empty());
    paths
        .map(|path| parent.iter().cloned().chain(path.split('.').map(Str::from)).collect())
        .collect()
}

fn is_enabled(entry: &Dependency, values: &Map, parent: &[Str]) -> bool {
    let by_tags = entry.tags.iter().filter_map(|tag| lookup(values, ["tags", tag])?.as_bool());
    (condition_paths(entry, parent).iter())
        .find_map(|path| lookup(values, path)?.as_bool())
        .or_else(|| by_tags.max())
        .unwrap_or(true)
}
