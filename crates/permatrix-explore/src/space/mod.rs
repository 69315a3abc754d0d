//! What can vary about a release: its dimensions, and what each choice means to Helm.

mod evaluate;
mod image;
mod labels;
mod named;
mod parcel;
mod trappings;
mod witness;
mod wording;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::Settings;
use permatrix_cond::{Cond, Dimension};
use serde::Serialize;
use serde_json::Value as Json;

use crate::classes::Predicate;
use crate::expression::Variable;
use crate::json::applied;
use crate::path::ValuesPath;
use wording::Phrases;

pub use evaluate::FixedInputs;
pub use labels::PlaceholderLabels;
pub(crate) use named::NamedTest;
pub use parcel::{Conditional, Parcel};
pub use witness::Witness;
pub use wording::Phrase;

/// The thing that a dimension varies.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Value(ValuesPath),
    /// Whether the list at a path has an item.
    Member(ValuesPath, Json),
    /// What the map at a path has under a key, which stands for a class of keys.
    Entry(ValuesPath, String),
    ReleaseName,
    ReleaseNamespace,
    KubeVersion,
    /// Whether the cluster has an API.
    ApiVersion(String),
    Upgrade,
    /// Whether a `lookup` finds the object, which is described for people.
    Lookup(String),
}

/// What a choice changes, as the JSON report spells it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum Edit {
    Set { path: ValuesPath, value: Json },
    Include { path: ValuesPath, value: Json },
    Exclude { path: ValuesPath, value: Json },
    Release { value: String },
    Namespace { value: String },
    KubeVersion { value: String },
    ApiVersion { value: String },
    Upgrade,
    Lookup { object: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// What the input is then: null if unset, and a boolean for the inputs that ask "whether".
    pub value: Json,
    /// The value is made up, and stands for any other that is not empty.
    pub is_placeholder: bool,
    /// The value is only a part that a template looks for, and stands for any string that has it.
    pub is_fragment: bool,
    /// It is only there to show a named test, and otherwise behaves like another choice.
    pub is_example: bool,
    /// It completes the classes of the input, but is nothing that the chart suggests.
    pub is_contrived: bool,
    /// For versions and numbers: the choice stands for everything from this one up to the next choice's.
    /// The lowest choice has none.
    pub from: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub input: Input,
    /// The first is the baseline: the user passes nothing. With two charts, it shows the second's default.
    pub choices: Vec<Choice>,
    /// The choices are intervals of versions or numbers.
    pub is_ordered: bool,
    /// The input has several defaults, as when two charts differ in it. The baseline is then no one value.
    pub defaults_differ: bool,
}

/// The axes, in the order of their dimensions.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub(crate) axes: BTreeMap<Dimension, Axis>,
    /// The baseline of each list whose members vary.
    pub(crate) lists: BTreeMap<ValuesPath, Vec<Json>>,
    /// The default of each map whose entries vary.
    pub(crate) maps: BTreeMap<ValuesPath, Json>,
    /// The classes of entry that have no member, because the default has their key.
    pub(crate) taken: BTreeMap<ValuesPath, Vec<Json>>,
    /// The lists in whose place a text is the same as a list of it.
    pub(crate) one_or_many: Vec<ValuesPath>,
    pub(crate) tests: BTreeMap<Dimension, NamedTest>,
    /// What the templates ask of each input, and of the items of those with members.
    pub(crate) predicates: BTreeMap<Variable, Vec<Predicate>>,
    pub(crate) item_predicates: BTreeMap<ValuesPath, Vec<Predicate>>,
    /// Of the values in written conditions, those that the chart reads.
    pub(crate) read_paths: Vec<ValuesPath>,
    pub(crate) settings: Settings,
    /// Those that came with a [`Parcel`], and that no run of this space has varied.
    pub(crate) guests: BTreeSet<Dimension>,
    /// See [`Space::untried`].
    pub(crate) untried: Option<Dimension>,
    /// The values that names are spelt from. A guest that varied one would change facts unseen.
    pub(crate) printed_paths: BTreeSet<ValuesPath>,
    /// Those on which no fact depends, and whose input a guest varies in their place.
    pub(crate) displaced: BTreeMap<Dimension, Axis>,
    pub(crate) phrases: Phrases,
    pub(crate) examples: RefCell<BTreeMap<Dimension, Vec<named::Example>>>,
    /// The dimensions of each values path. `axes` must not change once this is filled.
    pub(crate) by_path: OnceCell<BTreeMap<ValuesPath, Vec<Dimension>>>,
}

impl Choice {
    /// Whether it holds a made-up list item or entry, for a text that is printed among others.
    pub fn is_made_up_yaml(&self) -> bool {
        self.is_placeholder && holds_yaml_text(&self.value)
    }

    pub(crate) fn of(value: impl Into<Json>) -> Choice {
        let (is_placeholder, is_fragment, is_example, is_contrived, from) = Default::default();
        Choice { value: value.into(), is_placeholder, is_fragment, is_example, is_contrived, from }
    }

    pub(crate) fn placeholder(value: impl Into<Json>) -> Choice {
        Choice { is_placeholder: true, ..Choice::of(value) }
    }

    pub fn label(&self) -> String {
        match &self.value {
            Json::Null => "unset".into(),
            Json::String(text) if !text.is_empty() => text.clone(),
            other => other.to_string(),
        }
    }
}

impl Axis {
    /// Of a default map, the baseline only records whether it is empty.
    pub fn label(&self, index: usize) -> String {
        match &self.choices[index].value {
            Json::Object(map) if index == 0 && !map.is_empty() => "{...}".into(),
            _ => self.choices[index].label(),
        }
    }

    /// What the input is with each choice, or `None` where it is absent.
    pub(crate) fn applied_choices(&self) -> Vec<Option<Json>> {
        let default = &self.choices[0].value;
        let others = self.choices[1..].iter().map(|it| applied(default, &it.value));
        [Some(default.clone()).filter(|it| !it.is_null())].into_iter().chain(others).collect()
    }

    pub(crate) fn new(input: Input, choices: Vec<Choice>) -> Axis {
        Axis { input, choices, is_ordered: false, defaults_differ: false }
    }

    pub(crate) fn yes_or_no(input: Input, baseline: bool) -> Axis {
        Axis::new(input, vec![Choice::of(baseline), Choice::of(!baseline)])
    }

    pub fn path(&self) -> Option<&ValuesPath> {
        match &self.input {
            Input::Value(path) | Input::Member(path, _) | Input::Entry(path, _) => Some(path),
            _ => None,
        }
    }

    /// What expressions call the input, or the collection that it is a member of.
    pub(crate) fn variable(&self) -> Option<Variable> {
        match &self.input {
            Input::KubeVersion => Some(Variable::KubeVersion),
            Input::ApiVersion(_) => Some(Variable::ApiVersions),
            Input::ReleaseName => Some(Variable::ReleaseName),
            Input::ReleaseNamespace => Some(Variable::ReleaseNamespace),
            _ => self.path().cloned().map(Variable::Value),
        }
    }

    /// Whether a choice can change the variable.
    pub(crate) fn bears_on(&self, variable: &Variable) -> bool {
        match (self.path(), variable) {
            (Some(own), Variable::Value(path)) => own.starts_with(path) || path.starts_with(own),
            _ => self.variable().as_ref() == Some(variable),
        }
    }

    /// The input as users write it.
    pub fn name(&self) -> String {
        match &self.input {
            Input::Value(path) => path.to_string(),
            Input::Member(path, item) => format!("{item} in {path}"),
            Input::Entry(path, key) => path.join(key).to_string(),
            Input::ReleaseName => "release name".into(),
            Input::ReleaseNamespace => "release namespace".into(),
            Input::KubeVersion => "Kubernetes".into(),
            Input::ApiVersion(api) => format!("cluster has {api}"),
            Input::Upgrade => "upgrade".into(),
            Input::Lookup(object) => format!("lookup finds {object}"),
        }
    }

    /// `None` for the baseline.
    pub fn edit(&self, choice: usize) -> Option<Edit> {
        let value = self.choices.get(choice).filter(|_| choice > 0)?.value.clone();
        let text = value.as_str().unwrap_or_default().to_owned();
        Some(match self.input.clone() {
            Input::Value(path) => Edit::Set { path, value },
            Input::Member(path, item) if value == true => Edit::Include { path, value: item },
            Input::Member(path, item) => Edit::Exclude { path, value: item },
            Input::Entry(path, key) => Edit::Set { path: path.join(key), value },
            Input::ReleaseName => Edit::Release { value: text },
            Input::ReleaseNamespace => Edit::Namespace { value: text },
            Input::KubeVersion => Edit::KubeVersion { value: text },
            Input::ApiVersion(value) => Edit::ApiVersion { value },
            Input::Upgrade => Edit::Upgrade,
            Input::Lookup(object) => Edit::Lookup { object },
        })
    }
}

impl Space {
    /// The name, the namespace and the cluster at the baseline.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the chart reads a value that one of the written conditions names.
    pub fn is_read(&self, path: &ValuesPath) -> bool {
        self.read_paths.contains(path)
    }

    /// Whether the axis came with a [`Parcel`], so that this space's own runs held it at its baseline.
    pub fn is_guest(&self, dimension: Dimension) -> bool {
        self.guests.contains(&dimension)
    }

    /// Whether it is one of this space's axes or named tests.
    pub fn has(&self, dimension: Dimension) -> bool {
        self.axes.contains_key(&dimension) || self.tests.contains_key(&dimension)
    }

    /// `None` for an unknown.
    pub fn axis(&self, dimension: Dimension) -> Option<&Axis> {
        self.axes.get(&dimension).or_else(|| self.displaced.get(&dimension))
    }

    pub fn axes(&self) -> impl Iterator<Item = (Dimension, &Axis)> {
        self.axes.iter().map(|(dimension, axis)| (*dimension, axis))
    }

    /// The axis of a value, and those of its members.
    pub fn axes_at(&self, path: &ValuesPath) -> impl Iterator<Item = (Dimension, &Axis)> + use<'_> {
        let by_path = self.by_path.get_or_init(|| {
            let mut by_path = BTreeMap::<_, Vec<_>>::new();
            for (dimension, path) in self.axes().filter_map(|(at, axis)| Some((at, axis.path()?))) {
                by_path.entry(path.clone()).or_default().push(dimension);
            }
            by_path
        });
        by_path.get(path).into_iter().flatten().filter_map(|&at| Some((at, self.axis(at)?)))
    }

    /// The condition, less the configurations in which one of its axes makes an unwanted choice.
    pub fn without(&self, cond: Cond, is_unwanted: impl Fn(&Axis, &Choice) -> bool) -> Cond {
        cond - self.choosing(cond, is_unwanted)
    }

    /// Where one of the condition's axes leaves its baseline for an unwanted choice.
    pub fn choosing(&self, cond: Cond, is_unwanted: impl Fn(&Axis, &Choice) -> bool) -> Cond {
        let mut unwanted = Vec::new();
        for dimension in cond.dimensions() {
            let Some(axis) = self.axis(dimension) else { continue };
            let choices = axis.choices.iter().enumerate().skip(1);
            let choices = choices.filter(|(_, choice)| is_unwanted(axis, choice));
            unwanted.extend(choices.map(|(index, _)| dimension.is(index)));
        }
        Cond::any(unwanted)
    }

    pub(crate) fn has_members(&self, path: &ValuesPath) -> bool {
        self.lists.contains_key(path) || self.maps.contains_key(path)
    }

    /// Where the release has another name or namespace than usual.
    pub(crate) fn other_names(&self, input: &Input) -> impl Iterator<Item = (Cond, &str)> {
        let axis = self.axes().find(|(_, axis)| axis.input == *input);
        axis.into_iter().flat_map(|(dimension, axis)| {
            let others = axis.choices.iter().enumerate().skip(1);
            others.filter_map(move |(at, choice)| Some((dimension.is(at), choice.value.as_str()?)))
        })
    }

    /// The baseline of a list whose members vary.
    pub fn list(&self, path: &ValuesPath) -> Option<&[Json]> {
        self.lists.get(path).map(Vec::as_slice)
    }

    /// The axes in the order in which their edits apply: whole values, the deepest first, then the rest.
    pub fn in_edit_order(&self) -> Vec<(Dimension, &Axis)> {
        let mut axes: Vec<_> = self.axes().collect();
        axes.sort_by_key(|(_, axis)| match &axis.input {
            Input::Value(path) => usize::MAX - 1 - path.keys().len(),
            Input::Entry(path, _) => usize::MAX - 2 - path.keys().len(),
            _ => usize::MAX,
        });
        axes
    }
}

/// No other made-up text has a space.
fn holds_yaml_text(value: &Json) -> bool {
    match value {
        Json::String(text) => text.starts_with("- ") || text.contains(": "),
        Json::Array(items) => items.iter().any(holds_yaml_text),
        Json::Object(entries) => entries.values().any(holds_yaml_text),
        _ => false,
    }
}
