use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;
use crate::permissions::reason_above;

pub const RULE: Rule = Rule {
    id: "undocumented-rule",
    summary: "A rule has no comment that says what it is for",
    explanation: "`permatrix docs` shows the comment above a rule as its reason. This rule is off \
        unless permatrix.yaml has `enable: [undocumented-rule]`, or --enable names it.",
    fix: "Write a comment above the rule that says why the program needs it.",
};

pub fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    if !context.enabled.iter().any(|id| id == RULE.id) {
        return Vec::new();
    }
    let model = context.model;
    let rules = model.objects.roles.iter().flat_map(|role| &role.policy.rules);
    // Rules that an action prints from the values are not the template's to explain.
    let written =
        rules.filter(|rule| !context.model.line(rule.site).trim_start().starts_with("{{"));
    let bare = written
        .filter(|rule| reason_above(model.sources.get(rule.site.file), rule.site.line).is_none());
    let message = || "this rule has no comment above it".to_owned();
    bare.map(|rule| Suspect::saying(Severity::Warning, rule.when, rule.site, message())).collect()
}
