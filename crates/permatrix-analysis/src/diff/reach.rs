//! Tells the undecided places that a change can reach from those that do on both sides whatever they do.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use permatrix_chart::Source;
use permatrix_cond::Cond;
use permatrix_explore::{Location, UndecidedPlace, ValuesPath};
use permatrix_objects::{Field, Name};
use permatrix_rbac::Way;
use permatrix_template::SliceSeed;
use permatrix_value::{FileId, Site};

use super::pair::{NEW, OLD, Pair};
use super::sliced_chart::{Dependencies, SlicedChart};
use super::twins::Twins;

/// More values than this are named by the sections that hold them.
pub(super) const MAX_NAMED_INPUTS: usize = 4;

pub(super) struct ChangeReach<'p> {
    pair: &'p Pair<'p>,
    sliced_charts: OnceCell<Option<[SlicedChart<'p>; 2]>>,
    twins: OnceCell<Twins>,
    untouched: RefCell<BTreeMap<(usize, FileId), bool>>,
    pub places: Vec<SidePlace<'p>>,
}

/// One side's undecided place.
pub(super) struct SidePlace<'p> {
    pub side: usize,
    pub undecided: &'p UndecidedPlace,
    pub is_reached: bool,
    /// The varying values that it depends on.
    pub inputs: Vec<ValuesPath>,
}

/// All that bears on what a place does in one file, and on who gets what it prints there.
struct PlaceDependencies {
    lines: Dependencies,
    /// The changes that the file may see, and the file itself if the rest of it was not seen.
    others: Vec<Rc<Dependencies>>,
    bindings: BTreeSet<Vec<(Name, Cond)>>,
}

impl PartialEq for PlaceDependencies {
    fn eq(&self, other: &PlaceDependencies) -> bool {
        (&self.lines, &self.bindings) == (&other.lines, &other.bindings)
            && are_equal(&self.others, &other.others)
    }
}

fn are_equal(one: &[Rc<Dependencies>], other: &[Rc<Dependencies>]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.is_like(other))
}

impl<'p> ChangeReach<'p> {
    pub fn new(pair: &'p Pair<'p>) -> ChangeReach<'p> {
        let (sliced_charts, twins, untouched, places) = Default::default();
        let mut reach = ChangeReach { pair, sliced_charts, twins, untouched, places };
        let live = [OLD, NEW].into_iter().flat_map(|side| {
            let all = pair.models[side].undecided.iter();
            all.filter(move |it| !it.when.implies(pair.scopes[side].hopeless))
                .map(move |it| (side, it))
        });
        let live: Vec<_> = live.map(|(side, it)| (side, it, OnceCell::new())).collect();
        let bearings = |at: usize| {
            let (side, undecided, known) = &live[at];
            known.get_or_init(|| reach.bearings(*side, undecided))
        };
        let places = live.iter().enumerate().map(|(at, &(side, undecided, _))| {
            let is_twin = |other: usize| {
                let (its_side, its, _) = live[other];
                (its_side != side && (&its.reason, its.when) == (&undecided.reason, undecided.when))
                    && bearings(at).is_some()
                    && bearings(at) == bearings(other)
            };
            let is_reached =
                !reach.is_out_of_reach(side, undecided) && !(0..live.len()).any(is_twin);
            SidePlace { side, undecided, is_reached, inputs: reach.inputs(side, undecided) }
        });
        reach.places = places.collect();
        reach
    }

    fn sliced(&self, side: usize) -> Option<&SlicedChart<'p>> {
        let shared = Rc::default();
        let new = |side| SlicedChart::new(self.pair, side, Rc::clone(&shared));
        Some(&self.sliced_charts.get_or_init(|| Some([new(OLD)?, new(NEW)?])).as_ref()?[side])
    }

    /// Whether the change leaves a file alone, with all that it includes and reads but the chart's versions.
    fn is_untouched(&self, side: usize, file: FileId) -> bool {
        let compare = || {
            let (own, other) = (self.sliced(side)?, self.sliced(NEW - side)?);
            let namesake = other.namesake(own.step(file)?)?;
            Some(are_equal(&own.file_grounds(file)?, &other.file_grounds(namesake)?))
        };
        *self.untouched.borrow_mut().entry((side, file)).or_insert_with(|| compare() == Some(true))
    }

    /// Whether the change can reach the template that holds a line. Plain manifests have none.
    pub fn is_template_touched(&self, side: usize, line: &Location) -> bool {
        let mut files = (0..).zip(self.pair.models[side].sources.iter());
        matches!(self.pair.sides[side].source, Source::Chart(_))
            && files.any(|(id, it)| it.path == line.file && !self.is_untouched(side, FileId(id)))
    }

    fn is_site_untouched(&self, side: usize, site: Site) -> bool {
        self.sliced(side).is_some_and(|it| self.is_untouched(side, it.outermost(site)))
    }

    /// Whether both the role and the binding of a way come from files that the change leaves alone.
    pub fn is_way_untouched(&self, side: usize, way: &Way) -> bool {
        [way.role, way.binding]
            .into_iter()
            .flatten()
            .all(|link| self.is_site_untouched(side, link.site))
    }

    /// A limit on work may strike at different lines on the two sides, so such a place needs no twin.
    fn is_out_of_reach(&self, side: usize, undecided: &UndecidedPlace) -> bool {
        let (Some(own), Some(other)) = (self.sliced(side), self.sliced(NEW - side)) else {
            return false;
        };
        own.routes(undecided).into_iter().all(|(file, route)| {
            let is_same = || {
                let (step, namesake) =
                    own.step(file).and_then(|it| Some((it, other.namesake(it)?)))?;
                let [versions, others] = [own.file_grounds(file)?, other.file_grounds(namesake)?]
                    .map(|it| it[0].versions.clone());
                let keeps_bindings = bindings(own, file) == bindings(other, namesake)
                    || [(side, own, file), (NEW - side, other, namesake)].into_iter().all(
                        |(side, sliced, file)| {
                            bindings_of(sliced, file)
                                .all(|it| self.is_site_untouched(side, it.meta.site))
                        },
                    );
                Some(
                    keeps_bindings
                        && (versions == others
                            || !route.is_cut && own.grounds(step, &route.lines).versions.is_none()),
                )
            };
            self.is_untouched(side, file) && is_same() == Some(true)
        })
    }

    fn bearings(&self, side: usize, undecided: &UndecidedPlace) -> Option<Vec<PlaceDependencies>> {
        let sliced = self.sliced(side)?;
        let routes = sliced.routes(undecided).into_iter().map(|(file, route)| {
            let others =
                sliced.file_grounds(file)?.iter().skip((!route.is_cut).into()).cloned().collect();
            let lines = sliced.grounds(sliced.step(file)?, &route.lines);
            Some(PlaceDependencies { lines, others, bindings: bindings(sliced, file) })
        });
        routes.collect()
    }

    /// Those that the run traced to the place, or else those that its source reads.
    fn inputs(&self, side: usize, undecided: &UndecidedPlace) -> Vec<ValuesPath> {
        let Site { file, line, .. } = undecided.site;
        let mut read =
            self.pair.models[side].doubted.get(&(file, line)).cloned().unwrap_or_default();
        if let Some(sliced) = self.sliced(side).filter(|_| read.is_empty()) {
            for (file, mut route) in sliced.routes(undecided) {
                route.lines.extend(route.is_cut.then_some(SliceSeed::File(file)));
                read.extend(
                    sliced.step(file).into_iter().flat_map(|step| sliced.reads(step, &route.lines)),
                );
            }
            // A file that was not followed has no axes.
            let varies = |path: &ValuesPath| {
                self.pair
                    .space
                    .axes()
                    .any(|(_, axis)| axis.path().is_some_and(|it| it.starts_with(path)))
            };
            if read.iter().any(varies) {
                read.retain(varies);
            }
        }
        let mut inputs = Vec::from_iter(read);
        loop {
            inputs.dedup_by(|inner, outer| inner.starts_with(outer));
            let depth = inputs.iter().map(|it| it.keys().len()).max().unwrap_or(0);
            if inputs.len() <= MAX_NAMED_INPUTS || depth <= 1 {
                return inputs;
            }
            inputs.iter_mut().for_each(|path| *path = path.keys().iter().take(depth - 1).collect());
        }
    }

    pub fn twins(&self) -> &Twins {
        let sliced_charts = || Some([self.sliced(OLD)?, self.sliced(NEW)?]);
        self.twins.get_or_init(|| sliced_charts().map(Twins::new).unwrap_or_default())
    }
}

/// The bindings of a file's roles.
fn bindings_of<'r>(
    sliced: &'r SlicedChart<'_>,
    file: FileId,
) -> impl Iterator<Item = &'r permatrix_rbac::Binding> {
    let objects = &sliced.model.objects;
    let roles = objects.roles.iter().filter(|it| sliced.outermost(it.meta.site) == file);
    let names: BTreeSet<&Name> =
        roles.flat_map(|it| &it.meta.name.words).map(|word| &word.text).collect();
    let is_named = move |name: &Field| {
        name.words
            .iter()
            .any(|it| names.contains(&it.text) || it.is_undecided() && !names.is_empty())
    };
    objects.bindings.iter().filter(move |it| is_named(&it.role_name))
}

/// What each of them says.
fn bindings(sliced: &SlicedChart<'_>, file: FileId) -> BTreeSet<Vec<(Name, Cond)>> {
    let spelt = bindings_of(sliced, file).map(|binding| {
        let subjects = binding.subjects.iter().flat_map(|it| [&it.kind, &it.name, &it.namespace]);
        let fields = subjects.chain([&binding.role_name, &binding.meta.namespace]);
        let words = fields.flat_map(|it| &it.words).chain([&binding.meta.kind]);
        words.map(|word| (word.text.clone(), word.when.possibly())).collect()
    });
    spelt.collect()
}
