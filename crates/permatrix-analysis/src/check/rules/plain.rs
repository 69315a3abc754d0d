//! Findings that need no suspect and no witness.

use permatrix_explore::{Condition, Location};

use super::Rule;
use crate::check::context::NO_TEMPLATE;
use crate::check::finding::{Excerpt, Finding, Severity};
use crate::check::novelty;

impl Excerpt {
    /// A line whose text is not shown.
    pub(crate) fn bare(location: Location) -> Excerpt {
        Excerpt {
            location,
            excerpt: String::new(),
            label: "",
            source: NO_TEMPLATE,
            is_anchor: false,
        }
    }
}

impl Finding {
    /// One that holds under any values. `cause` tells it from others on its line.
    pub(crate) fn plain(
        rule: Rule,
        severity: Severity,
        place: Excerpt,
        message: String,
        cause: &str,
    ) -> Finding {
        let (related, witness, diff, risk, ignored_because, release) = Default::default();
        Finding {
            rule: rule.id,
            severity,
            message,
            fingerprint: novelty::fingerprint(rule.id, &place, cause),
            place,
            when_text: Condition::ALWAYS.into(),
            by_default: true,
            exact: true,
            fix: rule.fix.into(),
            related,
            witness,
            diff,
            risk,
            ignored_because,
            release,
        }
    }
}
