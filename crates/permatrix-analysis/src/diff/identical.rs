//! Equal input gives equal permissions, even where they could not be worked out.

use permatrix_chart::{Chart, Release, Source};

pub(super) fn sides(old: &Release<'_>, new: &Release<'_>) -> bool {
    alike(old, new, &|one, other| {
        one.templates == other.templates && one.metadata == other.metadata
    })
}

/// Whether at most the templates differ, and versions of charts that no template compares.
pub(super) fn but_for_templates(old: &Release<'_>, new: &Release<'_>) -> bool {
    let may_compare = |line: &str| {
        line.contains("Chart.Version") && ["semver", "if ", ":="].iter().any(|it| line.contains(it))
    };
    alike(old, new, &|one, other| {
        let mut metadata = other.metadata.clone();
        if !one
            .with_subcharts()
            .into_iter()
            .flat_map(|it| &it.templates)
            .any(|it| it.1.text().lines().any(may_compare))
        {
            metadata.version.clone_from(&one.metadata.version);
        }
        one.metadata == metadata
    })
}

type Likeness<'a> = &'a dyn Fn(&Chart, &Chart) -> bool;

fn alike(old: &Release<'_>, new: &Release<'_>, is_alike: Likeness<'_>) -> bool {
    match (old.source, new.source) {
        (Source::Chart(one), Source::Chart(other)) => {
            old.values == new.values && charts(one, other, is_alike)
        }
        _ => false,
    }
}

fn charts(one: &Chart, other: &Chart, is_alike: Likeness<'_>) -> bool {
    one.values_text == other.values_text
        && one.files == other.files
        && one.schema == other.schema
        && is_alike(one, other)
        && one.subcharts.len() == other.subcharts.len()
        && one
            .subcharts
            .iter()
            .zip(&other.subcharts)
            .all(|(one, other)| charts(one, other, is_alike))
}
