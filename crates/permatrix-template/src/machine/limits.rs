//! What a render may cost, and how that is counted.

use permatrix_value::{Data, MAX_ITEMS, MAX_STRING, Piece, Value};

use super::{Machine, RunResult, Stop};

/// The most statements, calls and loop turns in one render.
pub const MAX_STEPS: usize = 10_000_000;
/// The most bytes that the functions and actions of one render may produce together.
pub const MAX_WORK: usize = 256 << 20;
/// The most lines in all files of one render.
const MAX_LINES: usize = 1_000_000;
/// The most pieces in one text. Joining texts holds several copies of them at once.
const MAX_PIECES: usize = 500_000;

/// About what a list or a map takes up without its contents, and what each value in it adds.
const CONTAINER_BYTES: usize = 128;
pub(crate) const ENTRY_BYTES: usize = 2 * size_of::<Value>();
/// Reading this much text takes about as long as a step.
const BYTES_IN_A_STEP: usize = 128;

#[derive(Default)]
pub(super) struct RenderCost {
    pub steps: usize,
    work: usize,
    output_bytes: usize,
    output_lines: usize,
}

/// The memory that a new value takes up, if it shares its items with older ones.
pub(super) fn shallow_size(value: &Value) -> usize {
    match &value.data {
        Data::Str(text) | Data::Bytes(text) => text.len(),
        Data::List(list) if list.is_shared() => 0,
        Data::Map(map) if map.is_shared() => 0,
        Data::List(list) => CONTAINER_BYTES + list.len() * size_of::<Value>(),
        // The smallest node of a tree has room for eleven entries.
        Data::Map(map) if !map.is_empty() => CONTAINER_BYTES + map.len().max(8) * ENTRY_BYTES,
        Data::Map(_) | Data::Record(_) | Data::Lazy(_) => CONTAINER_BYTES,
        _ => 0,
    }
}

/// The memory that a parsed or copied value takes up. It must not contain itself.
pub(crate) fn deep_size(value: &Value) -> usize {
    match &value.data {
        Data::List(list) => shallow_size(value) + list.items().iter().map(deep_size).sum::<usize>(),
        Data::Map(map) => {
            shallow_size(value) + map.entries().values().map(deep_size).sum::<usize>()
        }
        Data::Choice(choice) => choice.alternatives().iter().map(|(_, case)| deep_size(case)).sum(),
        _ => 0,
    }
}

/// The steps that it takes a function to read its arguments' text.
pub(super) fn reading_steps(args: &[Value]) -> usize {
    args.iter().filter_map(Value::as_str).map(|text| text.len() / BYTES_IN_A_STEP).sum()
}

impl Machine<'_> {
    pub(crate) fn spend(&mut self, steps: usize, bytes: usize) -> RunResult<()> {
        self.cost.steps += steps;
        self.cost.work += bytes;
        if self.probe.is_some() {
            let effort = permatrix_cond::effort();
            if [self.deadline, self.file_deadline]
                .into_iter()
                .flatten()
                .any(|deadline| effort > deadline)
            {
                return Err(Stop::Abandoned);
            }
            if effort > permatrix_cond::MAX_EFFORT {
                return Err(self.pass_limit(permatrix_cond::MAX_EFFORT, "operations on conditions"));
            }
        }
        if self.cost.steps > MAX_STEPS {
            return Err(self.pass_limit(MAX_STEPS, "steps"));
        }
        if self.output.len() > MAX_PIECES {
            return Err(self.pass_limit(MAX_PIECES, "pieces in one text"));
        }
        if self.cost.work > MAX_WORK {
            return Err(self.pass_limit(MAX_WORK >> 20, "MiB produced"));
        }
        Ok(())
    }

    /// The statements, calls and loop turns so far.
    pub fn steps(&self) -> usize {
        self.cost.steps
    }

    /// Counts a finished file.
    pub(super) fn spend_output(&mut self, pieces: &[Piece]) -> RunResult<()> {
        for text in pieces.iter().filter_map(Piece::literal) {
            self.cost.output_bytes += text.len();
            self.cost.output_lines += memchr::memchr_iter(b'\n', text).count();
        }
        if self.cost.output_bytes > MAX_STRING {
            return Err(self.pass_limit(MAX_STRING >> 20, "MiB of output"));
        }
        if self.cost.output_lines > MAX_LINES {
            return Err(self.pass_limit(MAX_LINES, "lines of output"));
        }
        Ok(())
    }

    /// Refuses to hold this many variables at once.
    pub(super) fn admit_variables(&mut self, count: usize) -> RunResult<()> {
        if count > MAX_ITEMS { Err(self.pass_limit(MAX_ITEMS, "variables")) } else { Ok(()) }
    }

    #[cold]
    fn pass_limit(&mut self, limit: usize, unit: &str) -> Stop {
        self.limit(format!("the templates pass the limit of {limit} {unit}"))
    }
}
