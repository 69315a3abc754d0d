//! The comment that a chart's author wrote above a rule.

use permatrix_chart::ChartFile;

/// The comment directly above the list item that starts on `line`, as one line of text. It may be a
/// YAML comment or a template's, and may stand above the `if` that guards the item.
pub fn reason_above(file: &ChartFile, line: u32) -> Option<String> {
    reason_in(&String::from_utf8_lossy(&file.text), line)
}

fn reason_in(text: &str, line: u32) -> Option<String> {
    let before = text.lines().take((line as usize).saturating_sub(1));
    let mut above: Vec<&str> = before.map(str::trim).collect();
    let mut comment = Vec::new();
    while let Some(line) = above.pop() {
        if let Some(words) = line.strip_prefix('#') {
            comment.push(words.trim_start_matches('#'));
        } else if let Some(lines) = template_comment(line, &mut above) {
            comment.extend(lines);
        } else if !(comment.is_empty() && opens_block(line)) {
            break;
        }
    }
    comment.retain(|line| is_prose(line.trim()));
    let words: Vec<&str> = comment.iter().rev().flat_map(|line| line.split_whitespace()).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

fn action_start(line: &str) -> Option<&str> {
    Some(line.strip_prefix("{{")?.trim_start_matches(['-', ' ']))
}

fn opens_block(line: &str) -> bool {
    let keyword = action_start(line).and_then(|action| action.split(' ').next());
    matches!(keyword, Some("if" | "with" | "range")) && line.matches("{{").count() == 1
}

/// The lines of the `{{/* */}}` that ends on `last`, from the bottom up.
fn template_comment<'t>(last: &'t str, above: &mut Vec<&'t str>) -> Option<Vec<&'t str>> {
    let mut line = last.strip_suffix("}}")?.trim_end_matches(['-', ' ']).strip_suffix("*/")?;
    let mut lines = Vec::new();
    while !line.contains("/*") || !line.contains("{{") {
        lines.push(line);
        line = above.pop()?;
    }
    lines.push(action_start(line)?.strip_prefix("/*")?);
    Some(lines)
}

/// Not a ruler, a tool's directive, or a rule that was commented out.
fn is_prose(line: &str) -> bool {
    const OTHER: [&str; 8] = [
        "- ",
        "{{",
        "apiGroups:",
        "resources:",
        "resourceNames:",
        "verbs:",
        "permatrix:",
        "yamllint ",
    ];
    let is_listed_sentence =
        line.starts_with("- ") && !line.contains(':') && line[2..].contains(' ');
    line.contains(char::is_alphanumeric)
        && (is_listed_sentence || !OTHER.iter().any(|start| line.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reason(above: &str) -> Option<String> {
        reason_in(&format!("{above}\n- apiGroups: []\n"), above.split('\n').count() as u32 + 1)
    }

    #[test]
    fn both_kinds_of_comment_give_a_reason() {
        for above in [
            "rules:\n  # Reads the\r\n  ## nodes.",
            "{{/* Reads the nodes. */}}",
            "# Other.\n\n{{- /*\n  Reads the\n  nodes.\n*/ -}}",
            "# ----\n# Reads the nodes.\n{{- if .Values.nodes }}",
        ] {
            assert_eq!(reason(above).as_deref(), Some("Reads the nodes."), "{above}");
        }
    }

    #[test]
    fn what_is_not_about_the_rule_gives_none() {
        for above in [
            "# Other.\n",
            "# Other.\n  verbs: [get]",
            "# Other.\n{{- end }}",
            "verbs: [get] {{/* Other. */}}",
            "# - apiGroups: [apps]\n#   verbs:\n#   - get",
        ] {
            assert_eq!(reason(above), None, "{above}");
        }
    }
}
