//! The interpreter over all values, and the reading of its output.
#![no_main]

use permatrix_analysis::{Options, Side, Source, explore};
use permatrix_chart::UserValues;

libfuzzer_sys::fuzz_target!(|template: &[u8]| {
    permatrix_fuzz::with_chart(template, |chart| {
        let side = Side { source: &Source::Chart(Box::new(chart)), values: &UserValues::default() };
        drop(explore(&[side], &Options::default()));
    });
});
