//! What has to vary for the rules, although no template may test it.

use permatrix_chart::{Release, Source};
use permatrix_explore::{Condition, ValuesPath, Variation};
use permatrix_value::{Str, Value};

use crate::habits;

/// The root chart's `rbac.create` has to vary even if no template tests it: that is a fault too.
pub(super) fn untested_toggles(release: &Release<'_>) -> Vec<Variation> {
    let Source::Chart(chart) = release.source else { return Vec::new() };
    let defaults = Value::from(chart.defaults()).to_json();
    let passed = Value::from(release.values.to_map()).to_json();
    let paths = habits::USUAL_TOGGLES.map(ValuesPath::parse).into_iter();
    let free = paths.filter(|path| {
        path.find(&defaults).is_some_and(|it| it.is_boolean()) && path.find(&passed).is_none()
    });
    free.map(|path| Variation { path, candidates: Vec::new() }).collect()
}

/// A chart that writes the namespace `default` out may only work there, so the release's has to vary.
pub(super) fn namespace_test(texts: &[(&str, Str)]) -> Option<Condition> {
    let is_written =
        texts.iter().any(|(path, text)| habits::names_default_namespace(path, &text.text()));
    Condition::parse(r#"release namespace == "default""#).ok().filter(|_| is_written)
}
