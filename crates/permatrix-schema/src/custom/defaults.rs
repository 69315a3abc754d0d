//! Holds the defaults in a CustomResourceDefinition against their own schemas.

use super::schema::Schema;
use super::walk::check_default;
use crate::place::Place;
use crate::report::Report;

pub fn check_defaults(definition: &Place, report: &mut Report) {
    for version in definition.field("spec").field("versions").items() {
        version.below("schema.openAPIV3Schema", |root| descend(root, report));
    }
}

fn descend(schema: &Place, report: &mut Report) {
    for entry in schema.entries() {
        let value = schema.entry(entry);
        match &*entry.key {
            b"default" if !value.is_nil() => check_default(&Schema::read(schema), &value, report),
            b"items" | b"additionalProperties" => descend(&value, report),
            b"properties" => {
                // The defaults of metadata are pruned by other rules.
                let properties = value.entries().iter().filter(|it| it.key != "metadata");
                properties.for_each(|property| descend(&value.entry(property), report));
            }
            _ => {}
        }
    }
}
