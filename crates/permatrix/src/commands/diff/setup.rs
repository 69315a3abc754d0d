//! The values and options of one chart's comparison, with those that its `permatrix.yaml` holds.

use std::fs;
use std::path::Path;

use permatrix_analysis::check::{CONFIG_FILE, Config};
use permatrix_chart::{Release, Settings, Source, UserValues};
use permatrix_explore::Options;
use permatrix_fetch::Base;

use super::Args;
use crate::error::{Error, Result};
use crate::presets::{Presets, is_same_file};

pub struct ComparedFlags {
    pub values: [UserValues; 2],
    pub settings: Settings,
    pub options: Options,
}

pub struct ChartSetup {
    /// Without what the change itself pins, which must hide no permission.
    pub flags: ComparedFlags,
    /// With them, if there are any. They may settle what is undecided, or make the chart render.
    pub narrowed: Option<ComparedFlags>,
    pub warnings: Vec<String>,
}

impl ChartSetup {
    /// `values` are those of the command line alone.
    pub fn new(
        args: &Args,
        base: Option<&Base>,
        chart: Option<&str>,
        values: &[UserValues; 2],
    ) -> Result<ChartSetup> {
        let [old, new] = match base.zip(chart) {
            Some((base, chart)) => [0, 1].map(|_| base.root().join(chart)),
            None => args.inputs.paths().map(Path::to_owned),
        };
        let mut presets =
            if args.no_config { Presets::default() } else { Presets::beside(&new, &args.helm)? };
        let whole = ComparedFlags::new(args, &presets, base, values)?;
        presets.announce(&args.helm, &args.release);

        let narrowings = match base {
            Some(base) => presets.drop_narrowings_since(base),
            None => {
                let before = Config::in_folder(&old, &args.helm.load_options()).ok();
                let before = before.filter(|_| !args.no_config).unwrap_or_default();
                presets.config.drop_narrowings(before, |was, file| {
                    is_same_file(&new.join(was), file)
                        && fs::read(old.join(was)).ok() == fs::read(file).ok()
                })
            }
        };
        let warn = |what| format!("{what}, so later changes under other values go unreported");
        let warnings: Vec<String> = narrowings.into_iter().map(warn).collect();
        Ok(match warnings.is_empty() {
            true => ChartSetup { flags: whole, narrowed: None, warnings },
            false => {
                let flags = ComparedFlags::new(args, &presets, base, values)?;
                ChartSetup { flags, narrowed: Some(whole), warnings }
            }
        })
    }
}

impl ComparedFlags {
    pub fn releases<'s>(&self, sources: [&'s Source; 2]) -> [Release<'s>; 2] {
        [0, 1].map(|side| Release {
            source: sources[side],
            values: self.values[side].clone(),
            settings: self.settings.clone(),
        })
    }

    fn new(
        args: &Args,
        presets: &Presets,
        base: Option<&Base>,
        values: &[UserValues; 2],
    ) -> Result<ComparedFlags> {
        let (mut helm, mut release) = (args.helm.clone(), args.release.clone());
        let mut vary = args.vary.clone();
        presets.add_to(&mut helm, &mut release, &mut vary);
        let values = match presets.config.values.is_empty() {
            true => values.clone(),
            false if args.inputs.reads_values_from_input(&helm) => {
                return Err(Error::new(format!(
                    "{CONFIG_FILE} names values files; pass yours as files too, or --no-config"
                )));
            }
            false => args.inputs.values(&helm, base)?,
        };
        Ok(ComparedFlags {
            values,
            settings: helm.settings(release.as_deref()),
            options: vary.options(&helm, release.as_deref())?,
        })
    }
}
