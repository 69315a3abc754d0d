//! The flags that a `permatrix.yaml` holds. Those on the command line come after them, and so win.

use std::path::Path;

use permatrix_analysis::check::{CONFIG_FILE, Config};

use crate::args::{HelmArgs, SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output;

#[derive(Default)]
pub struct Presets {
    /// With the values files as paths from the current folder.
    pub config: Config,
    file: String,
}

impl Presets {
    pub fn of_file(file: &Path) -> Result<Presets> {
        let mut config = Config::load(file)?;
        config.locate_values(file, None)?;
        Ok(Presets { config, file: file.display().to_string() })
    }

    /// Only a folder has presets: an archive or a remote chart is somebody else's, and must not narrow its
    /// own review. A file that does not parse is `check`'s to refuse.
    pub fn beside(chart: &Path, helm: &HelmArgs) -> Result<Presets> {
        let file = chart.join(CONFIG_FILE);
        if !file.exists() {
            return Ok(Presets::default());
        }
        let options = helm.load_options();
        let mut config = Config::in_folder(chart, &options).unwrap_or_else(|error| {
            output::warning(format!("no flags are taken from {error}"));
            Config::default()
        });
        config.locate_values(&file, Some(&options))?;
        Ok(Presets { config, file: file.display().to_string() })
    }

    pub fn apply(&self, helm: &mut HelmArgs, release: &mut Option<String>, vary: &mut VaryArgs) {
        let config = &self.config;
        let mut taken = Vec::new();
        for (flag, stored, given) in [
            ("-f", &config.values, &mut helm.values),
            ("--pin", &config.pin, &mut vary.pin),
            ("--vary", &config.vary, &mut vary.vary),
        ] {
            taken.extend(stored.iter().flat_map(|it| [flag.to_owned(), it.clone()]));
            given.splice(..0, stored.iter().cloned());
        }
        for (flag, stored, given) in [
            ("--release", &config.release, release),
            ("-n", &config.namespace, &mut helm.namespace),
        ] {
            if let (Some(stored), None) = (stored, &given) {
                taken.extend([flag.to_owned(), stored.clone()]);
                *given = Some(stored.clone());
            }
        }
        if !taken.is_empty() {
            let flags = output::shell_line(taken);
            output::note(format!("{} adds {flags}; --no-config leaves that out", self.file));
        }
    }
}

impl SourceArgs {
    /// Adds the presets of the chart's folder.
    pub fn preset(&mut self, vary: &mut VaryArgs) -> Result<()> {
        if !self.no_config {
            Presets::beside(&self.chart, &self.helm)?.apply(
                &mut self.helm,
                &mut self.release,
                vary,
            );
        }
        Ok(())
    }
}
