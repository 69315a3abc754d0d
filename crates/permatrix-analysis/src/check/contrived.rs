//! Witnesses that no user of the chart would pass. A fault that has no other is a warning.

use std::cell::RefCell;
use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{ANY_KEY, ANY_VALUE, Axis, Choice, Input, MADE_UP, ValuesPath};
use permatrix_template::FailureKind;
use serde_json::Value as Json;

use super::context::Context;
use super::{api_history, documented};
use crate::habits;

/// What is contrived about a witness.
pub(super) struct Contrivance {
    /// The configurations that share it.
    pub when: Cond,
    /// Completes "it takes".
    pub what: String,
}

pub(super) struct Contrivances<'a> {
    context: &'a Context<'a>,
    /// The values that the user has asked about.
    varied: Vec<&'a ValuesPath>,
    /// What is wrong with a choice by itself. Finding out means reading the chart's docs.
    known: RefCell<BTreeMap<(Dimension, usize), Option<String>>>,
}

/// One way in which a witness leaves the defaults.
#[derive(Clone, Copy)]
struct Deviation<'a> {
    dimension: Dimension,
    index: usize,
    axis: &'a Axis,
    choice: &'a Choice,
}

impl Deviation<'_> {
    fn when(&self) -> Cond {
        self.dimension.is(self.index)
    }

    fn turned_on(&self) -> Option<&ValuesPath> {
        match &self.axis.input {
            Input::Value(path) if self.choice.value == true => Some(path),
            _ => None,
        }
    }

    fn turns_off(&self) -> bool {
        let value = &self.choice.value;
        matches!(self.axis.input, Input::Value(_))
            && (*value == false || value.as_array().is_some_and(Vec::is_empty))
    }

    /// What it puts into the values, if that is made up.
    fn made_up(&self) -> Option<&Json> {
        match &self.axis.input {
            _ if !self.choice.is_placeholder => None,
            Input::Member(_, item) => Some(item),
            _ => self.axis.path().map(|_| &self.choice.value),
        }
    }
}

impl<'a> Contrivances<'a> {
    pub fn new(context: &'a Context<'a>, varied: Vec<&'a ValuesPath>) -> Contrivances<'a> {
        Contrivances { context, varied, known: RefCell::default() }
    }

    /// `fault` is where the fault holds that `at` is to show.
    pub fn find(&self, fault: Cond, at: &Configuration) -> Option<Contrivance> {
        let changes = at.iter().filter_map(|(&dimension, &index)| {
            let axis = self.context.space.axis(dimension).filter(|_| index > 0)?;
            Some(Deviation { dimension, index, axis, choice: axis.choices.get(index)? })
        });
        let changes: Vec<Deviation> = changes.collect();
        let of_one = |change: &Deviation| {
            (self.unoffered(change))
                .or_else(|| self.unserved(change, at))
                .or_else(|| self.within_what_is_off(change, fault, at))
        };
        let mut pairs = (changes.iter().enumerate())
            .flat_map(|(index, one)| changes[index + 1..].iter().map(move |other| (one, other)));
        (changes.iter().find_map(of_one))
            .or_else(|| pairs.find_map(|(one, other)| clash(one, other)))
            .or_else(|| hollowed_out(&changes))
    }

    fn unoffered(&self, change: &Deviation) -> Option<Contrivance> {
        let path = change.axis.path().filter(|path| !self.varied.contains(path))?;
        let judge = || {
            let what = (self.unknown_value(change, path))
                .or_else(|| self.unknown_word(change, path))
                .or_else(|| self.unknown_shape(change, path))
                .or_else(|| switched_quantity(change));
            what.filter(|_| !self.is_demanded(change.dimension))
        };
        let known = &mut self.known.borrow_mut();
        let what = known.entry((change.dimension, change.index)).or_insert_with(judge).clone()?;
        Some(Contrivance { when: change.when(), what })
    }

    /// Whether the chart stops until the value is given, which is a way of offering it.
    fn is_demanded(&self, dimension: Dimension) -> bool {
        self.context.model.failures.iter().any(|failure| {
            (failure.kind == FailureKind::Refusal || failure.when.holds(&Configuration::new()))
                && !failure.when.is_false()
                && failure.when.implies(dimension.is(0))
        })
    }

    fn unknown_value(&self, change: &Deviation, path: &ValuesPath) -> Option<String> {
        let has_default = matches!(change.axis.input, Input::Value(_))
            && change.axis.choices.first().is_some_and(|it| !it.value.is_null());
        (!has_default && !documented::has_value(self.context.release.source, path))
            .then(|| format!("{path}, which the chart does not offer"))
    }

    /// A mode that is missing where the docs list the others.
    fn unknown_word<'c>(&self, change: &Deviation<'c>, path: &ValuesPath) -> Option<String> {
        let mode = |choice: &'c Choice| {
            let is_literal = !choice.is_placeholder && !choice.is_example;
            choice.value.as_str().filter(|it| is_literal && it.starts_with(char::is_alphabetic))
        };
        let is_told = |word: &&str| documented::has_word(self.context.release.source, path, word);
        let is_mode = !change.axis.is_ordered && !habits::is_a_namespace(change.axis);
        let word = mode(change.choice).filter(|word| is_mode && !is_told(word))?;
        let mut others = change.axis.choices.iter().skip(1).filter_map(mode);
        others
            .any(|it| is_told(&it))
            .then(|| format!("{path}={word}, which the chart does not offer"))
    }

    /// A list of lists, or a made-up key where the templates look for keys of their own.
    fn unknown_shape(&self, change: &Deviation, path: &ValuesPath) -> Option<String> {
        let made_up = change.made_up()?;
        let (is_nested, has_any_key) = match &change.axis.input {
            Input::Member(..) => (made_up.is_array(), false),
            Input::Entry(_, key) => (false, key == ANY_KEY),
            _ => (made_up[0].is_array(), made_up.get(ANY_KEY).is_some()),
        };
        let has_fields = || {
            let mut paths = self.context.space.axes().filter_map(|(_, axis)| axis.path());
            paths.any(|it| {
                it != path && it.starts_with(path) && !it.keys().contains(&ANY_KEY.into())
            })
        };
        (is_nested || has_any_key && !habits::has_free_keys(change.axis) && has_fields())
            .then(|| format!("{path} in a shape that the chart does not offer"))
    }

    /// An API that the cluster's version cannot have.
    fn unserved(&self, change: &Deviation, at: &Configuration) -> Option<Contrivance> {
        let Input::ApiVersion(api) = &change.axis.input else { return None };
        let (mut version, mut when) =
            (self.context.release.settings.cluster_version(), change.when());
        let mut axes = self.context.space.axes();
        if let Some((dimension, axis)) = axes.find(|(_, axis)| axis.input == Input::KubeVersion) {
            let index = at.get(&dimension).copied().unwrap_or(0);
            let chosen = axis.choices.get(index).filter(|_| index > 0);
            version = chosen.and_then(|it| it.value.as_str()).unwrap_or(version);
            when &= dimension.is(index);
        }
        let what = format!("{api}, which Kubernetes {version} does not have");
        (!api_history::may_serve(version, api)).then_some(Contrivance { when, what })
    }

    /// A switch that is flipped within a component that is off.
    fn within_what_is_off(
        &self,
        change: &Deviation,
        fault: Cond,
        at: &Configuration,
    ) -> Option<Contrivance> {
        let path = change.axis.path().filter(|_| change.choice.value.is_boolean())?;
        let splits = (1..path.keys().len()).map(|depth| path.keys().split_at(depth));
        let components = splits.filter(|(own, below)| habits::needs_its_component(own, below));
        let switches = components.flat_map(|(component, _)| {
            habits::COMPONENT_SWITCHES.map(|key| ValuesPath::from_iter(component).join(key))
        });
        switches.filter(|switch| switch != path).find_map(|switch| {
            let (dimension, axis) = self.context.space.axes_at(&switch).next()?;
            let index = at.get(&dimension).copied().unwrap_or(0);
            // One that is off by default only counts if the fault needs it so.
            let needs_it_off = || {
                let mut mended = at.clone();
                let on = axis.choices.iter().position(|it| it.value == true);
                mended.extend(on.map(|on| (dimension, on)));
                !fault.holds(&mended)
            };
            let is_off = axis.choices.get(index)?.value == false
                && (index > 0 || change.turned_on().is_some() && needs_it_off());
            is_off.then(|| Contrivance {
                when: change.when() & dimension.is(index),
                what: format!("{path} while {switch} is false"),
            })
        })
    }
}

fn switched_quantity(change: &Deviation) -> Option<String> {
    let path = change.turned_on().filter(|path| habits::is_a_quantity(path))?;
    Some(format!("{path}=true, where a number is meant"))
}

/// Two changes that nobody would make together.
fn clash(one: &Deviation, other: &Deviation) -> Option<Contrivance> {
    let switches = one.turned_on().zip(other.turned_on());
    let (names, words) = (one.axis.name(), made_up_words(one));
    let what = if switches.is_some_and(|(one, other)| habits::exclude_each_other(one, other)) {
        format!("both {names} and {}, which exclude each other", other.axis.name())
    } else if made_up_words(other).iter().any(|word| words.contains(word)) {
        "the same text in two values".to_owned()
    } else {
        return None;
    };
    Some(Contrivance { when: one.when() & other.when(), what })
}

fn made_up_words<'c>(change: &'c Deviation) -> Vec<&'c str> {
    let (mut pending, mut words) = (Vec::from_iter(change.made_up()), Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Json::String(word) if word.starts_with(MADE_UP) && word != ANY_VALUE => {
                words.push(word.as_str())
            }
            Json::Array(items) => pending.extend(items),
            Json::Object(entries) => pending.extend(entries.values()),
            _ => {}
        }
    }
    words
}

fn hollowed_out(changes: &[Deviation]) -> Option<Contrivance> {
    let off: Vec<Cond> = changes.iter().filter(|it| it.turns_off()).map(Deviation::when).collect();
    (off.len() > habits::MOST_TURNED_OFF).then(|| Contrivance {
        what: format!("{} defaults turned off at once", off.len()),
        when: Cond::all(off),
    })
}
