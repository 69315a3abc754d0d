use permatrix_chart::UserValues;
use permatrix_cond::Cond;
use permatrix_explore::{Location, Result, ValuesPath, Witness};
use permatrix_template::flow::Key;
use permatrix_value::{Str, Value};
use permatrix_yaml::Node;
use serde_json::Value as Json;

use crate::check::{Excerpt, Finding, INEFFECTIVE_VALUE, Severity};
use crate::habits::COMPONENT_SWITCHES;
use crate::lint::inputs::Inputs;
use crate::lint::nodes::{entries, last_line};
use crate::lint::reading::{is_slip, is_unread};
use crate::lint::samples::Style;
use crate::lint::solver::Solver;
use crate::lint::subject::Subject;
use crate::lint::values_file::ValuesFile;
use crate::lint::workshop::Workshop;

/// How many ways to switch a key on are rendered.
const MAX_REASONS: usize = 6;

struct Examiner<'a> {
    subject: &'a Subject<'a>,
    /// Here the user's own values vary too.
    inputs: &'a Inputs<'a>,
    solver: Solver<'a>,
    workshop: Workshop<'a>,
    passed: Json,
    defaults: Json,
}

/// `files` has the name and the text of each values file. This ends the conditions of any other solver.
pub(in crate::lint) fn findings(
    subject: &Subject,
    files: &[(String, String)],
) -> Result<Vec<Finding>> {
    let inputs = Inputs::new(subject, None);
    let defaults = subject.release.with_values(UserValues::default()).full_plan()?;
    let mut examiner = Examiner {
        subject,
        inputs: &inputs,
        solver: Solver::new(&inputs)?,
        workshop: Workshop::new(subject)?,
        passed: Value::from(subject.release.values.to_map()).to_json(),
        defaults: defaults.map(|it| Value::from(it.values).to_json()).unwrap_or_default(),
    };
    let mut findings = Vec::<Finding>::new();
    for (name, text) in files {
        let (file, mut verdicts) = (ValuesFile::new(text), Vec::new());
        file.documents.iter().for_each(|root| {
            examiner.examine((&file, root), &ValuesPath::default(), &mut verdicts)
        });
        for (path, line, (severity, reason)) in &verdicts {
            // The line itself may hold a password.
            let place = Excerpt {
                excerpt: format!("{}:", path.last()),
                ..Excerpt::bare(Location { file: name.clone(), line: *line })
            };
            let same = Vec::from_iter(
                verdicts.iter().filter(|it| it.2.1 == *reason && reason.starts_with("only")),
            );
            if same.first().is_none_or(|it| it.0 == *path) {
                let keys = if same.is_empty() {
                    vec![path.to_string()]
                } else {
                    same.iter().map(|it| it.0.to_string()).collect()
                };
                let verb = if keys.len() > 1 { "have" } else { "has" };
                let message = format!("{} {verb} no effect: {reason}", keys.join(", ")).replace(
                    ": only",
                    &format!(": {} one only", if keys.len() > 1 { "they have" } else { "it has" }),
                );
                findings.push(Finding::plain(
                    INEFFECTIVE_VALUE,
                    *severity,
                    place,
                    message,
                    &path.to_string(),
                ));
            }
        }
    }
    Ok(findings)
}

type Verdict = (Severity, String);

impl Examiner<'_> {
    fn examine(
        &mut self,
        (file, node): (&ValuesFile, &Node),
        above: &ValuesPath,
        found: &mut Vec<(ValuesPath, u32, Verdict)>,
    ) {
        for entry in entries(node) {
            let path = above.join(&entry.key);
            let (passed, default) = (path.find(&self.passed), path.find(&self.defaults));
            if passed.is_none()
                || passed == default
                || passed.is_some_and(|it| it.is_null() && default.is_none())
            {
                continue;
            }
            let is_unread = is_unread(self.subject, path.keys());
            // Such a key is only there to be copied.
            if is_unread
                && file.has_anchor(entry.site.line..=last_line(&entry.value).max(entry.site.line))
            {
                continue;
            }
            if !is_unread
                && default.is_some_and(|it| it.as_object().is_some_and(|it| !it.is_empty()))
                && !entries(&entry.value).is_empty()
            {
                self.examine((file, &entry.value), &path, found);
            } else if !self.matters(&path, &Witness::default()) {
                found.push((path.clone(), entry.site.line, self.reason(&path, is_unread)));
            } else {
                self.examine((file, &entry.value), &path, found);
            }
        }
    }

    /// Whether the output changes without the key. It counts as a change if a render fails.
    fn matters(&self, path: &ValuesPath, further: &Witness) -> bool {
        let mut without = self.passed.clone();
        let holder = path.parent().keys().iter().try_fold(&mut without, |it, key| it.get_mut(key));
        holder.and_then(Json::as_object_mut).map(|it| it.remove(path.last()));
        let files = Vec::from_iter(
            (0..self.subject.files.len()).filter(|it| self.subject.may_read(*it, path)),
        );
        let [with, without] = [&self.passed, &without].map(|it| self.output(it, further, &files));
        with.is_none() || with != without
    }

    fn output(
        &self,
        values: &Json,
        further: &Witness,
        files: &[usize],
    ) -> Option<Vec<Option<Str>>> {
        let values =
            UserValues::from_map(Value::from(values).as_map()?, self.subject.release.settings.helm);
        let plan = self.workshop.plan(&values.with_flags(&further.value_flags()).ok()?).ok()?;
        let runs = self.workshop.run_plan(&plan, &plan.values, further, files).ok()?;
        let texts = runs.into_iter().map(|run| match run.map(|it| it.output) {
            Some(Ok(text)) => text.uniform(Cond::TRUE),
            Some(Err(failure)) => Some(failure.message.into()),
            None => None,
        });
        Some(texts.collect())
    }

    fn reason(&mut self, path: &ValuesPath, is_unread: bool) -> Verdict {
        let is_known = path.find(&self.defaults).is_some();
        let switched = self
            .switches(path)
            .into_iter()
            .filter(|_| !is_unread)
            .find(|it| self.matters(path, &it.0));
        match (switched, self.twin(path).filter(|_| !is_known)) {
            (Some((_, phrase)), _) => (Severity::Warning, format!("only when {phrase}")),
            (None, Some(twin)) => {
                (Severity::Error, format!("the chart has no such value; did you mean {twin}?"))
            }
            (None, None) if is_unread && is_known => {
                (Severity::Warning, "the chart offers it, but no template reads it".into())
            }
            (None, None) if is_unread => (Severity::Warning, "no template reads it".into()),
            (None, None) => (Severity::Note, "the output is the same without it".into()),
        }
    }

    /// Further values under which the key may matter, each with its wording.
    fn switches(&mut self, path: &ValuesPath) -> Vec<(Witness, String)> {
        let (subject, inputs) = (self.subject, self.inputs);
        let is_related = |other: &ValuesPath| other.starts_with(path) || path.starts_with(other);
        let uses = subject
            .flow
            .files
            .iter()
            .flat_map(|it| &it.uses)
            .filter(|it| is_related(&subject.named_part(it.0)));
        let conds = Vec::from_iter(uses.map(|it| self.solver.truth(it.1).may));
        let own = subject
            .switches
            .iter()
            .filter(|it| subject.named_part(**it).keys().first() == path.keys().first());
        let mut scenarios = Vec::from_iter(
            own.filter(|it| inputs.choices[it.0].len() > 1).map(|it| [(it.0, 1)].into()),
        );
        scenarios.extend(
            indexmap::IndexSet::<_>::from_iter(conds)
                .into_iter()
                .filter_map(|it| self.solver.simplest(it)),
        );
        scenarios.sort_by_key(|it| it.len());
        let found = scenarios.iter().filter(|it| !it.is_empty()).take(MAX_REASONS);
        let mut found =
            Vec::from_iter(found.map(|it| (inputs.witness(it, Style::Usual), inputs.phrase(it))));
        // A subchart's tests are not known here, but its switches are named as everyone's are.
        let (mut witness, mut phrase) = (Witness::default(), Vec::new());
        for above in
            (0..path.keys().len()).rev().map(|it| ValuesPath::from_iter(&path.keys()[..it]))
        {
            let switches = COMPONENT_SWITCHES.iter().chain(&["create"]).map(|it| above.join(it));
            for switch in
                switches.filter(|it| it != path && it.find(&subject.values) == Some(&false.into()))
            {
                witness.lay_over(switch.wrap(true.into()));
                phrase.insert(0, switch.to_string());
                found.push((witness.clone(), phrase.join(" and ")));
            }
        }
        found
    }

    fn twin(&self, path: &ValuesPath) -> Option<ValuesPath> {
        let paths = &self.subject.flow.paths;
        let read = paths
            .ids()
            .filter(|it| !paths[*it].keys.contains(&Key::Any))
            .map(|it| self.subject.named_part(it));
        let siblings =
            path.parent().find(&self.defaults).and_then(Json::as_object).into_iter().flatten();
        siblings
            .map(|it| path.parent().join(it.0))
            .chain(read)
            .find(|it| is_slip(it.keys(), path.keys()))
    }
}
