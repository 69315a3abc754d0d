//! Running one template from another, and Helm's other functions that are not pure.

use std::mem::replace;

use memchr::memmem;
use permatrix_value::{Body, Cond, Data, Map, Origin, Piece, Str, Text, Undecided, Value};

use super::output::without_no_value;
use super::statement::unwrap_nil;
use super::{GuardKind, Lookup, Machine, RunResult};
use crate::failure::{CrashCause, FailureKind};
use crate::guarded::{ArgumentDepth, VariantLimit, combinations, undecided};
use crate::library::Library;
use crate::probe::InputUse;
use crate::syntax::{ParsedFile, TemplateDefinition};

/// Helm's own limit on `include` calls of one name inside each other.
const MAX_INCLUDE_DEPTH: usize = 1001;
/// How deep they are followed where no known values lead.
const MAX_SUPPOSED_DEPTH: usize = 3;
/// About what the syntax tree of one action takes up.
const PARSED_ACTION_BYTES: usize = 1024;

impl Machine<'_> {
    pub(super) fn call_template(&mut self, name: &Str, dot: Value) -> RunResult<()> {
        self.as_callee(|machine| machine.invoke(name, dot))
    }

    fn as_callee<T>(&mut self, action: impl FnOnce(&mut Self) -> RunResult<T>) -> RunResult<T> {
        let caller = self.here;
        self.callers.push(caller);
        let outcome =
            self.guarded(GuardKind::Include, self.site(), |machine| machine.nested(action));
        self.callers.pop();
        self.here = caller;
        outcome
    }

    pub(super) fn invoke(&mut self, name: &Str, dot: Value) -> RunResult<()> {
        let changes = self.dependencies.change_count();
        let outcome = self.enter_by_name(name, dot);
        if self.dependencies.change_count() > changes && !self.changes_shared_maps(name) {
            self.dependencies.forget_changes(changes);
        }
        outcome
    }

    fn enter_by_name(&mut self, name: &Str, dot: Value) -> RunResult<()> {
        let library = self.library;
        let local = self.overlays.iter().rev().find_map(|overlay| overlay.get(name)).cloned();
        let definitions =
            local.as_ref().or_else(|| library.get(name)).map_or(&[][..], |found| found);
        if let [(Cond::TRUE, definition)] = definitions {
            return self.enter(definition, dot);
        }
        let undefined = !Cond::any(definitions.iter().map(|(when, _)| *when));
        let cases = definitions
            .iter()
            .map(|(when, definition)| (*when, Some(definition)))
            .chain([(undefined, None)]);
        self.each_case(cases, |machine, definition| match definition {
            Some(definition) => machine.enter(definition, dot.clone()).map(|()| Value::MISSING),
            None => Err(machine
                .crash_for(CrashCause::NoSuchTemplate, format!("no template {name:?} is defined"))),
        })
        .map(drop)
    }

    fn enter(&mut self, definition: &TemplateDefinition, dot: Value) -> RunResult<()> {
        let start = self.variables.len();
        self.admit_variables(start + definition.template.slots)?;
        let outer =
            (replace(&mut self.frame_start, start), replace(&mut self.file, definition.file));
        let blank = self.blank_variable();
        self.variables.resize(start + definition.template.slots, blank);
        self.variables[start].value = dot.clone();
        let outcome = self.execute(&definition.template.nodes, &dot);
        self.variables.truncate(start);
        (self.frame_start, self.file) = outer;
        outcome
    }

    /// Runs `action` on each combination of plain strings that the arguments can be.
    fn each_strings(
        &mut self,
        args: &[Value],
        mut action: impl FnMut(&mut Self, &[Str]) -> RunResult<Value>,
    ) -> RunResult<Value> {
        let strings = |args: &[Value]| {
            args.iter().map(|arg| arg.as_str().cloned()).collect::<Option<Vec<Str>>>()
        };
        if let Some(strings) = strings(args) {
            return action(self, &strings);
        }
        match combinations(args, ArgumentDepth::Top, self.context, VariantLimit::FORCED) {
            Ok(cases) => self.each_case(cases, |machine, args| match strings(&args) {
                Some(strings) => action(machine, &strings),
                None => Err(machine
                    .crash_for(CrashCause::WrongType, "wrong type for value; expected string")),
            }),
            Err(why) => {
                self.give_up(&why);
                Ok(undecided(why))
            }
        }
    }

    fn run_text(&mut self, source: &Str, dot: &Value) -> RunResult<()> {
        let actions = memmem::find_iter(source, b"{{").count();
        self.spend(source.len() / 16, actions * PARSED_ACTION_BYTES)?;
        let parsed = ParsedFile::parse(source, self.env.helm).map_err(|error| {
            let message =
                format!("cannot parse the text given to tpl, line {}: {error}", error.line);
            self.stop(error.kind, message)
        })?;
        let mut overlay = Library::default();
        overlay.add_defines(None, &parsed, Cond::TRUE);
        let overlays = self.overlays.len();
        self.overlays.extend((!parsed.defines.is_empty()).then_some(overlay));
        let outcome = self.nested(|machine| {
            machine.enter(&TemplateDefinition { template: parsed.body, file: None }, dot.clone())
        });
        self.overlays.truncate(overlays);
        outcome
    }

    /// `tpl` on guarded text. Pieces without an action pass through, so its variants are seldom needed.
    fn run_guarded_text(&mut self, source: &Text, dot: &Value) -> RunResult<()> {
        let pieces = match source.forced(self.context) {
            Ok(pieces) => pieces,
            Err(why) => return self.print(&undecided(why)),
        };
        if !pieces
            .iter()
            .filter_map(Piece::literal)
            .any(|text| has_action(text) || text.ends_with(b"{"))
        {
            return self.print(&source.clone().into());
        }
        let stands_alone = |text: &Str| !text.ends_with(b"{") && is_self_contained(text, self);
        if pieces.iter().filter_map(Piece::literal).all(stands_alone) {
            for piece in pieces {
                match piece.literal().filter(|text| has_action(text)) {
                    Some(text) => self
                        .under(piece.when, |machine| machine.run_piece(text, &piece, dot))
                        .map(drop)?,
                    None => self.print(&Text::from(vec![piece]).into())?,
                }
            }
            return Ok(());
        }
        match source.variants(self.context, VariantLimit::EAGER.variants) {
            Ok(variants) => self
                .each_case(variants, |machine, text| {
                    machine.run_text(&text, dot).map(|()| Value::MISSING)
                })
                .map(drop),
            Err(why) => self.print(&undecided(why)),
        }
    }

    fn run_source(&mut self, source: &Value, dot: &Value) -> RunResult<Vec<Piece>> {
        let mut pieces = match &source.data {
            Data::Str(text) => self.capture(|machine| machine.run_text(text, dot))?,
            _ => {
                let text = Text::from(self.pieces(source)?);
                self.capture(|machine| machine.run_guarded_text(&text, dot))?
            }
        };
        if !self.positions {
            let whole = Text::from(pieces.clone()).uniform(Cond::TRUE).unwrap_or_default();
            pieces.truncate(1);
            pieces.iter_mut().for_each(|piece| piece.body = Body::Printed(whole.clone()));
        }
        self.trace_to(&mut pieces, source.origin);
        Ok(without_no_value(pieces))
    }

    /// Traces what a template printed to the input that held the template.
    fn trace_to(&self, pieces: &mut [Piece], source: Origin) {
        if self.has_inputs(source) {
            let untraced = pieces.iter_mut().filter(|piece| !self.has_inputs(piece.origin));
            untraced.for_each(|piece| piece.origin = source.mixed());
        }
    }

    fn run_piece(&mut self, text: &Str, piece: &Piece, dot: &Value) -> RunResult<()> {
        let start = self.output.len();
        self.run_text(text, dot)?;
        let mut written = self.output.split_off(start);
        self.trace_to(&mut written, piece.origin);
        self.output.append(&mut written);
        Ok(())
    }
}

fn has_action(text: &[u8]) -> bool {
    memmem::find(text, b"{{").is_some()
}

/// Whether the text means the same alone as among other text.
fn is_self_contained(text: &Str, machine: &Machine<'_>) -> bool {
    let trimmed = text.trim_ascii();
    let reaches_out = trimmed.starts_with(b"{{-")
        || trimmed.ends_with(b"-}}")
        || memmem::find(text, b"define").is_some();
    !has_action(text) || !reaches_out && ParsedFile::parse(text, machine.env.helm).is_ok()
}

pub(super) fn include(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    let dot = unwrap_nil(args[1].clone());
    let include = |machine: &mut Machine<'_>, names: &[Str]| {
        let name = &names[0];
        if machine.probe.is_some() && !machine.record.included.contains(name) {
            machine.record.included.insert(name.clone());
        }
        let depth = machine.include_depths.entry(name.clone()).or_default();
        if *depth >= MAX_INCLUDE_DEPTH {
            return Err(machine.crash(format!(
                "{name:?} includes itself beyond the limit of {MAX_INCLUDE_DEPTH} levels"
            )));
        }
        let depth = *depth;
        if depth >= MAX_SUPPOSED_DEPTH && machine.is_supposed() {
            let why = Undecided::new(format!("{name:?} may include itself ever deeper"));
            machine.give_up(&why);
            return Ok(undecided(why));
        }
        machine.include_depths.insert(name.clone(), depth + 1);
        let text = machine.include_by_policy(name, |machine| {
            machine.written(|machine| {
                machine.capture(|machine| machine.call_template(name, dot.clone()))
            })
        });
        machine.include_depths.entry(name.clone()).and_modify(|depth| *depth -= 1);
        text
    };
    if let Some(name) = args[0].as_str().filter(|_| !args[0].origin.is_some()) {
        return include(machine, std::slice::from_ref(name));
    }
    machine.each(&args[0], &mut |machine, name| {
        let library = machine.library;
        let names = machine.possible_names(name, || library.all_names());
        machine.each_case(names, |machine, name| machine.each_strings(&[name], include))
    })
}

pub(super) fn tpl(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    let dot = unwrap_nil(args[1].clone());
    machine.each_case(args[0].alternatives(machine.context), |machine, source| {
        if source
            .as_str()
            .is_some_and(|text| !has_action(text) && memmem::find(text, b"<no value>").is_none())
        {
            return Ok(source.clone());
        }
        let outer = replace(&mut machine.is_captured, true);
        let text = machine.written(|machine| machine.run_source(source, &dot));
        machine.is_captured = outer;
        let text = text?;
        // Another value would give another text, whatever this one's actions printed.
        let is_replaceable = source.as_str().is_some() && machine.varies(source.origin);
        Ok(text.map_alternatives(|case| {
            let origin = machine.either(case.origin, source.origin).mixed();
            is_replaceable.then(|| case.clone().with_origin(origin))
        }))
    })
}

pub(super) fn required(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    machine.each_case(args[1].alternatives(machine.context), |machine, value| {
        let absent = match &value.data {
            // The position 0 is there, though it is false.
            Data::Str(key) if machine.probe.is_some_and(|probe| probe.is_key(value.origin)) => {
                let test = machine.derive("eq", &[value.clone(), "".into()]);
                machine.decide(test, Cond::TRUE, key.is_empty().into())
            }
            Data::Str(_) | Data::Text(_) | Data::Lazy(_) => !machine.decided_truth(value),
            _ => value.is_nil().into(),
        };
        let guess = if absent.is_false() {
            Cond::FALSE
        } else {
            machine.refuse_type("required", value);
            machine.notice(value.origin, || InputUse::Required)
        };
        machine.under(absent - guess, |machine| fail(machine, &args[..1]))?;
        Ok(value.clone())
    })
}

pub(super) fn fail(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    // The message of the first configuration stands for all.
    let sample = machine.context.cheapest(|_, _| 1).unwrap_or_default();
    let mut pieces = machine.pieces(&args[0])?;
    // A part with many variants takes long to work out, which only a failure of the defaults is worth.
    if sample.is_empty() {
        pieces = Text::from(pieces).forced(machine.context).unwrap_or_default();
    }
    let present = pieces.iter().filter(|piece| piece.when.holds(&sample));
    let message: String = present.map(|it| it.literal().map_or("…".into(), Str::text)).collect();
    let stop = machine.stop(FailureKind::Refusal, message);
    let failure = machine.probe.and(machine.record.failures.last()).cloned();
    machine.record.refusals.extend(failure.map(|failure| (failure, pieces.into())));
    Err(stop)
}

pub(super) fn lookup(machine: &mut Machine<'_>, args: &[Value]) -> RunResult<Value> {
    if machine.include_policy.as_ref().is_none_or(|it| it.notes_lookups) {
        note_lookup(machine, args);
    }
    match machine.probe.filter(|_| machine.is_watched()) {
        Some(probe) => machine.each_strings(args, |_, query| Ok(probe.lookup(query))),
        None => Ok(Map::default().into()),
    }
}

fn note_lookup(machine: &mut Machine<'_>, args: &[Value]) {
    let (context, site) = (machine.context, machine.site());
    let cases = combinations(args, ArgumentDepth::Top, context, VariantLimit::FORCED);
    for (when, args) in cases.unwrap_or_else(|_| vec![(context, Vec::new())]) {
        let texts = args.iter().map(|arg| arg.as_str().cloned()).collect::<Option<Vec<Str>>>();
        let query = texts.and_then(|it| it.try_into().ok());
        let origin = args.last().map_or(Origin::NONE, |name| name.origin);
        machine.record.lookups.push(Lookup { when: context & when, site, query, origin });
    }
}
