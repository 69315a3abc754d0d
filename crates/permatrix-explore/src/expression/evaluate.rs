//! The value of an expression for one set of inputs.

use permatrix_chart::{Settings, built_in_api_versions, kube_version};
use permatrix_functions::{Env, Param, lookup};
use permatrix_value::{Data, Map, Value};
use serde_json::Value as Json;

use super::{Expression, SOME_ITEM, Variable};

/// One set of inputs.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub values: &'a Json,
    pub settings: &'a Settings,
}

impl Scene<'_> {
    fn read(&self, variable: &Variable) -> Option<Value> {
        let settings = self.settings;
        let of_version =
            |field: &str| match &kube_version(settings.cluster_version(), settings.helm).ok()?.data
            {
                Data::Record(record) => record.field(field.as_bytes()).cloned(),
                _ => None,
            };
        match variable {
            Variable::Value(path) => Some(path.find(self.values).map_or(Value::NIL, Value::from)),
            Variable::KubeVersion => of_version("Version"),
            Variable::KubeMinor => of_version("Minor"),
            Variable::ApiVersions => Some(Value::strings(
                built_in_api_versions(settings.helm).chain(settings.api_versions.clone()),
            )),
            Variable::ReleaseName => Some(settings.release.as_str().into()),
            Variable::ReleaseNamespace => Some(settings.namespace.as_str().into()),
        }
    }
}

fn literal_value(literal: &Json) -> Value {
    match literal {
        Json::Number(number) => number.as_i64().map_or_else(|| literal.into(), Value::int),
        Json::Array(items) => items.iter().map(literal_value).collect::<Vec<_>>().into(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(key, entry)| (key.as_str(), literal_value(entry)));
            entries.collect::<Map>().into()
        }
        _ => literal.into(),
    }
}

impl Expression {
    /// `None` where a template that made this test would fail.
    pub fn passes(&self, scene: Scene<'_>) -> Option<bool> {
        self.evaluate(scene).map(|value| value.is_truthy())
    }

    pub fn evaluate(&self, scene: Scene<'_>) -> Option<Value> {
        let (name, args) = match self {
            Expression::Read(variable) => return scene.read(variable),
            Expression::Literal(literal) => return Some(literal_value(literal)),
            Expression::Call(name, args) => (*name, args),
        };
        if let (SOME_ITEM, [collection, test]) = (name, &args[..]) {
            let collection = collection.evaluate(scene)?.to_json();
            return test.passes_for_some(&collection, scene).map(Value::from);
        }
        let mut args: Vec<Value> =
            args.iter().map(|arg| arg.evaluate(scene)).collect::<Option<_>>()?;
        match (name, &args[..]) {
            ("required", [value]) => {
                let is_absent = value.is_nil() || value.as_str().is_some_and(|it| it.is_empty());
                return (!is_absent).then(|| value.clone());
            }
            ("printed", [value]) if value.is_nil() => return Some("<no value>".into()),
            ("printed", [value]) => return Some(permatrix_functions::display(value).into()),
            ("boolean", [value]) => return value.as_bool().map(Value::from),
            // A chart reaches these through fields and `default dict`, which let nil pass.
            ("hasKey" | "index" | "get", [whole, _]) | ("values", [whole]) if whole.is_nil() => {
                args[0] = Map::default().into()
            }
            _ => {}
        }
        let function = lookup(name, scene.settings.helm)?;
        let fits = |arg: &Value| match function.variadic {
            None => false,
            Some(Param::Str) => arg.as_str().is_some(),
            Some(Param::Map) => arg.as_map().is_some(),
            Some(_) => true,
        };
        let env = Env { helm: scene.settings.helm, stand_ins: true };
        let is_well_typed = args.get(function.params.len()..)?.iter().all(fits);
        is_well_typed.then(|| (function.call)(&env, &args).ok())?
    }
}
