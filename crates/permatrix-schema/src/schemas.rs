//! The kinds that one cluster knows.

use permatrix_yaml::Node;
use serde_json::Value as Json;

use crate::built_in::{self, Service};
use crate::custom::{self, Definitions};
use crate::fault::{Fault, FaultKind, Step};
use crate::place::Place;
use crate::report::Report;

/// The built-in kinds of a version of Kubernetes, and the custom ones that were added.
#[derive(Clone, Debug)]
pub struct Schemas {
    minor: u32,
    definitions: Definitions,
}

impl Schemas {
    /// The version of Kubernetes 1 whose API server the data came from.
    pub const MINOR: u32 = built_in::MINOR;

    /// For a cluster of Kubernetes 1 with this minor version.
    pub fn new(cluster_minor: u32) -> Schemas {
        Schemas { minor: cluster_minor, definitions: Definitions::default() }
    }

    /// Ignores anything that is no CustomResourceDefinition.
    pub fn add_crd(&mut self, definition: &Node) {
        self.definitions.add(&Place::root(definition));
    }

    /// Whether [`Schemas::faults`] judges such objects.
    pub fn knows(&self, api_version: &str, kind: &str) -> bool {
        is_list(api_version, kind)
            || self.definitions.find(api_version, kind).is_some()
            || built_in::service(api_version, kind, self.minor).is_some()
    }

    /// None if the kind is not judged. The paths in a `List` begin with `items`.
    pub fn faults(&self, object: &Node) -> Option<Vec<Fault>> {
        let mut report = Report::new(self.minor);
        self.judge(&Place::root(object), &mut report)?;
        Some(report.faults)
    }

    /// Something valid for this place of such an object. Examples with a different `nth` have
    /// different names, ports and paths. None if the place is unknown or takes anything.
    pub fn example(
        &self,
        api_version: &str,
        kind: &str,
        path: &[Step],
        nth: usize,
    ) -> Option<Json> {
        if let Some(resource) = self.definitions.find(api_version, kind) {
            return custom::example(&resource, path, nth);
        }
        match built_in::service(api_version, kind, self.minor)? {
            Service::Served(resource) => built_in::example(resource.of, path, nth),
            Service::Unserved(_) => None,
        }
    }

    fn judge(&self, object: &Place, report: &mut Report) -> Option<()> {
        let version = object.field("apiVersion");
        let api_version = str::from_utf8(version.text()).ok()?;
        let kind = str::from_utf8(object.field("kind").text()).ok()?;
        if is_list(api_version, kind) {
            for item in object.field("items").items() {
                self.judge(&item, report);
            }
        } else if let Some(resource) = self.definitions.find(api_version, kind) {
            custom::check(&resource, object, report);
        } else {
            match built_in::service(api_version, kind, self.minor)? {
                Service::Served(resource) => {
                    built_in::check(resource, object, report);
                    if kind == "CustomResourceDefinition" {
                        custom::check_defaults(object, report);
                    }
                }
                Service::Unserved(why) => report.add(FaultKind::UnservedApi, &version, None, &why),
            }
        }
        Some(())
    }
}

fn is_list(api_version: &str, kind: &str) -> bool {
    api_version == "v1" && kind == "List"
}
