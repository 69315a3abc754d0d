//! Rules as people write them, and the change from one to another.

use permatrix_rbac::{Permission, PolicyRule, fold, policy_rules};
use serde_json::Value as Json;
use similar::TextDiff;

/// The fewest rules that allow these actions, whoever holds them and wherever.
pub(crate) fn rules_for<'a>(
    permissions: impl IntoIterator<Item = &'a Permission>,
) -> Vec<PolicyRule> {
    let actions: Vec<Permission> = permissions.into_iter().map(Permission::bare).collect();
    let rows = fold(actions.iter().map(|action| (action, ())));
    policy_rules(rows.iter().map(|(row, ())| row))
}

/// A YAML scalar that reads back as this string.
pub(crate) fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    // Some characters would hide from the reader, or turn the line around.
    let spelled = |it: char| match it {
        ' '..='~' => it.to_string(),
        _ => format!("\\U{:08x}", u32::from(it)),
    };
    Json::from(text).to_string().chars().map(spelled).collect()
}

/// One `key: [items]` for each list of the rule.
pub(crate) fn fields(rule: &PolicyRule) -> Vec<String> {
    let lists = [
        ("apiGroups", rule.api_groups.as_ref()),
        ("resources", rule.resources.as_ref()),
        ("resourceNames", rule.resource_names.as_ref()),
        ("nonResourceURLs", rule.non_resource_urls.as_ref()),
        ("verbs", Some(&rule.verbs)),
    ];
    let field = |(key, items): (&str, Option<&Vec<String>>)| {
        let items: Vec<String> = items?.iter().map(|item| scalar(item)).collect();
        Some(format!("{key}: [{}]", items.join(", ")))
    };
    lists.into_iter().filter_map(field).collect()
}

fn rules_text(permissions: &[Permission]) -> String {
    let items = rules_for(permissions).into_iter();
    items.map(|rule| format!("- {}\n", fields(&rule).join("\n  "))).collect()
}

/// The lines of both sets of rules, each behind `-`, `+` or a space.
pub(crate) fn replacement(before: &[Permission], after: &[Permission]) -> String {
    let (before, after) = (rules_text(before), rules_text(after));
    let diff = TextDiff::from_lines(&before, &after);
    diff.iter_all_changes().map(|change| format!("{}{}", change.tag(), change.value())).collect()
}

/// `get, list on pods; create on events`
pub(crate) fn in_words<'a>(permissions: impl IntoIterator<Item = &'a Permission>) -> String {
    let phrase = |rule: PolicyRule| {
        let group = rule.api_groups.iter().flatten().next().map_or("", String::as_str);
        let resources =
            rule.resources.iter().flatten().map(|one| permatrix_rbac::qualified(group, one));
        let targets: Vec<String> =
            resources.chain(rule.non_resource_urls.iter().flatten().cloned()).collect();
        let visible = |name: String| if name.is_empty() { scalar(&name) } else { name };
        let names = rule.resource_names.map(|names| Vec::from_iter(names.into_iter().map(visible)));
        let names = names.map(|names| format!(" named {}", names.join(", ")));
        format!("{} on {}{}", rule.verbs.join(", "), targets.join(", "), names.unwrap_or_default())
    };
    rules_for(permissions).into_iter().map(phrase).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(verb: &str, resource: &str) -> Permission {
        Permission::on_resource(Default::default(), verb, "", resource)
    }

    #[test]
    fn a_replacement_marks_the_lines_that_change() {
        let diff = replacement(&[on("*", "pods")], &[on("list", "pods"), on("get", "pods")]);
        let expected = " - apiGroups: [\"\"]\n   resources: [pods]\n-  verbs: [\"*\"]\n+  verbs: [get, list]\n";
        assert_eq!(diff, expected);
    }

    #[test]
    fn words_that_yaml_would_misread_are_quoted() {
        assert_eq!(
            ["no", "1", "a: b", "pods/log"].map(scalar),
            ["\"no\"", "\"1\"", "\"a: b\"", "pods/log"]
        );
    }
}
