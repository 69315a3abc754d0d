//! The template parser and the interpreter, in one configuration.
#![no_main]

use permatrix_chart::{Engine, Mode, Plan, Settings, Subcharts, UserValues};

libfuzzer_sys::fuzz_target!(|template: &[u8]| {
    permatrix_fuzz::with_chart(template, |chart| {
        let settings = Settings::default();
        let plan = Plan::new(&chart, &UserValues::default(), &settings, Subcharts::AsConfigured);
        // Real keys would take up all the time, so a template that may ask for one gets stand-ins.
        let is_slow = template.windows(3).any(|part| matches!(part, b"gen" | b"ypt" | b"ssw"));
        let mode = if is_slow { Mode::Report } else { Mode::Exact };
        let rendered = Engine::new(&chart, settings.helm).render(&plan.expect("a plan"), mode);
        drop(rendered.map(|rendered| rendered.texts()));
    });
});
