//! What the template targets share.

use permatrix_chart::{Chart, LoadOptions};
use permatrix_value::Str;

const VALUES: &str =
    "{a: true, b: false, s: text, e: '', i: 2, z: null, l: [x, 1], m: {k: v, m: {}}}";
/// As in the binary: the nesting limits are set for a stack of this size.
const STACK: usize = 128 << 20;

/// Runs `work` on a chart with a few values and this one template.
pub fn with_chart(template: &[u8], work: impl FnOnce(Chart) + Send) {
    let run = || {
        let files = vec![
            ("Chart.yaml".to_owned(), Str::from("{apiVersion: v2, name: fuzz, version: 1.0.0}")),
            ("values.yaml".to_owned(), VALUES.into()),
            ("templates/t.yaml".to_owned(), template.to_vec().into()),
        ];
        work(Chart::assemble(files, "fuzz", &LoadOptions::default()).expect("a valid chart"))
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, run).expect("a thread");
    });
}
