//! From a test in the templates to the simplest scenario that passes it.

use std::rc::Rc;

use permatrix_chart::{Plan, Subcharts, built_in_api_versions, capabilities, release_object};
use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::Result;
use permatrix_functions::{Env, display, lookup};
use permatrix_template::flow::{Key, Parts, PathId, Term, TermId};
use permatrix_value::{Data, Map, Str, Value};
use rustc_hash::FxHashMap;

use super::inputs::{Choice, Inputs, Scenario};
use super::samples::Style;
use super::values_file::is_filled;

/// The most values that one term is told apart by, and the largest diagram of one test.
const MAX_CASES: usize = 24;
const MAX_NODES: usize = 400;
const MAX_DEPTH: usize = 400;
/// The most refusals that one search steps around.
const MAX_DETOURS: usize = 12;

/// Where a test may pass, and where it surely does.
#[derive(Clone, Copy)]
pub(super) struct Truth {
    pub may: Cond,
    pub must: Cond,
}

/// What a term is known to be, under disjoint conditions. Elsewhere it is unknown.
type Cases = Rc<[(Cond, Value)]>;

pub(super) struct Solver<'a> {
    inputs: &'a Inputs<'a>,
    root: Value,
    dimensions: FxHashMap<usize, Dimension>,
    owners: FxHashMap<Dimension, usize>,
    truths: FxHashMap<TermId, Truth>,
    cases: FxHashMap<TermId, Cases>,
    refusals: Vec<Cond>,
    depth: usize,
}

impl Truth {
    const UNKNOWN: Truth = Truth { may: Cond::TRUE, must: Cond::FALSE };

    fn exactly(when: Cond) -> Truth {
        Truth { may: when, must: when }
    }

    fn not(self) -> Truth {
        Truth { may: !self.must, must: !self.may }
    }

    fn and(self, other: Truth) -> Truth {
        let may = self.may & other.may;
        let may = if may.size() > MAX_NODES { self.may } else { may };
        let must = self.must & other.must;
        Truth { may, must: if must.size() > MAX_NODES { Cond::FALSE } else { must } }
    }

    fn or(self, other: Truth) -> Truth {
        self.not().and(other.not()).not()
    }
}

impl<'a> Solver<'a> {
    /// This ends the conditions of the thread's previous solver.
    pub fn new(inputs: &'a Inputs<'a>) -> Result<Solver<'a>> {
        permatrix_cond::reset();
        let (subject, settings) = (inputs.subject, &inputs.subject.release.settings);
        let plan = Plan::new(
            subject.chart,
            &Default::default(),
            settings,
            Subcharts::Only(Default::default()),
        )?;
        let roots =
            plan.roots(&Map::default(), capabilities(settings)?, release_object(settings).into());
        let root = roots.into_iter().next().unwrap_or_default().into();
        let (dimensions, owners, truths, cases, refusals) = Default::default();
        let mut solver =
            Solver { inputs, root, dimensions, owners, truths, cases, refusals, depth: 0 };
        let refusals = subject.flow.files.iter().flat_map(|it| &it.refusals);
        solver.refusals = refusals
            .map(|it| solver.truth(*it).must)
            .filter(|it| !it.is_false() && !it.is_true())
            .collect();
        solver.refusals.sort();
        solver.refusals.dedup();
        Ok(solver)
    }

    pub fn choosing(&mut self, input: usize, choice: usize) -> Cond {
        let count = self.inputs.choices[input].len();
        if count > 1
            && !self.dimensions.contains_key(&input)
            && let Some(new) = Dimension::new(count)
        {
            self.dimensions.insert(input, new);
            self.owners.insert(new, input);
        }
        self.dimensions.get(&input).map_or((choice == 0).into(), |it| it.is(choice))
    }

    pub fn holds(&self, when: Cond, scenario: &Scenario) -> bool {
        let known = scenario
            .iter()
            .filter_map(|(input, choice)| Some((*self.dimensions.get(input)?, *choice)));
        when.holds(&known.collect())
    }

    pub fn is_refused(&self, scenario: &Scenario) -> bool {
        self.refusals.iter().any(|it| self.holds(*it, scenario))
    }

    /// The fewest and likeliest changes under which `wanted` holds and the chart is not known to refuse.
    pub fn simplest(&self, mut wanted: Cond) -> Option<Scenario> {
        permatrix_cond::renew_effort();
        let cost = |dimension, choice: usize| match self
            .owners
            .get(&dimension)
            .map(|it| &self.inputs.choices[*it][choice])
        {
            Some(Choice::Literal(value)) => 10 + u64::from(*value == false),
            Some(Choice::Odd(_)) => 100,
            _ => 12,
        };
        for _ in 0..MAX_DETOURS {
            let found: Configuration = wanted.cheapest(cost)?;
            match self.refusals.iter().find(|it| it.holds(&found)) {
                Some(refusal) => wanted -= *refusal,
                None => {
                    return Some(
                        found
                            .iter()
                            .filter_map(|(it, choice)| Some((*self.owners.get(it)?, *choice)))
                            .collect(),
                    );
                }
            }
        }
        None
    }

    pub fn truth(&mut self, term: TermId) -> Truth {
        if let Some(known) = self.truths.get(&term) {
            return *known;
        }
        permatrix_cond::renew_effort();
        let truth = self.deeper(Truth::UNKNOWN, |solver| solver.work_out_truth(term));
        self.truths.insert(term, truth);
        truth
    }

    fn deeper<T>(&mut self, fallback: T, action: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > MAX_DEPTH {
            return fallback;
        }
        self.depth += 1;
        let result = action(self);
        self.depth -= 1;
        result
    }

    fn work_out_truth(&mut self, term: TermId) -> Truth {
        let terms = &self.inputs.subject.flow.terms;
        match &terms[term] {
            Term::Not(inner) => self.truth(*inner).not(),
            Term::Both(one, other) => self.truth(*one).and(self.truth(*other)),
            &Term::Either(test, then, otherwise) => match self.truth(test) {
                passes if test == then => passes.or(self.truth(otherwise)),
                passes if test == otherwise => passes.and(self.truth(then)),
                passes => passes.and(self.truth(then)).or(passes.not().and(self.truth(otherwise))),
            },
            Term::List(items) => self.some(items, |_, _| Truth::exactly(Cond::TRUE)),
            Term::Text(parts) => self.some(parts, |solver, part| solver.prints(part)),
            Term::Input(path) => Truth::exactly(self.choosing_where(*path, &is_filled)),
            Term::IsSet(path) => Truth::exactly(self.choosing_where(*path, &|it| !it.is_null())),
            Term::Call("join", args)
                if let [_, list] = args[..]
                    && let Term::List(items) = &terms[list] =>
            {
                self.some(items, Solver::truth)
            }
            Term::Call("len" | "trim" | "uniq" | "sortAlpha" | "keys", args)
                if let [only] = args[..] =>
            {
                self.truth(only)
            }
            Term::Call("required", args) => self
                .passing(args[0], &|it| it.is_nil() || it.as_str().is_some_and(|it| it.is_empty())),
            Term::Serves(api) => self.serves(*api),
            _ => self.passing(term, &Value::is_truthy),
        }
    }

    fn some(&mut self, parts: &Parts, test: impl Fn(&mut Self, TermId) -> Truth) -> Truth {
        parts.iter().fold(Truth::exactly(Cond::FALSE), |any, (guard, part)| {
            match any.must.is_true() {
                true => any,
                false => any.or(self.truth(*guard).and(test(self, *part))),
            }
        })
    }

    fn prints(&mut self, part: TermId) -> Truth {
        match self.inputs.subject.flow.terms[part] {
            Term::Text(_) => self.truth(part),
            _ => self.passing(part, &|it| !it.is_nil() && !display(it).is_empty()),
        }
    }

    fn passing(&mut self, term: TermId, passes: &dyn Fn(&Value) -> bool) -> Truth {
        let cases = self.cases(term);
        let [must, never] = [true, false]
            .map(|side| Cond::any(cases.iter().filter(|it| passes(&it.1) == side).map(|it| it.0)));
        Truth { may: !never, must }
    }

    /// An empty map is filled by any of its keys too.
    fn choosing_where(
        &mut self,
        path: PathId,
        passes: &dyn Fn(&serde_json::Value) -> bool,
    ) -> Cond {
        let inputs = self.inputs;
        let choices = inputs.choices[path.0].iter().enumerate();
        let fitting = choices.filter(|it| passes(&inputs.value(path, it.1, (0, Style::Usual))));
        let mut when = Cond::any(Vec::from_iter(fitting.map(|it| self.choosing(path.0, it.0))));
        if path == PathId::ROOT {
            return Cond::TRUE;
        }
        if !passes(&inputs.defaults[path.0]) {
            let named =
                inputs.subject.flow.paths[path].children.iter().filter(|it| *it.0 != Key::Any);
            for (_, child) in named.take(MAX_CASES) {
                when |= self.choosing_where(*child, &is_filled);
            }
        }
        when
    }

    fn serves(&mut self, api: TermId) -> Truth {
        let (inputs, settings) = (self.inputs, &self.inputs.subject.release.settings);
        let Some(api) = inputs.subject.flow.terms.as_text(api).map(Str::to_string) else {
            return Truth::UNKNOWN;
        };
        let wanted = Choice::Api(api.clone());
        Truth::exactly(
            match (inputs.upgrade()..inputs.choices.len())
                .find(|it| inputs.choices[*it].contains(&wanted))
            {
                Some(input) => self.choosing(input, 1),
                None => built_in_api_versions(settings.helm)
                    .chain(settings.api_versions.clone())
                    .any(|it| it == api)
                    .into(),
            },
        )
    }

    fn cases(&mut self, term: TermId) -> Cases {
        if let Some(known) = self.cases.get(&term) {
            return known.clone();
        }
        let cases: Cases =
            joined(self.deeper(Vec::new(), |solver| solver.work_out_cases(term))).into();
        self.cases.insert(term, cases.clone());
        cases
    }

    fn work_out_cases(&mut self, term: TermId) -> Vec<(Cond, Value)> {
        let inputs = self.inputs;
        match &inputs.subject.flow.terms[term] {
            Term::Constant(constant) => vec![(Cond::TRUE, constant.to_value())],
            Term::Input(path) => {
                let choices = inputs.choices[path.0].iter().enumerate();
                let value = |choice| Value::from(&inputs.value(*path, choice, (0, Style::Usual)));
                choices.map(|(at, choice)| (self.choosing(path.0, at), value(choice))).collect()
            }
            Term::BuiltIn(names) => self.built_in(names),
            &Term::Either(test, then, otherwise) => {
                let passes = self.truth(test);
                let sides = [(passes.must, then), (!passes.may, otherwise)]
                    .into_iter()
                    .filter(|it| !it.0.is_false());
                sides
                    .flat_map(|(when, side)| {
                        Vec::from_iter(
                            self.cases(side).iter().map(|it| (when & it.0, it.1.clone())),
                        )
                    })
                    .collect()
            }
            Term::Text(parts) => self.gathered(parts, &|items| {
                let printed =
                    items.iter().filter(|it| !it.is_nil()).flat_map(|it| display(it).to_vec());
                Some(Str::from(Vec::from_iter(printed)).into())
            }),
            Term::List(items) => self.gathered(items, &|items| Some(items.to_vec().into())),
            Term::Call(name, args) if *name != "required" => {
                let env = Env { helm: inputs.subject.release.settings.helm, stand_ins: true };
                let is_cheap = !name.starts_with("until") && !["repeat", "seq"].contains(name);
                let function = lookup(name, env.helm).filter(|it| {
                    is_cheap
                        && (it.params.len() == args.len()
                            || it.variadic.is_some() && it.params.len() < args.len())
                });
                let Some(function) = function else { return Vec::new() };
                let args = Parts::from_iter(args.iter().map(|it| (TermId::TRUE, *it)));
                self.gathered(&args, &|args| (function.call)(&env, args).ok())
            }
            Term::Unknown | Term::Dict(_) => Vec::new(),
            _ => {
                let truth = self.truth(term);
                vec![(truth.must, true.into()), (!truth.may, false.into())]
            }
        }
    }

    fn built_in(&mut self, names: &[Str]) -> Vec<(Cond, Value)> {
        let found = names.iter().try_fold(self.root.clone(), |whole, name| match &whole.data {
            Data::Record(record) => record
                .field(name)
                .or(record.field(b"Version").filter(|_| *name == "GitVersion"))
                .cloned(),
            _ => whole.as_map()?.get(name),
        });
        match (found, names.last()) {
            (Some(Value { data: Data::Bool(truth), .. }), Some(name))
                if *name == "IsUpgrade" || *name == "IsInstall" =>
            {
                let usual = self.choosing(self.inputs.upgrade(), 0);
                vec![(usual, truth.into()), (!usual, (!truth).into())]
            }
            (found, _) => Vec::from_iter(found.map(|it| (Cond::TRUE, it))),
        }
    }

    /// What `make` gives for the combinations of the parts that are there, those with the most defaults first.
    fn gathered(
        &mut self,
        parts: &Parts,
        make: &dyn Fn(&[Value]) -> Option<Value>,
    ) -> Vec<(Cond, Value)> {
        let mut rows = vec![(Cond::TRUE, Vec::new())];
        for (guard, part) in parts {
            let is_there = self.truth(*guard);
            let cases = if is_there.must.is_false() { Rc::default() } else { self.cases(*part) };
            let options = cases
                .iter()
                .map(|it| (is_there.must & it.0, Some(&it.1)))
                .chain([(!is_there.may, None)]);
            let options = Vec::from_iter(options.filter(|it| !it.0.is_false()));
            let longer = rows.iter().flat_map(|(when, row): &(Cond, Vec<Value>)| {
                let possible = options
                    .iter()
                    .map(move |it| (*when & it.0, it.1))
                    .filter(|it| !it.0.is_false());
                possible.map(move |(when, more)| (when, row.iter().chain(more).cloned().collect()))
            });
            rows = longer.collect();
            if rows.len() > MAX_CASES {
                rows.sort_by_cached_key(|it| it.0.cheapest(|_, _| 1).map(|it| it.len()));
                rows.truncate(MAX_CASES);
            }
        }
        rows.into_iter().filter_map(|(when, row)| Some((when, make(&row)?))).collect()
    }
}

fn joined(cases: Vec<(Cond, Value)>) -> Vec<(Cond, Value)> {
    let mut distinct = Vec::<(Cond, Value)>::new();
    for (when, value) in cases.into_iter().filter(|it| !it.0.is_false() && it.0.size() <= MAX_NODES)
    {
        match distinct.iter_mut().find(|it| it.1.interchangeable(&value)) {
            Some(same) => same.0 |= when,
            None => distinct.push((when, value)),
        }
    }
    distinct.truncate(MAX_CASES);
    distinct
}
