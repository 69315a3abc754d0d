//! What varies, and how a choice for each becomes Helm's flags.

use std::collections::BTreeMap;

use permatrix_chart::built_in_api_versions;
use permatrix_explore::{Condition, Options, Pins, ValuesPath, Witness};
use permatrix_template::flow::{Constant, Key, PathId};
use serde_json::{Value as Json, json};

use super::samples::{Samples, Shape, Style, part};
use super::subject::Subject;
use super::values_file::is_filled;
use crate::habits::VALUE_NAMES;

const MAX_LITERALS: usize = 16;

/// The choice of each input that is not at its default. The inputs of values have the numbers of their paths.
pub(super) type Scenario = BTreeMap<usize, usize>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Choice {
    Default,
    /// A switch, or something that a template compares the value with.
    Literal(Json),
    /// The value's sample.
    Filled,
    /// A default that is taken away, or a word that no test names. Few users would pass it.
    Odd(Json),
    Api(String),
    Upgrade,
}

pub(super) struct Inputs<'a> {
    pub subject: &'a Subject<'a>,
    pub samples: Samples<'a>,
    pub choices: Vec<Vec<Choice>>,
    /// For a part of an item, what the first item of the default or of the sample has.
    pub defaults: Vec<Json>,
}

impl<'a> Inputs<'a> {
    pub fn new(subject: &'a Subject<'a>, pins: Option<(&Pins, &Options)>) -> Inputs<'a> {
        let mut inputs = Inputs {
            subject,
            samples: Samples::new(subject),
            choices: Vec::new(),
            defaults: Vec::new(),
        };
        let paths = &subject.flow.paths;
        for path in paths.ids() {
            inputs.defaults.push(inputs.default_of(path));
            let named = subject.named_part(path);
            let is_free = !named.keys().is_empty() && pins.is_none_or(|it| it.0.allows(&named));
            let mut choices = vec![Choice::Default];
            if is_free {
                let varied = pins.iter().flat_map(|it| &it.1.vary);
                let given = varied
                    .filter(|it| it.path == named && named.keys().len() == paths[path].keys.len());
                choices.extend(given.flat_map(|it| &it.candidates).cloned().map(Choice::Literal));
                choices.extend(inputs.other_choices(path));
            }
            inputs.choices.push(choices);
        }
        let settings = &subject.release.settings;
        inputs.choices.push(
            [Choice::Default]
                .into_iter()
                .chain((!settings.is_upgrade).then_some(Choice::Upgrade))
                .collect(),
        );
        let built_in = Vec::from_iter(built_in_api_versions(settings.helm));
        let added = subject
            .asked_apis()
            .filter(|api| !built_in.contains(api) && !settings.api_versions.contains(api));
        inputs.choices.extend(added.map(|api| vec![Choice::Default, Choice::Api(api)]));
        inputs
    }

    fn default_of(&self, path: PathId) -> Json {
        let used = &self.subject.flow.paths[path];
        let (Some(parent), Some(key)) = (used.parent, used.keys.last()) else { return Json::Null };
        match &self.defaults[parent.0] {
            _ if !used.keys.contains(&Key::Any) => {
                used.keys.iter().fold(&self.subject.values, part).clone()
            }
            whole if *key == Key::Any && !is_filled(whole) => {
                part(&self.samples.filled(parent, 0, Style::Usual), key).clone()
            }
            whole => part(whole, key).clone(),
        }
    }

    fn other_choices(&self, path: PathId) -> Vec<Choice> {
        let (used, default) = (&self.subject.flow.paths[path], &self.defaults[path.0]);
        let (is_switch, is_set) = (self.subject.switches.contains(&path), is_filled(default));
        if default.is_boolean() && used.literals.iter().all(|it| matches!(it, Constant::Bool(_))) {
            return vec![Choice::Literal((!is_set).into())];
        }
        let json = |it: &Constant| it.to_value().to_json();
        let members = used.members.iter().map(|member| {
            let items = default.as_array().into_iter().flatten();
            let others = items.clone().filter(|it| **it != json(member)).cloned();
            others
                .chain(items.clone().all(|it| *it != json(member)).then(|| json(member)))
                .collect()
        });
        let mut literals = Vec::from_iter(used.literals.iter().map(json).chain(members));
        let is_compared = !used.literals.is_empty();
        literals.extend(
            (is_compared || used.is_used_whole && default.is_string())
                .then(|| self.subject.hints(&used.keys).members)
                .into_iter()
                .flatten(),
        );
        let is_bool =
            is_switch || default.is_boolean() || !is_set && self.samples.shape(path) == Shape::Bool;
        literals.extend([true, false].map(Json::from).into_iter().filter(|_| is_bool));
        let mut choices = Vec::new();
        for literal in
            literals.into_iter().filter(|it| it != default && !it.is_null()).take(MAX_LITERALS)
        {
            let choice = if is_odd(&literal, default) {
                Choice::Odd(literal)
            } else {
                Choice::Literal(literal)
            };
            choices.extend((!choices.contains(&choice)).then_some(choice));
        }
        choices.extend((!is_set && !is_bool).then_some(Choice::Filled));
        let emptied = match default {
            Json::String(_) => "".into(),
            Json::Number(_) => 0.into(),
            Json::Array(_) => json!([]),
            _ => Json::Null,
        };
        choices.extend((is_set && !is_bool && used.is_tested).then_some(Choice::Odd(emptied)));
        let is_word = is_set && default.is_string() && is_compared;
        choices.extend(is_word.then(|| Choice::Odd(self.samples.word(path, 0).into())));
        choices
    }

    pub fn upgrade(&self) -> usize {
        self.defaults.len()
    }

    pub fn chosen<'s>(
        &'s self,
        scenario: &'s Scenario,
    ) -> impl Iterator<Item = (PathId, &'s Choice)> {
        scenario.iter().map(|(input, choice)| (PathId(*input), &self.choices[*input][*choice]))
    }

    pub fn value(&self, path: PathId, choice: &Choice, (nth, style): (usize, Style)) -> Json {
        match choice {
            Choice::Literal(value) | Choice::Odd(value) => value.clone(),
            Choice::Filled => self.samples.filled(path, nth, style),
            _ => self.defaults.get(path.0).cloned().unwrap_or_default(),
        }
    }

    pub fn witness(&self, scenario: &Scenario, style: Style) -> Witness {
        let (mut witness, mut values) = (Witness::default(), json!({}));
        for (path, choice) in self.chosen(scenario) {
            match choice {
                Choice::Api(api) => witness.api_versions.push(api.clone()),
                Choice::Upgrade => witness.is_upgrade = true,
                _ => {
                    let mut way = Vec::from_iter(self.subject.flow.paths.upwards(path));
                    way.reverse();
                    self.set((&mut values, &self.subject.values), &way, choice, (0, style));
                }
            }
        }
        witness.values = values.as_object().cloned().unwrap_or_default();
        witness
    }

    /// `way` leads from the path of `target` down to the one that is set. The first item of a default
    /// gets the choice, and both of a sample.
    fn set(
        &self,
        (target, default): (&mut Json, &Json),
        way: &[PathId],
        choice: &Choice,
        look: (usize, Style),
    ) {
        let [here, next, ..] = *way else {
            return *target =
                way.first().map(|it| self.value(*it, choice, look)).unwrap_or_default();
        };
        if let Some(Key::Name(name)) = self.subject.flow.paths[next].keys.last() {
            if !target.is_object() {
                *target = json!({});
            }
            let name = name.text();
            return self.set((&mut target[&*name], &default[&*name]), &way[1..], choice, look);
        }
        if let Some((key, first)) = default.as_object().and_then(|it| it.iter().next()) {
            if !target.is_object() {
                *target = json!({});
            }
            return self.set((&mut target[key], first), &way[1..], choice, look);
        }
        if !is_filled(target) {
            let sample = || self.samples.filled(here, look.0, look.1);
            *target = if is_filled(default) { default.clone() } else { sample() };
        }
        let items: Vec<&mut Json> = match target {
            Json::Array(items) => items.iter_mut().collect(),
            Json::Object(entries) => entries.values_mut().collect(),
            _ => Vec::new(),
        };
        for (nth, item) in
            items.into_iter().enumerate().take(if is_filled(default) { 1 } else { 2 })
        {
            self.set((item, &Json::Null), &way[1..], choice, (nth, look.1));
        }
    }

    /// The scenario in the words of a condition.
    pub fn phrase(&self, scenario: &Scenario) -> String {
        let parts = self.chosen(scenario).map(|(path, choice)| match choice {
            Choice::Api(api) => format!("cluster has {api}"),
            Choice::Upgrade => "upgrade".into(),
            Choice::Literal(value) | Choice::Odd(value)
                if !is_filled(value) && !value.is_number() =>
            {
                format!("not {}", self.subject.spelled(path))
            }
            Choice::Literal(value) | Choice::Odd(value) if *value != true => {
                format!("{} == {value}", self.subject.spelled(path))
            }
            _ => self.subject.spelled(path),
        });
        let text = Vec::from_iter(parts).join(" and ");
        if text.is_empty() { Condition::ALWAYS.into() } else { text }
    }

    /// Whether the input is a name that goes into the names of all objects.
    pub fn renames_all(&self, input: usize) -> bool {
        let path = (input < self.defaults.len()).then(|| self.subject.named_part(PathId(input)));
        path.is_some_and(|it| VALUE_NAMES.release_names.contains(&it.last()))
    }

    /// Whether the chart's values, comments or schema tell of the input.
    pub fn is_documented(&self, input: usize) -> bool {
        self.defaults.get(input).is_none() || self.samples.is_offered(PathId(input))
    }

    /// The switches that are off although the scenario sets something of their component, each with the choice for on.
    pub fn idle_components(&self, scenario: &Scenario) -> Scenario {
        let paths = &self.subject.flow.paths;
        let values = scenario.keys().filter(|it| **it < self.defaults.len());
        let above = values
            .flat_map(|it| paths.upwards(PathId(*it)).skip(1))
            .filter(|it| *it != PathId::ROOT);
        let switches = above.filter_map(|it| paths[it].children.get(&Key::Name("enabled".into())));
        let off =
            switches.filter(|it| self.defaults[it.0] == false && !scenario.contains_key(&it.0));
        off.filter_map(|it| {
            Some((
                it.0,
                self.choices[it.0].iter().position(|it| *it == Choice::Literal(true.into()))?,
            ))
        })
        .collect()
    }

    /// The values that the scenario turns off or takes away.
    pub fn turned_off(&self, scenario: &Scenario) -> Vec<ValuesPath> {
        let off = self.chosen(scenario).filter(
            |it| matches!(it.1, Choice::Literal(value) | Choice::Odd(value) if !is_filled(value)),
        );
        off.map(|it| self.subject.named_part(it.0)).collect()
    }
}

/// Whether a literal is only a part of a value, such as a suffix, or of another type than the default.
fn is_odd(literal: &Json, default: &Json) -> bool {
    match literal {
        Json::String(text) => {
            !text.starts_with(|it: char| it.is_alphanumeric() || it == '/')
                || text.ends_with(['.', ':', '-', '/'])
                || default.is_number() && text.parse::<f64>().is_ok()
        }
        _ => literal.as_i64().is_some_and(|it| it < 0),
    }
}
