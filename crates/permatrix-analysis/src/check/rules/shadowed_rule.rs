use permatrix_cond::{Cond, Configuration};
use permatrix_objects::Field;
use permatrix_rbac::RoleRule;

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;

pub(super) const RULE: Rule = Rule {
    id: "shadowed-rule",
    summary: "A broader rule of the same role makes a narrow one pointless",
    explanation: "Rules only add up, so the narrow one restricts nothing. That is a warning for a rule \
        with resourceNames, which looks like a limit, if it is shadowed at the values nearest to \
        the defaults. Any other rule is a note, and only if it is shadowed under all values.",
    fix: "Take the resource out of the broader rule, or delete the narrow one.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    for rules in context.model.objects.roles.iter().map(|role| &role.policy.rules) {
        for (index, narrow) in rules.iter().enumerate() {
            let others =
                rules.iter().enumerate().filter(|(_, it)| it.site.line != narrow.site.line);
            let shadows = others.filter_map(|(position, broad)| {
                let when = Some(covers(broad, narrow)).filter(|when| !when.is_false())?;
                // Of two equal rules, the later one is pointless.
                Some((broad, if position < index { when } else { when - covers(narrow, broad) }))
            });
            let shadows: Vec<(&RoleRule, Cond)> = shadows.collect();
            let Some(severity) =
                severity(context, narrow, Cond::any(shadows.iter().map(|it| it.1)))
            else {
                continue;
            };
            for (broad, when) in shadows {
                let message = move |at: &Configuration| {
                    let resources: Vec<&str> = narrow.resources.at(at).map(|it| &**it).collect();
                    format!(
                        "the rule on {} allows nothing that another rule does not",
                        resources.join(", ")
                    )
                };
                suspects.push(
                    Suspect::new(severity, when, narrow.site, message)
                        .see(broad.site, "the broader rule"),
                );
            }
        }
    }
    suspects
}

fn severity(context: &Context, narrow: &RoleRule, shadowed: Cond) -> Option<Severity> {
    if shadowed.is_false() {
        return None;
    }
    match context.space.simplest(narrow.resource_names.present()) {
        Some(nearest) => shadowed.holds(&nearest).then_some(Severity::Warning),
        None => narrow.when.implies(shadowed).then_some(Severity::Note),
    }
}

/// Where `broad` allows all that `narrow` does.
fn covers(broad: &RoleRule, narrow: &RoleRule) -> Cond {
    let mut texts = broad.resources.words.iter().map(|word| &word.text);
    if !texts.any(|text| &**text == "*" || narrow.resources.words.iter().any(|it| it.text == *text))
    {
        return Cond::FALSE;
    }
    let within = |all: &Field, part: &Field| {
        Cond::all(part.words.iter().map(|it| !it.when | all.has(&it.text)))
    };
    let lists = [
        (&broad.resources, &narrow.resources),
        (&broad.api_groups, &narrow.api_groups),
        (&broad.verbs, &narrow.verbs),
    ];
    let lists = lists.map(|(all, part)| part.present() & (all.has("*") | within(all, part)));
    let names =
        narrow.resource_names.present() & within(&broad.resource_names, &narrow.resource_names);
    Cond::all(lists) & (broad.unrestricted() | names)
}
