//! How a value that is no input itself derives from inputs.

use std::rc::Rc;

use permatrix_value::Origin;
use serde_json::Value as Json;
use smallvec::SmallVec;

use crate::expression::Expression;

pub type InputOrigins = SmallVec<[Origin; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TracedOperand {
    Literal(Json),
    Traced(Origin),
    /// What is asked of each item of the operand before it.
    OfItems(Expression),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// The same for all values that the present choices stand for.
    #[default]
    Constant,
    /// This input or call.
    Same(Origin),
    Call(&'static str, Rc<[TracedOperand]>),
    /// Whether one of the lists among the inputs has this item.
    HasItem(Json),
    /// Any piece of the text that this call splits.
    Piece(Origin),
    /// Put together from the inputs: empty where they are, and with parts that know their own origins.
    Gathered,
    /// It could be anything.
    Opaque,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Derivation {
    pub meaning: Meaning,
    /// The inputs that went into it. Its uses are hints at their types and choices.
    pub inputs: InputOrigins,
    /// The inputs that would take its place if they were set.
    pub rivals: InputOrigins,
    /// It can change with values or with the cluster.
    pub varies: bool,
    pub reads_release: bool,
    /// It was made from the release as it is in this run, and has no expression.
    pub copies_release: bool,
    /// It is never empty.
    pub is_filled: bool,
    /// Other values could give it other parts, of which nothing is known.
    pub is_loose: bool,
    /// It was parsed or split from text, so its parts are no parts of its inputs.
    pub is_cut: bool,
    /// It is handed on as it came, so that it can have any type.
    pub is_untyped: bool,
    /// Entries were taken out, so that it can be empty where its inputs are not.
    pub is_thinned: bool,
    /// How many calls its expression has.
    pub size: usize,
}

impl Derivation {
    /// Takes over where another value came from, but not what it means.
    pub fn absorb(&mut self, other: &Derivation) {
        self.inputs.extend_from_slice(&other.inputs);
        self.rivals.extend_from_slice(&other.rivals);
        self.varies |= other.varies;
        self.reads_release |= other.reads_release;
        self.copies_release |= other.copies_release;
    }

    pub fn is_dependent(&self) -> bool {
        self.varies || self.reads_release
    }

    /// As a part of something larger. A text that was computed has no parts that could be loose.
    pub fn gathered(mut self) -> Derivation {
        if let Meaning::Call(function, _) = self.meaning {
            self.is_loose &= !super::gives_text(function);
        }
        self.meaning_only(Meaning::Gathered)
    }

    /// With a meaning that has no expression. Without one, the release is taken as it is.
    pub fn meaning_only(self, meaning: Meaning) -> Derivation {
        let meaning = if self.varies { meaning } else { Meaning::Constant };
        let is_loose = self.varies && (self.is_loose || meaning == Meaning::Opaque);
        let copies_release = self.copies_release || self.reads_release;
        Derivation { meaning, is_loose, copies_release, reads_release: false, size: 0, ..self }
    }
}
