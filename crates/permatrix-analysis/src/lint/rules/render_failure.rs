use permatrix_explore::Result;
use permatrix_template::CrashCause::{
    ArgumentCount, LostRoot, NilArgument, NilForType, NilReceiver, NoSuchTemplate, OutOfRange,
};
use permatrix_template::flow::PathId;

use crate::check::Severity;
use crate::lint::case::Case;
use crate::lint::inputs::Inputs;
use crate::lint::observe::Sign;
use crate::lint::samples::Style;
use crate::lint::trials::Trials;
use crate::lint::values_file::is_filled;

pub(in crate::lint) fn judge(
    case: &mut Case,
    inputs: &Inputs,
    trials: &mut Trials,
) -> Result<Option<Severity>> {
    let (cause, is_of_root) = match case.symptom.sign {
        Sign::Crash { cause, is_of_root } => (cause, is_of_root),
        _ => (None, false),
    };
    // A made-up name is that of no helper.
    if cause == Some(NoSuchTemplate)
        && case
            .words(inputs)
            .iter()
            .any(|it| it.starts_with("my-") && case.symptom.message.contains(it))
    {
        return Ok(None);
    }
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
    // Where the default gives the shape and the place gives the content, nothing is guessed.
    let is_settled = |it: &PathId| {
        inputs.samples.is_fitted(*it)
            && inputs.defaults[it.0].as_str().is_none()
            && inputs.samples.has_declared_shape(*it)
    };
    let is_sure = matches!(case.symptom.sign, Sign::BrokenYaml) && filled.iter().all(is_settled);
    if !is_sure && !filled.is_empty() && !survives_other_guesses(case, inputs, trials)? {
        let is_documented = filled.iter().all(|it| inputs.samples.has_example(*it));
        return Ok((is_documented && !case.changes_items(inputs)).then_some(Severity::Warning));
    }
    if cause == Some(NilReceiver) && is_of_root {
        return Ok((!fills_in_part(case, inputs)).then_some(Severity::Error));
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
    let is_guessed = case.changes_items(inputs)
        || cause.is_some() && !filled.iter().all(|it| inputs.samples.has_declared_shape(*it));
    let is_made_up_text =
        cause.is_none() && matches!(case.symptom.sign, Sign::Crash { .. }) && !filled.is_empty();
    Ok(match () {
        _ if is_made_up_text => None,
        _ if wanted.is_some() || lacks_something || is_guessed || case.is_far_fetched(inputs) => {
            Some(Severity::Warning)
        }
        _ => Some(Severity::Error),
    })
}

/// Whether the file still fails with every other shape that the samples could have.
fn survives_other_guesses(case: &Case, inputs: &Inputs, trials: &mut Trials) -> Result<bool> {
    for style in [Style::Text, Style::Record, Style::List, Style::Number] {
        let seen = trials.observe(inputs, case.file, &case.scenario, style)?;
        let cause = |sign: &Sign| if let Sign::Crash { cause, .. } = sign { *cause } else { None };
        let is_same = seen
            .symptoms
            .iter()
            .any(|it| it.is_like(&case.symptom) && cause(&it.sign) == cause(&case.symptom.sign));
        // A guess that the template cannot take at all says nothing.
        if !seen.fails || !is_same && matches!(case.symptom.sign, Sign::Crash { .. }) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the line reads from a map that the chart leaves to the user, and of which the scenario gives only a part.
fn fills_in_part(case: &Case, inputs: &Inputs) -> bool {
    let (subject, line) = (inputs.subject, inputs.subject.line(case.symptom.site));
    let paths =
        inputs.chosen(&case.scenario).map(|it| it.0).filter(|it| it.0 < inputs.defaults.len());
    let mut above = paths.flat_map(|it| subject.flow.paths.upwards(it));
    above.any(|it| {
        it != PathId::ROOT
            && !is_filled(&inputs.defaults[it.0])
            && line.contains(&format!(".{}.", subject.spelled(it)))
    })
}
