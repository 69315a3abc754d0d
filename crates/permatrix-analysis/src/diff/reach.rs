//! Tells the undecided places that a change can reach from those that do on both sides whatever they do.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::{Instance, Plan, Program, Subcharts};
use permatrix_cond::Cond;
use permatrix_rbac::{Field, Name};
use permatrix_template::{ChangeFinder, Readers, Seed, Slice, TplTexts};
use permatrix_value::{FileId, Site, Str, Value};
use serde_json::Value as Json;

use super::pair::{NEW, OLD, Pair};
use crate::explore::tpl_texts;
use crate::{Options, Undecided, ValuesPath, World};

/// One side's undecided place.
pub(super) struct Place<'p> {
    pub side: usize,
    pub undecided: &'p Undecided,
    pub is_reached: bool,
    /// The varying values that it depends on.
    pub inputs: Vec<ValuesPath>,
}

/// All that bears on what a place does, and on who gets what it prints.
#[derive(PartialEq)]
struct Grounds<'p> {
    when: Cond,
    /// Its own slices, and those of the earlier files that change what it reads.
    slices: Vec<(Vec<u8>, Vec<Data<'p>>)>,
    bindings: BTreeSet<Vec<(Name, Cond)>>,
}

#[derive(PartialEq)]
enum Data<'p> {
    Value(Option<Json>),
    Text(String),
    File(&'p (String, Str)),
}

struct Revision<'p> {
    world: &'p World,
    plan: Plan<'p>,
    program: Program,
    texts: TplTexts,
}

pub(super) fn places<'p>(pair: &'p Pair<'_>, options: &Options) -> Vec<Place<'p>> {
    let mut found = Vec::new();
    for side in [OLD, NEW] {
        let all = pair.worlds[side].undecided.iter();
        let live: Vec<_> = all.filter(|it| !it.when.implies(pair.scopes[side].hopeless)).collect();
        let revision = (!live.is_empty()).then(|| Revision::new(pair, side, options)).flatten();
        for undecided in live {
            let grounds = revision.as_ref().and_then(|it| it.grounds(undecided));
            let inputs = revision.as_ref().map(|it| it.inputs(undecided, pair)).unwrap_or_default();
            found.push((Place { side, undecided, is_reached: true, inputs }, grounds));
        }
    }
    let has_twin = |(place, grounds): &(Place<'_>, Option<Grounds<'_>>)| {
        let is_twin = |(other, theirs): &(Place<'_>, _)| {
            other.side != place.side
                && other.undecided.reason == place.undecided.reason
                && theirs == grounds
        };
        grounds.is_some() && found.iter().any(is_twin)
    };
    let twinned: Vec<bool> = found.iter().map(has_twin).collect();
    let places = found.into_iter().zip(twinned);
    places.map(|((place, _), has_twin)| Place { is_reached: !has_twin, ..place }).collect()
}

/// Whether two sides' conditions are the same but for the names of their unknowns, and no change reaches those.
pub(super) fn are_alike(one: Cond, other: Cond, places: &[Place<'_>]) -> bool {
    let [own, others] = [one, other].map(Cond::doubts);
    let is_unreached = |reason: &str| {
        !places.iter().any(|it| it.is_reached && it.undecided.reason.contains(reason))
    };
    let reasons = own.iter().map(|it| it.doubt());
    reasons.clone().eq(others.iter().map(|it| it.doubt()))
        && reasons.flatten().all(|reason| is_unreached(&reason))
        && one.size() == other.size()
        && one.possibly() == other.possibly()
        && one.surely() == other.surely()
        && one.at_baseline(&own) == other.at_baseline(&others)
}

impl<'p> Revision<'p> {
    fn new(pair: &'p Pair<'_>, side: usize, options: &Options) -> Option<Revision<'p>> {
        let engine = pair.sides[side].engine(options)?;
        let values = pair.sides[side].values;
        let plan = Plan::new(engine.chart(), values, pair.settings, Subcharts::All).ok()?;
        // A definition that a subchart overrides is in force where that one is off.
        let program = engine.program(&plan, |_| Cond::unknown("a subchart is on"));
        Some(Revision { world: &pair.worlds[side], texts: tpl_texts(&plan), plan, program })
    }

    /// For each file that got to the place, the lines on the way. With whether the rest of it went unseen.
    fn ways(&self, undecided: &Undecided) -> BTreeMap<FileId, (BTreeSet<(FileId, u32)>, bool)> {
        let World { record, grants, .. } = self.world;
        let doubts = record.doubts.iter().map(|it| (it.site, it.outcome.is_none()));
        let stumbles = record.stumbles.iter().map(|it| (it.site, true));
        let in_output = grants.undecided.iter().map(|it| it.1).chain([undecided.site]);
        let mut ways = BTreeMap::<_, (BTreeSet<_>, bool)>::new();
        for (site, is_cut) in doubts.chain(stumbles).chain(in_output.map(|it| (it, false))) {
            if (site.file, site.line) == (undecided.site.file, undecided.site.line) {
                let way = ways.entry(self.outermost(site)).or_default();
                let sites = record.guards(site.trail).map(|guard| guard.site).chain([site]);
                way.0.extend(sites.map(|it| (it.file, it.line)));
                way.1 |= is_cut;
            }
        }
        ways
    }

    fn outermost(&self, site: Site) -> FileId {
        self.world.record.guards(site.trail).last().map_or(site.file, |guard| guard.site.file)
    }

    fn slice(&self, seeds: &[Seed<'_>]) -> Slice {
        Slice::new(&self.program.library, &self.texts, seeds)
    }

    fn grounds(&self, undecided: &Undecided) -> Option<Grounds<'p>> {
        let Program { library, steps, .. } = &self.program;
        let mut finder = ChangeFinder::new(library, &self.texts);
        let (mut slices, mut bindings) = (Vec::new(), BTreeSet::new());
        let mut add = |slice: Slice, instance: usize| {
            let instance = &self.plan.instances[instance];
            let data = slice.reads.iter().flat_map(|path| self.data(instance, path)).collect();
            slices.push((slice.text, data));
        };
        for (file, (lines, is_cut)) in self.ways(undecided) {
            let seeds: Vec<_> = lines.iter().map(|&(file, line)| Seed::Line(file, line)).collect();
            let runs: Vec<_> = steps.iter().enumerate().filter(|it| it.1.file == file).collect();
            let (&(position, step), _) = runs.split_first()?;
            add(self.slice(&seeds), step.instance);
            if is_cut {
                // Labels all over a file show the version, which every release changes.
                let mut whole = self.slice(&[Seed::File(file)]);
                whole.reads.retain(|path| path.first().is_none_or(|field| field != "Chart"));
                add(whole, step.instance);
            }
            let mut readers = Readers::new(library, &self.texts);
            readers.add(&step.name);
            for earlier in steps.iter().take(position + 1) {
                for (change, spots) in finder.changes(&earlier.name).iter() {
                    let seed = if change.lacks_spots {
                        Seed::File(earlier.file)
                    } else {
                        Seed::Spots(spots)
                    };
                    if readers.may_see(change) {
                        add(self.slice(&[seed]), earlier.instance);
                    }
                }
            }
            bindings.extend(self.bindings(file));
        }
        Some(Grounds { when: undecided.when, slices, bindings })
    }

    /// What a path from the root object leads to.
    fn data(&self, instance: &Instance<'p>, path: &[Str]) -> Vec<Data<'p>> {
        let (chart, metadata) = (instance.chart, &instance.chart.metadata);
        let value = |keys: &[Str]| {
            let mut keys = instance.values_path.iter().chain(keys);
            let found = keys
                .try_fold(Value::from(self.plan.values.clone()), |at, key| at.as_map()?.get(key));
            Data::Value(found.map(|it| it.to_json()))
        };
        let texts: Vec<_> = path.iter().map(Str::text).collect();
        match &Vec::from_iter(texts.iter().map(|it| &**it))[..] {
            ["Values", ..] => vec![value(&path[1..])],
            ["Chart", "Name"] => vec![Data::Text(instance.name.into())],
            ["Chart", "Version"] => vec![Data::Text(metadata.version.clone())],
            ["Chart", "AppVersion"] => vec![Data::Text(metadata.app_version.clone())],
            ["Chart", ..] => vec![Data::Text(format!("{metadata:?}"))],
            ["Files", file] => {
                chart.files.iter().filter(|it| it.0 == *file).map(Data::File).collect()
            }
            ["Files", ..] => chart.files.iter().map(Data::File).collect(),
            _ => {
                let all = self.plan.instances.iter().map(|it| format!("{:?}", it.chart.metadata));
                all.map(Data::Text).chain([value(&[])]).collect()
            }
        }
    }

    /// The bindings of a file's roles.
    fn bindings(&self, file: FileId) -> impl Iterator<Item = Vec<(Name, Cond)>> {
        let objects = &self.world.objects;
        let roles =
            move || objects.roles.iter().filter(move |it| self.outermost(it.meta.site) == file);
        let bindings = objects.bindings.iter();
        let own = bindings
            .filter(move |it| roles().any(|role| !role.meta.name.equals(&it.role_name).is_false()));
        own.map(|binding| {
            let subjects =
                binding.subjects.iter().flat_map(|it| [&it.kind, &it.name, &it.namespace]);
            let fields = subjects.chain([&binding.role_name, &binding.meta.namespace]);
            let words = fields.flat_map(|it: &Field| &it.words).chain([&binding.meta.kind]);
            words.map(|word| (word.text.clone(), word.when.possibly())).collect()
        })
    }

    /// Those that the run traced to the place, or else those that its slice reads.
    fn inputs(&self, undecided: &Undecided, pair: &Pair<'_>) -> Vec<ValuesPath> {
        let Site { file, line, .. } = undecided.site;
        if let Some(traced) = self.world.doubted.get(&(file, line)).filter(|it| !it.is_empty()) {
            return traced.iter().cloned().collect();
        }
        let mut read = BTreeSet::<ValuesPath>::new();
        for (file, (lines, _)) in self.ways(undecided) {
            let Some(step) = self.program.steps.iter().find(|it| it.file == file) else { continue };
            let section = &self.plan.instances[step.instance].values_path;
            let seeds: Vec<_> = lines.iter().map(|&(file, line)| Seed::Line(file, line)).collect();
            for path in
                self.slice(&seeds).reads.iter().filter(|it| it.len() > 1 && it[0] == "Values")
            {
                let section = if path[1] == "global" { &[] } else { &section[..] };
                read.insert(section.iter().chain(&path[1..]).collect());
            }
        }
        let varies = |path: &&ValuesPath| {
            pair.space.axes().any(|(_, axis)| axis.path().is_some_and(|it| it.starts_with(path)))
        };
        let is_outermost =
            |path: &&ValuesPath| !read.iter().any(|it| it != *path && path.starts_with(it));
        read.iter().filter(varies).filter(is_outermost).cloned().collect()
    }
}
