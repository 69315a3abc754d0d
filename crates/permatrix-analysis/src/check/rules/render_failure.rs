use permatrix_cond::Cond;
use permatrix_template::CrashCause::{
    ArgumentCount, LostRoot, NilArgument, NilForType, NilReceiver, NoSuchTemplate, OutOfRange,
    WrongType,
};
use permatrix_template::{Failure, FailureKind, Frame, ROOT_FIELDS};
use permatrix_value::Site;

use super::Rule;
use crate::check::context::{Context, chart_folder, has_guessed_records, is_guess};
use crate::check::finding::{Excerpt, Severity};
use crate::check::suspect::Suspect;

pub(crate) const RULE: Rule = Rule {
    id: "render-failure",
    summary: "Some values crash a template or break its YAML",
    explanation: "Helm stops with an error that the chart's author did not write. A deliberate fail or \
        required is no finding, and neither is a crash that needs a deleted default or a value whose \
        type had to be guessed. It is a warning where the template only wants an empty value filled in, \
        and where the fault is in the text of a value, which the user writes.",
    fix: "Correct the template, or refuse these values with fail or required.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    for (index, failure) in context.model.failures.iter().enumerate() {
        let Some((frame, callers)) = failure.frames.split_first() else { continue };
        if failure.kind != FailureKind::Crash || follows_from_another(context, failure) {
            continue;
        }
        let site = |frame: &Frame| Site::new(frame.file, frame.line);
        let (certain, likely) = match is_independent_of_types(context, failure, frame) {
            true if runs_a_value(context, failure, frame) => (Cond::FALSE, failure.when),
            true => (failure.when, Cond::FALSE),
            false => judge(context, failure),
        };
        for (severity, when) in [(Severity::Error, certain), (Severity::Warning, likely)] {
            let message = |_: &_| failure.message.trim().to_owned();
            let related = callers.iter().map(|it| (site(it), "included from here")).collect();
            let suspect = Suspect::new(severity, when, site(frame), message)
                .blaming("fails here", |_| own_caller(context, failure));
            suspects.push(Suspect { related, failure: Some(index), ..suspect });
        }
    }
    suspects
}

/// If another chart's helper crashes, the line of the template's own chart that calls it.
fn own_caller(context: &Context, failure: &Failure) -> Option<Excerpt> {
    let chart = |frame: &Frame| chart_folder(&context.model.sources.get(frame.file).path);
    let own = chart(failure.frames.last()?);
    let (depth, caller) = failure.frames.iter().enumerate().find(|(_, it)| chart(it) == own)?;
    (depth > 0).then(|| context.place(Site::new(caller.file, caller.line), ""))
}

/// Whether the crash is within a value that goes through `tpl` only if the user asks for that.
fn runs_a_value(context: &Context, failure: &Failure, frame: &Frame) -> bool {
    first_word(context, frame) == "tpl" && !failure.when.holds(&Default::default())
}

/// The function or the chain of fields that fails.
fn first_word(context: &Context, frame: &Frame) -> String {
    let source = &context.model.sources.get(frame.file).text;
    let action = source.get(frame.offset as usize..).unwrap_or_default();
    let word = action.split(|byte| b" )}|\n".contains(byte)).next().unwrap_or_default();
    String::from_utf8_lossy(word).into_owned()
}

/// Broken YAML is noticed at another line when more is printed before it, and is still one fault.
fn follows_from_another(context: &Context, failure: &Failure) -> bool {
    let file =
        |it: &Failure| it.frames.first().filter(|_| it.is_broken_yaml()).map(|frame| frame.file);
    let Some(own) = file(failure).and_then(|_| context.space.simplest(failure.when)) else {
        return false;
    };
    let others = context.model.failures.iter().filter(|other| file(other) == file(failure));
    let mut simplest = others.filter_map(|other| context.space.simplest(judge(context, other).0));
    simplest.any(|it| {
        it.len() < own.len() && it.iter().all(|(axis, choice)| own.get(axis) == Some(choice))
    })
}

/// Whether the action fails for what the template says, whatever a made-up value looks like.
fn is_independent_of_types(context: &Context, failure: &Failure, frame: &Frame) -> bool {
    let chain = first_word(context, frame);
    let reads_a_made_up_value = context.axes(failure.when).any(|(_, axis)| {
        let is_varied = axis.choices.iter().any(|it| it.is_placeholder || is_guess(axis, it));
        is_varied && axis.path().is_some_and(|path| chain.split('.').any(|key| key == path.last()))
    });
    let starts_at_root =
        chain.trim_start_matches('$').split('.').nth(1).is_some_and(|it| ROOT_FIELDS.contains(&it));
    match failure.cause {
        Some(LostRoot | NoSuchTemplate | ArgumentCount) => true,
        Some(NilReceiver | NilArgument) => starts_at_root && !reads_a_made_up_value,
        _ => false,
    }
}

/// Where the chart is surely to blame, and where it probably is.
fn judge(context: &Context, failure: &Failure) -> (Cond, Cond) {
    let is_about_types = matches!(failure.cause, Some(WrongType | NilForType | LostRoot));
    let likely = context.space.without(failure.when, |axis, choice| {
        let is_emptied = choice.value.as_array().is_some_and(Vec::is_empty);
        let is_collection = choice.value.is_array() || choice.value.is_object();
        // A default tells a value's type, which is all that YAML needs. A function may need more.
        is_guess(axis, choice)
            || is_emptied
            || choice.is_placeholder && !failure.is_broken_yaml()
            || is_collection && is_about_types
    });
    // A string that a template tests for need not be one that the value can have.
    let line = failure.frames.first().map(|it| context.model.line(Site::new(it.file, it.line)));
    let prints_block = line.is_some_and(|it| it.trim_start().starts_with("{{"));
    // A made-up word is no block of YAML, and neither is a bare `*` a name.
    let spoils_yaml = |text: &str, is_made_up: bool| {
        failure.is_broken_yaml()
            && (is_made_up && prints_block || !text.contains(char::is_alphanumeric))
    };
    let certain = context.space.without(likely, |_, choice| {
        has_guessed_records(choice)
            || choice.value.as_str().is_some_and(|text| spoils_yaml(text, choice.is_placeholder))
            || choice.value.is_string() && (is_about_types || choice.is_fragment)
    });
    // The template may only want a value that the chart leaves empty.
    match matches!(failure.cause, Some(NilForType | NilArgument | OutOfRange)) {
        true => (Cond::FALSE, likely),
        false => (certain - context.for_want_of_a_value(certain), likely),
    }
}
