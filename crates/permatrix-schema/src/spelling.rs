//! Finds the field that a misspelt key was meant to be.

/// The closest name, if one is close enough.
pub fn closest<'a>(key: &[u8], names: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
    let allowed = match key.len() {
        0..=3 => 0,
        4..=7 => 1,
        _ => 2,
    };
    let near = names.filter(|name| name.len().abs_diff(key.len()) <= allowed);
    let measured = near.map(|name| (distance(key, name), name));
    measured.filter(|(distance, _)| *distance <= allowed).min().map(|(_, name)| name)
}

/// Letters added, dropped, changed or swapped. Case is free.
fn distance(one: &[u8], other: &[u8]) -> usize {
    let same = |row: usize, column: usize| one[row - 1].eq_ignore_ascii_case(&other[column - 1]);
    let mut previous: Vec<usize> = (0..=other.len()).collect();
    let mut before = previous.clone();
    for row in 1..=one.len() {
        let mut current = vec![row; other.len() + 1];
        for column in 1..=other.len() {
            let changed = previous[column - 1] + usize::from(!same(row, column));
            current[column] = changed.min(previous[column] + 1).min(current[column - 1] + 1);
            if row > 1 && column > 1 && same(row, column - 1) && same(row - 1, column) {
                current[column] = current[column].min(before[column - 2] + 1);
            }
        }
        before = std::mem::replace(&mut previous, current);
    }
    previous[other.len()]
}
