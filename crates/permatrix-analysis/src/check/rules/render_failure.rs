use permatrix_cond::Cond;
use permatrix_template::{Failure, FailureKind, Frame};
use permatrix_value::Site;

use super::Rule;
use crate::check::context::is_guess;
use crate::check::suspect::Suspect;
use crate::check::{Context, Severity};
use crate::explore::{BROKEN_YAML, ROOT_FIELDS};

pub(super) const RULE: Rule = Rule {
    id: "render-failure",
    summary: "Some values crash a template or break its YAML",
    explanation: "Helm stops with an error that the chart's author did not write. A deliberate fail or \
        required is no finding, and neither is a crash that needs a deleted default or a value whose \
        type had to be guessed. It is a warning where filling in an empty value avoids the crash.",
    fix: "Correct the template, or refuse these values with fail or required.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    for (index, failure) in context.world.failures.iter().enumerate() {
        let Some((frame, callers)) = failure.frames.split_first() else { continue };
        if failure.kind != FailureKind::Crash {
            continue;
        }
        let site = |frame: &Frame| Site::new(frame.file, frame.line);
        let is_certain = is_independent_of_types(context, failure, frame);
        let when = if is_certain { failure.when } else { without_guesses(context, failure) };
        let unfilled = if is_certain { Cond::FALSE } else { context.for_want_of_a_value(when) };
        for (severity, when) in [(Severity::Error, when - unfilled), (Severity::Warning, unfilled)]
        {
            let message = |_: &_| failure.message.trim().to_owned();
            let related = callers.iter().map(|it| (site(it), "included from here")).collect();
            let suspect = Suspect::new(severity, when, site(frame), message);
            suspects.push(Suspect { related, failure: Some(index), ..suspect });
        }
    }
    suspects
}

/// Whether the action fails for what the template says, whatever a made-up value looks like.
fn is_independent_of_types(context: &Context, failure: &Failure, frame: &Frame) -> bool {
    let message = &failure.message;
    let has_lost_the_root =
        |field: &&str| message.contains(&format!("can't evaluate field {field} "));
    let source = &context.world.sources.get(frame.file).text;
    let action = source.get(frame.offset as usize..).unwrap_or_default();
    let chain = action.split(|byte| b" )}|\n".contains(byte)).next().unwrap_or_default();
    let chain = String::from_utf8_lossy(chain);
    let reads_a_made_up_value = context.axes(failure.when).any(|(_, axis)| {
        let is_varied = axis.choices.iter().any(|it| it.is_placeholder || is_guess(axis, it));
        is_varied && axis.path().is_some_and(|path| chain.split('.').any(|key| key == path.last()))
    });
    let starts_at_root =
        chain.trim_start_matches('$').split('.').nth(1).is_some_and(|it| ROOT_FIELDS.contains(&it));
    ROOT_FIELDS.iter().any(has_lost_the_root)
        || ["no template ", "wrong number of args"].iter().any(|text| message.contains(text))
        || message.contains("nil pointer") && starts_at_root && !reads_a_made_up_value
}

/// A default tells a value's type, which is all that YAML needs. A function may need more.
fn without_guesses(context: &Context, failure: &Failure) -> Cond {
    let is_yaml = failure.message.starts_with(BROKEN_YAML);
    context.without(failure.when, |axis, choice| {
        let is_emptied = choice.value.as_array().is_some_and(Vec::is_empty);
        is_guess(axis, choice) || is_emptied || choice.is_placeholder && !is_yaml
    })
}
