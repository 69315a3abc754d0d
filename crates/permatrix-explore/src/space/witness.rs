//! A configuration as Helm's flags.

use permatrix_chart::{Release, Settings, ValueFlags};
use permatrix_cond::{Cond, Configuration, Dimension};
use serde_json::Value as Json;

use super::{Axis, Edit, Input, Space};
use crate::json::lay_over;
use crate::path::{ValuesPath, escaped};

/// What to pass to Helm, after the user's own arguments, to get a configuration.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Witness {
    /// The values that it sets, as the content of a values file.
    pub values: serde_json::Map<String, Json>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub is_upgrade: bool,
    /// The objects that `lookup` must find. No flag can say this.
    pub lookups: Vec<String>,
}

impl Axis {
    /// Whether a person would hardly type this choice: it blanks or deletes a default text, puts a
    /// blank into a list, or passes a whole document where a word is expected.
    pub fn is_odd(&self, choice: usize) -> bool {
        let (Some(default), Some(chosen)) = (self.choices.first(), self.choices.get(choice)) else {
            return false;
        };
        let is_blank =
            |value: &Json| value == "" || value.as_object().is_some_and(|it| it.is_empty());
        let has_text = default.value.as_str().is_some_and(|text| !text.is_empty());
        let is_document = chosen.value.as_str().is_some_and(|text| text.starts_with(['{', '[']));
        choice > 0
            && match &self.input {
                Input::Member(_, item) => chosen.value == true && is_blank(item),
                _ => {
                    has_text && (chosen.value == "" || chosen.value.is_null())
                        || is_document && (chosen.is_placeholder || chosen.is_example)
                        || chosen.value.as_array().is_some_and(|items| items.iter().any(is_blank))
                }
            }
    }
}

impl Space {
    /// Where one of the condition's axes makes a choice that [is odd](Axis::is_odd).
    pub fn choosing_oddly(&self, cond: Cond) -> Cond {
        let axes = cond.dimensions().into_iter().filter_map(|it| Some((it, self.axis(it)?)));
        Cond::any(axes.flat_map(|(dimension, axis)| {
            (1..axis.choices.len()).filter(|it| axis.is_odd(*it)).map(move |it| dimension.is(it))
        }))
    }

    pub fn witness(&self, configuration: &Configuration) -> Witness {
        let (mut witness, mut values) = (Witness::default(), Json::Object(Default::default()));
        let chosen =
            |(dimension, axis): (Dimension, &Axis)| axis.edit(*configuration.get(&dimension)?);
        for edit in self.in_edit_order().into_iter().filter_map(chosen) {
            let included = matches!(edit, Edit::Include { .. });
            match edit {
                Edit::Set { path, value } => lay_over(&mut values, path.wrap(value)),
                Edit::Include { path, value } | Edit::Exclude { path, value } => {
                    let current =
                        path.find(&values).and_then(Json::as_array).or(self.lists.get(&path));
                    let others =
                        current.into_iter().flatten().filter(|item| **item != value).cloned();
                    let list = others.chain(included.then(|| value.clone())).collect();
                    lay_over(&mut values, path.wrap(list));
                }
                Edit::KubeVersion { value } => witness.kube_version = Some(value),
                Edit::Release { value } => witness.release = Some(value),
                Edit::Namespace { value } => witness.namespace = Some(value),
                Edit::ApiVersion { value } => witness.api_versions.push(value),
                Edit::Upgrade => witness.is_upgrade = true,
                Edit::Lookup { object } => witness.lookups.push(object),
            }
        }
        witness.values = values.as_object().cloned().unwrap_or_default();
        witness
    }
}

/// Whether `--set` reads this text back as the same string.
fn reads_as_string(text: &str) -> bool {
    let is_keyword = ["true", "false", "null"].iter().any(|word| word.eq_ignore_ascii_case(text));
    !is_keyword
        && text.parse::<i64>().is_err()
        && !text.contains(|c: char| c.is_control() || "{}".contains(c))
}

impl Witness {
    /// Lays further values over those that it sets.
    pub fn lay_over(&mut self, more: Json) {
        let mut values = Json::Object(std::mem::take(&mut self.values));
        lay_over(&mut values, more);
        self.values = values.as_object().cloned().unwrap_or_default();
    }

    pub fn value_flags(&self) -> ValueFlags {
        let mut flags = ValueFlags::default();
        self.values
            .iter()
            .for_each(|(key, value)| add_flags(&mut flags, ValuesPath::default().join(key), value));
        flags
    }

    pub fn settings(&self, base: &Settings) -> Settings {
        let mut settings = base.clone();
        settings.kube_version = self.kube_version.clone().or(settings.kube_version);
        settings.api_versions.extend_from_slice(&self.api_versions);
        settings.release = self.release.clone().unwrap_or(settings.release);
        settings.namespace = self.namespace.clone().unwrap_or(settings.namespace);
        settings.is_upgrade |= self.is_upgrade;
        settings
    }

    /// The release with these arguments after the user's own.
    pub fn applied_to<'s>(&self, release: &Release<'s>) -> permatrix_chart::Result<Release<'s>> {
        let values = release.values.with_flags(&self.value_flags())?;
        Ok(Release { source: release.source, values, settings: self.settings(&release.settings) })
    }

    /// Helm's arguments, not quoted for a shell.
    pub fn args(&self) -> Vec<String> {
        let ValueFlags { set, set_json, .. } = self.value_flags();
        let groups = [
            ("--set", set),
            ("--set-json", set_json),
            ("--name-template", self.release.iter().cloned().collect()),
            ("--namespace", self.namespace.iter().cloned().collect()),
            ("--kube-version", self.kube_version.iter().cloned().collect()),
            ("--api-versions", self.api_versions.clone()),
        ];
        let flags = groups
            .into_iter()
            .flat_map(|(flag, values)| values.into_iter().flat_map(move |v| [flag.into(), v]));
        flags.chain(self.is_upgrade.then(|| "--is-upgrade".into())).collect()
    }
}

/// Numbers go through JSON, which makes them floats as a values file does; `--set` would make them integers.
fn add_flags(flags: &mut ValueFlags, path: ValuesPath, value: &Json) {
    let word = |value: &Json| {
        value.as_str().filter(|text| reads_as_string(text)).map(|text| escaped(text, ","))
    };
    let typed = match value {
        // No path can spell an empty key.
        Json::Object(entries) if !entries.is_empty() && !entries.contains_key("") => {
            return entries.iter().for_each(|(key, value)| add_flags(flags, path.join(key), value));
        }
        Json::Null | Json::Bool(_) => Some(value.to_string()),
        Json::Array(items) if !items.is_empty() => items
            .iter()
            .map(word)
            .collect::<Option<Vec<_>>>()
            .map(|words| format!("{{{}}}", words.join(","))),
        _ => word(value),
    };
    match typed {
        Some(text) => flags.set.push(format!("{path}={text}")),
        None => flags.set_json.push(format!("{path}={value}")),
    }
}
