//! `--base`

use permatrix_analysis::Source;
use permatrix_analysis::check::Verdict;
use permatrix_fetch::Base;

use crate::args::SourceArgs;
use crate::error::Result;
use crate::output;

/// The findings that the chart did not have at the revision, and the number of the others.
/// A base that cannot be checked must not block its own repair, so it counts as having nothing.
pub fn new_findings(
    args: &SourceArgs,
    revision: &str,
    judge: impl Fn(&Source) -> permatrix_analysis::Result<Verdict>,
) -> Result<(Verdict, usize)> {
    let base = Base::open(&args.chart, revision, args.helm.load_options())?;
    base.warning.iter().for_each(output::warning);
    let targets = base.targets()?;
    // A folder of charts is loaded as it is without --base.
    let target = targets.first().filter(|it| base.is_named(it));
    // Loaded as the base is, so that neither side needs `helm dependency build`.
    let source = target.map(|it| base.load_new(it)).transpose()?.flatten();
    let mut verdict = judge(&source.map_or_else(|| args.load(), Ok)?)?;
    let checked = || -> Result<Option<Verdict>> {
        let Some(target) = target else { return Ok(None) };
        Ok(base.load_old(target)?.as_ref().map(&judge).transpose()?)
    };
    let old = checked().unwrap_or_else(|error| {
        output::warning(format!(
            "every finding counts as new, since the base has an error: {error}"
        ));
        None
    });
    let known = verdict.keep_new(&old.unwrap_or_default());
    Ok((verdict, known))
}
