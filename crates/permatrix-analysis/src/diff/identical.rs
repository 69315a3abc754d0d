//! Equal input gives equal permissions, even where they could not be worked out.

use permatrix_chart::{Chart, Release, Source};

pub(super) fn sides(old: &Release<'_>, new: &Release<'_>) -> bool {
    match (old.source, new.source) {
        (Source::Chart(one), Source::Chart(other)) => {
            old.values == new.values && charts(one, other)
        }
        _ => false,
    }
}

fn charts(one: &Chart, other: &Chart) -> bool {
    one.templates == other.templates
        && one.values_text == other.values_text
        && one.files == other.files
        && one.metadata == other.metadata
        && one.schema == other.schema
        && one.subcharts.len() == other.subcharts.len()
        && one.subcharts.iter().zip(&other.subcharts).all(|(one, other)| charts(one, other))
}
