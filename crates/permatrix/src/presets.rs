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
        self.announce(helm, release);
        self.add_to(helm, release, vary);
    }

    pub fn add_to(&self, helm: &mut HelmArgs, release: &mut Option<String>, vary: &mut VaryArgs) {
        let config = &self.config;
        helm.values.splice(..0, config.values.clone());
        vary.pin.splice(..0, config.pin.clone());
        vary.vary.splice(..0, config.vary.clone());
        *release = release.take().or_else(|| config.release.clone());
        helm.namespace = helm.namespace.take().or_else(|| config.namespace.clone());
    }

    /// Tells the user what is added to these flags.
    pub fn announce(&self, helm: &HelmArgs, release: &Option<String>) {
        let config = &self.config;
        let flags = [
            ("-f", &config.values[..]),
            ("--pin", &config.pin),
            ("--vary", &config.vary),
            ("--release", if release.is_none() { config.release.as_slice() } else { &[] }),
            ("-n", if helm.namespace.is_none() { config.namespace.as_slice() } else { &[] }),
        ];
        let words = flags.into_iter().flat_map(|(flag, all)| all.iter().map(move |it| [flag, it]));
        let words: Vec<String> = words.flatten().map(str::to_owned).collect();
        if !words.is_empty() {
            let flags = output::shell_line(words);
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
