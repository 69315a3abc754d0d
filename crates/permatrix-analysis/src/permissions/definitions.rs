use permatrix_explore::read_manifests;
use permatrix_objects::{Collection, Interest, ReadOptions};
use permatrix_rbac::{Crd, Objects, PERMISSIONS};
use permatrix_value::Str;

/// The CustomResourceDefinitions in a file of a chart's `crds/`. One that does not parse has none.
pub fn definitions(file: (String, Str)) -> Vec<Crd> {
    let interest = Interest { reads_crds: true, ..PERMISSIONS };
    let mut objects = Objects::new(ReadOptions::new(interest, ""));
    objects.add_parsed(&read_manifests(&[file], &interest).unwrap_or_default().0);
    objects.crds
}
