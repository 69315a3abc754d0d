//! One side's source, cut into what each line and each file depends on.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use permatrix_chart::{Instance, Plan, Program, Step};
use permatrix_cond::Cond;
use permatrix_explore::{UndecidedPlace, ValuesPath, tpl_texts};
use permatrix_template::{
    ChangeFinder, Readers, SharedChanges, Slice, SliceCache, SliceSeed, StatementSet, TplTexts,
};
use permatrix_value::{FileId, Site, Str, Value};
use serde_json::Value as Json;

use super::pair::Pair;
use crate::permissions::PermissionModel;

/// Some statements, and the data that they read.
#[derive(PartialEq)]
pub(super) struct Dependencies {
    text: Vec<u8>,
    data: Vec<Rc<Json>>,
    /// The chart's versions, if they are compared. They stand apart, since labels show them all over a chart.
    pub versions: Option<[String; 2]>,
}

/// How one file gets to an undecided place.
#[derive(Default)]
pub(super) struct Route {
    pub lines: Vec<SliceSeed<'static>>,
    /// What follows the place was not seen.
    pub is_cut: bool,
}

type Cache<K, V> = RefCell<BTreeMap<K, V>>;
pub(super) type SharedValues = Cache<Vec<Str>, Rc<Json>>;

pub(super) struct SlicedChart<'p> {
    pub model: &'p PermissionModel,
    plan: Plan<'p>,
    program: Program,
    texts: TplTexts,
    /// The templates that either side was seen to include.
    included: BTreeSet<Str>,
    /// What each step may change.
    mutations: Vec<SharedChanges>,
    slices: SliceCache,
    values: SharedValues,
    shared: Rc<SharedValues>,
    files: Cache<FileId, Option<Rc<[Rc<Dependencies>]>>>,
    changes: Cache<FileId, Rc<Dependencies>>,
}

impl Dependencies {
    pub fn is_like(&self, other: &Dependencies) -> bool {
        (&self.text, &self.data) == (&other.text, &other.data)
    }
}

impl<'p> SlicedChart<'p> {
    /// Through `shared`, both sides hold a value that they agree on as one, which is then quick to compare.
    pub fn new(
        pair: &'p Pair<'p>,
        side: usize,
        shared: Rc<SharedValues>,
    ) -> Option<SlicedChart<'p>> {
        let (engine, plan) = (pair.renderers[side].engine()?, pair.sides[side].full_plan().ok()??);
        // A definition that a subchart overrides is in force where that one is off.
        let program = engine.program(&plan, |_| Cond::unknown("a subchart is on"));
        let included = pair.models.iter().flat_map(|it| &it.record.included).cloned().collect();
        let (texts, (values, files, changes)) = (tpl_texts(&plan), Default::default());
        let mut finder = ChangeFinder::new(&program.library, &texts);
        let mutations = program.steps.iter().map(|step| finder.changes(&step.name)).collect();
        let model = &pair.models[side];
        Some(SlicedChart {
            model,
            plan,
            program,
            texts,
            included,
            mutations,
            slices: SliceCache::default(),
            values,
            shared,
            files,
            changes,
        })
    }

    pub fn step(&self, file: FileId) -> Option<&Step> {
        self.program.steps.iter().find(|step| step.file == file)
    }

    /// The file that runs under the same name as one of the other side.
    pub fn namesake(&self, other: &Step) -> Option<FileId> {
        self.program.steps.iter().find(|step| step.name == other.name).map(|step| step.file)
    }

    /// The file that was running.
    pub fn outermost(&self, site: Site) -> FileId {
        self.model.record.guards(site.trail).last().map_or(site.file, |guard| guard.site.file)
    }

    /// The line of a site, and those of the tests and includes around it.
    pub fn lines_to(&self, site: Site) -> BTreeSet<(FileId, u32)> {
        let sites = self.model.record.guards(site.trail).map(|guard| guard.site).chain([site]);
        sites.map(|it| (it.file, it.line)).collect()
    }

    pub fn routes(&self, undecided: &UndecidedPlace) -> BTreeMap<FileId, Route> {
        let PermissionModel { record, output_doubts, .. } = self.model;
        let doubts = record.doubts.iter().map(|it| (it.site, it.outcome.is_none()));
        let stumbles = record.stumbles.iter().map(|it| (it.site, true));
        let in_output = output_doubts.iter().map(|it| it.site).chain([undecided.site]);
        let mut found = BTreeMap::<_, (BTreeSet<_>, bool)>::new();
        for (site, is_cut) in doubts.chain(stumbles).chain(in_output.map(|it| (it, false))) {
            if (site.file, site.line) == (undecided.site.file, undecided.site.line) {
                let route = found.entry(self.outermost(site)).or_default();
                route.0.extend(self.lines_to(site));
                route.1 |= is_cut;
            }
        }
        let routes = found.into_iter().map(|(file, (lines, is_cut))| {
            let lines = lines.into_iter().map(|(file, line)| SliceSeed::Line(file, line)).collect();
            (file, Route { lines, is_cut })
        });
        routes.collect()
    }

    fn slice(&self, seeds: &[SliceSeed<'_>]) -> Slice {
        Slice::new((&self.program.library, &self.slices), &self.texts, &self.included, seeds)
    }

    /// The values that some statements of a file read.
    pub fn reads(&self, step: &Step, seeds: &[SliceSeed<'_>]) -> impl Iterator<Item = ValuesPath> {
        let section = &self.plan.instances[step.instance].values_path;
        self.slice(seeds).reads.into_iter().filter_map(move |path| match &path[..] {
            [field, key, ..] if field == "Values" && key == "global" => {
                Some(path[1..].iter().collect())
            }
            [field, _, ..] if field == "Values" => Some(section.iter().chain(&path[1..]).collect()),
            _ => None,
        })
    }

    pub fn grounds(&self, step: &Step, seeds: &[SliceSeed<'_>]) -> Dependencies {
        let (instance, Slice { text, reads, compares_version }) =
            (&self.plan.instances[step.instance], self.slice(seeds));
        let mut data: Vec<_> = reads.iter().map(|path| self.data(instance, path)).collect();
        let instances = &self.plan.instances;
        for on in std::iter::successors(Some(instance), |it| instances.get(it.parent?)) {
            let tags = on.tags.iter().map(|tag| vec!["tags".into(), tag.clone()]);
            for switch in on.condition_paths.iter().cloned().chain(tags) {
                data.extend([Rc::new(format!("{switch:?}").into()), self.value(switch)]);
            }
        }
        let reads_version = compares_version
            && reads.iter().any(|path| {
                path[0] == "Subcharts"
                    || path[0] == "Chart" && path.get(1).is_none_or(|it| it.ends_with(b"Version"))
            });
        let metadata = &instance.chart.metadata;
        let versions =
            reads_version.then(|| [&metadata.version, &metadata.app_version].map(Clone::clone));
        Dependencies { text, data, versions }
    }

    /// Those of a whole file, and then those of the changes to shared maps that it may see.
    pub fn file_grounds(&self, file: FileId) -> Option<Rc<[Rc<Dependencies>]>> {
        let find = || {
            let Program { library, steps, .. } = &self.program;
            let position = steps.iter().position(|step| step.file == file)?;
            let step = &steps[position];
            let mut all = vec![Rc::new(self.grounds(step, &[SliceSeed::File(file)]))];
            let mut readers = Readers::new(library, &self.texts);
            readers.add(&step.name);
            for (earlier, changes) in steps[..=position].iter().zip(&self.mutations) {
                let grounds = LazyCell::new(|| {
                    let mut statements = StatementSet::default();
                    changes.values().for_each(|more| statements.add(more));
                    let lacks_statements = changes.keys().any(|change| change.lacks_statements);
                    let seed = if lacks_statements {
                        SliceSeed::File(earlier.file)
                    } else {
                        SliceSeed::Statements(&statements)
                    };
                    Rc::new(self.grounds(earlier, &[seed]))
                });
                if changes.keys().any(|change| readers.may_see(change)) {
                    let known = &mut self.changes.borrow_mut();
                    all.push(known.entry(earlier.file).or_insert_with(|| grounds.clone()).clone());
                }
            }
            Some(all.into())
        };
        self.files.borrow_mut().entry(file).or_insert_with(find).clone()
    }

    fn value(&self, path: Vec<Str>) -> Rc<Json> {
        let find = |path: &Vec<Str>| {
            let root = Value::from(self.plan.values.clone());
            let found = path.iter().try_fold(root, |at, key| at.as_map()?.get(key));
            let own: Rc<Json> = Rc::new(found.iter().map(Value::to_json).collect());
            let first = self.shared.borrow_mut().entry(path.clone()).or_insert(own.clone()).clone();
            if first == own { first } else { own }
        };
        self.values.borrow_mut().entry(path).or_insert_with_key(find).clone()
    }

    /// What a path from the root object leads to, the chart's versions aside.
    fn data(&self, instance: &Instance<'p>, path: &[Str]) -> Rc<Json> {
        let within = |keys: &[Str]| self.value([&instance.values_path, keys].concat());
        let texts: Vec<_> = path.iter().map(Str::text).collect();
        Rc::new(match &Vec::from_iter(texts.iter().map(|it| &**it))[..] {
            ["Values", ..] => return within(&path[1..]),
            ["Chart", "Version" | "AppVersion"] => Json::Null,
            ["Chart", "Name"] => instance.name.into(),
            ["Chart", ..] => {
                let mut metadata = instance.chart.metadata.clone();
                (metadata.version, metadata.app_version) = Default::default();
                format!("{metadata:?}").into()
            }
            ["Files", wanted @ ..] => {
                let files = instance.chart.files.iter();
                let read = files.filter(|(name, _)| wanted.first().is_none_or(|it| it == name));
                read.flat_map(|(name, content)| [name.clone(), content.to_string()]).collect()
            }
            _ => return within(&[]),
        })
    }
}
