//! The analysis that `analyze` and `why` report on.

use permatrix_analysis::analyze::{AnalysisError, ChartAnalysis, PodDetail};
use permatrix_chart::Release;
use permatrix_explore::Options;

use crate::error::Result;
use crate::output;

const NEVER_RENDERS: &str = "the chart never renders: it fails with all values that were tried";

/// Prints what there is to say besides the report.
pub fn analysed<'r>(
    release: &'r Release<'r>,
    options: &Options,
    (resources, pods): (&[String], PodDetail),
) -> Result<ChartAnalysis<'r>> {
    let analysis =
        ChartAnalysis::with_pods(release, options, resources, pods).inspect_err(|error| {
            if matches!(error, AnalysisError::NeverRenders(_)) {
                output::note(NEVER_RENDERS);
            }
        })?;
    analysis.warnings.iter().for_each(output::warning);
    Ok(analysis)
}
