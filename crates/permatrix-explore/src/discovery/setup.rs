//! What one exploration is asked for.

use permatrix_chart::Settings;
use permatrix_objects::Interest;
use permatrix_template::IncludeEffort;

use crate::habits::Habits;
use crate::options::Options;
use crate::path::ValuesPath;
use crate::question::{Question, Terminology};
use crate::space::{Axis, Choice, Input};

pub(super) struct Setup<'a> {
    pub settings: &'a Settings,
    pub options: &'a Options,
    pub interest: &'a Interest,
    pub habits: &'static Habits,
    pub terminology: Terminology,
    /// The interest's keys in lower case. A key of one word, such as `name`, says too little and is left out.
    telling_keys: Vec<String>,
}

impl<'a> Setup<'a> {
    pub fn new<Q: Question>(
        settings: &'a Settings,
        options: &'a Options,
        interest: &'a Interest,
    ) -> Setup<'a> {
        let telling = interest.keys().into_iter().filter(|key| key.contains(char::is_uppercase));
        let telling_keys = telling.map(|key| key.to_lowercase()).collect();
        Setup {
            settings,
            options,
            interest,
            habits: Q::HABITS,
            terminology: Q::TERMINOLOGY,
            telling_keys,
        }
    }

    /// Whether the axis is among the first to be given up when runs cost too much, and the user did not ask for it.
    /// Those are the overrides of names, and for an interest that names its keys all but switches, modes and what is
    /// called like such a key.
    pub fn may_keep_at_default(&self, axis: &Axis) -> bool {
        let Some(path) = axis.path() else {
            return self.interest.names_all_keys
                && matches!(axis.input, Input::Lookup(_) | Input::ReleaseName);
        };
        let is_asked = || {
            self.options.vary.iter().any(|it| it.path == *path)
                || self.options.conditions.iter().any(|it| it.all_paths().contains(path))
        };
        let is_dispensable = path.last().ends_with(self.habits.override_ending)
            || self.interest.names_all_keys
                && !is_switch_or_mode(axis)
                && !self.is_called_like_a_key(path);
        is_dispensable && !is_asked()
    }

    fn is_called_like_a_key(&self, path: &ValuesPath) -> bool {
        let text = path.to_string().to_lowercase();
        self.telling_keys.iter().any(|key| text.contains(key))
    }

    pub fn effort(&self) -> usize {
        self.options.effort.max(1).into()
    }

    pub fn include_effort(&self) -> IncludeEffort {
        let unwatched = match (self.interest.is_wide, self.options.is_patient) {
            (false, _) => 40_000,
            (true, false) => 200_000,
            (true, true) => 4_000_000,
        };
        // A hash gets well below what a file may take, so that the pod around it is still followed.
        IncludeEffort { watched: 1_500_000, unwatched, hashed: 100_000 }
    }
}

fn is_switch_or_mode(axis: &Axis) -> bool {
    let is_word = |it: &Choice| {
        !it.is_placeholder && !it.is_contrived && it.value.as_str().is_some_and(|it| !it.is_empty())
    };
    let is_mode = axis.choices.iter().filter(|it| is_word(it)).count() > 1;
    matches!(axis.input, Input::Value(_))
        && (axis.choices.first().is_some_and(|it| it.value.is_boolean()) || is_mode)
}
