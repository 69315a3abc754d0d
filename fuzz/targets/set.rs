//! The `--set` family. Each line is an argument, and its first letter picks the flag.
#![no_main]

use permatrix_chart::{UserValues, ValueFlags};
use permatrix_value::Helm;

libfuzzer_sys::fuzz_target!(|arguments: &str| {
    let mut flags = ValueFlags::default();
    for (flag, argument) in arguments.lines().filter_map(|line| line.split_at_checked(1)) {
        match flag {
            "j" => flags.set_json.push(argument.into()),
            "l" => flags.set_literal.push(argument.into()),
            "s" => flags.set_string.push(argument.into()),
            _ => flags.set.push(argument.into()),
        }
    }
    for helm in [Helm::V3, Helm::V4] {
        if let Ok(values) = UserValues::new(&flags, helm) {
            assert_eq!(UserValues::from_map(&values.to_map(), helm).paths(), values.paths());
        }
    }
});
