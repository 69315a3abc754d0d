//! `.Capabilities` and `.Release` for all configurations.

use permatrix_chart::{Settings, capabilities, kube_version, release};
use permatrix_cond::Cond;
use permatrix_value::{Data, List, ListKind, Record, Value};

use crate::discovery::origins::{
    API_VERSIONS, CHANCE, KUBE_MINOR, KUBE_VERSION, RELEASE_NAME, RELEASE_NAMESPACE, UPGRADE,
};
use crate::error::Result;
use crate::space::{Input, Space};

fn with_fields(record: &Value, change: impl Fn(&str, &Value) -> Value) -> Value {
    let Data::Record(record) = &record.data else { return record.clone() };
    let fields = record.fields.iter().map(|(name, value)| (*name, change(name, value))).collect();
    let action_text = record.action_text.as_ref().map(|text| change("Version", text));
    Record { fields, action_text, ..Record::clone(record) }.into()
}

fn traced_version(text: &str, settings: &Settings) -> Result<Value> {
    let traced = with_fields(&kube_version(text, settings.helm)?, |name, value| match name {
        "Major" => value.clone(),
        "Minor" => value.clone().with_origin(KUBE_MINOR),
        _ => value.clone().with_origin(KUBE_VERSION),
    });
    Ok(traced.with_origin(KUBE_VERSION))
}

pub(crate) fn objects(settings: &Settings, space: &Space) -> Result<(Value, Value)> {
    let mut version = traced_version(settings.cluster_version(), settings)?;
    let (mut extra_apis, mut is_upgrade) = (Vec::new(), Cond::from(settings.is_upgrade));
    for (dimension, axis) in space.axes() {
        match &axis.input {
            Input::KubeVersion => {
                for (index, choice) in axis.choices.iter().enumerate().skip(1) {
                    let chosen =
                        traced_version(choice.value.as_str().unwrap_or_default(), settings)?;
                    version = Value::either(dimension.is(index), chosen, version);
                }
            }
            Input::ApiVersion(api) => {
                extra_apis.push(Value::from(api.as_str()).only(dimension.is(1)))
            }
            Input::Upgrade => is_upgrade = dimension.is(1),
            _ => {}
        }
    }
    let capabilities =
        with_fields(&capabilities(settings)?, |name, value| match (name, value.as_list()) {
            ("KubeVersion", _) => version.clone(),
            (_, Some(apis)) => {
                let all = apis.to_vec().into_iter().chain(extra_apis.iter().cloned());
                Value::from(List::new(ListKind::ApiVersions, all.collect()))
                    .with_origin(API_VERSIONS)
            }
            _ => value.clone(),
        });
    let release = release(settings);
    for (field, input, origin) in [
        ("Name", Input::ReleaseName, RELEASE_NAME),
        ("Namespace", Input::ReleaseNamespace, RELEASE_NAMESPACE),
    ] {
        let usual = release.get(field).unwrap_or_default().with_origin(origin);
        let others = space
            .other_names(&input)
            .map(|(when, name)| (when, Value::from(name).with_origin(origin)));
        release.insert(
            field,
            others.fold(usual, |usual, (when, name)| Value::either(when, name, usual)),
        );
    }
    release.insert("Revision", release.get("Revision").unwrap_or_default().with_origin(CHANCE));
    let flag = |truth: bool| Value::from(truth).with_origin(UPGRADE);
    release.insert("IsUpgrade", Value::either(is_upgrade, flag(true), flag(false)));
    release.insert("IsInstall", Value::either(is_upgrade, flag(false), flag(true)));
    Ok((capabilities, release.into()))
}
