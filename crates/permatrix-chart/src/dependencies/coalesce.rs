//! Helm's merge of values with the defaults of a chart and its subcharts.
//!
//! Templates can tell which maps are shared and which are copies, so this shares what Helm shares.

use permatrix_value::{Helm, Map, Value};

use super::ChartTree;
use crate::error::{Error, Result};
use crate::values::GLOBAL;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nulls {
    /// A null is a value like any other.
    Keep,
    /// A null deletes the default beneath it. Helm 4 also drops null defaults.
    Delete(Helm),
}

/// Completes `values` with the defaults of the whole tree.
pub(super) fn coalesce(values: &Map, tree: &ChartTree, nulls: Nulls) -> Result<()> {
    coalesce_with(values, tree, nulls, &|tree| tree.defaults())
}

/// Takes each chart's defaults from a function, which must give fresh maps.
pub(super) fn coalesce_with(
    values: &Map,
    tree: &ChartTree,
    nulls: Nulls,
    defaults: &impl Fn(&ChartTree) -> Map,
) -> Result<()> {
    add_defaults(values, &defaults(tree), tree, nulls);
    for child in &tree.children {
        let name = child.name;
        let section = values.get(name).unwrap_or_else(|| Map::default().into());
        let section = section.as_map().ok_or_else(|| {
            Error::Invalid(format!("type mismatch on {name}: a subchart's values must be a map"))
        })?;
        values.insert(name, section.clone());
        push_globals(section, values);
        coalesce_with(section, child, nulls, defaults)?;
    }
    Ok(())
}

fn add_defaults(values: &Map, defaults: &Map, tree: &ChartTree, nulls: Nulls) {
    let drops_null_defaults = nulls == Nulls::Delete(Helm::V4);
    for (key, default) in defaults.entries().iter() {
        match values.get(key) {
            None if drops_null_defaults && default.is_nil() => {}
            None => {
                if let Some(default) = default.as_map().filter(|_| drops_null_defaults) {
                    remove_nulls(default);
                }
                values.insert(key.clone(), default.clone());
            }
            Some(value) if value.is_nil() && nulls != Nulls::Keep => drop(values.remove(key)),
            Some(value) => {
                let (Some(value), Some(default)) = (value.as_map(), default.as_map()) else {
                    continue;
                };
                // The subchart's own defaults come later, and a null must still be there for them.
                let is_subchart = tree.children.iter().any(|child| *key == child.name);
                if drops_null_defaults && !is_subchart {
                    remove_nulls(default);
                }
                underlay(value, default, if is_subchart { Nulls::Keep } else { nulls });
            }
        }
    }
}

/// Adds to `values` what only `defaults` has.
pub(super) fn underlay(values: &Map, defaults: &Map, nulls: Nulls) {
    for (key, default) in defaults.to_vec() {
        match values.get(&key) {
            None => values.insert(key, default),
            Some(value) if value.is_nil() && nulls != Nulls::Keep => drop(values.remove(key)),
            Some(value) => {
                if let (Some(value), Some(default)) = (value.as_map(), default.as_map()) {
                    underlay(value, default, nulls);
                }
            }
        }
    }
}

fn remove_nulls(map: &Map) {
    let mut nulls = Vec::new();
    for (key, value) in map.entries().iter() {
        match value.as_map() {
            Some(inner) => remove_nulls(inner),
            None if value.is_nil() => nulls.push(key.clone()),
            None => {}
        }
    }
    for key in nulls {
        map.remove(key);
    }
}

/// Gives each subchart's section globals that it shares with no other.
pub(super) fn separate_globals(values: &Map, tree: &ChartTree) {
    for child in &tree.children {
        let Some(section) = values.get(child.name).and_then(|it| it.as_map().cloned()) else {
            continue;
        };
        if let Some(globals) = section.get(GLOBAL) {
            section.insert(GLOBAL, globals.deep_copy());
        }
        separate_globals(&section, child);
    }
}

fn push_globals(child: &Map, parent: &Map) {
    let globals = |values: &Map| match values.get(GLOBAL) {
        Some(value) => value.as_map().cloned(),
        None => Some(Map::default()),
    };
    let (Some(own), Some(inherited)) = (globals(child), globals(parent)) else { return };
    for (key, value) in inherited.to_vec() {
        let existing = own.get(&key);
        match (value.as_map(), existing.as_ref().map(Value::as_map)) {
            (Some(_), Some(None)) | (None, Some(Some(_))) => {}
            (Some(map), beneath) => {
                let copy: Map = map.to_vec().into_iter().collect();
                if let Some(beneath) = beneath.flatten() {
                    underlay(&copy, beneath, Nulls::Keep);
                }
                own.insert(key, copy);
            }
            (None, _) => own.insert(key, value),
        }
    }
    child.insert(GLOBAL, own);
}
