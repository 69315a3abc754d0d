//! Samples and remembered consequences must give the answers that the truth tables give.

use fastrand::Rng;
use permatrix_cond::{Cond, Configuration, Dimension, effort, reset, within_budget};

const FLAGS: usize = 10;

fn flags(count: usize) -> Vec<Dimension> {
    reset();
    (0..count).map(|_| Dimension::new(2).unwrap()).collect()
}

fn combined(left: &[bool], right: &[bool], operation: fn(bool, bool) -> bool) -> Vec<bool> {
    left.iter().zip(right).map(|(&left, &right)| operation(left, right)).collect()
}

#[test]
fn operations_and_questions_match_truth_tables() {
    for seed in 0..4 {
        let (mut random, flags) = (Rng::with_seed(seed), flags(FLAGS));
        let configuration = |bits: usize| -> Configuration {
            (0..FLAGS).filter(|flag| bits >> flag & 1 == 1).map(|flag| (flags[flag], 1)).collect()
        };
        let all: Vec<Configuration> = (0..1 << FLAGS).map(configuration).collect();
        let table = |cond: Cond| all.iter().map(|at| cond.holds(at)).collect::<Vec<bool>>();
        let mut known: Vec<_> = flags.iter().map(|it| (it.is(1), table(it.is(1)))).collect();
        for _ in 0..300 {
            // The latest results are related to each other, which is what the store takes note of.
            let latest = known.len() - 3;
            let [(a, in_a), (b, in_b), (c, in_c)] = [latest, random.usize(..=latest), 0]
                .map(|from| &known[random.usize(from..known.len())]);
            assert_eq!(a.intersects(*b), combined(in_a, in_b, |a, b| a && b).contains(&true));
            assert_eq!(a.implies(*b), !combined(in_a, in_b, |a, b| a && !b).contains(&true));
            let either = combined(in_a, in_b, |a, b| a || b);
            let (result, expected) = match random.u8(..5) {
                0 => (*a & *b, combined(in_a, in_b, |a, b| a && b)),
                1 => (*a - *b, combined(in_a, in_b, |a, b| a && !b)),
                2 => (!*a, combined(in_a, in_a, |a, _| !a)),
                3 => (*a | *b, either),
                _ => (Cond::any([*a, *b, *c]), combined(&either, in_c, |a, b| a || b)),
            };
            assert_eq!(table(result), expected, "seed {seed}");
            if !result.is_false() && !result.is_true() {
                known.push((result, expected));
            }
        }
    }
}

#[test]
fn one_configuration_among_very_many_is_found() {
    let flags = flags(40);
    let [first, second] =
        [0, 20].map(|from| Cond::all(flags[from..][..20].iter().map(|it| it.is(1))));
    assert!(first.intersects(second));
    assert!(!first.implies(!second));
    assert!(!first.intersects(flags[3].is(0)));
}

#[test]
fn a_part_is_narrowed_to_its_union_for_free() {
    let parts: Vec<Cond> = flags(200).iter().map(|it| it.is(1)).collect();
    let (union, before) = (Cond::any(parts.clone()), effort());
    assert!(parts.iter().all(|&part| part & union == part && !union.implies(part)));
    assert!(effort() - before <= 2 * parts.len());
}

#[test]
fn a_union_that_ran_out_of_budget_leaves_nothing_behind() {
    let parts: Vec<Cond> = flags(48).iter().map(|it| it.is(1)).collect();
    let some = Cond::any(parts[..32].to_vec());
    assert_eq!(within_budget(1, || Cond::any(parts.clone())), None);
    assert!(!parts[40].implies(some));
}

#[test]
fn a_condition_that_outgrows_the_limit_keeps_what_is_small() {
    let flags: Vec<Cond> = flags(41).iter().map(|it| it.is(1)).collect();
    permatrix_cond::coarsen();
    let pairs = (0..20).fold(Cond::FALSE, |any, n| any | flags[n] & flags[n + 20]);
    let guarded = flags[40] & pairs;
    assert!(guarded.outgrown().is_some() && Cond::unknown("why").outgrown().is_none());
    assert_eq!(guarded.possibly(), flags[40]);
    assert!((flags[40] & flags[19] & flags[39]).implies(guarded.surely()));
}
