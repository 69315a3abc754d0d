//! What an exploration needs to know of the question that it is for.

use permatrix_cond::Dimension;
use permatrix_objects::{Collection, Facts, Field, UndecidedPart, Word};

use crate::habits::Habits;

/// Turns the objects of a chart into facts. The exploration finds the values that those depend on, and makes
/// them inexact wherever it could not decide something.
pub trait Question {
    /// [`ObjectList`](permatrix_objects::ObjectList), unless the question has types of its own.
    type Objects: Collection;
    /// [`WordFacts`](permatrix_objects::WordFacts), if each follows from one field.
    type Facts: Facts;

    const HABITS: &'static Habits;
    const TERMINOLOGY: Terminology =
        Terminology { fact: "answer", source: "line", verb: "print", others: "objects" };

    fn facts(objects: &mut Self::Objects) -> Self::Facts;

    /// A value that is only printed does not vary. This says where that makes it an open input.
    fn openings<'a>(objects: &'a Self::Objects, facts: &'a Self::Facts) -> Openings<'a>;

    /// Where something that bears on the facts could not be worked out, and why.
    fn undecided(objects: &Self::Objects, _facts: &Self::Facts) -> Vec<UndecidedPart> {
        objects.fields().undecided.clone()
    }

    /// The fields by which objects refer to each other. For a wide interest, the values in them vary.
    fn names(_objects: &Self::Objects) -> Vec<&Field> {
        Vec::new()
    }

    /// The fields whose values vary for any interest, although no template may test them.
    fn places(_objects: &Self::Objects) -> Vec<&Field> {
        Vec::new()
    }

    /// The fields of which [`ChartModel::varies`](crate::ChartModel::varies) will be asked.
    fn traced(_objects: &Self::Objects) -> Vec<&Field> {
        Vec::new()
    }

    /// The names in the facts, each with what it names. A value varies if two revisions use it for different ones.
    fn name_uses(_objects: &Self::Objects) -> Vec<(&'static str, &Field)> {
        Vec::new()
    }

    /// Facts that differ only in names have equal families. A witness for one of them serves for all.
    fn family(fact: &<Self::Facts as Facts>::Key) -> impl Ord {
        fact
    }

    /// Whether an object that was not seen could make the fact false.
    fn rests_on_absence(_fact: &<Self::Facts as Facts>::Key) -> bool {
        false
    }

    /// May take the undecided tests of open inputs as they were computed, where they add no doubt.
    fn settle(_objects: &Self::Objects, _facts: &mut Self::Facts, _supplied: Supplied<'_>) {}
}

/// The words with which the reasons for a doubt speak of a question.
#[derive(Clone, Copy, Debug)]
pub struct Terminology {
    /// "Some values that bear on no _permission_ keep their defaults."
    pub fact: &'static str,
    /// "The tests around this _rule_."
    pub source: &'static str,
    /// "Whether these values _grant_ this rule."
    pub verb: &'static str,
    /// What a wide interest reads as well: "Its _workloads_ are not checked."
    pub others: &'static str,
}

/// Where a value can change the facts at will. The parts of objects that pass through whole need no mention.
#[derive(Debug, Default)]
pub struct Openings<'a> {
    /// A value in one of these words can make it anything.
    pub free: Vec<&'a Word>,
    /// The names by which objects are referred to, and the references. A value that gives only one side can
    /// connect other objects than the chart has in mind.
    pub names: Vec<&'a Field>,
    pub references: Vec<&'a Field>,
    /// The kinds of what is referred to.
    pub referred_kinds: Vec<&'a Field>,
    /// The names of things outside the chart. A placeholder shows any such name, unless the name is cut out of it.
    pub outside_names: Vec<&'a Field>,
}

/// What users pass in through open inputs.
pub struct Supplied<'a> {
    /// The unknowns of the undecided tests that read nothing else.
    pub tests: Vec<Dimension>,
    /// Whether a word is made up, and comes from nothing else.
    pub is_made_up: &'a mut dyn FnMut(&Word) -> bool,
}
