//! Finds the items of a list that repeat an earlier one.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::place::Place;
use crate::report::Report;

/// Up to here comparing all pairs beats a hash table.
const FEW: usize = 12;

/// Calls `found` with the first item of a key and each later one. Items without a key are skipped.
pub fn each_repeat<T: Copy, K: Eq + Hash>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> Option<K>,
    mut found: impl FnMut(&T, &T),
) {
    let mut few: [Option<(K, T)>; FEW] = Default::default();
    let mut more = FxHashMap::default();
    for item in items {
        let Some(key) = key(&item) else { continue };
        match few.iter_mut().find(|slot| slot.as_ref().is_none_or(|(known, _)| *known == key)) {
            Some(Some((_, first))) => found(first, &item),
            Some(free) => *free = Some((key, item)),
            None => match more.get(&key) {
                Some(first) => found(first, &item),
                None => drop(more.insert(key, item)),
            },
        }
    }
}

/// Ports are the same if the number in `field`, the protocol and what `more` gives are.
pub fn repeated_ports<'n, 'p, K: Eq + Hash>(
    ports: impl Iterator<Item = Place<'n, 'p>>,
    field: &str,
    more: impl Fn(&Place) -> K,
    report: &mut Report,
) where
    'n: 'p,
{
    let key = |port: &Place<'n, 'p>| {
        let number = port.field(field).integer().filter(|number| *number != 0)?;
        let protocol = Some(port.field("protocol").text()).filter(|it| *it != b"TCP");
        Some((number, protocol.unwrap_or_default(), more(port)))
    };
    each_repeat(ports, key, |first, again| {
        report.repeated(&again.field(field), first.field(field).site)
    });
}
