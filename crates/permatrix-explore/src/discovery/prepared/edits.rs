//! Makes a values tree vary: each choice of each axis is written into it under its condition.

use permatrix_cond::Cond;
use permatrix_template::PathStep;
use permatrix_value::{Map, Origin, Str, Value};
use serde_json::Value as Json;

use crate::discovery::origins::Origins;

pub(crate) struct Editor<'a> {
    pub origins: &'a mut Origins,
}

impl Editor<'_> {
    fn child(&mut self, map: &Map, key: &str) -> (Str, Origin, Value) {
        let key = Str::from(key);
        let origin = self.origins.step(map.origin(), PathStep::Key(&key));
        let old = map.get(&key).unwrap_or(Value::MISSING.with_origin(origin));
        (key, origin, old)
    }

    /// The map under a key, which is made to exist where `when` holds.
    fn enter(&mut self, map: &Map, key: &str, when: Cond) -> Map {
        let (key, origin, old) = self.child(map, key);
        let inner = old
            .alternatives(Cond::TRUE)
            .find_map(|(_, case)| case.as_map().cloned())
            .unwrap_or_default();
        if old.as_map().is_none() {
            inner.set_origin(origin);
            map.insert(
                key,
                Value::either(when, Value::from(inner.clone()).with_origin(origin), old),
            );
        }
        inner
    }

    fn parent<'p>(&mut self, root: &Map, path: &'p [String], when: Cond) -> Option<(Map, &'p str)> {
        let (last, way) = path.split_last()?;
        Some((way.iter().fold(root.clone(), |map, key| self.enter(&map, key, when)), last))
    }

    /// As a values file would: maps merge, and null deletes.
    pub fn set(&mut self, root: &Map, path: &[String], value: &Json, when: Cond) {
        let Some((map, key)) = self.parent(root, path, when) else { return };
        if let Json::Object(entries) = value {
            let inner = self.enter(&map, key, when);
            return entries
                .iter()
                .for_each(|(key, value)| self.set(&inner, std::slice::from_ref(key), value, when));
        }
        let (key, origin, old) = self.child(&map, key);
        let new = if value.is_null() { Value::MISSING } else { value.into() };
        map.insert(key, Value::either(when, self.origins.tag(&new, origin), old));
    }

    /// An entry that stands for a class of them, whatever its key.
    pub fn add_entry(&mut self, root: &Map, path: &[String], value: &Json, when: Cond) {
        let Some((map, key)) = self.parent(root, path, when) else { return };
        let item = self.origins.step(map.origin(), PathStep::Item);
        let (key, _, old) = self.child(&map, key);
        map.insert(key, Value::either(when, self.origins.tag(&value.into(), item), old));
    }

    /// Each change is an item, where it changes, and whether it is then added or taken out.
    pub fn change_members(&mut self, root: &Map, path: &[String], changes: &[(&Json, Cond, bool)]) {
        let any = Cond::any(changes.iter().map(|(_, when, _)| *when));
        let Some((map, key)) = self.parent(root, path, any) else { return };
        let (key, origin, old) = self.child(&map, key);
        let item_origin = self.origins.step(origin, PathStep::Item);
        let changes: Vec<_> = changes
            .iter()
            .map(|&(item, when, adds)| (self.origins.tag(&item.into(), item_origin), when, adds))
            .collect();
        let changed = |case: &Value| {
            let leaves = |item: &Value| {
                Cond::any(
                    changes
                        .iter()
                        .filter(|change| {
                            change.0.interchangeable(item)
                                || item.as_str().is_none() && change.0.to_json() == item.to_json()
                        })
                        .map(|change| change.1),
                )
            };
            let kept = case.as_list().map(|list| list.to_vec()).unwrap_or_default().into_iter();
            let added = changes.iter().filter(|change| change.2);
            let items = kept.map(|item| item.clone().only(!leaves(&item)));
            let items = items.chain(added.map(|(item, when, _)| item.clone().only(*when)));
            let list = Value::from(items.collect::<Vec<_>>()).with_origin(origin);
            if case.as_list().is_some() { list } else { Value::either(any, list, case.clone()) }
        };
        map.insert(
            key,
            Value::choice(old.alternatives(Cond::TRUE).map(|(when, case)| (when, changed(case)))),
        );
    }
}

/// Where `enabled` does not hold, `tree` becomes what it is without a subchart: `off`.
pub(crate) fn switch_off(tree: &Map, off: &Map, enabled: Cond) {
    for (key, entry) in tree.to_vec() {
        let without = off.get(&key).unwrap_or(Value::MISSING.with_origin(entry.origin));
        match (entry.as_map(), without.as_map()) {
            (Some(inner), Some(inner_off)) => switch_off(inner, inner_off, enabled),
            (Some(inner), None) => {
                // An edit beneath the map can bring it back, but not its defaults.
                switch_off(inner, &Map::default(), enabled);
                tree.insert(key, Value::either(enabled, entry.clone(), without));
            }
            _ if entry.is_plain()
                && entry.to_json() == without.to_json()
                && !without.is_missing() => {}
            _ => tree.insert(
                key,
                Value::either(enabled, entry.clone(), without.with_origin(entry.origin)),
            ),
        }
    }
}
