//! What the runs come to.

use crate::model::ChartModel;
use crate::question::Question;
use crate::space::Space;

/// Its conditions live in this thread, and only until the thread's next exploration.
pub struct Exploration<Q: Question> {
    pub space: Space,
    /// One for each release.
    pub models: Vec<ChartModel<Q>>,
}
