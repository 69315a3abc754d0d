use permatrix_explore::Result;
use permatrix_schema::FaultKind::{
    BadValue, DuplicateItem, DuplicateKey, MissingField, MissingVolume, SelectorMismatch,
    UnknownField, UnservedApi, WrongType,
};

use crate::check::Severity;
use crate::lint::case::Case;
use crate::lint::inputs::Inputs;
use crate::lint::observe::Sign;
use crate::lint::trials::Trials;

/// Whether the fault lies in what the scenario passes in. That takes no further render.
pub(in crate::lint) fn is_brought_along(case: &Case, inputs: &Inputs) -> bool {
    let Sign::Invalid { kind, is_written, text } = &case.symptom.sign else { return false };
    let filled = case.filled(inputs);
    let is_known = |it: &_| inputs.samples.is_known(*it);
    let has_word =
        || case.words(inputs).iter().any(|it| text.contains(it) && (it.len() > 3 || it == text));
    // Go's own way to print a map or a list, or to say that a format is wrong.
    let is_misprinted = ["map[", "%!"].iter().any(|it| text.contains(it));
    match kind {
        // Without a cluster, Helm gives answers that no cluster gives.
        UnservedApi => inputs.subject.asked_apis().any(|it| {
            it.split('/').next() == text.split('/').next()
                || it.starts_with("networking") && text.starts_with("extensions")
        }),
        _ if !is_written && !filled.is_empty() => {
            *kind != UnknownField || !filled.iter().all(is_known)
        }
        UnknownField | DuplicateKey | SelectorMismatch => text.contains("my-"),
        WrongType if is_misprinted => !filled.iter().all(is_known),
        WrongType => !filled.iter().all(is_known) && (has_word() || text.is_empty()),
        BadValue | MissingVolume | DuplicateItem | MissingField => has_word(),
    }
}

pub(in crate::lint) fn judge(
    case: &mut Case,
    inputs: &Inputs,
    trials: &mut Trials,
) -> Result<Option<Severity>> {
    let Sign::Invalid { kind, is_written, ref text } = case.symptom.sign else { return Ok(None) };
    let is_odd = case.has_odd_choice(inputs);
    if is_brought_along(case, inputs)
        || is_odd && !matches!(kind, UnknownField | DuplicateKey | MissingVolume)
    {
        return Ok(None);
    }
    let is_filled = !case.filled(inputs).is_empty();
    let is_blank =
        kind == MissingField || kind == BadValue && text.is_empty() || text.contains("<nil>");
    if is_blank && (case.changes_items(inputs) || is_filled && !is_written) {
        return Ok(None);
    }
    if is_blank || matches!(kind, BadValue | MissingVolume) {
        let wanted = case.wants_a_value(inputs, trials)?;
        if let Some(wanted) = wanted.filter(|_| kind != MissingVolume) {
            case.symptom.message += &format!(", while {} is empty", inputs.subject.spelled(wanted));
            return Ok(Some(Severity::Warning));
        }
    }
    let is_doubtful = match kind {
        // Charts keep such objects for older clusters, behind a switch.
        UnservedApi => !case.scenario.is_empty(),
        MissingField => is_filled || !inputs.turned_off(&case.scenario).is_empty(),
        DuplicateItem => is_filled,
        _ => !is_written && is_filled,
    };
    Ok(Some(if is_odd || is_doubtful { Severity::Warning } else { Severity::Error }))
}
