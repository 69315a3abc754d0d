//! What the program is known to need, from outside the chart.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use permatrix_analysis::check::{AuditUsage, Config, rule};
use permatrix_chart::Release;

use crate::error::{Error, Result};
use crate::output::{end_progress, harmless};

const HEADING: &str = "What the program needs";

#[derive(clap::Args, Default)]
#[command(about = None, long_about = None)]
pub struct EvidenceArgs {
    /// Role and ClusterRole manifests with all that the program needs
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    needs: Vec<PathBuf>,
    /// The workload that --needs is about [default: the one whose permissions are most like each role]
    #[arg(long, value_name = "NAME", requires = "needs", help_heading = HEADING)]
    workload: Option<String>,
    /// Kubernetes audit logs of this release: JSON from the API server, EKS, GKE or AKS, plain or gzipped, or - for standard input
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = HEADING)]
    audit_log: Vec<PathBuf>,
    /// Also apply a rule that is off by default: undocumented-rule
    #[arg(long, value_name = "ID")]
    enable: Vec<String>,
}

impl EvidenceArgs {
    pub fn is_about_one_program(&self) -> bool {
        !self.needs.is_empty() || !self.audit_log.is_empty()
    }

    pub fn enable_in(&self, config: &mut Config) -> Result<()> {
        for id in &self.enable {
            config.enable.push(rule(id)?.id.to_owned());
        }
        Ok(())
    }

    pub fn add_to(&self, config: &mut Config, release: &Release<'_>) -> Result<()> {
        self.enable_in(config)?;
        for path in &self.needs {
            config.terms.needs.read(path, self.workload.as_deref())?;
        }
        if !self.audit_log.is_empty() {
            let mut usage = AuditUsage::new(release)?;
            self.audit_log.iter().try_for_each(|path| read_log(&mut usage, path))?;
            usage.check_is_about_release()?;
            config.terms.usage = Some(usage);
        }
        Ok(())
    }
}

/// The bar is drawn only if standard error is a terminal.
fn read_log(usage: &mut AuditUsage, path: &Path) -> Result<()> {
    end_progress();
    let name = path.to_string_lossy();
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let bar = bar.with_message(harmless(&name));
    if name == "-" {
        return Ok(usage.read(&name, bar.wrap_read(io::stdin().lock()))?);
    }
    let file = File::open(path).map_err(|error| Error::new(format!("{name}: {error}")))?;
    bar.set_length(file.metadata()?.len());
    Ok(usage.read(&name, bar.wrap_read(file))?)
}
