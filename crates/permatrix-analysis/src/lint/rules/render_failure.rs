use permatrix_explore::Result;
use permatrix_template::CrashCause::{
    ArgumentCount, LostRoot, NilArgument, NilForType, NilReceiver, NoSuchTemplate, OutOfRange,
};

use crate::check::Severity;
use crate::lint::case::Case;
use crate::lint::inputs::Inputs;
use crate::lint::observe::Sign;
use crate::lint::samples::Style;
use crate::lint::trials::Trials;

pub(in crate::lint) fn judge(
    case: &mut Case,
    inputs: &Inputs,
    trials: &mut Trials,
) -> Result<Option<Severity>> {
    let (cause, is_of_root) = match case.symptom.sign {
        Sign::Crash { cause, is_of_root } => (cause, is_of_root),
        _ => (None, false),
    };
    // These fail for what the template says, whatever a value looks like.
    if matches!(cause, Some(LostRoot | NoSuchTemplate | ArgumentCount)) {
        return Ok(Some(if case.has_odd_choice(inputs) {
            Severity::Warning
        } else {
            Severity::Error
        }));
    }
    if case.has_odd_choice(inputs) {
        return Ok(None);
    }
    let filled = case.filled(inputs);
    if !filled.is_empty() && !survives_other_guesses(case, inputs, trials)? {
        let is_documented = filled.iter().all(|it| inputs.samples.has_example(*it));
        return Ok((is_documented && !case.changes_items(inputs)).then_some(Severity::Warning));
    }
    if cause == Some(NilReceiver) && is_of_root {
        return Ok(Some(Severity::Error));
    }
    let lacks_something =
        matches!(cause, Some(NilReceiver | NilForType | NilArgument | OutOfRange));
    if lacks_something && !filled.is_empty() {
        // A sample need not be complete.
        return Ok(None);
    }
    let wanted = case.wants_a_value(inputs, trials)?;
    case.symptom
        .message
        .extend(wanted.map(|it| format!(", while {} is empty", inputs.subject.spelled(it))));
    let is_made_up_text =
        cause.is_none() && matches!(case.symptom.sign, Sign::Crash { .. }) && !filled.is_empty();
    Ok(match () {
        _ if is_made_up_text => None,
        _ if wanted.is_some() || lacks_something => Some(Severity::Warning),
        _ => Some(Severity::Error),
    })
}

/// Whether the file still fails with every other shape that the samples could have.
fn survives_other_guesses(case: &Case, inputs: &Inputs, trials: &mut Trials) -> Result<bool> {
    for style in [Style::Text, Style::Record, Style::List, Style::Number] {
        let seen = trials.observe(inputs, case.file, &case.scenario, style)?;
        let is_same = seen.symptoms.iter().any(|it| it.is_like(&case.symptom));
        // A guess that the template cannot take at all says nothing.
        if !seen.fails || !is_same && matches!(case.symptom.sign, Sign::Crash { .. }) {
            return Ok(false);
        }
    }
    Ok(true)
}
