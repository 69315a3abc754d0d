//! Which failures that one exploration knows still stand when the other's values vary too.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use permatrix_chart::FileTable;
use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{ChartModel, Question, Space};
use permatrix_template::Frame;
use permatrix_value::Site;

/// A failure that a value which was not varied might avert, if the tests around it name that value.
pub(crate) struct AvertibleFailure {
    pub when: Cond,
    /// The source that decides whether it happens.
    tests: Arc<str>,
}

/// All but the `varied` dimensions are at their baselines.
pub(crate) fn avertible_failures<Q: Question>(
    model: &ChartModel<Q>,
    varied: &BTreeSet<Dimension>,
) -> Vec<AvertibleFailure> {
    let open = model
        .failures
        .iter()
        .filter(|it| it.may_have_escape && !it.frames.is_empty() && !it.is_broken_yaml());
    let helpers = LazyCell::new(|| helpers(&model.sources));
    let mut known = HashMap::new();
    let avertible = open.filter_map(|failure| {
        let when = failure.when.surely();
        let when = Some(when.at_baseline(&Vec::from_iter(&when.dimensions() - varied)))
            .filter(|it| !it.is_false())?;
        let tests = known
            .entry(&failure.frames)
            .or_insert_with(|| tests(model, &failure.frames, &helpers).into());
        Some(AvertibleFailure { when, tests: Arc::clone(tests) })
    });
    avertible.collect()
}

/// The tests around each frame, and the helpers that those call.
fn tests<Q: Question>(
    model: &ChartModel<Q>,
    frames: &[Frame],
    helpers: &[(String, String)],
) -> String {
    let around = |it: &Frame| tests_around(&model.sources.get(it.file).text.text(), it);
    let mut tests: String = frames.iter().map(around).collect();
    // The helpers that the failure lies in have had their say.
    let calls: String =
        frames.iter().skip(1).map(|it| model.line(Site::new(it.file, it.line))).collect();
    let mut left = Vec::from_iter(helpers.iter().filter(|it| !calls.contains(&it.0)));
    while let Some(at) = left.iter().position(|it| tests.contains(&it.0)) {
        tests += &left.swap_remove(at).1;
    }
    tests
}

/// Each one's name in its quotes, and its text.
fn helpers(sources: &FileTable) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for file in sources.iter() {
        let text = file.text.text();
        let named = text.split("define \"").skip(1).filter_map(|it| it.split_once('"'));
        all.extend(named.map(|(name, body)| (format!("\"{name}\""), body.to_owned())));
    }
    all
}

/// The failing action, the tests around it, and whatever sets the variables in those.
fn tests_around(text: &str, frame: &Frame) -> String {
    let end = text
        .bytes()
        .enumerate()
        .skip(frame.offset as usize)
        .find(|it| it.1 == b'}')
        .map_or(text.len(), |it| it.0);
    let actions = text.get(..end).unwrap_or(text).split("{{").skip(1);
    let (mut blocks, mut setters, mut last) = (Vec::<String>::new(), Vec::new(), "");
    for action in
        actions.map(|it| it.split("}}").next().unwrap_or(it).trim_matches(['-', ' ', '\n']))
    {
        match action.split_whitespace().next().unwrap_or_default() {
            "if" | "with" | "range" | "define" | "block" => blocks.push(action.into()),
            "else" => blocks.last_mut().into_iter().for_each(|it| it.push_str(action)),
            "end" => _ = blocks.pop(),
            // `$_ := set $map ...` sets the map.
            first if first.starts_with('$') => {
                let target =
                    action.split_whitespace().find(|it| it.starts_with('$') && *it != "$_");
                setters.push((target.unwrap_or("$"), blocks.concat() + action));
            }
            _ => {}
        }
        last = action;
    }
    // A message is only words.
    let mut tests = blocks.concat() + if last.starts_with("fail") { "" } else { last };
    while let Some(at) = setters.iter().position(|it| tests.contains(it.0)) {
        tests += &setters.swap_remove(at).1;
    }
    tests
}

impl AvertibleFailure {
    /// Where it stands, whatever those of the `others` do that its tests do not name.
    pub fn beside(&self, space: &Space, others: &BTreeSet<Dimension>) -> Cond {
        let is_named = |it: &&Dimension| {
            space.axis(**it).is_some_and(|axis| match axis.path() {
                Some(path) => path.keys().iter().all(|key| self.tests.contains(key.as_str())),
                None => {
                    ["Capabilities", "Release", "lookup"].iter().any(|it| self.tests.contains(it))
                }
            })
        };
        self.when & Cond::all(others.iter().filter(is_named).map(|it| it.is(0)))
    }
}
