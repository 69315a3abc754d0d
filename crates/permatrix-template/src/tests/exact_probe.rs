//! A probe for values whose choices are all that they can be, so that nothing needs to be traced.

use permatrix_cond::Dimension;
use permatrix_value::{Cond, Map, Origin, Str, Value};

use crate::failure::Failure;
use crate::probe::{Decision, InputUse, ItemTest, PathStep, Probe, Prospect, TestVerdict, Tracer};

pub struct ExactProbe {
    pub reads_unwatched_files: bool,
}

/// Methods that ignore their arguments.
macro_rules! answers {
    ($($name:ident($($parameter:ty),*) -> $result:ty = $answer:expr;)*) => {
        $(fn $name(&self, $(_: $parameter),*) -> $result { $answer })*
    };
}

impl Tracer for ExactProbe {
    answers! {
        part(Origin, PathStep<'_>, &Value) -> Origin = Origin::NONE;
        key(Origin, Origin) -> Origin = Origin::NONE;
        derive(&'static str, &[Value]) -> Origin = Origin::NONE;
        some_item(&Value, &ItemTest) -> Option<(Origin, bool)> = None;
        whole(&Value) -> Origin = Origin::NONE;
        either(Origin, Origin) -> Origin = Origin::NONE;
        merged(Origin, Origin) -> Origin = Origin::NONE;
        in_place_of(Origin, Origin) -> Origin = Origin::NONE;
        obscured(Origin) -> Origin = Origin::NONE;
        accumulated(Origin) -> Origin = Origin::NONE;
        thinned(Origin) -> Origin = Origin::NONE;
        is_input(Origin) -> bool = false;
        is_of_items(Origin) -> bool = false;
        is_literal(&Value) -> bool = false;
        is_key(Origin) -> bool = false;
        hides(Origin, &Str, Origin) -> bool = false;
        share_inputs(Origin, Origin) -> bool = false;
        has_inputs(Origin) -> bool = false;
        varies(Origin) -> bool = false;
        is_dependent(Origin) -> bool = false;
        has_own_items(Origin) -> bool = false;
        gathers(Origin, Origin) -> bool = false;
        narrow_names(Origin, &mut Vec<Str>) -> bool = false;
    }
}

impl Probe for ExactProbe {
    fn reads_unwatched_files(&self) -> bool {
        self.reads_unwatched_files
    }

    answers! {
        decide(Decision) -> TestVerdict = TestVerdict::AsComputed;
        prospect(Origin, Cond) -> Prospect = Prospect::Fails;
        observe(Origin, &InputUse) -> Cond = Cond::FALSE;
        guesses() -> Vec<Dimension> = Vec::new();
        takes_text_as_item(&Value) -> bool = false;
        takes_suggestions() -> bool = false;
        wants(Origin, &InputUse) -> bool = false;
        seeks_escape(&Failure) -> bool = false;
        adopt(Origin, &InputUse) -> () = ();
        lookup(&[Str]) -> Value = Map::default().into();
    }
}
