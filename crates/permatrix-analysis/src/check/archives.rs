//! The packed charts among a folder's manifests. Each is checked as if it were named alone.

use std::path::Path;

use permatrix_chart::{LoadOptions, Release, Source};
use permatrix_explore::{Error, Location, Options, Result};

use super::config::Config;
use super::finding::Finding;
use super::{CheckResult, check, ignore, novelty};

impl CheckResult {
    /// Adds the findings in the archive `name`. Of `outer`, what it ignores and enables applies.
    pub(super) fn add_archive(
        &mut self,
        (name, source): (&str, &Source),
        release: &Release<'_>,
        options: &Options,
        outer: &Config,
    ) -> Result<()> {
        let checked = || {
            let mut config = Config::beside(Path::new(name), source, &LoadOptions::default())?;
            config.enable.extend(outer.enable.iter().cloned());
            check(&release.with_source(source), options, &config)
        };
        let inner = checked().map_err(|error| Error::file(name, error))?;
        for mut finding in inner.findings.into_iter().chain(inner.ignored) {
            move_into(name, &mut finding);
            let configured = || ignore::configured(outer, finding.rule, &finding.place).cloned();
            finding.ignored_because = finding.ignored_because.clone().or_else(configured);
            self.add(finding);
        }
        for mut doubt in inner.undecided {
            prefix(name, &mut doubt.location);
            self.undecided.push(doubt);
        }
        self.notes.extend(inner.notes.iter().map(|note| format!("{name}: {note}")));
        Ok(())
    }
}

fn move_into(archive: &str, finding: &mut Finding) {
    let cause = novelty::cause(finding).to_owned();
    for place in [&mut finding.place].into_iter().chain(&mut finding.related) {
        prefix(archive, &mut place.location);
    }
    finding.fingerprint = novelty::fingerprint(finding.rule, finding.anchor(), &cause);
}

fn prefix(archive: &str, location: &mut Location) {
    location.file = format!("{archive}/{}", location.file);
}
