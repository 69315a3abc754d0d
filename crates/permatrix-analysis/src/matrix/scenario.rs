//! The configurations that a matrix compares.

use std::path::{Path, PathBuf};

use permatrix_chart::source::{has_extension, read_file, read_within};
use permatrix_chart::{
    Chart, LoadOptions, Plan, Release, Settings, Subcharts, UserValues, ValueFlags,
};
use permatrix_explore::{Error, Result, Variation};
use permatrix_value::{Data, Str};

use crate::unknown_values::look_up;

const MAX_SCENARIOS: usize = 4096;
const DEFAULTS: &str = "defaults";
/// The values files with which chart-testing installs a chart.
const CI_FILES: &str = "ci/*-values.yaml";

pub struct Scenario {
    pub name: String,
    /// The Helm arguments that set it apart from the others.
    pub args: Vec<String>,
    /// A values file that does not parse fails its scenarios only.
    pub values: Result<UserValues>,
}

/// Scenarios as the user asks for them.
pub struct ScenarioFlags {
    /// What all scenarios have. As in Helm, its `--set` flags win over any file.
    pub shared: ValueFlags,
    /// Values files, folders of them, or globs.
    pub files: Vec<String>,
    /// Each is `path=a,b`, or the path of a boolean. These win over everything.
    pub vary: Vec<String>,
    /// For the chart's own scenarios.
    pub load_options: LoadOptions,
}

/// A values file and its content. `None` is the chart's defaults.
type Layer = Option<(String, Str)>;

impl ScenarioFlags {
    /// Each file with each combination of the varied values, and warnings about the flags.
    pub fn scenarios(&self, release: &Release<'_>) -> Result<(Vec<Scenario>, Vec<String>)> {
        let (chart, settings) = (chart_of(release)?, &release.settings);
        if self.shared.set_file.iter().any(|argument| argument.ends_with("=-")) {
            return Err(Error::invalid("--set-file cannot read standard input for each scenario"));
        }
        let files = ValueFlags { files: self.shared.files.clone(), ..ValueFlags::default() };
        let sets = ValueFlags { files: Vec::new(), ..self.shared.clone() };
        let base = UserValues::new(&files, settings.helm)?;
        let shared = base.with_flags(&sets)?;

        let mut warnings = Vec::new();
        let layers = self.layers(chart)?;
        let mut combinations = vec![Vec::new()];
        for choices in self.axes(chart, &shared, settings, &mut warnings)? {
            if layers.len() * combinations.len() * choices.len() > MAX_SCENARIOS {
                return Err(Error::invalid(format!(
                    "--vary gives more than the limit of {MAX_SCENARIOS} scenarios; \
                     `permatrix analyze` covers all values at once"
                )));
            }
            let extended = combinations.iter().flat_map(|earlier: &Vec<String>| {
                choices.iter().map(|choice| [earlier, std::slice::from_ref(choice)].concat())
            });
            combinations = extended.collect();
        }

        let mut scenarios = Vec::new();
        for layer in &layers {
            let values = match layer {
                Some((name, content)) => base
                    .with_file(name, content.clone())
                    .and_then(|values| values.with_flags(&sets)),
                None => Ok(shared.clone()),
            };
            let file = layer.as_ref().map(|(name, _)| name.as_str());
            scenarios.extend(combinations.iter().map(|set| Scenario::new(file, set, &values)));
        }
        if scenarios.len() == 1 {
            warnings.push("there is only one scenario; add some with --vary or --scenario".into());
        }
        Ok((scenarios, warnings))
    }

    fn layers(&self, chart: &Chart) -> Result<Vec<Layer>> {
        let mut layers = Vec::new();
        for argument in &self.files {
            for path in values_files(argument)? {
                let layer = Some((path.to_string_lossy().into_owned(), read_file(&path)?));
                if !layers.contains(&layer) {
                    layers.push(layer);
                }
            }
        }
        if self.files.is_empty() && self.vary.is_empty() {
            layers = ci_files(chart, &self.load_options)?.into_iter().map(Some).collect();
        }
        if self.files.is_empty() || layers.len() == 1 && self.vary.is_empty() {
            layers.insert(0, None);
        }
        Ok(layers)
    }

    /// For each `--vary`, its `path=value` arguments.
    fn axes(
        &self,
        chart: &Chart,
        shared: &UserValues,
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Vec<String>>> {
        if self.vary.is_empty() {
            return Ok(Vec::new());
        }
        let plan = Plan::new(chart, shared, settings, Subcharts::All)?;
        let (mut paths, mut axes) = (Vec::new(), Vec::new());
        for argument in &self.vary {
            let refused = |cause: &str| Error::invalid(format!("--vary {argument}: {cause}"));
            let (path, listed) = argument.split_once('=').unwrap_or((argument, "true,false"));
            if paths.contains(&path) {
                return Err(refused("that path is varied twice"));
            }
            paths.push(path);
            let choices: Vec<String> =
                Variation::split(listed).iter().map(|value| format!("{path}={value}")).collect();
            let mut keys = Vec::new();
            for choice in &choices {
                keys =
                    UserValues::new(&setting(std::slice::from_ref(choice)), settings.helm)?.paths();
            }
            let [keys] = &keys[..] else { return Err(refused("expected one path, such as a.b")) };
            match (look_up_anywhere(&plan, keys), argument.contains('=')) {
                (Ok(Data::Bool(_) | Data::Nil), _) | (Ok(_), true) => {}
                (Ok(Data::List(_)), false) if path.contains('[') => {}
                (Ok(_), false) => {
                    return Err(refused(&format!("not a boolean; list its values: {path}=A,B")));
                }
                (Err(why), true) => warnings.push(format!("--vary {argument}: {why}")),
                (Err(why), false) => {
                    return Err(refused(&format!("{why}\nto try it anyway: {path}=true,false")));
                }
            }
            axes.push(choices);
        }
        Ok(axes)
    }
}

impl Scenario {
    fn new(
        file: Option<&str>,
        set: &[String],
        values: &permatrix_chart::Result<UserValues>,
    ) -> Self {
        let parts: Vec<&str> = file.into_iter().chain(set.iter().map(String::as_str)).collect();
        let files = file.into_iter().flat_map(|file| ["-f", file]);
        let args = files.chain(set.iter().flat_map(|choice| ["--set", choice]));
        let values = values.clone().and_then(|values| values.with_flags(&setting(set)));
        Scenario {
            name: if parts.is_empty() { DEFAULTS.into() } else { parts.join(", ") },
            args: args.map(str::to_owned).collect(),
            values: values.map_err(Error::from),
        }
    }
}

pub(super) fn chart_of<'s>(release: &Release<'s>) -> Result<&'s Chart> {
    release.source.chart().ok_or_else(|| {
        Error::invalid("plain manifests have no values to vary; `permatrix list` reads them")
    })
}

fn setting(arguments: &[String]) -> ValueFlags {
    ValueFlags { set: arguments.to_vec(), ..ValueFlags::default() }
}

/// A global may have its default in any subchart.
fn look_up_anywhere(plan: &Plan, keys: &[Str]) -> Result<Data, String> {
    let subcharts =
        plan.instances.iter().filter(|_| keys.first().is_some_and(|key| key == "global"));
    let mut within = subcharts.map(|it| look_up(&plan.values, &[&it.values_path, keys].concat()));
    within.find(Result::is_ok).unwrap_or_else(|| look_up(&plan.values, keys))
}

fn values_files(argument: &str) -> Result<Vec<PathBuf>> {
    let path = Path::new(argument);
    let mut found = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            let mut inside = matching(&below(argument, "*"))?;
            inside.retain(|path| has_extension(path, &["yaml", "yml", "json"]));
            inside
        }
        Err(_) if argument.contains(['*', '?', '[']) => matching(argument)?,
        _ => return Ok(vec![path.to_owned()]),
    };
    found.retain(|path| !path.is_dir());
    if found.is_empty() {
        return Err(Error::invalid(format!("--scenario {argument}: no values files there")));
    }
    Ok(found)
}

/// A chart's folder is asked directly, since .helmignore often hides ci/ from the loader.
fn ci_files(chart: &Chart, options: &LoadOptions) -> Result<Vec<(String, Str)>> {
    if Path::new(&chart.location).is_dir() {
        let named = |path: PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            Ok((format!("ci/{name}"), read_within(Path::new(&chart.location), &path, options)?))
        };
        return matching(&below(&chart.location, CI_FILES))?.into_iter().map(named).collect();
    }
    let pattern = glob::Pattern::new(CI_FILES).map_err(Error::invalid)?;
    let options =
        glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let packed = chart.files.iter().filter(|(name, _)| pattern.matches_with(name, options));
    let mut files: Vec<_> = packed.cloned().collect();
    files.sort();
    Ok(files)
}

fn below(folder: &str, pattern: &str) -> String {
    format!("{}/{pattern}", glob::Pattern::escape(folder.trim_end_matches('/')))
}

fn matching(pattern: &str) -> Result<Vec<PathBuf>> {
    let paths = glob::glob(pattern).map_err(|error| Error::file(pattern, error))?;
    paths.map(|path| path.map_err(|error| Error::file(pattern, error))).collect()
}
