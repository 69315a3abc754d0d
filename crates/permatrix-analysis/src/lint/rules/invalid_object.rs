use permatrix_explore::Result;
use permatrix_schema::FaultKind::{
    BadValue, DuplicateItem, DuplicateKey, MissingField, MissingVolume, SelectorMismatch,
    UnknownField, UnservedApi, WrongType,
};

use crate::check::Severity;
use crate::lint::case::Case;
use crate::lint::inputs::Inputs;
use crate::lint::observe::Sign;
use crate::lint::samples::Shape;
use crate::lint::trials::Trials;

/// Whether the fault lies in what the scenario passes in. That takes no further render.
pub(in crate::lint) fn is_brought_along(case: &Case, inputs: &Inputs) -> bool {
    let Sign::Invalid { kind, is_written, text } = &case.symptom.sign else { return false };
    let filled = case.filled(inputs);
    let is_guessed = !filled.iter().all(|it| inputs.samples.is_known(*it));
    let has_word =
        || case.words(inputs).iter().any(|it| text.contains(it) && (it.len() > 3 || it == text));
    // Go's own way to print a map or a list, or to say that a format is wrong.
    let is_misprinted = ["map[", "%!"].iter().any(|it| text.contains(it));
    match kind {
        // Without a cluster, Helm gives answers that no cluster gives.
        UnservedApi => inputs.subject.asked_apis().any(|it| is_same_group(&it, text)),
        UnknownField if case.symptom.message.contains("my-") => true,
        // An example may only describe what to write.
        WrongType if text.contains([' ', '<']) && has_word() && !is_misprinted => true,
        _ if !is_written && case.changes_items(inputs) => true,
        _ if !is_written && !filled.is_empty() => *kind != UnknownField || is_guessed,
        UnknownField | DuplicateKey | SelectorMismatch => text.contains("my-"),
        WrongType if is_misprinted => {
            is_guessed && !filled.iter().all(|it| inputs.samples.has_declared_shape(*it))
        }
        WrongType => is_guessed && (has_word() || text.is_empty()),
        BadValue | MissingVolume | DuplicateItem | MissingField => has_word(),
    }
}

fn is_same_group(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|it| it.split('/').next().unwrap_or_default());
    one == other || other == "extensions"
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
    let (is_filled, named) = (!case.filled(inputs).is_empty(), fields_set(case, inputs));
    let is_blank = kind == MissingField
        || kind == BadValue && ["", "0"].contains(&&**text)
        || text.contains("<nil>");
    // Whoever sets two fields that exclude each other has written the fault.
    let is_asked_for = kind == BadValue && named > 1
        || matches!(kind, BadValue | WrongType) && named > 0 && !is_written;
    if is_asked_for || is_blank && (case.changes_items(inputs) || is_filled && !is_written) {
        return Ok(None);
    }
    if (is_blank || kind == BadValue)
        && let Some(wanted) = case.wants_a_value(inputs, trials)?
    {
        case.symptom.message += &format!(", while {} is empty", inputs.subject.spelled(wanted));
        return Ok(Some(Severity::Warning));
    }
    let is_computed = inputs.subject.line(case.symptom.site).contains("{{");
    let is_doubtful = match kind {
        // Charts keep such objects for older clusters, behind a switch.
        UnservedApi => !case.scenario.is_empty(),
        MissingVolume => case.filled(inputs).iter().any(|it| {
            inputs.samples.is_known(*it)
                && matches!(inputs.samples.shape(*it), Shape::Map | Shape::List)
        }),
        MissingField => {
            is_filled
                || !case.scenario.is_empty()
                    && ["is empty", "needs one of"]
                        .iter()
                        .any(|it| case.symptom.message.contains(it))
                || !inputs.turned_off(&case.scenario).is_empty()
        }
        BadValue => named > 0 || is_filled && is_computed,
        // `{}` may only stand for "not set".
        WrongType if text.contains("map[") => {
            !["mapping", "list"].iter().any(|it| case.symptom.message.ends_with(it))
        }
        DuplicateItem => is_filled,
        DuplicateKey => {
            is_filled
                && !inputs
                    .subject
                    .line(case.symptom.site)
                    .split("{{")
                    .next()
                    .is_some_and(|it| it.contains(':'))
        }
        _ => !is_written && is_filled,
    };
    Ok(Some(if is_odd || is_doubtful || kind != UnknownField && case.is_far_fetched(inputs) {
        Severity::Warning
    } else {
        Severity::Error
    }))
}

/// How many of the scenario's values are called like a field in the message.
fn fields_set(case: &Case, inputs: &Inputs) -> usize {
    let words = Vec::from_iter(
        case.symptom.message.split(|it: char| !it.is_alphanumeric()).map(str::to_lowercase),
    );
    let names = inputs
        .chosen(&case.scenario)
        .filter(|it| it.0.0 < inputs.defaults.len())
        .map(|it| inputs.subject.spelled(it.0).to_lowercase());
    names
        .filter(|name| {
            words.iter().any(|it| {
                it.len() > 3 && name.rsplit('.').next().is_some_and(|key| key.contains(it))
            })
        })
        .count()
}
