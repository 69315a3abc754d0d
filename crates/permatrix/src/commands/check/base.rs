//! `--base`

use permatrix_analysis::Source;
use permatrix_analysis::check::Verdict;
use permatrix_fetch::{Base, Target};

use crate::args::SourceArgs;
use crate::error::Result;
use crate::output;

pub struct Baseline {
    base: Base,
    /// `None` for a folder of charts, which is loaded as it is without `--base`.
    target: Option<Target>,
}

impl Baseline {
    pub fn open(args: &SourceArgs, revision: &str) -> Result<Baseline> {
        let base = Base::open(&args.chart, revision, args.helm.load_options())?;
        base.warning.iter().for_each(output::warning);
        let target = base.targets()?.into_iter().find(|target| base.is_named(target));
        Ok(Baseline { base, target })
    }

    /// The chart, loaded as the base is, so that neither side needs `helm dependency build`.
    pub fn work_tree(&self) -> Result<Option<Source>> {
        let Some(target) = &self.target else { return Ok(None) };
        Ok(self.base.load_new(target)?)
    }

    /// What the chart had at the revision. A base that cannot be checked must not block its own
    /// repair, so it counts as having nothing.
    pub fn verdict(
        &self,
        judge: impl Fn(&Source) -> permatrix_analysis::Result<Verdict>,
    ) -> Verdict {
        let checked = || -> Result<Option<Verdict>> {
            let Some(target) = &self.target else { return Ok(None) };
            Ok(self.base.load_old(target)?.as_ref().map(judge).transpose()?)
        };
        let verdict = checked().unwrap_or_else(|error| {
            output::warning(format!(
                "every finding counts as new, since the base has an error: {error}"
            ));
            None
        });
        verdict.unwrap_or_default()
    }
}
