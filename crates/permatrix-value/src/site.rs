//! Where text and values come from.

/// A source file, numbered by whoever loaded it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// The guards and includes that were open when text was written, numbered by the interpreter. 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trail(pub u32);

/// A line of a source file, counted from 1. Line 0 means that the place is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub file: FileId,
    pub line: u32,
    pub trail: Trail,
}

impl Site {
    pub fn new(file: FileId, line: u32) -> Site {
        Site { file, line, trail: Trail::default() }
    }
}

/// The input that a value came from, such as a values path, numbered by the analysis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(pub u32);

const MIXED: u32 = 1 << 31;

impl Origin {
    pub const NONE: Origin = Origin(0);

    pub fn is_some(self) -> bool {
        self != Origin::NONE
    }

    /// The origin of something that holds this input's value among other things, or only a part of it.
    pub fn mixed(self) -> Origin {
        if self.is_some() { Origin(self.0 | MIXED) } else { self }
    }

    /// The origin before [`Origin::mixed`].
    pub fn unmixed(self) -> Origin {
        Origin(self.0 & !MIXED)
    }

    /// The origin of what is this value in some configurations and that one in others.
    pub fn with(self, other: Origin) -> Origin {
        if self == other { self } else { self.or(other).mixed() }
    }

    pub fn or(self, other: Origin) -> Origin {
        if self.is_some() { self } else { other }
    }
}
