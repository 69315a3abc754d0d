//! Spares the includes whose text no question needs, and gives up on those that cost too much.

use crate::changes::SharedChanges;
use crate::sieve::{Leads, Sieve};
use std::mem::replace;
use std::rc::Rc;

use permatrix_value::{Data, Deferred, Lazy, Str, Undecided, Value};
use rustc_hash::FxHashSet;

use super::{Machine, RunResult, Stop};
use crate::failure::Frame;
use crate::guarded::undecided;
use crate::syntax::ast::{Command, Node, Operand, Pipeline};

/// How many pieces of output are searched for the last top-level key.
const MAX_LOOK_BACK: usize = 400;

/// The most steps of an `include` that is followed although it lands beneath a foreign key.
const SHORT_STEPS: usize = 600;

/// The [`effort`](permatrix_cond::effort) that an `include` may take. Beyond it, its result is undecided.
#[derive(Clone, Copy, Debug)]
pub struct IncludeEffort {
    pub watched: usize,
    pub unwatched: usize,
    /// Under a sieve, for one that is hashed, and only run for what it may change.
    pub hashed: usize,
}

/// The calls that took too long, each with all its callers. Later runs have more to vary, so they do not try again.
#[derive(Clone, Debug, Default)]
pub struct CostlyCalls(FxHashSet<(Vec<Frame>, bool)>);

/// What a run needs to save work.
pub struct IncludePolicy<'a> {
    pub include_effort: IncludeEffort,
    pub costly: &'a mut CostlyCalls,
    /// What messages call the objects of interest.
    pub objects: &'a str,
    /// The top-level keys beneath which those have nothing.
    pub foreign_keys: &'a [&'a str],
    /// A value under one of these keys of a map that is serialized counts as tested.
    pub switch_keys: &'a [&'a str],
    /// A YAML alias can bring text from beneath such a key to anywhere in the document.
    pub has_aliases: bool,
    /// The statements of watched files that need no watching.
    pub sieve: Option<&'a Sieve>,
    /// Such a statement is not even run if the text keeps its shape without it. Its failures then go unseen.
    pub skips_idle: bool,
    /// The statements whose tests suggest choices, also in a file that is not watched.
    pub leads: &'a Leads,
    /// Whether to fill [`RunRecord::lookups`](super::RunRecord::lookups).
    pub notes_lookups: bool,
    /// Whether text that comes from chance alone keeps its origin in the output.
    pub traces_chance: bool,
    /// How a template may change its argument, or anything that it reaches from there.
    pub changes: &'a mut dyn FnMut(&Str) -> SharedChanges,
}

/// What the running statement does with the text of its one `include`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum IncludePurpose {
    #[default]
    Any,
    Printed,
    /// It is printed in lines of its own, beneath a foreign key.
    Aside,
    /// Only its whole hash is printed.
    Hashed,
}

/// The hash of a text that was not worked out.
#[derive(Debug)]
struct SkippedHash;

impl Deferred for SkippedHash {
    fn force(&self) -> Result<Value, Undecided> {
        Err(Undecided::new("the text behind this hash was not worked out"))
    }

    fn is_one_line(&self) -> bool {
        true
    }

    fn is_hash(&self) -> bool {
        true
    }

    fn is_never_blank(&self) -> bool {
        true
    }
}

/// Text that is only taken apart if a reader has to look into it.
#[derive(Debug)]
struct Sealed(Value);

impl Deferred for Sealed {
    fn force(&self) -> Result<Value, Undecided> {
        Ok(self.0.clone())
    }

    fn ingredients(&self) -> &[Value] {
        std::slice::from_ref(&self.0)
    }
}

fn sealed(text: Value) -> Value {
    if matches!(text.data, Data::Text(_)) {
        Value::from(Rc::new(Sealed(text)) as Lazy)
    } else {
        text
    }
}

fn is_indented(command: &Command) -> bool {
    matches!(&command.arguments[..], [Operand::Number(width)] if width.integer > Some(0))
}

impl Machine<'_> {
    /// The value of an action, which may be printed.
    #[inline]
    pub(super) fn action(&mut self, pipeline: &Pipeline, dot: &Value) -> RunResult<Value> {
        match self.include_policy {
            Some(_) => self.evaluate_for(self.purpose_of(pipeline), pipeline, dot),
            None => self.pipeline(pipeline, dot),
        }
    }

    /// The value that a block or a `template` starts with.
    #[inline]
    pub(super) fn header(&mut self, pipeline: &Pipeline, dot: &Value) -> RunResult<Value> {
        if self.include_policy.is_none() {
            return self.pipeline(pipeline, dot);
        }
        let sieve = self.sieve.take();
        let value = self.evaluate_for(IncludePurpose::Any, pipeline, dot);
        self.sieve = sieve;
        value
    }

    /// Runs a statement, and leaves it unwatched if nothing that is read depends on it.
    pub(super) fn sifted(
        &mut self,
        sieve: &Sieve,
        statement: &Node,
        run: impl FnOnce(&mut Self) -> RunResult<()>,
    ) -> RunResult<()> {
        if sieve.may_skip(statement) && self.include_policy.as_ref().is_some_and(|it| it.skips_idle)
        {
            return Ok(());
        }
        let outer = (self.sieve, self.watched, self.in_unwatched_include);
        let is_idle = self.watched && sieve.is_idle(statement);
        if is_idle {
            (self.watched, self.in_unwatched_include) = (false, true);
        }
        if matches!(statement, Node::Action(_)) && !sieve.follows(statement) {
            self.sieve = None;
        }
        let outcome = run(self);
        (self.sieve, self.watched, self.in_unwatched_include) = outer;
        if is_idle {
            self.dependencies.forget_statement();
        }
        outcome
    }

    fn evaluate_for(
        &mut self,
        purpose: IncludePurpose,
        pipeline: &Pipeline,
        dot: &Value,
    ) -> RunResult<Value> {
        let is_change = self.statements.makes_change(pipeline);
        if is_change && self.has_left_out {
            self.give_up(&Undecided::new(
                "this change may rest on a helper that has too many variants",
            ));
        }
        let outer =
            (replace(&mut self.purpose, purpose), replace(&mut self.is_changing, is_change));
        let value = self.pipeline(pipeline, dot);
        let is_skipped = replace(&mut self.has_skipped_hash, false);
        (self.purpose, self.is_changing) = outer;
        if is_skipped { Ok(Value::from(Rc::new(SkippedHash) as Lazy)) } else { value }
    }

    fn purpose_of(&self, pipeline: &Pipeline) -> IncludePurpose {
        let Some((first, rest)) = pipeline.commands.split_first() else {
            return IncludePurpose::Any;
        };
        let is_printed = first.function_name() == "include"
            && rest.iter().all(|it| ["indent", "nindent"].contains(&it.function_name()));
        let notes_lookups = self.include_policy.as_ref().is_some_and(|it| it.notes_lookups);
        match () {
            _ if pipeline.is_hashed() && !notes_lookups => IncludePurpose::Hashed,
            _ if !is_printed || pipeline.effects() != 1 => IncludePurpose::Any,
            _ if self.watched
                && rest.last().is_some_and(is_indented)
                && self.is_beneath_foreign_key() =>
            {
                IncludePurpose::Aside
            }
            _ => IncludePurpose::Printed,
        }
    }

    /// Whether the last line that began in column 0 is a foreign key in all configurations.
    fn is_beneath_foreign_key(&self) -> bool {
        let Some(policy) = self.include_policy.as_ref().filter(|it| !it.has_aliases) else {
            return false;
        };
        let mut later_start = None;
        for piece in self.output.iter().rev().take(MAX_LOOK_BACK) {
            let Some(text) = piece.literal() else { continue };
            let is_text = |byte: &u8| !byte.is_ascii_whitespace() && *byte != b'#';
            if text.ends_with(b"\n") && later_start.as_ref().is_some_and(is_text) {
                return false;
            }
            let mut lines = memchr::memrchr_iter(b'\n', text).map(|at| &text[at + 1..]);
            if let Some(line) = lines.find(|line| line.first().is_some_and(is_text)) {
                let starts = |key: &&str| {
                    line.strip_prefix(key.as_bytes()).is_some_and(|rest| rest.starts_with(b":"))
                };
                return policy.foreign_keys.iter().any(starts) && self.local.implies(piece.when);
            }
            later_start = text.first().copied().or(later_start);
        }
        false
    }

    /// Runs the `include` of a template, as far as its purpose and its effort allow.
    pub(super) fn include_by_policy(
        &mut self,
        name: &Str,
        run: impl Fn(&mut Self) -> RunResult<Value>,
    ) -> RunResult<Value> {
        let Some(include_policy) = &mut self.include_policy else { return run(self) };
        let is_free = !self.watched && !self.in_unwatched_include && !self.is_changing;
        let purpose = match self.purpose {
            IncludePurpose::Hashed if is_free && self.statements.is_empty() => {
                IncludePurpose::Hashed
            }
            IncludePurpose::Hashed | IncludePurpose::Aside
                if !(include_policy.changes)(name).is_empty() =>
            {
                IncludePurpose::Any
            }
            other => other,
        };
        if purpose == IncludePurpose::Hashed {
            self.has_skipped_hash = true;
            return Err(Stop::Abandoned);
        }
        // The text around it was thought to change nothing.
        let is_watched =
            self.watched || self.in_unwatched_include && self.purpose == IncludePurpose::Hashed;
        let is_hashed = self.purpose == IncludePurpose::Hashed && include_policy.sieve.is_some();
        let outer = (
            self.is_captured,
            replace(&mut self.purpose, IncludePurpose::Any),
            replace(&mut self.watched, is_watched),
        );
        self.is_captured |= purpose == IncludePurpose::Any;
        let text = match purpose {
            IncludePurpose::Aside if self.is_captured => self.if_short(name, &run),
            IncludePurpose::Aside => self.unwatched(name, &run).map(sealed),
            _ => self.within_effort(name, is_hashed, run),
        };
        (self.is_captured, self.purpose, self.watched) = outer;
        text
    }

    fn unwatched(
        &mut self,
        name: &Str,
        run: impl FnOnce(&mut Self) -> RunResult<Value>,
    ) -> RunResult<Value> {
        let outer = (
            replace(&mut self.watched, false),
            replace(&mut self.in_unwatched_include, true),
            self.deadline.take(),
        );
        let text = self.within_effort(name, false, run);
        (self.watched, self.in_unwatched_include, self.deadline) = outer;
        self.dependencies.forget_statement();
        text
    }

    /// A text that becomes a value may be parsed, so its tests count. A long one, such as a pod's, is left undecided.
    fn if_short(
        &mut self,
        name: &Str,
        run: impl Fn(&mut Self) -> RunResult<Value>,
    ) -> RunResult<Value> {
        let call = (self.frames(), true);
        if self.include_policy.as_ref().is_some_and(|it| !it.costly.0.contains(&call)) {
            let (start, failures) = (self.steps(), self.record.failures.len());
            let trial = self.unwatched(name, &run);
            if matches!(trial, Err(Stop::Limit | Stop::Abandoned)) {
                return trial;
            }
            self.record.failures.truncate(failures);
            if self.steps() - start <= SHORT_STEPS {
                return self.within_effort(name, false, run);
            }
            self.include_policy.iter_mut().for_each(|it| _ = it.costly.0.insert(call.clone()));
        }
        let objects = self.include_policy.as_ref().map_or("", |it| it.objects);
        Ok(undecided(Undecided::new(format!(
            "{name:?} seemed to print no {objects}, and was not followed"
        ))))
    }

    fn frames(&self) -> Vec<Frame> {
        [&self.callers[..], &[self.here]].concat()
    }

    fn within_effort(
        &mut self,
        name: &Str,
        is_hashed: bool,
        run: impl FnOnce(&mut Self) -> RunResult<Value>,
    ) -> RunResult<Value> {
        // In a watched file, what is printed may be whole objects, so only the helpers within them are given up.
        let is_watched = self.watched && !self.only_suggests;
        let is_exempt = self.is_changing || is_watched && !self.is_captured;
        let Some(include_policy) =
            self.include_policy.as_ref().filter(|_| self.deadline.is_none() && !is_exempt)
        else {
            return run(self);
        };
        let call = (self.frames(), is_watched);
        if !include_policy.costly.0.contains(&call) {
            let limit = match (is_hashed, is_watched) {
                (true, _) => include_policy.include_effort.hashed,
                (false, true) => include_policy.include_effort.watched,
                (false, false) => include_policy.include_effort.unwatched,
            };
            self.deadline = Some(permatrix_cond::effort() + limit);
            let text = run(self);
            self.deadline = None;
            if text.as_ref().err() != Some(&Stop::Abandoned) || self.is_late() {
                return text;
            }
        }
        self.include_policy.iter_mut().for_each(|it| _ = it.costly.0.insert(call.clone()));
        let why = Undecided::new(format!("{name:?} has too many variants"));
        if is_watched {
            self.give_up(&why);
        }
        self.has_left_out = true;
        Ok(undecided(why))
    }
}
