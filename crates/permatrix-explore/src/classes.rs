//! Groups the values of one input by how its tests come out.

use permatrix_chart::Settings;
use serde_json::{Value as Json, json};

use crate::expression::{Expression, Scene, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// The input's choices must show each outcome, with each outcome of the other such tests.
    Partition,
    /// It is a yes or no of its own. The choices should show both, but nothing rests on that.
    Named,
    /// It is no test, but a call that failed on some choice and may succeed on another.
    Call,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Predicate {
    pub expression: Expression,
    pub purpose: Purpose,
}

/// One for each predicate, and `None` where it fails.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcomes(pub Vec<Option<bool>>);

impl Outcomes {
    pub fn failures(&self) -> usize {
        self.0.iter().filter(|outcome| outcome.is_none()).count()
    }
}

/// The predicates of one input.
#[derive(Clone, Copy)]
pub struct Classes<'a> {
    pub input: &'a Variable,
    pub predicates: &'a [Predicate],
    pub settings: &'a Settings,
}

impl Classes<'_> {
    /// Runs `action` on the scene in which the input has this value, or with `None` is absent.
    pub fn with<T>(&self, value: Option<&Json>, action: impl FnOnce(Scene<'_>) -> T) -> T {
        if let Variable::Value(path) = self.input {
            let values = match value {
                Some(value) => path.wrap(value.clone()),
                None => path.parent().wrap(json!({})),
            };
            return action(Scene { values: &values, settings: self.settings });
        }
        let text = value.and_then(Json::as_str).unwrap_or_default().to_owned();
        let mut settings = self.settings.clone();
        match self.input {
            Variable::ReleaseName => settings.release = text,
            Variable::ReleaseNamespace => settings.namespace = text,
            _ => settings.kube_version = Some(text),
        }
        action(Scene { values: &Json::Null, settings: &settings })
    }

    pub fn outcomes(&self, value: Option<&Json>) -> Outcomes {
        self.with(value, |scene| {
            let outcome = |it: &Predicate| {
                it.expression.passes(scene).map(|passes| passes || it.purpose == Purpose::Call)
            };
            Outcomes(self.predicates.iter().map(outcome).collect())
        })
    }

    /// Whether a choice goes wherever a value does, named tests aside. A test that fails on the value
    /// asks nothing of the choice: the chart either never gets there, or does not render.
    pub fn stands_for(&self, choice: &Outcomes, value: &Outcomes) -> bool {
        self.agrees(choice, value, |purpose| purpose != Purpose::Named)
    }

    /// As [`Classes::stands_for`], in the named tests too.
    pub fn shows(&self, choice: &Outcomes, value: &Outcomes) -> bool {
        self.agrees(choice, value, |_| true)
    }

    fn agrees(&self, choice: &Outcomes, value: &Outcomes, counts: fn(Purpose) -> bool) -> bool {
        let mut pairs = self.predicates.iter().zip(choice.0.iter().zip(&value.0));
        pairs.all(|(it, (choice, value))| !counts(it.purpose) || value.is_none() || choice == value)
    }
}
