//! The interpreter over all values, and the reading of its output.
#![no_main]

use permatrix_analysis::permissions::{Permissions};
use permatrix_chart::{Release, Source};
use permatrix_explore::{Options, explore};
use permatrix_rbac::{PERMISSIONS};



libfuzzer_sys::fuzz_target!(|template: &[u8]| {
    permatrix_fuzz::with_chart(template, |chart| {
        let source = Source::Chart(Box::new(chart));
        drop(explore::<Permissions>(&[&Release::new(&source)], &PERMISSIONS, &Options::default()));
    });
});
