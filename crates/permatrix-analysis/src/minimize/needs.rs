//! The objects that a release's pods cannot start without, and that the release does not have.

use std::collections::BTreeSet;

use permatrix_chart::{Engine, Release};
use permatrix_cond::Configuration;
use permatrix_explore::{Rendition, Result};
use permatrix_objects::{
    Field, FieldReader, Interest, METADATA, NodeCursor, ObjectKind, ObjectList, ObjectScope,
};
use permatrix_rbac::pods::pod_spec;
use permatrix_yaml::Select;

const fn kind(name: &'static str, has_spec: bool) -> ObjectKind {
    let parts = match has_spec {
        true => Select::Keys(&[("metadata", METADATA), ("spec", Select::All)]),
        false => Select::Keys(&[("metadata", METADATA)]),
    };
    ObjectKind { name, scope: ObjectScope::Namespace, parts }
}

#[rustfmt::skip]
const KINDS: &[ObjectKind] = &[
    kind("Pod", true), kind("Deployment", true), kind("DaemonSet", true), kind("StatefulSet", true),
    kind("ReplicaSet", true), kind("ReplicationController", true), kind("Job", true), kind("CronJob", true),
    kind("Certificate", true), kind("Secret", false), kind("ConfigMap", false),
    kind("PersistentVolumeClaim", false), kind("ServiceAccount", false),
];

/// The way from a pod's spec to a reference, with `*` for each item of a list; the key of the name; and the kind.
const REFERENCES: [(&str, &str, &str); 11] = [
    ("", "serviceAccountName", "ServiceAccount"),
    ("imagePullSecrets *", "name", "Secret"),
    ("volumes * secret", "secretName", "Secret"),
    ("volumes * configMap", "name", "ConfigMap"),
    ("volumes * persistentVolumeClaim", "claimName", "PersistentVolumeClaim"),
    ("volumes * projected sources * secret", "name", "Secret"),
    ("volumes * projected sources * configMap", "name", "ConfigMap"),
    ("containers * env * valueFrom secretKeyRef", "name", "Secret"),
    ("containers * env * valueFrom configMapKeyRef", "name", "ConfigMap"),
    ("containers * envFrom * secretRef", "name", "Secret"),
    ("containers * envFrom * configMapRef", "name", "ConfigMap"),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Need {
    /// Each is a kind and a name.
    pub workload: String,
    pub object: String,
}

pub(super) fn unmet_needs(engine: &Engine<'_>, release: &Release<'_>) -> Result<BTreeSet<Need>> {
    let interest = Interest::new("workloads", KINDS, &["spec"]);
    let ObjectList { objects, mut fields, .. } =
        Rendition::of_chart(engine, release, interest)?.objects;
    let (mut present, mut needs) = (BTreeSet::new(), Vec::new());
    for object in &objects {
        let (kind, namespace) = (&*object.meta.kind.text, text(&object.meta.namespace));
        let label = format!("{kind} {}", text(&object.meta.name));
        if let Some(way) = pod_spec(kind) {
            let spec = object.cursor().path(way);
            let needed = references(&spec, &mut fields).into_iter().chain(missing_volumes(
                &object.cursor(),
                &spec,
                &mut fields,
            ));
            needs.extend(
                needed.map(|object| (namespace.clone(), Need { workload: label.clone(), object })),
            );
        } else if kind == "Certificate" {
            let secret = text(&fields.string(&object.cursor().path(&["spec", "secretName"])));
            present.insert((namespace, format!("Secret {secret}")));
        } else {
            present.insert((namespace, label));
        }
    }
    needs.retain(|(namespace, need)| {
        // Every namespace has these two.
        !matches!(&*need.object, "ServiceAccount default" | "ConfigMap kube-root-ca.crt")
            && !present.contains(&(namespace.clone(), need.object.clone()))
    });
    Ok(needs.into_iter().map(|(_, need)| need).collect())
}

fn text(field: &Field) -> String {
    field.at(&Configuration::new()).next().map(ToString::to_string).unwrap_or_default()
}

/// Those that are not optional.
fn references(spec: &NodeCursor<'_>, fields: &mut FieldReader) -> Vec<String> {
    let mut found = Vec::new();
    for (way, key, kind) in REFERENCES {
        for at in places(spec, way) {
            let name = text(&fields.string(&at.get(key)));
            if !name.is_empty() && fields.boolean(&at.get("optional"), true).is_false() {
                found.push(format!("{kind} {name}"));
            }
        }
    }
    found
}

/// Those that a container mounts, and the pod does not have.
fn missing_volumes<'a>(
    object: &NodeCursor<'a>,
    spec: &NodeCursor<'a>,
    fields: &mut FieldReader,
) -> Vec<String> {
    let mut names = |from, way| {
        BTreeSet::from_iter(places(from, way).iter().map(|it| text(&fields.string(it))))
    };
    let present = &names(spec, "volumes * name")
        | &names(object, "spec volumeClaimTemplates * metadata name");
    let mounted = &names(spec, "containers * volumeMounts * name")
        | &names(spec, "containers * volumeDevices * name");
    mounted.difference(&present).map(|name| format!("volume {name}")).collect()
}

/// Where a way such as those of [`REFERENCES`] leads.
fn places<'a>(from: &NodeCursor<'a>, way: &str) -> Vec<NodeCursor<'a>> {
    way.split_whitespace().fold(vec![from.clone()], |places, step| {
        let next = places.iter().flat_map(|at| match step {
            "*" => at.items(),
            "containers" => vec![at.get(step), at.get("initContainers")],
            _ => vec![at.get(step)],
        });
        next.collect()
    })
}
