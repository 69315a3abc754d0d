//! A handle is refused in every store but the one that made it.

use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use permatrix_cond::{Cond, Configuration, Diagram, Dimension, Formula, Simplifier, reset};
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy)]
struct Flag {
    dimension: Dimension,
    on: Cond,
}

fn flag() -> Flag {
    let dimension = Dimension::new(2).unwrap();
    Flag { dimension, on: dimension.is(1) }
}

/// Each case gets a foreign flag, and one of its own store that has the same numbers.
fn with_foreign_flags(case: impl Fn(Flag, Flag) + Sync) {
    reset();
    let early = flag();
    thread::scope(|scope| {
        scope.spawn(|| case(early, flag()));
    });
    let late = thread::spawn(flag).join().unwrap();
    case(late, early);
    reset();
    case(early, flag());
}

#[track_caller]
fn refused<T>(what: &str, action: impl FnOnce() -> T) {
    let panic = catch_unwind(AssertUnwindSafe(action)).err().expect("it was accepted");
    let message = panic.downcast_ref::<String>().unwrap();
    assert!(message.starts_with(&format!("this {what} belongs to another store")), "{message}");
}

fn simplify(simplifier: &mut Simplifier, cond: Cond, care: Cond) -> Option<Formula<Dimension>> {
    simplifier.formula(cond, care, &mut |dimension, wanted| {
        (Formula::Atom(dimension), wanted.iter().map(|it| *it == Some(true)).collect())
    })
}

#[test]
fn operators_refuse_a_foreign_condition_even_where_the_result_is_evident() {
    with_foreign_flags(|foreign, own| {
        for other in [own.on, !own.on, foreign.on, Cond::TRUE, Cond::FALSE] {
            for (left, right) in [(foreign.on, other), (other, foreign.on)] {
                refused("condition", || left & right);
                refused("condition", || left | right);
                refused("condition", || left - right);
                refused("condition", || left.implies(right));
                refused("condition", || left.intersects(right));
                refused("condition", || Cond::any([left, right]));
                refused("condition", || Cond::all([left, right]));
            }
        }
        refused("condition", || !foreign.on);
    });
}

#[test]
fn questions_refuse_a_foreign_condition() {
    with_foreign_flags(|Flag { on, .. }, own| {
        refused("condition", || on.size());
        refused("condition", || on.dimensions());
        refused("condition", || on.unknowns());
        refused("condition", || on.outgrown());
        refused("condition", || on.possibly());
        refused("condition", || on.surely());
        refused("condition", || on.given([]));
        refused("condition", || on.exists(&[own.dimension]));
        refused("condition", || on.holds(&Configuration::new()));
        refused("condition", || on.cheapest(|_, _| 1));
    });
}

#[test]
fn a_foreign_dimension_is_refused() {
    with_foreign_flags(|Flag { dimension, .. }, own| {
        refused("dimension", || dimension.is(1));
        refused("dimension", || dimension.index());
        refused("dimension", || dimension.choices());
        refused("dimension", || dimension.unknown_reason());
        for cond in [own.on, Cond::TRUE] {
            refused("dimension", || cond.exists(&[dimension]));
            refused("dimension", || cond.for_all(&[dimension]));
            refused("dimension", || cond.given([(dimension, 1)]));
            refused("dimension", || cond.at_baseline(&[dimension]));
        }
    });
}

#[test]
fn one_foreign_dimension_spoils_a_configuration() {
    reset();
    let [_, middle, _] = [(); 3].map(|()| flag().dimension);
    reset();
    let [first, _, last] = [(); 3].map(|()| flag().dimension);
    refused("dimension", || first.is(1).holds(&[(first, 1), (middle, 1), (last, 1)].into()));
    with_foreign_flags(|foreign, own| {
        refused("dimension", || own.on.holds(&[(foreign.dimension, 1), (own.dimension, 1)].into()));
    });
}

#[test]
fn diagrams_and_simplifiers_refuse_a_foreign_condition() {
    with_foreign_flags(|foreign, own| {
        let (mut diagram, mut simplifier) = (Diagram::default(), Simplifier::default());
        // They have seen the node of the same number.
        assert_eq!(diagram.add(own.on), 2);
        assert_eq!(
            simplify(&mut simplifier, own.on, Cond::TRUE),
            Some(Formula::Atom(own.dimension))
        );
        refused("condition", || diagram.add(foreign.on));
        refused("condition", || simplify(&mut simplifier, foreign.on, Cond::TRUE));
        refused("condition", || simplify(&mut simplifier, own.on, foreign.on));
    });
}

#[test]
fn diagrams_and_simplifiers_serve_one_store() {
    let (mut diagram, mut simplifier, on) = (Diagram::default(), Simplifier::default(), flag().on);
    diagram.add(on);
    simplify(&mut simplifier, on, Cond::TRUE);
    // A simplifier cannot be sent to another thread.
    thread::scope(|scope| {
        scope.spawn(|| refused("diagram", || diagram.add(flag().on)));
    });
    reset();
    refused("diagram", || diagram.add(flag().on));
    refused("simplifier", || simplify(&mut simplifier, flag().on, Cond::TRUE));
}

#[test]
fn a_thread_without_dimensions_refuses_them_too() {
    let foreign = thread::spawn(flag).join().unwrap();
    refused("condition", || foreign.on & Cond::TRUE);
    refused("dimension", || foreign.dimension.choices());
}

#[test]
fn handles_of_different_stores_differ_but_hash_alike() {
    with_foreign_flags(|foreign, own| {
        assert!(foreign.on != own.on && foreign.on.cmp(&own.on).is_ne());
        assert!(
            foreign.dimension != own.dimension && foreign.dimension.cmp(&own.dimension).is_ne()
        );
        let hash = |flag: Flag| FxBuildHasher.hash_one((flag.dimension, flag.on));
        assert_eq!(hash(foreign), hash(own));
    });
}

#[test]
fn true_and_false_are_valid_everywhere_however_they_came_about() {
    let constants = |Flag { on, dimension }| [on | !on, on & !on, on.exists(&[dimension])];
    let [always, never, freed] = thread::spawn(move || constants(flag())).join().unwrap();
    assert_eq!([always, never, freed], [Cond::TRUE, Cond::FALSE, Cond::TRUE]);
    let own = flag().on;
    assert_eq!(own & always | never, own);
}
