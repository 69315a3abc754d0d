//! A chart with its subcharts chosen and its values merged: everything but running the templates.

use permatrix_template::Failure;
use permatrix_value::{Data, Helm, Map, MapKind, Str, Value};

use crate::built_in;
use crate::chart::Chart;
use crate::dependencies::{ChartTree, Subcharts, condition_paths};
use crate::error::{Error, Result};
use crate::file_table::FileTable;
use crate::instance::Instance;
use crate::schema::Schema;
use crate::second_core::alongside;
use crate::settings::Settings;
use crate::values::{PassedTexts, UserValues, lookup};

#[derive(Clone, Debug)]
pub struct Plan<'c> {
    /// The root chart's merged values. Templates can change them.
    pub values: Map,
    /// Parents come before their subcharts, so the root is first.
    pub instances: Vec<Instance<'c>>,
    pub settings: Settings,
    user: UserValues,
}

impl<'c> Plan<'c> {
    pub fn new(
        chart: &'c Chart,
        user: &UserValues,
        settings: &Settings,
        subcharts: Subcharts,
    ) -> Result<Plan<'c>> {
        settings.check_release_name()?;
        let values = user.to_map();
        let mut tree = ChartTree::resolve(chart, &values, &subcharts, settings.helm)?;
        tree.complete(&values, settings.helm)?;
        let mut plan =
            Plan { values, instances: Vec::new(), settings: settings.clone(), user: user.clone() };
        plan.add(tree, None);
        Ok(plan)
    }

    fn add(&mut self, tree: ChartTree<'c>, parent: Option<usize>) {
        let ChartTree { chart, name, switch, dependencies, children, .. } = tree;
        let mut instance = Instance {
            chart,
            name,
            parent,
            path: name.to_owned(),
            values_path: Vec::new(),
            condition_paths: Vec::new(),
            tags: Vec::new(),
            is_library: chart.is_library(),
            dependencies,
        };
        if let Some(parent) = parent.map(|index| &self.instances[index]) {
            instance.path = format!("{}/charts/{name}", parent.path);
            instance.values_path = [&parent.values_path[..], &[name.into()]].concat();
            if let Some(entry) = switch {
                instance.condition_paths = condition_paths(entry, &parent.values_path);
                instance.tags = entry.tags.iter().map(|tag| tag.as_str().into()).collect();
            }
        }
        let index = self.instances.len();
        self.instances.push(instance);
        children.into_iter().for_each(|child| self.add(child, Some(index)));
    }

    /// Masks the values that the user passed in the messages of failures.
    pub fn conceal(&self, failures: &mut [Failure], sources: &FileTable) {
        if !failures.is_empty() {
            let passed = PassedTexts::of(&self.user.to_map());
            failures.iter_mut().for_each(|failure| passed.conceal(failure, sources));
        }
    }

    pub fn helm(&self) -> Helm {
        self.settings.helm
    }

    /// The root object of each instance, without `Template`. All share `values`.
    pub fn roots(&self, values: &Map, capabilities: Value, release: Value) -> Vec<Map> {
        let mut roots: Vec<Map> = Vec::with_capacity(self.instances.len());
        let subcharts: Vec<Map> = self.instances.iter().map(|_| Map::default()).collect();
        for (instance, own_subcharts) in self.instances.iter().zip(&subcharts) {
            let section = lookup(values, &instance.values_path).unwrap_or_default();
            let view = section.as_map().cloned().unwrap_or_default().as_kind(MapKind::Values);
            let files: Map = (instance.chart.files.iter())
                .map(|(path, content)| (path.as_str(), Value::new(Data::Bytes(content.clone()))))
                .collect();
            let root = Map::from_iter([
                ("Capabilities", capabilities.clone()),
                ("Chart", built_in::chart(instance, self.helm())),
                ("Files", files.as_kind(MapKind::Files).into()),
                ("Release", release.clone()),
                ("Subcharts", own_subcharts.clone().into()),
                ("Values", Value::from(view).with_origin(section.origin)),
            ]);
            if let Some(parent) = instance.parent {
                subcharts[parent].insert(instance.name, root.clone());
            }
            roots.push(root.as_kind(MapKind::Values));
        }
        roots
    }

    /// Checks each instance's values against its chart's schema, unless the settings say not to.
    pub fn validate(&self) -> Result<()> {
        run_all(&self.checks())
    }

    /// Validates the values as they are now on another thread, while `work` runs on this one.
    /// A large schema takes about as long as a render. Invalid values are the error that wins.
    pub fn validate_during<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let checks = self.checks();
        if checks.is_empty() {
            return work();
        }
        let (verdict, result) = alongside(|| run_all(&checks), work)?;
        verdict.and(result)
    }

    fn checks(&self) -> Vec<SchemaCheck<'_>> {
        let instances = self.instances.iter().filter(|_| !self.settings.skip_schema_validation);
        instances
            .filter_map(|Instance { chart, values_path: path, .. }| {
                let schema = chart.schema.as_ref()?;
                Some(SchemaCheck { schema, path, values: lookup(&self.values, path)?.to_json() })
            })
            .collect()
    }

    /// A note for each part of a schema that [`Plan::validate`] leaves out because it is elsewhere.
    pub fn unchecked_schemas(&self) -> Vec<String> {
        let instances = self.instances.iter().filter(|_| !self.settings.skip_schema_validation);
        let mut notes = Vec::new();
        for schema in instances.filter_map(|instance| instance.chart.schema.as_ref()) {
            notes.extend(schema.unchecked().iter().map(|address| {
                format!("{}: {address} is not fetched, so its rules are not checked", schema.file())
            }));
        }
        notes
    }

    /// The files in `crds/` of every instance, with the paths that Helm prints.
    pub fn crds(&self) -> Vec<(String, Str)> {
        let of_instance = |instance: &Instance| -> Vec<_> {
            let named =
                |(path, text): &(_, Str)| (format!("{}/{path}", instance.path), text.clone());
            instance.chart.crds().map(named).collect()
        };
        self.instances.iter().flat_map(of_instance).collect()
    }
}

/// One instance's values, and the schema that they must satisfy.
struct SchemaCheck<'a> {
    schema: &'a Schema,
    path: &'a [Str],
    values: serde_json::Value,
}

fn run_all(checks: &[SchemaCheck]) -> Result<()> {
    let mut found = Vec::new();
    for SchemaCheck { schema, path, values } in checks {
        for mut violation in schema.violations(values)? {
            violation.path.splice(..0, path.iter().map(Str::to_string));
            found.push((schema.file().to_owned(), violation));
        }
    }
    if found.is_empty() { Ok(()) } else { Err(Error::Schema(found)) }
}
