//! One choice for each interval of versions or numbers that the templates can tell apart.

use permatrix_functions::semver::{Constraint, Version};
use serde_json::Value as Json;

use crate::space::Choice;

/// `points` ascend. Each run with the same `signature` gives one choice, and the baseline stands for its own.
fn choices<P: PartialEq + ToString, S: PartialEq>(
    points: &[P],
    baseline: (Json, Option<&P>),
    signature: impl Fn(&P) -> S,
    value: impl Fn(&P) -> Json,
) -> Vec<Choice> {
    let mut choices = vec![Choice::of(baseline.0)];
    for (index, run) in points.chunk_by(|low, high| signature(low) == signature(high)).enumerate() {
        let from = (index > 0).then(|| run[0].to_string());
        if baseline.1.is_some_and(|point| run.contains(point)) {
            choices[0].from = from;
        } else {
            // The lowest interval is best shown by its highest member.
            choices.push(Choice {
                from,
                ..Choice::of(value(&run[if index == 0 { run.len() - 1 } else { 0 }]))
            });
        }
    }
    choices
}

/// `minors` are numbers that the minor version is compared with.
pub(crate) fn versions<'a>(
    baseline: &Json,
    constraints: impl Iterator<Item = &'a str>,
    minors: &[u64],
    spell: impl Fn(&Version) -> String,
) -> Vec<Choice> {
    let constraints: Vec<Constraint> =
        constraints.filter_map(|text| Constraint::parse(text).ok()).collect();
    let own = baseline.as_str().and_then(|text| Version::parse(text).ok());
    let mut bounds: Vec<Version> =
        constraints.iter().flat_map(Constraint::mentioned_versions).collect();
    bounds.extend(minors.iter().flat_map(|&minor| {
        [Version::new(1, minor, 0), Version::new(1, minor.saturating_add(1), 0)]
    }));
    let mut points: Vec<Version> = own.iter().cloned().collect();
    for &Version { major, minor, patch, .. } in &bounds {
        points.extend([
            Version::new(major, minor, patch),
            Version::new(major, minor, patch.saturating_add(1)),
        ]);
    }
    let below =
        bounds.iter().min().and_then(|lowest| match (lowest.major, lowest.minor, lowest.patch) {
            (0, 0, 0) => None,
            (major, minor, 1..) => Some(Version::new(major, minor, 0)),
            (major, minor @ 1.., 0) => Some(Version::new(major, minor - 1, 0)),
            (major, 0, 0) => Some(Version::new(major - 1, 0, 0)),
        });
    points.extend(below);
    points.sort();
    points.dedup();
    let signature = |version: &Version| {
        let matches: Vec<bool> =
            constraints.iter().map(|constraint| constraint.matches(version)).collect();
        (matches, minors.iter().map(|minor| version.minor.cmp(minor)).collect::<Vec<_>>())
    };
    choices(&points, (baseline.clone(), own.as_ref()), signature, |version| spell(version).into())
}

pub(crate) fn numbers(baseline: &Json, thresholds: &[f64]) -> Vec<Choice> {
    let own = baseline.as_f64();
    let around = thresholds
        .iter()
        .flat_map(|&at| [at - 1.0, at, at + 1.0].into_iter().filter(move |n| *n >= at.min(0.0)));
    let mut points: Vec<f64> = around.chain(own).collect();
    points.sort_by(f64::total_cmp);
    points.dedup();
    let signature = |number: &f64| {
        thresholds.iter().map(|threshold| number.total_cmp(threshold)).collect::<Vec<_>>()
    };
    choices(&points, (baseline.clone(), own.as_ref()), signature, |&number| {
        permatrix_value::Value::from(number).to_json()
    })
}
