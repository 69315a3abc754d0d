//! Where a chart does not render and what it says there, without the texts that the user passed.

use permatrix_cond::approximate_beyond;
use permatrix_explore::Result;
use permatrix_template::{Failure, FailureKind};

use super::{ChartAnalysis, rehearsal};
use crate::permissions::UsualNames;

/// The most diagram nodes spent on working out one message.
const MESSAGE_WORK: usize = 200_000;

/// A failure's message in any configuration is those of its parts whose conditions hold.
pub struct FailureMessage {
    pub parts: Vec<Failure>,
    /// It could only be worked out for the simplest configuration.
    pub is_example: bool,
}

impl ChartAnalysis<'_> {
    /// Gives the message of any of the model's failures.
    pub fn failure_messages(&self) -> Result<impl Fn(&Failure) -> FailureMessage> {
        let plan = self.release.full_plan()?;
        Ok(move |failure: &Failure| {
            let parts = message_parts(self, failure);
            let (is_example, mut parts) =
                (parts.is_none(), parts.unwrap_or_else(|| vec![failure.clone()]));
            plan.iter().for_each(|plan| plan.conceal(&mut parts, &self.model.sources));
            FailureMessage { parts, is_example }
        })
    }

    /// The failures that only renders of likely values show.
    pub fn failed_renders(&self, usual_names: &UsualNames) -> Result<Vec<Failure>> {
        let failed = rehearsal::failed_renders(self, usual_names).into_iter();
        let failed =
            failed.map(|it| Failure::new(it.when(), FailureKind::Crash, it.error, Vec::new()));
        let mut failures = Vec::from_iter(failed);
        self.release.full_plan()?.inspect(|plan| plan.conceal(&mut failures, &self.model.sources));
        Ok(failures)
    }
}

/// A failure's own message is that of its simplest configuration, and a chart that collects its complaints
/// says something else in each. `None` if it cannot be worked out for all of them.
fn message_parts(analysis: &ChartAnalysis, failure: &Failure) -> Option<Vec<Failure>> {
    let when = analysis.on_choices(failure.when.surely());
    let refusal = analysis.model.record.refusals.iter().find(|(refusal, _)| {
        refusal.frames == failure.frames && analysis.on_choices(refusal.when.surely()) == when
    });
    let Some((refusal, text)) = refusal else { return Some(vec![failure.clone()]) };
    let pieces = approximate_beyond(MESSAGE_WORK, || text.forced(refusal.when)).ok()?;
    let parts = pieces.iter().map(|piece| {
        let message = piece.literal().filter(|_| piece.when.unknowns().is_empty())?.text().into();
        Some(Failure { when: piece.when, message, ..failure.clone() })
    });
    parts.collect()
}
