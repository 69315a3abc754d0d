//! The flags that narrow a report.

use permatrix_analysis::analyze::{ChartAnalysis, Filter};
use permatrix_rbac::Permission;

use crate::error::Result;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct FilterArgs {
    /// Show only subjects whose kind, namespace or name has this text
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    subject: Vec<String>,
    /// Show only this resource and its subresources, as kubectl spells it; wildcards count
    #[arg(long, value_delimiter = ',')]
    pub resource: Vec<String>,
    /// Show only this verb; wildcards count
    #[arg(long, value_delimiter = ',')]
    verb: Vec<String>,
}

impl FilterArgs {
    pub fn resolve(&self, analysis: &ChartAnalysis) -> Result<Filter> {
        Ok(Filter::new(analysis, &self.subject, &self.resource, &self.verb)?)
    }

    /// The resources of these permissions count as known.
    pub fn among<'p>(
        &self,
        permissions: impl Iterator<Item = &'p Permission> + Clone,
    ) -> Result<Filter> {
        Ok(Filter::among(permissions, [&self.subject, &self.resource, &self.verb])?)
    }

    /// Whether it asks for some permissions only, so that pods have no place in the answer.
    pub fn names_actions(&self) -> bool {
        !self.resource.is_empty() || !self.verb.is_empty()
    }

    /// The flags as they were given.
    pub fn words(&self) -> Vec<String> {
        let flags =
            [("--subject", &self.subject), ("--resource", &self.resource), ("--verb", &self.verb)];
        let given = flags.into_iter().filter(|(_, values)| !values.is_empty());
        given.flat_map(|(flag, values)| [flag.to_owned(), values.join(",")]).collect()
    }
}
