//! The paths as one Mermaid flowchart.

use indexmap::{IndexMap, IndexSet};
use permatrix_analysis::paths::Path;

/// GitHub draws no more than 500, and nobody reads as many.
pub const MAX_EDGES: usize = 120;

/// `None` if there is nothing to draw, or too much. A step that a default install lacks is dotted.
pub fn flowchart(paths: &[&Path]) -> Option<String> {
    let (mut nodes, mut edges) = (IndexSet::new(), IndexMap::<_, bool>::new());
    for path in paths {
        let subject = path.subject.to_string();
        let own_pod = path
            .steps
            .first()
            .filter(|it| it.from != subject)
            .map(|it| (subject.clone(), it.from.clone(), "is the account of"));
        let steps = path.steps.iter().map(|it| (it.from.clone(), it.to.clone(), it.by.as_str()));
        for (from, to, by) in own_pod.into_iter().chain(steps) {
            *edges.entry((nodes.insert_full(from).0, nodes.insert_full(to).0, by)).or_default() |=
                path.by_default;
        }
    }
    let nodes =
        nodes.iter().enumerate().map(|(index, it)| format!("  n{index}[\"{}\"]\n", label(it)));
    let lines = edges.iter().map(|((from, to, by), is_usual)| {
        format!("  n{from} {}|\"{}\"| n{to}\n", if *is_usual { "-->" } else { "-.->" }, label(by))
    });
    (1..=MAX_EDGES)
        .contains(&edges.len())
        .then(|| ["flowchart LR\n".into()].into_iter().chain(nodes).chain(lines).collect())
}

/// Mermaid reads `#35;` as one character, and nothing in it as markup.
fn label(text: &str) -> String {
    let spelled = text.chars().map(|it| match it.is_ascii_alphanumeric() || " -./,".contains(it) {
        true => it.to_string(),
        false => format!("#{};", u32::from(it)),
    });
    spelled.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_label_cannot_end_its_quotes_or_hold_markup() {
        assert_eq!(super::label("a/b\"]<i>\n"), "a/b#34;#93;#60;i#62;#10;");
    }
}
