//! Whether any template may read a value, and which spelling it reads instead.

use permatrix_chart::GLOBAL;
use permatrix_template::flow::{Key, PathId};

use super::subject::Subject;
use crate::habits::is_misspelling;

/// The paths of templates that stand for some keys. `None` if something above them is used whole.
pub(super) fn matching(subject: &Subject, keys: &[String]) -> Option<Vec<PathId>> {
    let paths = &subject.flow.paths;
    let mut found = vec![PathId::ROOT];
    for key in keys {
        if found.iter().any(|it| paths[*it].is_used_whole) {
            return None;
        }
        let steps = [Key::Name(key.as_str().into()), Key::Any];
        found = found
            .iter()
            .flat_map(|it| steps.iter().filter_map(|key| paths[*it].children.get(key)))
            .copied()
            .collect();
    }
    Some(found)
}

/// Whether Helm or another chart takes the values under this top-level key. A parent chart may test `enabled`.
pub(super) fn is_for_others(subject: &Subject, key: &str) -> bool {
    let mut declared = subject.chart.metadata.dependencies.iter().flatten();
    [GLOBAL, "tags", "exports", "enabled"].contains(&key)
        || subject.sections.iter().any(|it| it == key)
        || declared.any(|it| it.key() == key)
}

/// True only if that is proved.
pub(super) fn is_unread(subject: &Subject, keys: &[String]) -> bool {
    subject.flow.stopped_at.is_none()
        && keys.first().is_some_and(|it| !is_for_others(subject, it))
        && matching(subject, keys).is_some_and(|it| it.is_empty())
}

/// Whether one path is a likely slip for the other: a key is misspelt, left out or added.
pub(super) fn is_slip(one: &[String], other: &[String]) -> bool {
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let same = short.iter().zip(long).take_while(|it| it.0 == it.1).count();
    match long.len() - short.len() {
        0 if same < short.len() => {
            short[same + 1..] == long[same + 1..] && is_misspelling(&short[same], &long[same])
        }
        1 => {
            same < short.len()
                && short[same..] == long[same + 1..]
                && short.last().is_some_and(|it| it.len() > 7)
        }
        _ => false,
    }
}
