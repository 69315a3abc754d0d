//! Where the answer to any question ends. An answer without these is silently incomplete.

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{
    ChartModel, ConditionScope, Location, Question, Space, UndecidedPlace, ValuesPath,
};
use serde::Serialize;

use crate::unread::Unread;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caveats {
    pub defaults_fail: Option<DefaultsFailure>,
    /// No values that were tried get past the failure of the defaults.
    pub always_fails: bool,
    pub open_inputs: Vec<OpenInputLine>,
    pub undecided: Vec<UndecidedLine>,
    pub unread: Vec<Unread>,
}

#[derive(Serialize)]
pub struct DefaultsFailure {
    #[serde(flatten)]
    pub location: Option<Location>,
    pub message: String,
    /// The Helm arguments that "by default" assumes instead.
    pub args: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct OpenInputLine {
    pub path: ValuesPath,
    #[serde(flatten)]
    pub location: Location,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UndecidedLine {
    #[serde(flatten)]
    pub location: Location,
    pub reason: String,
    pub when_text: String,
}

impl Caveats {
    pub fn new<Q: Question>(
        space: &Space,
        model: &ChartModel<Q>,
        scope: &ConditionScope,
        unread: Vec<Unread>,
    ) -> Caveats {
        let (renders, usual) = (!scope.hopeless, usual_configuration(space, scope));
        let open = model.open_inputs.iter().filter(|input| !space.is_never(input.when, renders));
        let open = open.map(|input| OpenInputLine {
            path: input.path.clone(),
            location: model.locate(input.site),
        });
        Caveats {
            defaults_fail: defaults_failure(space, model, &usual),
            always_fails: model.failure_at(&usual).is_some(),
            open_inputs: open.collect(),
            undecided: undecided_lines(space, model, renders),
            unread,
        }
    }

    /// Adds the open inputs and undecided lines of another exploration of the same release.
    pub(crate) fn add(&mut self, mut more: Caveats) {
        more.open_inputs.retain(|it| self.open_inputs.iter().all(|known| known.path != it.path));
        more.undecided
            .retain(|it| self.undecided.iter().all(|known| known.location != it.location));
        self.open_inputs.append(&mut more.open_inputs);
        self.undecided.append(&mut more.undecided);
    }
}

/// What "by default" means: the defaults, or if they fail, the nearest configuration that is not known to.
pub fn usual_configuration(space: &Space, scope: &ConditionScope) -> Configuration {
    space.simplest(!scope.fails).unwrap_or_default()
}

pub(crate) fn defaults_failure<Q: Question>(
    space: &Space,
    model: &ChartModel<Q>,
    usual: &Configuration,
) -> Option<DefaultsFailure> {
    let failure = model.failure_at(&Configuration::new())?;
    let location = failure.frames.first().map(|frame| Location {
        file: model.sources.get(frame.file).path.clone(),
        line: frame.line,
    });
    Some(DefaultsFailure {
        location,
        message: failure.message.clone(),
        args: space.witness(usual).args(),
    })
}

pub(crate) fn undecided_lines<Q: Question>(
    space: &Space,
    model: &ChartModel<Q>,
    renders: Cond,
) -> Vec<UndecidedLine> {
    let line = |doubt: &UndecidedPlace| UndecidedLine {
        location: model.locate(doubt.site),
        reason: space.labels(doubt.when).explain_text(&doubt.reason),
        when_text: space.phrase(doubt.when, renders).to_string(),
    };
    model.undecided.iter().map(line).collect()
}
