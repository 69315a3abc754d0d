//! Every object of a release, whatever its kind, and the resource that it belongs to.

use permatrix_cond::Cond;
use permatrix_objects::{
    ANY_KIND, Collection, FieldReader, Interest, METADATA, Manifest, Meta, ObjectKind, ObjectScope,
    ReadOptions,
};
use permatrix_rbac::{Catalogue, Objects, PERMISSIONS, Resource};
use permatrix_yaml::Select;

use crate::habits;

const HEAD: Select = Select::Keys(&[("metadata", METADATA)]);

/// The name, the namespace and Helm's annotations of all objects, and roles and bindings in full.
pub(crate) const EVERYTHING: Interest = Interest {
    reads_lookups: true,
    traces_chance: true,
    ..Interest::new(
        "objects",
        &[ObjectKind { name: ANY_KIND, scope: ObjectScope::Namespace, parts: HEAD }],
        &["metadata"],
    )
};
/// The same without the roles and bindings, so that most tests of a large chart need not vary.
pub(crate) const ALL_NAMES: Interest = Interest { names_all_keys: true, ..EVERYTHING };

pub(crate) struct Inventory {
    /// Each has a namespace, even if its kind has none.
    pub all: Vec<Meta>,
    /// With the CustomResourceDefinitions.
    pub rbac: Objects,
    fields: FieldReader,
    options: ReadOptions,
}

impl Collection for Inventory {
    fn new(options: ReadOptions) -> Inventory {
        let interest = Interest { reads_crds: options.interest.takes_any_kind(), ..PERMISSIONS };
        let rbac = Objects::new(ReadOptions { interest, ..options.clone() });
        Inventory { all: Vec::new(), rbac, fields: FieldReader::default(), options }
    }

    fn add(&mut self, manifest: Manifest<'_>, when: Cond) {
        let Inventory { all, rbac, fields, options } = self;
        rbac.add(manifest, when);
        if options.interest.takes_any_kind() {
            options.each_object(manifest, when, fields, &mut |head, _| {
                // An undecided name is no gap, since a rule can do without it.
                let (fields, node) = (&mut FieldReader::default(), head.read(&HEAD));
                all.extend(
                    head.object(fields, &node, head.kind.when, ObjectScope::Namespace)
                        .map(|it| it.0),
                );
            });
        }
    }

    fn fields(&self) -> &FieldReader {
        if self.options.interest.takes_any_kind() { &self.fields } else { self.rbac.fields() }
    }

    fn metas(&self) -> impl Iterator<Item = &Meta> {
        self.all.iter().chain(self.rbac.metas())
    }

    fn attempt<T>(&mut self, add: impl FnOnce(&mut Inventory) -> Option<T>) -> Option<T> {
        let before = self.all.len();
        add(self).or_else(|| {
            self.all.truncate(before);
            None
        })
    }
}

impl Inventory {
    /// Whether its roles and bindings were followed under all values.
    pub fn has_rbac(&self) -> bool {
        !self.options.interest.names_all_keys
    }

    /// Kubernetes' own resources, and those that the objects define.
    pub fn catalogue(&self) -> Catalogue {
        let mut catalogue = Catalogue::kubernetes().clone();
        self.rbac.crds.iter().flat_map(|crd| crd.resources()).for_each(|it| catalogue.add(it));
        catalogue
    }
}

/// The resource of a kind, and whether it is known. If not, its plural and its scope are the usual ones.
pub(crate) fn resource_of(
    catalogue: &Catalogue,
    api_version: &str,
    kind: &str,
) -> (Resource, bool) {
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    let usual = || Resource {
        kind: kind.to_owned(),
        namespaced: !habits::has_no_namespace(kind),
        ..Resource::custom(group, &habits::plural(kind))
    };
    catalogue.of_kind(group, kind).map_or_else(|| (usual(), false), |known| (known.clone(), true))
}
