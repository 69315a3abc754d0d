//! What `values.schema.json` says about choices and about the defaults.

use permatrix_chart::{Hints, Instance, Schema, Violation};
use permatrix_cond::{Cond, Dimension};
use permatrix_template::{Failure, FailureKind};
use permatrix_value::{Str, Value};
use serde_json::Value as Json;

use super::PreparedChart;
use crate::discovery::knowledge::{Knowledge, Observation};
use crate::error::Result;
use crate::json::lay_over;
use crate::model::UnknownChoices;
use crate::path::ValuesPath;
use crate::space::{Edit, Input, Space};

/// A chart's schema, and the path of the values that it checks.
struct SchemaSection<'a> {
    instance: usize,
    schema: &'a Schema,
    path: ValuesPath,
}

impl SchemaSection<'_> {
    /// A path of the root's values as this chart sees it.
    fn inner(&self, path: &ValuesPath) -> Option<ValuesPath> {
        let is_global = path.keys().first().is_some_and(|key| key == "global");
        let keys =
            if is_global { Some(path.keys()) } else { path.keys().strip_prefix(self.path.keys()) };
        keys.map(ValuesPath::from_iter)
    }

    fn violations(&self, document: &Json) -> Vec<Violation> {
        self.schema.violations(document).unwrap_or_default()
    }
}

/// `document` after a values file sets `path`.
fn edited(document: &Json, path: &ValuesPath, value: &Json) -> Json {
    let mut document = document.clone();
    lay_over(&mut document, path.wrap(value.clone()));
    let (parent, _) = path.keys().split_at(path.keys().len().saturating_sub(1));
    if value.is_null()
        && let Some(Json::Object(entries)) =
            parent.iter().try_fold(&mut document, |at, key| at.get_mut(key))
    {
        entries.remove(path.last());
    }
    document
}

impl PreparedChart<'_> {
    fn schemas(&self) -> impl Iterator<Item = SchemaSection<'_>> {
        let section = |(index, instance): (usize, &'_ Instance<'_>)| {
            let schema = self.plan.instances[index].chart.schema.as_ref()?;
            Some(SchemaSection {
                instance: index,
                schema,
                path: instance.values_path.iter().collect(),
            })
        };
        self.plan
            .instances
            .iter()
            .enumerate()
            .filter(|_| !self.plan.settings.skip_schema_validation)
            .filter_map(section)
    }

    /// Whether a path, as the chart with this section sees it, leads into one of that chart's subcharts.
    fn is_in_subchart(&self, inner: &ValuesPath, section: &ValuesPath) -> bool {
        let path: ValuesPath = section.keys().iter().chain(inner.keys()).collect();
        let deeper =
            self.plan.instances.iter().filter(|it| it.values_path.len() > section.keys().len());
        deeper.map(|it| ValuesPath::from_iter(&it.values_path)).any(|it| path.starts_with(&it))
    }

    fn document(&self, section: &SchemaSection<'_>) -> &Json {
        let whole = self.document.get_or_init(|| Value::from(self.plan.values.clone()).to_json());
        section.path.find(whole).unwrap_or(&Json::Null)
    }

    pub fn hints(&self, path: &ValuesPath) -> Hints {
        let hints = |section: SchemaSection<'_>| {
            let keys: Vec<Str> =
                section.inner(path)?.keys().iter().map(|key| key.as_str().into()).collect();
            Some(section.schema.hints(&keys)).filter(|hints| *hints != Hints::default())
        };
        self.schemas().filter_map(hints).last().unwrap_or_default()
    }

    /// False if the value itself breaks a schema. Rules that span several values are not judged.
    pub fn schema_accepts(&self, path: &ValuesPath, value: &Json) -> bool {
        let refuses = |section: SchemaSection<'_>| {
            let Some(inner) = section.inner(path) else { return false };
            let is_its_fault = |violation: &Violation| {
                let is_above = inner.keys().starts_with(&violation.path);
                violation.path.starts_with(inner.keys())
                    || is_above && violation.keyword == "additionalProperties"
                    || is_above && violation.keyword == "required" && value.is_null()
            };
            // Validating the value alone is quick. The whole document then confirms a refusal.
            let base = self.document(&section);
            // In a subchart's section, a null stays unless the subchart itself has a default.
            let may_stay = value.is_null() && self.is_in_subchart(&inner, &section.path);
            may_stay
                && section
                    .violations(&inner.wrap(Json::Null))
                    .iter()
                    .any(|it| it.path == inner.keys())
                || (value.is_null()
                    || section.violations(&inner.wrap(value.clone())).iter().any(is_its_fault))
                    && {
                        let (before, after) = (
                            section.violations(base),
                            section.violations(&edited(base, &inner, value)),
                        );
                        after
                            .iter()
                            .any(|violation| is_its_fault(violation) && !before.contains(violation))
                    }
        };
        if self.schemas().next().is_none() {
            return true;
        }
        *self
            .verdicts
            .borrow_mut()
            .entry((path.clone(), value.clone()))
            .or_insert_with(|| !self.schemas().any(refuses) && !self.breaks_schema(path, value))
    }

    /// Whether the value, taken alone, breaks a rule about it.
    pub fn breaks_schema(&self, path: &ValuesPath, value: &Json) -> bool {
        let breaks = |section: SchemaSection<'_>| {
            let Some(inner) = section.inner(path) else { return false };
            section
                .violations(&inner.wrap(value.clone()))
                .iter()
                .any(|it| it.path.starts_with(inner.keys()))
        };
        !value.is_null() && !value.is_object() && self.schemas().any(breaks)
    }

    /// Notes the choices that only the successor's schema allows. Nobody can have passed them before.
    pub fn leave_out_new_choices(&self, successor: &PreparedChart<'_>, space: &Space) {
        let mut unknown = UnknownChoices::new();
        for (dimension, axis) in space.axes().filter(|_| self.schemas().next().is_some()) {
            for choice in 1..axis.choices.len() {
                let (path, value) = match axis.edit(choice) {
                    Some(Edit::Set { path, value }) => (path, value),
                    Some(Edit::Include { path, value }) => (path, vec![value].into()),
                    _ => continue,
                };
                let is_new =
                    !self.schema_accepts(&path, &value) && successor.schema_accepts(&path, &value);
                unknown.extend(is_new.then_some((dimension, choice)));
            }
        }
        self.unknown_choices.replace(unknown);
    }

    pub fn ignores(&self, dimension: Dimension, choice: usize) -> bool {
        self.unknown_choices.borrow().contains(&(dimension, choice))
    }

    /// A value that the defaults get wrong is one that users must set.
    pub fn learn_from_schemas(&self, knowledge: &mut Knowledge) -> Result<()> {
        for section in self.schemas() {
            let document = self.document(&section);
            for violation in section.schema.violations(document)? {
                // A list is replaced as a whole.
                let is_in_list = |at: &usize| {
                    ValuesPath::from_iter(&violation.path[..*at])
                        .find(document)
                        .is_some_and(Json::is_array)
                };
                let in_list = (0..violation.path.len()).find(is_in_list);
                let own = &violation.path[..in_list.unwrap_or(violation.path.len())];
                let path: ValuesPath = section.path.keys().iter().chain(own).collect();
                let present =
                    ValuesPath::from_iter(&violation.path).find(document).unwrap_or(&Json::Null);
                let missing =
                    self.hints(&path).required.into_iter().filter(|key| present.get(key).is_none());
                let needed = match violation.keyword {
                    "required" if in_list.is_none() => missing.map(|key| path.join(key)).collect(),
                    _ => vec![path],
                };
                for path in needed {
                    let input = knowledge.origins.at(&path);
                    knowledge.learn(input, &Observation::Required);
                    knowledge.must_be_set.insert(input);
                }
            }
        }
        Ok(())
    }

    /// Each rule that the defaults break fails wherever no choice is made that mends it.
    pub fn schema_failures(&self, space: &Space, enabled: &[Cond]) -> Vec<Failure> {
        let mut failures = Vec::new();
        for section in self.schemas() {
            let base = self.document(&section);
            let broken = section.violations(base);
            let mut mended = vec![Cond::FALSE; broken.len()];
            for (dimension, axis) in space.axes().filter(|_| !broken.is_empty()) {
                let Some(path) = axis.path().and_then(|path| section.inner(path)) else { continue };
                for choice in 1..axis.choices.len() {
                    let left = match axis.edit(choice) {
                        Some(Edit::Set { value, .. }) => {
                            section.violations(&edited(base, &path, &value))
                        }
                        _ => broken
                            .iter()
                            .filter(|violation| !violation.path.starts_with(path.keys()))
                            .cloned()
                            .collect(),
                    };
                    let gone = broken
                        .iter()
                        .zip(&mut mended)
                        .filter(|(violation, _)| !left.contains(violation));
                    gone.for_each(|(_, mended)| *mended |= dimension.is(choice));
                }
            }
            failures.extend(broken.iter().zip(mended).map(|(violation, mended)| {
                let message = format!("{}: {violation}", section.schema.file());
                let failure = Failure::new(
                    enabled[section.instance] - mended,
                    FailureKind::Refusal,
                    message,
                    Vec::new(),
                );
                // Helm keeps a null for which the chart has no default, and that is enough for `required`.
                Failure { may_have_escape: violation.keyword == "required", ..failure }
            }));
        }
        failures.extend(self.refused_choices(space, enabled));
        failures
    }

    /// The choices that only another chart's schema accepts, or that stand for values which were not found.
    fn refused_choices(&self, space: &Space, enabled: &[Cond]) -> Vec<Failure> {
        let mut failures = Vec::new();
        for (dimension, axis) in space.axes() {
            let Input::Value(path) = &axis.input else { continue };
            let judges = || self.schemas().filter(|section| section.inner(path).is_some());
            let Some(innermost) = judges().last() else { continue };
            let choices = axis.choices.iter().enumerate().skip(1);
            let refused: Vec<_> = choices
                .filter(|(at, it)| {
                    !self.ignores(dimension, *at) && !self.schema_accepts(path, &it.value)
                })
                .collect();
            // A made-up value stands for others, which the schema may well accept.
            for may_have_escape in [false, true] {
                let alike = refused.iter().filter(|(_, choice)| {
                    let hints = self.hints(path);
                    (hints.is_conditional || choice.is_placeholder && hints != Hints::default())
                        == may_have_escape
                });
                let chosen = Cond::any(alike.map(|(index, _)| dimension.is(*index)));
                if !chosen.is_false() {
                    let when =
                        chosen & Cond::all(judges().map(|section| enabled[section.instance]));
                    let message = format!("{} forbids this {path}", innermost.schema.file());
                    let failure = Failure::new(when, FailureKind::Refusal, message, Vec::new());
                    failures.push(Failure { may_have_escape, ..failure });
                }
            }
        }
        failures
    }
}
