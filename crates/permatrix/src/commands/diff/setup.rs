//! The values and options of one chart's comparison, with those that its `permatrix.yaml` holds.

use std::path::Path;

use permatrix_analysis::Options;
use permatrix_analysis::check::{CONFIG_FILE, Config};
use permatrix_chart::UserValues;
use permatrix_fetch::{Base, History};

use super::Args;
use crate::error::{Error, Result};
use crate::presets::Presets;

pub struct Setup {
    pub values: [UserValues; 2],
    pub options: Options,
    /// Those that the change itself adds. They may settle what is undecided, but hide no permission.
    pub new_pins: Vec<String>,
}

impl Setup {
    /// `values` are those of the command line alone.
    pub fn new(
        args: &Args,
        base: Option<&Base>,
        chart: Option<&str>,
        values: &[UserValues; 2],
    ) -> Result<Setup> {
        let (mut helm, mut release) = (args.helm.clone(), args.release.clone());
        let mut vary = args.vary.clone();
        let [old, new] = match base.zip(chart) {
            Some((base, chart)) => [0, 1].map(|_| base.root().join(chart)),
            None => args.inputs.paths().map(Path::to_owned),
        };
        let mut presets =
            if args.no_config { Presets::default() } else { Presets::beside(&new, &helm)? };
        let pins = std::mem::take(&mut presets.config.pin);
        let before = match base.map(|base| base.history(&new.join(CONFIG_FILE))) {
            _ if pins.is_empty() => None,
            Some(History::Unchanged) => Some(pins.clone()),
            Some(History::New) => None,
            Some(History::Was(text)) => Config::parse(&text.text(), "").ok().map(|it| it.pin),
            None => Config::in_folder(&old, &helm.load_options()).ok().map(|it| it.pin),
        };
        let (kept, new_pins) =
            pins.into_iter().partition(|it| before.iter().any(|all| all.contains(it)));
        presets.config.pin = kept;
        presets.apply(&mut helm, &mut release, &mut vary);
        let reads_input = args.inputs.reads_values_from_input(&helm);
        let values = match presets.config.values.is_empty() {
            true => values.clone(),
            false if reads_input => {
                return Err(Error::new(format!(
                    "{CONFIG_FILE} names values files; pass yours as files too, or --no-config"
                )));
            }
            false => args.inputs.values(&helm, base)?,
        };
        Ok(Setup { values, options: vary.options(&helm, release.as_deref())?, new_pins })
    }
}
