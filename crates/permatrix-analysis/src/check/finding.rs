//! What `check` reports, as plain data.

use std::cmp::Reverse;
use std::fmt;

use permatrix_explore::Location;
use permatrix_rbac::Reach;
use permatrix_value::FileId;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably a mistake, or a danger, but it may be meant.
    Warning,
    /// A real fault.
    Error,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    #[serde(flatten)]
    pub place: Excerpt,
    pub related: Vec<Excerpt>,
    pub when_text: String,
    /// Whether it shows with nothing but the user's own arguments.
    pub by_default: bool,
    /// Helm's arguments that show it, after the user's own.
    pub witness: Vec<String>,
    /// False if it rests on something undecided.
    pub exact: bool,
    pub fix: String,
    /// The rule and its replacement: each line starts with `-`, `+` or a space.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Set for a risk, and not for a fault.
    pub risk: Option<Rating>,
    /// Stays the same when lines move. Findings on lines that read alike may share one.
    pub fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored_because: Option<String>,
    /// In a report on a repository, the id of its release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
}

/// A line of a template, with its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    #[serde(flatten)]
    pub location: Location,
    pub excerpt: String,
    /// What a related line has to do with the finding.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub label: &'static str,
    #[serde(skip)]
    pub(crate) source: FileId,
    /// Set on a related place where the rule met the fault, if the line to change is another.
    #[serde(skip)]
    pub(crate) is_anchor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rating {
    pub level: permatrix_rbac::RiskLevel,
    pub reach: Reach,
}

/// A line about which `check` cannot be sure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct UncheckedLine {
    #[serde(flatten)]
    pub location: Location,
    pub reason: String,
}

impl Finding {
    pub(super) fn places(&self) -> impl Iterator<Item = &Excerpt> {
        [&self.place].into_iter().chain(&self.related)
    }

    /// Where the rule met the fault. Unlike the line to change, it does not depend on the witness.
    pub(super) fn anchor(&self) -> &Excerpt {
        self.related.iter().find(|place| place.is_anchor).unwrap_or(&self.place)
    }

    /// Faults come before risks.
    pub(super) fn order(&self) -> impl Ord {
        let rank = (self.risk.is_none(), self.severity, self.risk);
        (Reverse(rank), &self.place.location, self.rule, &self.message)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}
