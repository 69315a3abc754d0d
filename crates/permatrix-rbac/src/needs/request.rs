//! One request to the API server, as far as a chart tells it.

use permatrix_objects::Name;

use crate::permission::{Permission, Subject};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub place: Place,
    pub group: Name,
    pub resource: Name,
    pub which: Which,
    pub verb: &'static str,
    /// With this verb, the program can get by without the other.
    pub instead: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// In the pod's namespace.
    Own,
    Namespace(Name),
    Cluster,
    Unknown,
}

/// The name in a request.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Which {
    Unnamed,
    Named(Name),
    /// The program may add to this text.
    Like(Name),
    Unknown,
}

impl Request {
    /// The narrowest permission that surely allows it, leaving its place aside.
    pub fn permission(&self) -> Permission {
        let resource_name = match &self.which {
            Which::Named(name) => Some(name.clone()),
            _ => None,
        };
        let unnamed =
            Permission::on_resource(Subject::default(), self.verb, &self.group, &self.resource);
        Permission { resource_name, ..unnamed }
    }

    /// Whether a permission can allow it for a pod in the namespace `own`. What is unknown is taken to fit.
    pub fn may_be_allowed_by(&self, held: &Permission, own: Option<&Name>) -> bool {
        let reaches = held.namespace.as_ref().is_none_or(|namespace| match &self.place {
            Place::Own => own == Some(namespace),
            Place::Namespace(named) => named == namespace,
            Place::Cluster => false,
            Place::Unknown => true,
        });
        let names = held.resource_name.as_ref().is_none_or(|name| match &self.which {
            Which::Unnamed => name.is_empty(),
            Which::Named(own) => own == name,
            Which::Like(part) => name.contains(&**part),
            Which::Unknown => true,
        });
        let (namespace, resource_name) = (held.namespace.clone(), held.resource_name.clone());
        reaches
            && names
            && held.covers_action(&Permission { namespace, resource_name, ..self.permission() })
    }
}
