//! The texts that a chart's output can come from, for a quick search before an exploration.

use permatrix_chart::Release;
use permatrix_value::Str;

/// The templates, files and values, those passed too. `None` for plain manifests.
pub(crate) fn written_texts(release: &Release<'_>) -> Option<Vec<Str>> {
    let mut texts = Vec::from_iter(permatrix_yaml::to_yaml(&release.values.to_map().into()));
    for chart in release.source.chart()?.with_subcharts() {
        let files = chart
            .files
            .iter()
            .filter(|(name, _)| !name.starts_with("crds/") && !name.ends_with(".md"));
        let templates = chart.templates.iter().filter(|(name, _)| !name.ends_with("NOTES.txt"));
        texts.extend(templates.chain(files).map(|(_, text)| text.clone()));
        texts.push(chart.values_text.clone());
    }
    Some(texts)
}
