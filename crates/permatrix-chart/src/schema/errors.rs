use std::fmt;

use boon::{ErrorKind, InstanceToken, ValidationError};

use super::patterns::Patterns;

/// One rule of a schema that values break.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    /// Keys and list indexes. For a missing or unexpected key it leads to the map.
    pub path: Vec<String>,
    /// The schema's keyword, such as `enum` or `required`; `false` for a schema that allows nothing.
    pub keyword: &'static str,
    /// Never quotes a string from the values, which may be a secret.
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.path.is_empty() { "top level".into() } else { self.path.join(".") };
        write!(formatter, "{place}: {}", self.message)
    }
}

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
