//! Turns the full validator's errors into violations.

use boon::{ErrorKind, InstanceToken, ValidationError};

use super::patterns::Patterns;
use crate::violation::Violation;

/// The errors that have no cause beneath them, sorted.
pub(super) fn leaves(error: ValidationError, patterns: &Patterns) -> Vec<Violation> {
    let (mut pending, mut violations) = (vec![error], Vec::new());
    while let Some(error) = pending.pop() {
        if error.causes.is_empty() {
            violations.push(violation(&error, patterns));
        }
        pending.extend(error.causes);
    }
    violations.sort();
    violations.dedup();
    violations
}

fn violation(error: &ValidationError, patterns: &Patterns) -> Violation {
    let path = error.instance_location.tokens.iter().map(|token| match token {
        InstanceToken::Prop(key) => key.to_string(),
        InstanceToken::Item(index) => index.to_string(),
    });
    let message = match &error.kind {
        ErrorKind::Pattern { want, .. } => {
            format!("does not match the pattern {}", patterns.as_written(want))
        }
        ErrorKind::Format { want, .. } => format!("is not a valid {want}"),
        ErrorKind::FalseSchema => "is not allowed".to_owned(),
        other => other.to_string(),
    };
    let keyword = match &error.kind {
        ErrorKind::Not => "not",
        // The validator spells it in the singular.
        ErrorKind::AdditionalProperties { .. } => "additionalProperties",
        kind => kind.keyword_path().map_or("false", |path| path.keyword),
    };
    Violation { path: path.collect(), keyword, message }
}
