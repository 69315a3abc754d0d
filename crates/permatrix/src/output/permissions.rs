//! Folded permissions as people read them.

use permatrix_objects::Name;
use permatrix_rbac::Row;
use serde::Serialize;

/// The rows of one subject in one scope.
#[derive(Serialize)]
pub struct Section<T> {
    pub heading: String,
    pub lines: Vec<Line<T>>,
}

/// A row in words, with whatever the report adds to it.
#[derive(Serialize)]
pub struct Line<T> {
    pub resource: String,
    pub verbs: String,
    pub detail: T,
}

/// Groups what [`permatrix_rbac::fold`] gives.
pub fn sections<T>(rows: impl IntoIterator<Item = (Row, T)>) -> Vec<Section<T>> {
    let mut sections: Vec<Section<T>> = Vec::new();
    for (row, detail) in rows {
        let line = Line { resource: resource(&row), verbs: words(&row.verbs, " "), detail };
        let heading = heading(&row);
        match sections.last_mut() {
            Some(section) if section.heading == heading => section.lines.push(line),
            _ => sections.push(Section { heading, lines: vec![line] }),
        }
    }
    sections
}

/// `1 permission`, `2 permissions`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn heading(row: &Row) -> String {
    let mut heading = row.subject.in_scope(&row.namespace);
    if let Some(role) = &row.builtin_role {
        heading.extend([", through the built-in role ", role]);
    }
    heading
}

pub fn resource(row: &Row) -> String {
    match row.resource_names.is_empty() {
        true => row.target(),
        false => format!("{} ({})", row.target(), words(&row.resource_names, ", ")),
    }
}

fn words(names: &[Name], separator: &str) -> String {
    let visible = names.iter().map(|name| if name.is_empty() { "\"\"" } else { name });
    visible.collect::<Vec<&str>>().join(separator)
}
