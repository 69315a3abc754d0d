//! Finds what a chart needs of a newer Helm than the one that permatrix follows.

use bstr::ByteSlice;
use permatrix_template::ParsedFile;
use permatrix_value::Helm;

use crate::chart::Chart;

impl Chart {
    /// A warning about the first call of a function that Helm 4.3 added.
    pub fn need_of_newer_helm(&self, helm: Helm) -> Option<String> {
        self.with_subcharts().into_iter().find_map(|chart| {
            // Each of those has the word in its name, so that few files need to be parsed for this.
            let mut likely =
                chart.templates.iter().filter(|(_, text)| text.contains_str("uration"));
            likely.find_map(|(path, text)| {
                let (name, line) = ParsedFile::parse(text, helm).ok()?.call_of_helm_4_3?;
                let place = format!("{}/{path}:{line}", chart.location);
                Some(format!(
                    "{place}: {name} needs Helm 4.3, and any older Helm refuses this file"
                ))
            })
        })
    }
}
