//! A chart with its subcharts chosen and its values merged: everything but running the templates.

use permatrix_template::Failure;
use permatrix_value::{Data, Helm, Map, MapKind, Str, Value};

use crate::chart::Chart;
use crate::dependencies::{Subcharts, Tree, condition_paths};
use crate::error::{Error, Result};
use crate::metadata::Dependency;
use crate::objects;
use crate::schema::Schema;
use crate::second_core::alongside;
use crate::settings::Settings;
use crate::sources::Sources;
use crate::values::{Private, UserValues, lookup};

#[derive(Clone, Debug)]
pub struct Plan<'c> {
    /// The root chart's merged values. Templates can change them.
    pub values: Map,
    /// Parents come before their subcharts, so the root is first.
    pub instances: Vec<Instance<'c>>,
    pub settings: Settings,
    user: UserValues,
}

/// One use of a chart. Aliases give a chart several.
#[derive(Clone, Debug)]
pub struct Instance<'c> {
    pub chart: &'c Chart,
    /// The alias, or else the chart's name.
    pub name: &'c str,
    pub parent: Option<usize>,
    /// What the names of its templates start with: `root/charts/sub`.
    pub path: String,
    /// Where its values are within the root's.
    pub values_path: Vec<Str>,
    /// Paths in the root's values. The first that holds a boolean turns the instance on or off.
    pub condition_paths: Vec<Vec<Str>>,
    /// Keys of the root's `tags`. They decide when no condition does.
    pub tags: Vec<Str>,
    pub is_library: bool,
    /// The chart's entries that are on.
    pub(crate) dependencies: Vec<&'c Dependency>,
}

impl<'c> Instance<'c> {
    /// The files to parse, by their paths from the chart's folder. A library has only its partials.
    pub fn templates(&self) -> impl Iterator<Item = &'c (String, Str)> + use<'c> {
        let is_library = self.is_library;
        self.chart.templates.iter().filter(move |(path, _)| !is_library || is_partial(path))
    }
}

/// Whether a template file only holds definitions, and is not executed.
pub fn is_partial(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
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
        let mut tree = Tree::resolve(chart, &values, &subcharts, settings.helm)?;
        tree.complete(&values, settings.helm)?;
        let mut plan =
            Plan { values, instances: Vec::new(), settings: settings.clone(), user: user.clone() };
        plan.add(tree, None);
        Ok(plan)
    }

    fn add(&mut self, tree: Tree<'c>, parent: Option<usize>) {
        let Tree { chart, name, switch, dependencies, children, .. } = tree;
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
    pub fn conceal(&self, failures: &mut [Failure], sources: &Sources) {
        if !failures.is_empty() {
            let private = Private::of(&self.user.to_map());
            failures.iter_mut().for_each(|failure| private.conceal(failure, sources));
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
                ("Chart", objects::chart(instance, self.helm())),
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
        check(&self.subjects())
    }

    /// Validates the values as they are now on another thread, while `work` runs on this one.
    /// A large schema takes about as long as a render. Invalid values are the error that wins.
    pub fn validate_during<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let subjects = self.subjects();
        if subjects.is_empty() {
            return work();
        }
        let (verdict, result) = alongside(|| check(&subjects), work)?;
        verdict.and(result)
    }

    fn subjects(&self) -> Vec<Subject<'_>> {
        let instances = self.instances.iter().filter(|_| !self.settings.skip_schema_validation);
        instances
            .filter_map(|Instance { chart, values_path: path, .. }| {
                let schema = chart.schema.as_ref()?;
                Some(Subject { schema, path, values: lookup(&self.values, path)?.to_json() })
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
struct Subject<'a> {
    schema: &'a Schema,
    path: &'a [Str],
    values: serde_json::Value,
}

fn check(subjects: &[Subject]) -> Result<()> {
    let mut found = Vec::new();
    for Subject { schema, path, values } in subjects {
        for mut violation in schema.violations(values)? {
            violation.path.splice(..0, path.iter().map(Str::to_string));
            found.push((schema.file().to_owned(), violation));
        }
    }
    if found.is_empty() { Ok(()) } else { Err(Error::Schema(found)) }
}
