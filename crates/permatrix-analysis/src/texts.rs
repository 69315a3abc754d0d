//! The texts that a chart's output can come from, for a quick search before an exploration.

use permatrix_chart::Release;
use permatrix_value::Str;

const VALUES: &str = "values.yaml";

/// The templates, files and values, those passed too, each with its path in its chart. `None` for plain manifests.
pub(crate) fn written_texts<'s>(release: &Release<'s>) -> Option<Vec<(&'s str, Str)>> {
    let passed = permatrix_yaml::to_yaml(&release.values.to_map().into());
    let mut texts = Vec::from_iter(passed.map(|text| (VALUES, text)));
    for chart in release.source.chart()?.with_subcharts() {
        let files = chart
            .files
            .iter()
            .filter(|(name, _)| !name.starts_with("crds/") && !name.ends_with(".md"));
        let templates = chart.templates.iter().filter(|(name, _)| !name.ends_with("NOTES.txt"));
        texts.extend(templates.chain(files).map(|(name, text)| (name.as_str(), text.clone())));
        texts.push((VALUES, chart.values_text.clone()));
    }
    Some(texts)
}
