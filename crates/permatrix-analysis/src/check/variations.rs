//! What has to vary for the rules, although no template may test it.

use permatrix_chart::{Release, Source};
use permatrix_cond::Cond;
use permatrix_explore::{Axis, Condition, Input, Space, ValuesPath, Variation};
use permatrix_objects::{Collection, Meta, Word};
use permatrix_value::{Str, Value};
use serde_json::Value as Json;

use crate::habits;
use crate::permissions::PermissionModel;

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
pub(super) fn namespace_test(texts: &[Str]) -> Option<Condition> {
    let is_written =
        texts.iter().any(|text| text.text().lines().any(habits::names_default_namespace));
    Condition::parse(r#"release namespace == "default""#).ok().filter(|_| is_written)
}

/// The values that keep an object apart from its namesake in the release's namespace, each set to that namespace.
pub(super) fn meeting_namespaces(space: &Space, model: &PermissionModel) -> Vec<Variation> {
    let home = &space.settings().namespace;
    let accounts = model.objects.service_accounts.iter().map(|it| &it.meta);
    let metas: Vec<&Meta> = model.objects.metas().chain(accounts).collect();
    let mut variations = Vec::<Variation>::new();
    for (index, one) in metas.iter().enumerate() {
        let namesakes = metas
            .iter()
            .enumerate()
            .filter(|(at, it)| *at != index && it.kind.text == one.kind.text);
        let at_home = |other: &Meta| match one.name.equals(&other.name) {
            Cond::FALSE => Cond::FALSE,
            named => (named & other.namespace.has(home)) - one.hook - other.hook,
        };
        let away = Vec::from_iter(one.namespace.words.iter().filter(|word| *word.text != **home));
        let beside =
            Cond::any(namesakes.filter(|_| !away.is_empty()).map(|(_, other)| at_home(other)));
        for word in away.into_iter().filter(|word| word.when.intersects(beside)) {
            let axes = word.when.dimensions().into_iter().filter_map(|it| space.axis(it));
            let found = axes.filter_map(|axis| in_place_of(axis, word, home));
            variations.extend(Vec::from_iter(
                found.filter(|it| variations.iter().all(|known| known.path != it.path)),
            ));
        }
    }
    variations
}

/// The axis's value with the namespace where its placeholder gives the word, unless it is among the choices.
fn in_place_of(axis: &Axis, word: &Word, namespace: &str) -> Option<Variation> {
    let made_up = axis.choices.iter().filter(|it| it.is_placeholder).map(|it| match &axis.input {
        Input::Member(_, item) => Json::from([item.clone()]).to_string(),
        _ => it.value.to_string(),
    });
    let [word, namespace] = [&*word.text, namespace].map(|it| Json::from(it).to_string());
    let text = made_up.into_iter().find(|it| it.contains(&word))?;
    let value: Json = serde_json::from_str(&text.replace(&word, &namespace)).ok()?;
    let is_new =
        axis.choices.iter().all(|it| it.value != value) && !matches!(axis.input, Input::Entry(..));
    Some(Variation { path: axis.path().filter(|_| is_new)?.clone(), candidates: vec![value] })
}
