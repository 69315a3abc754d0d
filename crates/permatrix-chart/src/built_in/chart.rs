//! `.Chart`: a struct in Helm 3, and a map made from that struct in Helm 4.

use permatrix_value::{Helm, List, ListKind, Map, MapKind, Record, Value};

use crate::instance::Instance;
use crate::metadata::{Dependency, Maintainer};

/// A field's name in Go, its key in JSON, and its value.
type Field = (&'static str, &'static str, Value);

pub(crate) fn chart(instance: &Instance, helm: Helm) -> Value {
    let metadata = &instance.chart.metadata;
    let annotations = metadata.annotations.as_ref().map_or_else(Map::nil_strings, |entries| {
        let entries = entries.iter().map(|(key, text)| (key.as_str(), text.as_str()));
        entries.collect::<Map>().as_kind(MapKind::Strings)
    });
    let maintainers = metadata.maintainers.iter().map(|person| maintainer(person, helm));
    let dependencies = instance.dependencies.iter().map(|entry| dependency(entry, helm));
    let fields = vec![
        ("Name", "name", instance.name.into()),
        ("Home", "home", text(&metadata.home)),
        ("Sources", "sources", strings(&metadata.sources, helm)),
        ("Version", "version", text(&metadata.version)),
        ("Description", "description", text(&metadata.description)),
        ("Keywords", "keywords", strings(&metadata.keywords, helm)),
        ("Maintainers", "maintainers", list("[]*chart.Maintainer", maintainers, helm)),
        ("Icon", "icon", text(&metadata.icon)),
        ("APIVersion", "apiVersion", text(&metadata.api_version)),
        ("Condition", "condition", text(&metadata.condition)),
        ("Tags", "tags", text(&metadata.tags)),
        ("AppVersion", "appVersion", text(&metadata.app_version)),
        ("Deprecated", "deprecated", metadata.deprecated.into()),
        ("Annotations", "annotations", annotations.into()),
        ("KubeVersion", "kubeVersion", text(&metadata.kube_version)),
        ("Dependencies", "dependencies", list("[]*chart.Dependency", dependencies, helm)),
        ("Type", "type", text(&metadata.kind)),
        ("IsRoot", "IsRoot", instance.parent.is_none().into()),
    ];
    object("struct { chart.Metadata; IsRoot bool }", fields, helm)
}

fn maintainer(person: &Maintainer, helm: Helm) -> Value {
    let fields = vec![
        ("Name", "name", text(&person.name)),
        ("Email", "email", text(&person.email)),
        ("URL", "url", text(&person.url)),
    ];
    object("*chart.Maintainer", fields, helm)
}

fn dependency(entry: &Dependency, helm: Helm) -> Value {
    let imports = entry.imports().map(|(child, parent)| {
        let pair = Map::from_iter([("child", child.as_str()), ("parent", parent)]);
        Value::from(pair.as_kind(MapKind::Strings))
    });
    let fields = vec![
        ("Name", "name", text(entry.key())),
        ("Version", "version", text(&entry.version)),
        ("Repository", "repository", text(&entry.repository)),
        ("Condition", "condition", text(&entry.condition)),
        ("Tags", "tags", strings(&entry.tags, helm)),
        ("Enabled", "enabled", true.into()),
        ("ImportValues", "import-values", imports.collect::<List>().into()),
        ("Alias", "alias", text(&entry.alias)),
    ];
    object("*chart.Dependency", fields, helm)
}

fn text(text: &str) -> Value {
    text.into()
}

fn strings(items: &[String], helm: Helm) -> Value {
    let kind = if helm == Helm::V3 { ListKind::Strings } else { ListKind::Any };
    List::new(kind, items.iter().map(|item| text(item)).collect()).into()
}

fn list(type_name: &'static str, items: impl Iterator<Item = Value>, helm: Helm) -> Value {
    let kind = if helm == Helm::V3 { ListKind::Named(type_name) } else { ListKind::Any };
    List::new(kind, items.collect()).into()
}

fn object(type_name: &'static str, fields: Vec<Field>, helm: Helm) -> Value {
    let by_name = fields.iter().map(|(name, _, value)| (*name, value.clone()));
    if helm == Helm::V4 {
        return by_name.collect::<Map>().into();
    }
    let json: Vec<_> = (fields.iter())
        .filter(|(name, _, value)| value.is_truthy() || matches!(*name, "IsRoot" | "Repository"))
        .map(|(_, key, value)| (*key, value.clone()))
        .collect();
    // A record keeps the order of its fields, as Go does.
    Record {
        json: Some(Record::new(type_name, json).into()),
        ..Record::new(type_name, by_name.collect())
    }
    .into()
}
