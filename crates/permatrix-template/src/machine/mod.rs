//! The interpreter.

mod arguments;
mod blocked;
mod call;
mod decide;
mod dependencies;
mod expression;
mod fields;
mod functions;
mod idioms;
mod include_policy;
mod limits;
mod loop_state;
mod loops;
mod output;
mod reporting;
mod search;
mod statement;
mod templates;
mod untaken;

use crate::sieve::Sieve;
use permatrix_cond::Dimension;
use permatrix_functions::Env;
use permatrix_value::{
    Cond, Data, FileId, Helm, Origin, Piece, Site, Str, Text, Trail, Undecided, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::failure::{CrashCause, Doubt, Failure, FailureKind, Frame, Stumble};
use crate::library::Library;
use crate::probe::Probe;
use crate::statement_set::StatementSet;
use crate::syntax::ast::Position;
use blocked::BlockedStatements;
use dependencies::{Dependencies, UseGroup};
use functions::computed_keys::ComputedKeys;
use limits::RenderCost;
use loop_state::{InputLoops, LoopAssignments, LoopEntries};

pub use fields::ROOT_FIELDS;
pub use include_policy::{CostlyCalls, IncludeEffort, IncludePolicy};
pub use limits::{MAX_STEPS, MAX_WORK};

/// How deep blocks, parentheses and includes may nest, counted together.
pub const MAX_NESTING: usize = 6_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    pub helm: Helm,
    /// Replace keys, certificates, the clock and chance by cheap constants.
    pub stand_ins: bool,
    /// Keep the line and the guards of every piece of output, through includes too.
    pub positions: bool,
}

/// Which uses of inputs in a file the probe hears of, apart from those that it asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attention {
    /// The file is watched.
    All,
    /// The file is watched, but holds no object of interest. So its tests suggest choices, and are not accounted for.
    Suggestions,
    /// Those on which these statements depend.
    Only(StatementSet),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GuardKind {
    /// The body of an `if` or a `with`.
    Then,
    Else,
    Loop,
    Include,
}

/// One step of a [`Trail`]. Its site's own trail leads to the step before.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub kind: GuardKind,
    pub site: Site,
    /// The configurations that get here.
    pub when: Cond,
}

/// What a run leaves behind apart from its output.
#[derive(Debug, Default)]
pub struct RunRecord {
    pub failures: Vec<Failure>,
    /// What refusals say in all their configurations, if there is a probe. It may quote passed values.
    pub refusals: Vec<(Failure, Text)>,
    pub doubts: Vec<Doubt>,
    pub stumbles: Vec<Stumble>,
    /// The names that were given to `include`, if there is a probe.
    pub included: FxHashSet<Str>,
    pub lookups: Vec<Lookup>,
    guards: Vec<Guard>,
}

/// One call of `lookup`, with one set of arguments.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub when: Cond,
    pub site: Site,
    /// The API version, kind, namespace and name. `None` if they could not be worked out.
    pub query: Option<[Str; 4]>,
    /// Where the name comes from.
    pub origin: Origin,
}

impl RunRecord {
    /// Every branch that was taken, and every `include`.
    pub fn all_guards(&self) -> &[Guard] {
        &self.guards
    }

    /// The guards and includes around a piece of output, innermost first.
    pub fn guards(&self, trail: Trail) -> impl Iterator<Item = &Guard> {
        let guard = |trail: Trail| self.guards.get((trail.0 as usize).checked_sub(1)?);
        std::iter::successors(guard(trail), move |inner| guard(inner.site.trail))
    }
}

/// Why execution left the current branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Every configuration of the branch has failed. The others go on.
    Failed,
    /// An `include` or a file is not worth following further.
    Abandoned,
    Limit,
}

pub struct Abandoned;

pub(crate) type RunResult<T> = Result<T, Stop>;

#[derive(Clone)]
struct VariableState {
    value: Value,
    declared: Cond,
    uses: UseGroup,
    /// How many loops over inputs were running when it was declared.
    depth: usize,
    loop_assignments: Option<LoopAssignments>,
    /// The serial number of a loop that both reads and sets it.
    unsettled_in: Option<usize>,
    /// It was declared from the release's name.
    names_release: bool,
    /// It was declared as `.Release`.
    holds_release: bool,
}

pub struct Machine<'a> {
    library: &'a Library,
    /// Definitions made inside running `tpl` calls, innermost last.
    overlays: Vec<Library>,
    pub(crate) env: Env,
    pub(crate) positions: bool,
    pub(crate) probe: Option<&'a dyn Probe>,

    /// The configurations that reach the current statement.
    pub(crate) context: Cond,
    /// The part of `context` added since the output being collected began.
    local: Cond,
    /// The configurations that left the innermost loop's turn, and those that left the loop.
    skipping: Cond,
    broken: Cond,

    output: Vec<Piece>,
    variables: Vec<VariableState>,
    frame_start: usize,
    file: Option<FileId>,
    here: Frame,
    callers: Vec<Frame>,
    trail: Trail,
    include_depths: FxHashMap<Str, usize>,

    watched: bool,
    statements: StatementSet,
    include_policy: Option<IncludePolicy<'a>>,
    /// The policy's sieve, while it holds for the running template.
    sieve: Option<&'a Sieve>,
    /// The running statement is among the policy's leads.
    is_leading: bool,
    purpose: include_policy::IncludePurpose,
    /// The text that is being written becomes a value, rather than a part of the file.
    is_captured: bool,
    /// A watched file is running an `include` that lands outside the objects of interest.
    in_unwatched_include: bool,
    /// The running statement makes one of the changes among `statements`.
    is_changing: bool,
    has_skipped_hash: bool,
    /// An `include` of this file was abandoned.
    has_left_out: bool,
    /// The effort at which the whole file is abandoned.
    file_deadline: Option<usize>,
    /// The effort at which the outermost running `include` is.
    deadline: Option<usize>,
    /// The file gets [`Attention::Suggestions`].
    only_suggests: bool,
    skips_accounting: bool,
    /// The current test [sorts](idioms::sorts_by_list) the items of a loop.
    is_sorting: bool,
    /// The unknowns that are false for the values of this run.
    assumptions: Vec<Dimension>,
    blocked: BlockedStatements,
    loops: InputLoops,
    loop_entries: LoopEntries,
    /// The item of the innermost loop.
    turn: Value,
    /// Whether a loop over an input has written to the text that is being collected.
    has_repeated: bool,
    pub(crate) computed_keys: ComputedKeys,
    /// The origins of the computed maps that were changed.
    changed_maps: FxHashSet<Origin>,
    dependencies: Dependencies,
    /// Counts the exits from loops, on whose guards later statements depend.
    exits: usize,

    cost: RenderCost,
    nesting: usize,
    record: RunRecord,
}

impl<'a> Machine<'a> {
    /// With a probe, values may vary and their uses are reported to it.
    pub fn new(
        library: &'a Library,
        options: RunOptions,
        probe: Option<&'a dyn Probe>,
    ) -> Machine<'a> {
        Machine {
            library,
            overlays: Vec::new(),
            env: Env { helm: options.helm, stand_ins: options.stand_ins },
            positions: options.positions || probe.is_some(),
            probe,
            context: Cond::TRUE,
            local: Cond::TRUE,
            skipping: Cond::FALSE,
            broken: Cond::FALSE,
            output: Vec::new(),
            variables: Vec::new(),
            frame_start: 0,
            file: None,
            here: Frame { file: FileId::default(), line: 0, offset: 0 },
            callers: Vec::new(),
            trail: Trail::default(),
            include_depths: FxHashMap::default(),
            watched: true,
            statements: StatementSet::default(),
            include_policy: None,
            sieve: None,
            is_leading: false,
            purpose: Default::default(),
            is_captured: false,
            in_unwatched_include: false,
            is_changing: false,
            has_skipped_hash: false,
            has_left_out: false,
            file_deadline: None,
            deadline: None,
            only_suggests: false,
            skips_accounting: false,
            is_sorting: false,
            assumptions: Vec::new(),
            blocked: BlockedStatements::default(),
            loops: InputLoops::default(),
            loop_entries: LoopEntries::default(),
            turn: Value::MISSING,
            has_repeated: false,
            computed_keys: ComputedKeys::default(),
            changed_maps: FxHashSet::default(),
            dependencies: Dependencies::default(),
            exits: 0,
            cost: RenderCost::default(),
            nesting: 0,
            record: RunRecord::default(),
        }
    }

    pub fn with_include_policy(self, include_policy: IncludePolicy<'a>) -> Machine<'a> {
        Machine { include_policy: Some(include_policy), ..self }
    }

    /// Runs one file in the configurations `when`. `None` if all of them fail; see [`Machine::failures`].
    pub fn run(
        &mut self,
        name: &Str,
        root: Value,
        when: Cond,
        attention: &Attention,
    ) -> Option<Text> {
        (self.context, self.local, self.watched) =
            (when, when, !matches!(attention, Attention::Only(_)));
        self.only_suggests = *attention == Attention::Suggestions;
        self.skips_accounting = self.only_suggests;
        self.statements = if let Attention::Only(statements) = attention {
            statements.clone()
        } else {
            StatementSet::default()
        };
        self.dependencies.begin_file();
        self.has_left_out = false;
        self.sieve = self
            .include_policy
            .as_ref()
            .and_then(|it| it.sieve)
            .filter(|_| *attention == Attention::All);
        let outcome = self.invoke(name, root);
        self.leave_changes(name);
        let pieces = std::mem::take(&mut self.output);
        outcome.and_then(|()| self.spend_output(&pieces)).ok().map(|()| self.finish_file(pieces))
    }

    /// Gives `action` up once it has taken this [`effort`](permatrix_cond::effort).
    pub fn run_within<T>(
        &mut self,
        effort: usize,
        action: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Abandoned> {
        self.file_deadline = Some(permatrix_cond::effort() + effort);
        let result = action(self);
        let is_late = self.is_late();
        self.file_deadline = None;
        if is_late { Err(Abandoned) } else { Ok(result) }
    }

    fn is_late(&self) -> bool {
        self.file_deadline.is_some_and(|deadline| permatrix_cond::effort() > deadline)
    }

    pub fn failures(&self) -> &[Failure] {
        &self.record.failures
    }

    fn move_to(&mut self, at: Position) {
        if let Some(file) = self.file {
            self.here = Frame { file, line: at.line, offset: at.offset };
        }
    }

    pub(crate) fn site(&self) -> Site {
        Site { file: self.here.file, line: self.here.line, trail: self.trail }
    }

    pub(crate) fn stop(&mut self, kind: FailureKind, message: impl Into<String>) -> Stop {
        self.stop_for(kind, None, message)
    }

    fn stop_for(
        &mut self,
        kind: FailureKind,
        cause: Option<CrashCause>,
        message: impl Into<String>,
    ) -> Stop {
        let frames = std::iter::once(self.here).chain(self.callers.iter().rev().copied()).collect();
        let mut failure =
            Failure { cause, ..Failure::new(self.context, kind, message.into(), frames) };
        failure.may_have_escape =
            !self.report_escapes(&failure) | std::mem::take(&mut self.blocked.has_escape);
        self.record.failures.push(failure);
        if kind == FailureKind::Limit { Stop::Limit } else { Stop::Failed }
    }

    pub(crate) fn crash(&mut self, message: impl Into<String>) -> Stop {
        self.stop(FailureKind::Crash, message)
    }

    pub(crate) fn crash_for(&mut self, cause: CrashCause, message: impl Into<String>) -> Stop {
        self.stop_for(FailureKind::Crash, Some(cause), message)
    }

    pub(crate) fn limit(&mut self, message: impl Into<String>) -> Stop {
        self.stop(FailureKind::Limit, message)
    }

    /// An unknown in place of a test that cannot be decided.
    pub(crate) fn guess(&mut self, why: &Undecided) -> Cond {
        let outcome = Cond::unknown(&why.0);
        let doubt = Doubt { outcome: Some(outcome), ..self.doubt(why) };
        self.record.doubts.push(doubt);
        outcome
    }

    /// Its site always leads to the callers, of which an unwatched file otherwise keeps no trail.
    fn doubt(&mut self, why: &Undecided) -> Doubt {
        let mut site = self.site();
        if !self.watched {
            site.trail = Trail::default();
            for &Frame { file, line, .. } in &self.callers {
                let caller = Site { file, line, trail: site.trail };
                self.record.guards.push(Guard {
                    kind: GuardKind::Include,
                    site: caller,
                    when: self.context,
                });
                site.trail = Trail(self.record.guards.len() as u32);
            }
        }
        Doubt { cause: why.cause(), ..Doubt::unseen(self.context, site, &*why.0) }
    }

    /// Tells what the doubt that was just noted is about.
    pub(crate) fn blame(&mut self, origin: Origin) {
        self.record.doubts.last_mut().into_iter().for_each(|doubt| doubt.origin = origin);
    }

    /// Whether the statements of this file can bear on an answer.
    pub(crate) fn is_accounting(&self) -> bool {
        self.watched && !self.only_suggests || !self.statements.is_empty()
    }

    /// Notes that something was not run, so that its exits are missing.
    pub(crate) fn give_up(&mut self, why: &Undecided) {
        if self.is_accounting() {
            let doubt = self.doubt(why);
            self.record.doubts.push(doubt);
        }
    }

    #[inline]
    pub(crate) fn nested<T>(
        &mut self,
        action: impl FnOnce(&mut Self) -> RunResult<T>,
    ) -> RunResult<T> {
        if self.nesting >= MAX_NESTING {
            return Err(
                self.limit(format!("the templates pass the limit of {MAX_NESTING} nested levels"))
            );
        }
        self.nesting += 1;
        let outcome = action(self);
        self.nesting -= 1;
        outcome
    }

    /// Runs `action` in the part of the context where `when` holds. `None` if that part is empty or fails.
    #[inline]
    pub(crate) fn under<T>(
        &mut self,
        when: Cond,
        action: impl FnOnce(&mut Self) -> RunResult<T>,
    ) -> RunResult<Option<T>> {
        let (context, local) = (self.context, self.local);
        let narrowed = context & when;
        if narrowed.is_false() {
            return Ok(None);
        }
        if narrowed != context {
            (self.context, self.local) = (narrowed, local & when);
        }
        let outcome = action(self);
        (self.context, self.local) = (context - self.skipping, local - self.skipping);
        match outcome {
            Ok(result) => Ok(Some(result)),
            Err(Stop::Failed) if narrowed != context => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    /// Computes a value in each of several disjoint cases, and joins the results.
    pub(crate) fn each_case<T>(
        &mut self,
        cases: impl IntoIterator<Item = (Cond, T)>,
        mut compute: impl FnMut(&mut Self, T) -> RunResult<Value>,
    ) -> RunResult<Value> {
        let mut results = Vec::new();
        for (when, case) in cases {
            results.extend(
                self.under(when, |machine| compute(machine, case))?.map(|result| (when, result)),
            );
        }
        match results.len() {
            0 | 1 => results.pop().map(|(_, result)| result).ok_or(Stop::Failed),
            _ => Ok(Value::choice(results)),
        }
    }

    /// Computes a value from each alternative of another. `compute` sees a lazy value only if it is undecided.
    pub(crate) fn each(
        &mut self,
        value: &Value,
        compute: &mut dyn FnMut(&mut Self, &Value) -> RunResult<Value>,
    ) -> RunResult<Value> {
        match &value.data {
            Data::Choice(choice) => {
                let cases = choice.alternatives().iter().map(|(when, case)| (*when, case));
                self.each_case(cases, |machine, case| machine.each(case, compute))
            }
            Data::Lazy(lazy) => match lazy.force() {
                Ok(forced) => {
                    let traced = |it: &Value| {
                        (!it.origin.is_some()).then(|| it.clone().with_origin(value.origin))
                    };
                    self.each(&forced.map_alternatives(traced), compute)
                }
                Err(_) => compute(self, value),
            },
            _ => compute(self, value),
        }
    }

    /// Runs `action` as one more step of the trail.
    fn guarded<T>(
        &mut self,
        kind: GuardKind,
        site: Site,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.trail;
        if self.positions && self.watched {
            self.record.guards.push(Guard { kind, site, when: self.context });
            self.trail = Trail(self.record.guards.len() as u32);
        }
        let result = action(self);
        self.trail = outer;
        result
    }
}
