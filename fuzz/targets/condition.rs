//! The condition parser. What it accepts is printed in a form that it accepts again.
#![no_main]

use permatrix_explore::{Condition};



libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(condition) = Condition::parse(text) {
        let printed = condition.to_string();
        let again = Condition::parse(&printed).unwrap_or_else(|error| panic!("{printed}: {error}"));
        assert_eq!(again.paths(), condition.paths(), "{printed}");
    }
});
