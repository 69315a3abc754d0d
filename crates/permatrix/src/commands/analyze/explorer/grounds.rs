//! The conditions and template lines that workloads and paths refer to, each stored once.

use std::collections::HashMap;

use indexmap::IndexSet;
use permatrix_analysis::analyze::ChartAnalysis;
use permatrix_cond::Cond;
use permatrix_explore::Location;
use serde_json::{Value as Json, json};

use super::tables::line_text;

#[derive(Default)]
pub struct Grounds {
    conditions: IndexSet<Cond>,
    lines: IndexSet<Location>,
}

impl Grounds {
    pub fn condition(&mut self, when: Cond) -> usize {
        self.conditions.insert_full(when).0
    }

    pub fn lines<'l>(&mut self, lines: impl IntoIterator<Item = &'l Location>) -> Vec<usize> {
        lines.into_iter().map(|it| self.lines.insert_full(it.clone()).0).collect()
    }

    pub fn into_json(self, analysis: &ChartAnalysis, node: &dyn Fn(Cond) -> usize) -> Json {
        let care = analysis.pod_care();
        let conditions = self.conditions.iter().map(|&when| {
            let mut condition = json!(analysis.pod_verdict(when, care));
            let phrase = analysis.space.phrase(when.possibly(), care);
            condition["isWordedExactly"] = phrase.is_exact().into();
            condition["when"] = node(when.possibly()).into();
            condition["surely"] = node(when.surely()).into();
            condition
        });
        let files: HashMap<_, _> = analysis.model.sources.iter().map(|it| (&it.path, it)).collect();
        let lines = self.lines.iter().map(|Location { file, line }| {
            let text = files.get(file).map(|it| line_text(&it.text, *line)).unwrap_or_default();
            json!({"file": file, "line": line, "text": text, "part": "rule"})
        });
        json!({"conditions": Vec::from_iter(conditions), "lines": Vec::from_iter(lines)})
    }
}
