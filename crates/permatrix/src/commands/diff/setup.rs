//! The values and options of one chart's comparison, with those that its `permatrix.yaml` holds.

use std::path::Path;

use permatrix_analysis::check::{CONFIG_FILE, Config};
use permatrix_analysis::{Options, Side, Source};
use permatrix_chart::UserValues;
use permatrix_fetch::{Base, History};

use super::Args;
use crate::error::{Error, Result};
use crate::presets::Presets;

pub struct Terms {
    pub values: [UserValues; 2],
    pub options: Options,
}

pub struct Setup {
    /// Without the pins and values files that the change itself adds, which must hide no permission.
    pub terms: Terms,
    /// With them, if there are any. They may settle what is undecided, or make the chart render.
    pub narrowed: Option<Terms>,
    pub warnings: Vec<String>,
}

impl Setup {
    /// `values` are those of the command line alone.
    pub fn new(
        args: &Args,
        base: Option<&Base>,
        chart: Option<&str>,
        values: &[UserValues; 2],
    ) -> Result<Setup> {
        let [old, new] = match base.zip(chart) {
            Some((base, chart)) => [0, 1].map(|_| base.root().join(chart)),
            None => args.inputs.paths().map(Path::to_owned),
        };
        let mut presets =
            if args.no_config { Presets::default() } else { Presets::beside(&new, &args.helm)? };
        let whole = Terms::new(args, &presets, base, values)?;
        presets.announce(&args.helm, &args.release);

        let config = &mut presets.config;
        let in_folder = |folder: &Path| Config::in_folder(folder, &args.helm.load_options()).ok();
        let before = match base.map(|base| base.history(&new.join(CONFIG_FILE))) {
            _ if config.pin.is_empty() && config.values.is_empty() => None,
            Some(History::Unchanged) => in_folder(&new),
            Some(History::New) => None,
            Some(History::Was(text)) => Config::parse(&text.text(), "").ok(),
            None => in_folder(&old),
        };
        let before = before.unwrap_or_default();
        let was_passed =
            |file: &str| before.values.iter().any(|it| new.join(it) == Path::new(file));
        let pins = config.pin.extract_if(.., |it| !before.pin.contains(it));
        let files = config.values.extract_if(.., |it| !was_passed(it));
        let added =
            pins.map(|it| format!("pins {it}")).chain(files.map(|it| format!("passes {it}")));
        let warnings: Vec<String> = added.map(narrowing).collect();
        Ok(match warnings.is_empty() {
            true => Setup { terms: whole, narrowed: None, warnings },
            false => {
                let terms = Terms::new(args, &presets, base, values)?;
                Setup { terms, narrowed: Some(whole), warnings }
            }
        })
    }
}

impl Terms {
    pub fn sides<'a>(&'a self, sources: [&'a Source; 2]) -> [Side<'a>; 2] {
        [0, 1].map(|side| Side { source: sources[side], values: &self.values[side] })
    }

    fn new(
        args: &Args,
        presets: &Presets,
        base: Option<&Base>,
        values: &[UserValues; 2],
    ) -> Result<Terms> {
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
        Ok(Terms { values, options: vary.options(&helm, release.as_deref())? })
    }
}

fn narrowing(what: String) -> String {
    format!("{CONFIG_FILE} now {what}, so later changes under other values go unreported")
}
