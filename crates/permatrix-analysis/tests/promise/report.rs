//! Holds what a report says against plain rendering.

use std::collections::BTreeMap;

use permatrix_analysis::permissions::Permissions;
use permatrix_chart::Release;
use permatrix_cond::Cond;
use permatrix_explore::{Condition, FixedInputs, Options, Space, ValuesPath, explore};
use permatrix_rbac::{PERMISSIONS, Permission};
use serde_json::{Value as Json, json};

use crate::case::{Case, user_values};
use crate::piece::Revision;
use crate::search::{Breach, Fault, Outcome, Tally};

struct Verdict {
    text: String,
    is_exact: bool,
}

/// `None` if `analyze` would not report it.
fn verdict(space: &Space, cond: Cond, care: Cond) -> Option<Verdict> {
    let possibly = cond.possibly();
    (!space.is_never(cond, care)).then(|| Verdict {
        text: space.phrase(possibly, care).to_string(),
        is_exact: space.is_exact(cond, care),
    })
}

/// What a user reads. It holds no [`Cond`], so nothing is judged by what only the engine knows.
struct Report {
    permissions: BTreeMap<Permission, Verdict>,
    open_inputs: Vec<ValuesPath>,
    undecided: Vec<String>,
}

impl Report {
    fn new(release: &Release) -> permatrix_explore::Result<Report> {
        let exploration = explore::<Permissions>(&[release], &PERMISSIONS, &Options::default())?;
        let (space, model) = (&exploration.space, &exploration.models[0]);
        let scope = model.facts_scope();
        model.check_renders(&scope)?;
        let verdict = |cond| verdict(space, cond, !scope.hopeless);
        let granted = model.facts.permissions.iter();
        let listed = model.open_inputs.iter().filter(|input| verdict(input.when).is_some());
        Ok(Report {
            permissions: granted
                .filter_map(|(held, grant)| Some((held.clone(), verdict(grant.when)?)))
                .collect(),
            open_inputs: listed.map(|input| input.path.clone()).collect(),
            undecided: model.undecided.iter().map(|doubt| doubt.reason.clone()).collect(),
        })
    }

    /// The input must name the resource, or listing any value would excuse every permission.
    fn is_supplied(&self, permission: &Permission, values: &Json) -> bool {
        let resource = json!(permission.resource.as_deref()).to_string();
        self.open_inputs.iter().any(|path| {
            let passed = path.keys().iter().try_fold(values, |map, key| map.get(key));
            passed.is_some_and(|passed| passed.to_string().contains(&resource))
        })
    }

    fn breach(&self, fault: Fault, permission: &Permission, cause: &str) -> Breach {
        let mut lines = vec![format!("permission: {permission}{cause}")];
        for (held, Verdict { text, is_exact }) in &self.permissions {
            let exactness = if *is_exact { "exact" } else { "inexact" };
            lines.push(format!("reported: {held}, {exactness}, when {text}"));
        }
        lines.extend(self.open_inputs.iter().map(|path| format!("open input: {path}")));
        lines.extend(self.undecided.iter().map(|reason| format!("undecided: {reason}")));
        Breach(fault, lines.join("\n"))
    }
}

fn is_true(condition: &Condition, fixed: Option<&FixedInputs>) -> Option<bool> {
    let truth = condition.evaluate(&Space::default(), fixed?);
    (truth.is_true() || truth.is_false()).then(|| truth.is_true())
}

pub fn check(case: &Case, tally: &mut Tally) -> Result<(), Breach> {
    let source = case.source(Revision::Old);
    let rendered = case.granted(&source);
    for granted in &rendered {
        tally.add(if granted.is_some() { Outcome::ValuesRender } else { Outcome::ValuesFail });
    }
    if rendered.iter().all(Option::is_none) {
        return Ok(());
    }
    let Ok(report) = Report::new(&Release::new(&source)) else {
        tally.add(Outcome::ChartRefused);
        return Ok(());
    };
    let mut conditions = Vec::new();
    for (held, Verdict { text, is_exact }) in &report.permissions {
        let condition = Condition::parse(text).map_err(|error| {
            report.breach(Fault::ConditionDoesNotParse, held, &format!("\nerror: {error}"))
        })?;
        conditions.push((held, condition, *is_exact));
    }
    for (values, granted) in case.value_sets.iter().zip(&rendered) {
        let Some(granted) = granted else { continue };
        let release = &Release::new(&source).with_values(user_values(values));
        let fixed = FixedInputs::new(release).ok();
        for (held, condition, is_exact) in &conditions {
            let breach = |fault| Err(report.breach(fault, held, ""));
            tally.add(match (granted.contains(*held), is_true(condition, fixed.as_ref())) {
                (true, _) if !is_exact => Outcome::Inexact,
                (false, _) if !is_exact => continue,
                (true, Some(true)) => Outcome::Exact,
                (false, Some(false)) => Outcome::ExactlyNotGranted,
                (true, Some(false)) if report.is_supplied(held, values) => Outcome::OpenInput,
                (true, Some(false)) if !report.undecided.is_empty() => Outcome::Undecided,
                (true, Some(false)) => return breach(Fault::GrantedThoughConditionIsFalse),
                (false, Some(true)) => return breach(Fault::NotGrantedThoughConditionIsTrue),
                (_, None) => return breach(Fault::ConditionDoesNotEvaluate),
            });
        }
        for held in granted.iter().filter(|held| !report.permissions.contains_key(held)) {
            tally.add(match report.is_supplied(held, values) {
                true => Outcome::OpenInput,
                false if !report.undecided.is_empty() => Outcome::Undecided,
                false => return Err(report.breach(Fault::LeftOut, held, "")),
            });
        }
    }
    Ok(())
}
