//! No permission is left out silently: generated charts, under values that the engine did not choose.
//!
//! `PROMISE_CHARTS` is the number of charts in each test, and `PROMISE_SEED` the seed of the first.
//! `PROMISE_SHOWN` breaches of each kind are shrunk and printed.

mod case;
mod charts;
mod expressions;
mod piece;
mod planted;
mod report;
mod search;
mod signatures;
mod values;

use charts::Generator;
use search::Outcome::*;
use search::search;

#[test]
fn reports_cover_what_any_values_grant() {
    let tally = search(|seed| Generator::new(seed).chart(), report::check);
    tally.assert_share(ValuesRender, 50, &[ValuesFail]);
    tally.assert_share(Chart, 98, &[ChartRefused]);
    tally.assert_share(Exact, 60, &[Inexact, Undecided]);
}

#[test]
fn diff_reports_a_planted_change() {
    let tally = search(planted::changed_chart, planted::check);
    tally.assert_share(ValuesRender, 50, &[ValuesFail]);
    tally.assert_share(Chart, 98, &[ChartRefused]);
    tally.assert_share(ChangeReported, 25, &[ChartWithoutDifference]);
    tally.assert_share(ChangeReported, 70, &[Undecided]);
}
