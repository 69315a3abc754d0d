//! The flags that a `permatrix.yaml` holds. Those on the command line come after them, and so win.

use std::path::{Path, PathBuf};

use permatrix_analysis::check::{CONFIG_FILE, Config};
use permatrix_fetch::{Base, History};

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

    /// As [`Config::drop_narrowings`], against the base's copies of the file and of those that it names.
    pub fn drop_narrowings_since(&mut self, base: &Base) -> Vec<String> {
        let file = PathBuf::from(&self.file);
        let before = match base.history(&file) {
            History::Unchanged => Config::load(&file).ok(),
            History::New => None,
            History::Was(text) => Config::parse(&text.text(), "").ok(),
        };
        self.config.drop_narrowings(before.unwrap_or_default(), |was, it| {
            is_same_file(&file.with_file_name(was), it)
                && matches!(base.history(Path::new(it)), History::Unchanged)
        })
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

pub fn is_same_file(one: &Path, other: &str) -> bool {
    one.canonicalize()
        .is_ok_and(|it| Path::new(other).canonicalize().is_ok_and(|other| it == other))
}

impl SourceArgs {
    /// Adds the presets of the chart's folder.
    pub fn preset(&mut self, vary: &mut VaryArgs) -> Result<Presets> {
        let presets = match self.no_config {
            true => Presets::default(),
            false => Presets::beside(&self.chart, &self.helm)?,
        };
        presets.apply(&mut self.helm, &mut self.release, vary);
        Ok(presets)
    }
}
