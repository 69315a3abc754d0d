//! `permatrix.yaml`

use std::path::Path;

use glob::Pattern;
use permatrix_chart::files::Boundary;
use permatrix_chart::source::{read_file, read_within};
use permatrix_chart::{LoadOptions, Source};
use permatrix_explore::{Error, Result};
use serde::{Deserialize, Deserializer};

use super::contract::{Terms, WrittenClause, clauses};
use super::rules::rule;
use super::scalar::parsed;
use super::settings_file::{self, FormatVersion};

/// The name under which the file is looked for beside `Chart.yaml`.
pub const CONFIG_FILE: &str = "permatrix.yaml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping that starts with `version: 1`")]
pub struct Config {
    #[serde(rename = "version")]
    _version: FormatVersion,
    #[serde(default)]
    pub ignore: Vec<Ignore>,
    /// The rules that apply although they are off by default.
    #[serde(default, deserialize_with = "rule_ids")]
    pub enable: Vec<String>,
    /// What the flags of these names take. Values files are named from this file's folder.
    #[serde(default)]
    pub values: Vec<String>,
    #[serde(default)]
    pub pin: Vec<String>,
    #[serde(default)]
    pub vary: Vec<String>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    #[serde(default)]
    require: Vec<WrittenClause>,
    #[serde(default)]
    forbid: Vec<WrittenClause>,
    /// `require` and `forbid` with their lines, and what the caller adds.
    #[serde(skip)]
    pub terms: Terms,
    /// It is one release of a repository, and no other of its chart is supposed.
    #[serde(skip)]
    pub is_declared: bool,
}

/// Findings that someone has looked at and accepted.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping with a rule and a reason")]
pub struct Ignore {
    #[serde(deserialize_with = "rule_id")]
    pub rule: String,
    /// Matches paths from the chart's folder. Without it, every file.
    #[serde(default, deserialize_with = "file_pattern")]
    pub file: Option<Pattern>,
    #[serde(deserialize_with = "reason")]
    pub reason: String,
}

impl Config {
    /// A file that the user named. A step that failed to write it must not pass for a contract that is kept.
    pub fn load(path: &Path) -> Result<Config> {
        let config = Config::unless_empty(&read_file(path)?.text(), &path.to_string_lossy())?;
        config
            .ok_or_else(|| Error::file(path.display(), "is empty; it needs at least `version: 1`"))
    }

    /// The file in a chart's folder or archive, or the defaults if there is none.
    pub fn beside(chart: &Path, source: &Source, options: &LoadOptions) -> Result<Config> {
        match chart.join(CONFIG_FILE).exists() {
            true => Config::in_folder(chart, options),
            false => Config::packed(source),
        }
    }

    /// The file among a chart's own, or the defaults.
    pub fn packed(source: &Source) -> Result<Config> {
        let mut files = source.chart().into_iter().flat_map(|it| &it.files);
        let packed = files.find(|(name, _)| name == CONFIG_FILE);
        packed.map_or(Ok(Config::default()), |(name, content)| Config::parse(&content.text(), name))
    }

    pub fn in_folder(chart: &Path, options: &LoadOptions) -> Result<Config> {
        let path = chart.join(CONFIG_FILE);
        Config::parse(&read_within(chart, &path, options)?.text(), &path.to_string_lossy())
    }

    /// Names the values files from the current folder. With `confinement`, as for a chart's own `file`,
    /// they may lie no further away than its symbolic links.
    pub fn locate_values(&mut self, file: &Path, confinement: Option<&LoadOptions>) -> Result<()> {
        let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        for name in &mut self.values {
            let path = folder.join(&name);
            let refused =
                |cause: &str| Error::file(file.display(), format!("values: {name} {cause}"));
            if !path.is_file() {
                return Err(refused("is no file"));
            }
            let real =
                folder.canonicalize().map_err(|error| Error::file(folder.display(), error))?;
            if confinement.is_some_and(|it| Boundary::around(&real, it).follow(&path).is_err()) {
                return Err(refused(
                    "is not a file of the chart or its repository; pass it with -f",
                ));
            }
            *name = path.to_string_lossy().into_owned();
        }
        Ok(())
    }

    /// Takes out whatever leaves less to vary than the file `before` did, and says what that was.
    /// `is_unchanged` compares one of its values files with one of these.
    pub fn drop_narrowings(
        &mut self,
        before: Config,
        is_unchanged: impl Fn(&str, &str) -> bool,
    ) -> Vec<String> {
        let pins = self.pin.extract_if(.., |it| !before.pin.contains(it));
        let mut dropped: Vec<String> = pins.map(|it| format!("pins {it}")).collect();
        // A later file overrides the earlier ones, so only more files at the end leave those as they were.
        let same = before.values.iter().zip(&self.values).filter(|it| is_unchanged(it.0, it.1));
        let kept = if same.count() == before.values.len() { before.values.len() } else { 0 };
        let files = self.values.drain(kept..);
        dropped.extend(files.map(|it| format!("passes other values in {it}")));
        let names = [
            ("release", &mut self.release, before.release),
            ("namespace", &mut self.namespace, before.namespace),
        ];
        for (key, now, before) in names {
            let changed = now.take_if(|it| before.as_ref() != Some(it));
            dropped.extend(changed.map(|it| format!("sets the {key} to {it}")));
        }
        let unvaried = Vec::from_iter(before.vary.into_iter().filter(|it| !self.vary.contains(it)));
        dropped.extend(unvaried.iter().map(|it| format!("leaves {it} unvaried")));
        self.vary.extend(unvaried);
        dropped.into_iter().map(|what| format!("{CONFIG_FILE} now {what}")).collect()
    }

    /// Whether it says what one program needs or must not have, which several charts cannot share.
    pub fn is_about_one_chart(&self) -> bool {
        self.terms.has_clauses() || self.terms.usage.is_some()
    }

    /// This configuration with the `require` and `forbid` of another.
    pub fn with_clauses_of(&self, other: Config) -> Config {
        let Terms { required, forbidden, forbidden_privileges, .. } = other.terms;
        Config {
            terms: Terms { required, forbidden, forbidden_privileges, ..self.terms.clone() },
            ..self.clone()
        }
    }

    pub fn parse(text: &str, file: &str) -> Result<Config> {
        Ok(Config::unless_empty(text, file)?.unwrap_or_default())
    }

    fn unless_empty(text: &str, file: &str) -> Result<Option<Config>> {
        let Some((mut config, document)) = settings_file::read::<Config>(text, file)? else {
            return Ok(None);
        };
        let document = &document;
        config.terms.required = clauses(&config.require, document, "require", file)?;
        if let Some(clause) = config.terms.required.iter().find(|it| it.privilege.is_some()) {
            return Err(Error::at(
                clause.location.clone(),
                "require: a privilege can only be forbidden",
            ));
        }
        let forbidden = clauses(&config.forbid, document, "forbid", file)?.into_iter();
        (config.terms.forbidden_privileges, config.terms.forbidden) =
            forbidden.partition(|it| it.privilege.is_some());
        Ok(Some(config))
    }
}

fn rule_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    parsed(deserializer, |id| {
        rule(id).map(|rule| rule.id.to_owned()).map_err(|error| error.to_string())
    })
}

fn rule_ids<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    struct Id(#[serde(deserialize_with = "rule_id")] String);

    Ok(Vec::<Id>::deserialize(deserializer)?.into_iter().map(|id| id.0).collect())
}

fn file_pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Pattern>, D::Error> {
    parsed(deserializer, |glob| Pattern::new(glob).map(Some).map_err(|error| error.msg.to_owned()))
}

fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    parsed(deserializer, |text| match text.trim() {
        "" => Err("say why the finding is ignored".to_owned()),
        reason => Ok(reason.to_owned()),
    })
}
