//! `--base`

use permatrix_analysis::Source;
use permatrix_analysis::check::Verdict;
use permatrix_fetch::Base;

use crate::args::SourceArgs;
use crate::error::Result;
use crate::output;

/// What the chart had at the revision. A base that cannot be checked must not block its own repair,
/// so it counts as having nothing.
pub fn verdict(
    args: &SourceArgs,
    revision: &str,
    judge: impl Fn(&Source) -> permatrix_analysis::Result<Verdict>,
) -> Result<Verdict> {
    let base = Base::open(&args.chart, revision, args.helm.load_options())?;
    base.warning.iter().for_each(output::warning);
    let targets = base.targets()?;
    let checked = || -> Result<Option<Verdict>> {
        let [target] = &targets[..] else { return Ok(None) };
        Ok(base.load_old(target)?.as_ref().map(judge).transpose()?)
    };
    let verdict = checked().unwrap_or_else(|error| {
        output::warning(format!(
            "every finding counts as new, since the base has an error: {error}"
        ));
        None
    });
    Ok(verdict.unwrap_or_default())
}
