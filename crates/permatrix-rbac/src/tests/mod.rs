use permatrix_cond::{Cond, Dimension};
use permatrix_objects::{Collection, Interest, ReadOptions};
use permatrix_value::{Body, FileId, Origin, Piece, Site, Text};

use crate::interest::PERMISSIONS_AND_WORKLOADS;
use crate::permission::{Permission, Subject};
use crate::read::Objects;
use crate::resolve::{Grants, resolve};

mod guarded;
mod knowledge;
mod objects;
mod permissions;
mod resolution;

const RBAC: &str = "---\napiVersion: rbac.authorization.k8s.io/v1\n";

fn flag() -> Cond {
    Dimension::new(2).unwrap().is(1)
}

/// A file whose parts are each there under a condition.
fn text(parts: &[(Cond, &str)]) -> Text {
    let mut line = 1;
    let pieces = parts.iter().map(|&(when, part)| {
        let site = Site::new(FileId(0), line);
        line += part.matches('\n').count() as u32;
        Piece { when, site, origin: Origin::NONE, body: Body::Source(part.into()) }
    });
    pieces.collect::<Vec<_>>().into()
}

fn read(parts: &[(Cond, &str)]) -> Objects {
    let keeps_hook = |name: &str| name != "crd-install";
    let interest = Interest { reads_crds: true, ..PERMISSIONS_AND_WORKLOADS };
    let options = ReadOptions { keeps_hook, ..ReadOptions::new(interest, "apps") };
    let mut objects = Objects::new(options);
    objects.add_text(&text(parts), Cond::TRUE);
    objects
}

fn grants(manifests: &[&str]) -> Grants {
    resolve(&read(&[(Cond::TRUE, &manifests.concat())]))
}

fn listing(grants: &Grants) -> Vec<String> {
    grants.permissions.keys().map(Permission::to_string).collect()
}

fn role(kind: &str, metadata: &str, rest: &str) -> String {
    format!("{RBAC}kind: {kind}\nmetadata: {{{metadata}}}\n{rest}\n")
}

/// The `rules` of a role that may get one resource.
fn getting(resource: &str) -> String {
    format!("rules: [{{apiGroups: [''], resources: [{resource}], verbs: [get]}}]")
}

fn binding(kind: &str, metadata: &str, role: &str, subjects: &str) -> String {
    let (role_kind, name) = role.split_once(' ').unwrap();
    let rest = format!("roleRef: {{kind: {role_kind}, name: {name}}}\nsubjects: [{subjects}]");
    self::role(kind, metadata, &rest)
}

const ANN: &str = "{kind: User, name: ann}";

/// A permission of the user ann.
fn may(verb: &str, group: &str, resource: &str) -> Permission {
    Permission::on_resource(Subject::new("User", None, "ann"), verb, group, resource)
}

fn within(namespace: &str, permission: Permission) -> Permission {
    Permission { namespace: Some(namespace.into()), ..permission }
}

fn named(name: &str, permission: Permission) -> Permission {
    Permission { resource_name: Some(name.into()), ..permission }
}
