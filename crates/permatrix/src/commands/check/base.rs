//! `--base`

use std::path::Path;

use permatrix_analysis::check::{CheckResult, Config};
use permatrix_chart::{Source, UserValues};
use permatrix_fetch::{Base, History, Target};

use crate::args::{HelmArgs, SourceArgs};
use crate::error::Result;
use crate::{base_values, output};

pub struct Baseline {
    pub base: Base,
    /// `None` for a folder of charts, which is loaded as it is without `--base`.
    target: Option<Target>,
}

impl Baseline {
    pub fn open(args: &SourceArgs, revision: &str) -> Result<Baseline> {
        let base = args.helm.base(&args.chart, revision)?;
        base.warning.iter().for_each(output::warning);
        let target = base.targets(false)?.into_iter().find(|target| base.is_named(target));
        Ok(Baseline { base, target })
    }

    /// The chart, loaded as the base is, so that neither side needs `helm dependency build`.
    pub fn work_tree(&self) -> Result<Option<Source>> {
        let Some(target) = &self.target else { return Ok(None) };
        Ok(self.base.load_new(target)?)
    }

    /// Those of the base, and of the work tree.
    pub fn values(&self, helm: &HelmArgs) -> Result<[UserValues; 2]> {
        base_values::completed(helm, base_values::of_files(helm, Some(&self.base))?, [&[], &[]])
    }

    /// The base is held to the contract that it had, so that the breach of a new clause is new.
    pub fn config(&self, file: &Path, now: &Config) -> Config {
        match self.base.history(file) {
            History::Unchanged => now.clone(),
            History::New => now.with_clauses_of(Config::default()),
            History::Was(old) => {
                now.with_clauses_of(Config::parse(&old.text(), "").unwrap_or_default())
            }
        }
    }

    /// What the chart had at the revision. A base that cannot be checked must not block its own
    /// repair, so it counts as having nothing.
    pub fn result(&self, judge: impl Fn(&Source) -> Result<CheckResult>) -> CheckResult {
        let checked = || -> Result<Option<CheckResult>> {
            let Some(target) = &self.target else { return Ok(None) };
            self.base.load_old(target)?.as_ref().map(judge).transpose()
        };
        let result = checked().unwrap_or_else(|error| {
            output::warning(format!(
                "every finding counts as new, since the base has an error: {error}"
            ));
            None
        });
        result.unwrap_or_default()
    }
}
