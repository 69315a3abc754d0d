//! What goes wrong in a run: failures, and what could not be decided.

use permatrix_cond::Dimension;
use permatrix_value::{Cond, FileId, Origin, Site, UndecidedCause};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The chart says no on purpose, with `fail` or `required`.
    Refusal,
    Crash,
    /// One of permatrix's own limits was passed. Nothing more is run.
    Limit,
}

/// The causes of a crash that tell something about who is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrashCause {
    /// The templates ran to their end, and what they printed does not parse.
    BrokenYaml,
    NoSuchTemplate,
    ArgumentCount,
    /// A field of nil.
    NilReceiver,
    /// A function that takes any type cannot work on nil.
    NilArgument,
    /// Nil stands where a parameter has a type.
    NilForType,
    OutOfRange,
    WrongType,
    /// A field of the root object, such as `.Values`, is asked of something else.
    LostRoot,
}

/// An action that was running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub file: FileId,
    pub line: u32,
    /// Bytes from the start of the file.
    pub offset: u32,
}

/// Configurations in which rendering stops. Where several failures hold, Helm reports the earliest.
#[derive(Clone, Debug)]
pub struct Failure {
    pub when: Cond,
    pub kind: FailureKind,
    pub message: String,
    pub cause: Option<CrashCause>,
    /// The failing action, then each `include` that led to it.
    pub frames: Vec<Frame>,
    /// It depends on inputs that the probe was not told of, which might avert it.
    pub may_have_escape: bool,
}

impl Failure {
    pub fn is_broken_yaml(&self) -> bool {
        self.cause == Some(CrashCause::BrokenYaml)
    }

    pub fn new(when: Cond, kind: FailureKind, message: String, frames: Vec<Frame>) -> Failure {
        Failure { when, kind, message, cause: None, frames, may_have_escape: false }
    }
}

/// Something that the interpreter could not decide.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub when: Cond,
    /// The unknown that stands for the outcome of a test. `None` if an effect may have been missed.
    pub outcome: Option<Cond>,
    /// What could not be decided, as far as that is known.
    pub origin: Origin,
    pub site: Site,
    pub reason: String,
    pub cause: UndecidedCause,
}

impl Doubt {
    /// For something that was not run or not read.
    pub fn unseen(when: Cond, site: Site, reason: impl Into<String>) -> Doubt {
        Doubt {
            when,
            outcome: None,
            origin: Origin::NONE,
            site,
            reason: reason.into(),
            cause: UndecidedCause::Other,
        }
    }
}

/// A call that fails on made-up values, and might not on others that they stand for.
#[derive(Clone, Debug)]
pub struct Stumble {
    pub when: Cond,
    /// The dimensions of the call's inputs.
    pub inputs: Vec<Dimension>,
    pub site: Site,
    /// The file that was running, if the call is in a helper.
    pub file: FileId,
    pub reason: String,
}
