//! Keys that come from inputs. With other values, the entry would stand under another key.

use permatrix_value::{Cond, Map, Str, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::machine::Machine;

#[derive(Clone)]
struct ComputedEntry {
    when: Cond,
    key: Value,
    value: Value,
}

/// By the map's identity. The map is held so that no other takes that over.
#[derive(Default)]
pub(crate) struct ComputedKeys(FxHashMap<usize, (Map, Vec<ComputedEntry>)>);

impl ComputedKeys {
    fn of(&self, map: &Value) -> &[ComputedEntry] {
        let known = map.as_map().filter(|_| !self.0.is_empty());
        known.and_then(|map| self.0.get(&map.identity())).map_or(&[], |(_, entries)| entries)
    }
}

impl Machine<'_> {
    /// Notes that an entry was stored in the current context.
    pub(crate) fn note_key(&mut self, map: &Map, key: &Value, value: &Value) {
        if let Some(probe) = self.probe.filter(|_| self.varies(key.origin)) {
            map.set_origin(probe.accumulated(map.origin()));
            let entry =
                ComputedEntry { when: self.context, key: key.clone(), value: value.clone() };
            let known = self.computed_keys.0.entry(map.identity());
            known.or_insert_with(|| (map.clone(), Vec::new())).1.push(entry);
        }
    }

    /// As [`Self::note_key`], for `dict`, which prints a key of any type.
    pub(crate) fn note_dict_entry(&mut self, map: &Map, pair: &[Value], has_others: bool) {
        let [key, value] = pair else { return };
        if !self.varies(key.origin) {
            return;
        }
        let spelling = Value::from(permatrix_functions::display(key));
        let key = spelling.with_origin(self.derive("toString", std::slice::from_ref(key)));
        let Some(text) = key.as_str().filter(|_| has_others) else {
            return self.note_key(map, &key, value);
        };
        // With other values, a later key could be the same and take its place.
        map.insert(text.clone(), self.obscured(map.get(text).unwrap_or_default()));
        self.note_key(map, &key, &self.obscured(value.clone()));
    }

    pub(crate) fn has_computed_keys(&self, map: &Value) -> bool {
        !self.computed_keys.of(map).is_empty()
    }

    /// A copy of a map, or one that it was merged into, has its keys too.
    pub(crate) fn inherit_keys(&mut self, map: &Map, source: &Value) {
        let entries = self.computed_keys.of(source).to_vec();
        if !entries.is_empty() {
            let known = self.computed_keys.0.entry(map.identity());
            known.or_insert_with(|| (map.clone(), Vec::new())).1.extend(entries);
        }
    }

    /// The entry under `wanted`, which is also any whose computed key turns out to be that.
    pub(crate) fn or_under_computed_key(
        &mut self,
        map: &Value,
        wanted: &Str,
        entry: Value,
    ) -> Value {
        let mut found = entry;
        for ComputedEntry { when, key, value } in self.computed_keys.of(map).to_vec() {
            if when.intersects(self.context) {
                let computed = Cond::from(key.as_str() == Some(wanted));
                let test = self.derive("eq", &[key, wanted.clone().into()]);
                let is_it = self.decide(test, when, computed);
                found = Value::either(when & (is_it - computed), value, found);
                found = found.only(!(when & (computed - is_it)));
            }
        }
        found
    }

    /// An entry with its key. In a merged map it can come from several inputs, whose keys are tested apart.
    /// Nothing is then known of its value, since any entry of one may override or extend one of another.
    pub(crate) fn by_key_origin(
        &self,
        map: &Value,
        key: &Str,
        entry: &Value,
    ) -> SmallVec<[(Value, Value); 1]> {
        let mut parts: Vec<(Value, Cond)> = Vec::new();
        let cases = entry.alternatives(Cond::TRUE).filter(|it| !it.1.is_missing());
        for (when, case) in cases.filter(|_| self.is_accounting() && !entry.is_plain()) {
            let own = self.key(map, key, case);
            match parts.iter_mut().find(|it| it.0.origin == own.origin) {
                Some((_, known)) => *known |= when,
                None => parts.push((own, when)),
            }
        }
        if parts.iter().filter(|it| it.0.origin.is_some()).count() < 2 {
            return smallvec![(self.key(map, key, entry), entry.clone())];
        }
        let unknown = self.obscured(entry.clone());
        parts.into_iter().map(|(key, when)| (key, unknown.clone().only(when))).collect()
    }

    /// A key of a map, with the origin that it has as a value.
    pub(crate) fn key(&self, map: &Value, key: &Str, entry: &Value) -> Value {
        let plain = Value::from(key.clone());
        let Some(probe) = self.probe else { return plain };
        let computed = self.computed_keys.of(map).iter().find(|it| it.key.as_str() == Some(key));
        let mut cases = entry.alternatives(Cond::TRUE).map(|(_, case)| case);
        let own = cases.find(|case| !case.is_missing()).map_or(entry.origin, |case| case.origin);
        let origin = || probe.key(self.whole_origin(map), own);
        plain.with_origin(computed.map_or_else(origin, |it| it.key.origin))
    }
}
