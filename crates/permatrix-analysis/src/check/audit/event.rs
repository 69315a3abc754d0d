//! One event of an audit log, and the authorization checks that it stands for.

use std::borrow::Cow;

use permatrix_objects::Name;
use permatrix_rbac::{Permission, Subject};
use serde::Deserialize;

use super::omissions::Omissions;

/// A string that is copied only if it has escapes.
#[derive(Default, Deserialize)]
pub(super) struct EventText<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Default, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    bound(deserialize = "'de: 'a"),
    expecting = "an audit event"
)]
pub(super) struct Event<'a> {
    #[serde(skip)]
    pub omits: Omissions,
    pub request_received_timestamp: EventText<'a>,
    pub user: User<'a>,
    pub impersonated_user: Option<User<'a>>,
    verb: EventText<'a>,
    #[serde(rename = "requestURI")]
    request_uri: EventText<'a>,
    object_ref: Option<ObjectRef<'a>>,
    response_status: Option<Status<'a>>,
    annotations: Option<Annotations<'a>>,
    authentication_metadata: Option<Authentication<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Authentication<'a> {
    /// The verb `impersonate:MODE`, if that is what allowed the impersonation.
    impersonation_constraint: EventText<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct User<'a> {
    pub username: EventText<'a>,
    groups: Option<Vec<EventText<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ObjectRef<'a> {
    api_group: EventText<'a>,
    resource: EventText<'a>,
    subresource: EventText<'a>,
    namespace: EventText<'a>,
    name: EventText<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Status<'a> {
    code: u16,
    message: EventText<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Annotations<'a> {
    #[serde(rename = "authorization.k8s.io/decision")]
    decision: EventText<'a>,
}

/// What the server asked its authorizer for one request. The subjects are not filled in.
#[derive(Default)]
pub(super) struct Checks {
    pub allowed: Vec<Permission>,
    pub denied: Option<Permission>,
}

fn some(text: &str) -> Option<Name> {
    (!text.is_empty()).then(|| text.into())
}

fn on(verb: &str, group: &str, resource: &str) -> Permission {
    Permission::on_resource(Subject::default(), verb, group, resource)
}

impl User<'_> {
    /// The namespace and the name, for a service account.
    pub fn account(&self) -> Option<(&str, &str)> {
        self.username.0.strip_prefix("system:serviceaccount:")?.split_once(':')
    }

    fn groups(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().flatten().map(|group| &*group.0)
    }

    pub fn is(&self, subject: &Subject) -> bool {
        match (&*subject.kind, subject.namespace.as_deref()) {
            ("ServiceAccount", Some(namespace)) => {
                self.account() == Some((namespace, &subject.name))
            }
            ("User", _) => *self.username.0 == *subject.name,
            ("Group", _) => self.groups().any(|group| *group == *subject.name),
            _ => false,
        }
    }

    /// What someone else must be allowed in order to act as this user.
    fn impersonation(&self, verb: &str, group: &str) -> Vec<Permission> {
        let named =
            |resource, name| Permission { resource_name: some(name), ..on(verb, group, resource) };
        let node = self.username.0.strip_prefix("system:node:").filter(|_| verb.ends_with("-node"));
        let user = match (self.account(), node) {
            (Some((namespace, name)), _) => {
                Permission { namespace: some(namespace), ..named("serviceaccounts", name) }
            }
            (None, Some(name)) => named("nodes", name),
            (None, None) => named("users", &self.username.0),
        };
        self.groups().map(|group| named("groups", group)).chain([user]).collect()
    }
}

impl Event<'_> {
    pub fn is_request(&self) -> bool {
        !self.verb.0.is_empty() && !self.request_uri.0.is_empty()
    }

    /// Only a read shows that a log has reads: an export need not say which of a cloud's logs it is.
    pub fn omitting(self, omits: Omissions) -> Self {
        let reads = omits.reads && !matches!(&*self.verb.0, "get" | "list");
        Event { omits: Omissions { reads, ..omits }, ..self }
    }

    /// What its user was allowed in order to make it as another.
    pub fn impersonation(&self, other: &User) -> Checks {
        let verb = self.authentication_metadata.as_ref().map(|it| &*it.impersonation_constraint.0);
        let allowed = match verb.and_then(|verb| Some((verb, verb.strip_prefix("impersonate:")?))) {
            Some((verb, mode)) => {
                let on_request = format!("impersonate-on:{mode}:{}", self.verb.0).into();
                let request = Permission { verb: on_request, ..self.request() };
                [other.impersonation(verb, "authentication.k8s.io"), vec![request]].concat()
            }
            None => other.impersonation("impersonate", ""),
        };
        Checks { allowed, denied: None }
    }

    /// Nothing until the request has been answered.
    pub fn checks(&self) -> Checks {
        let Some(status) = &self.response_status else { return Checks::default() };
        let request = self.request();
        let decision = self.annotations.as_ref().map_or("", |all| &all.decision.0);
        let named_in_message = || {
            Some(&status.message.0).filter(|_| status.code == 403).and_then(|text| refused(text))
        };
        match (decision, named_in_message()) {
            ("forbid", _) => Checks { allowed: Vec::new(), denied: Some(request) },
            // Impersonation is refused before the request itself is looked at.
            ("", Some(denied)) => Checks { allowed: Vec::new(), denied: Some(denied) },
            (_, denied) => {
                let implied = self.implied_verb(&request, status.code).filter(|_| denied.is_none());
                let implied =
                    implied.map(|verb| Permission { verb: verb.into(), ..request.clone() });
                Checks { allowed: implied.into_iter().chain([request]).collect(), denied }
            }
        }
    }

    fn request(&self) -> Permission {
        let verb = &*self.verb.0;
        let Some(object) = self.object_ref.as_ref().filter(|object| !object.resource.0.is_empty())
        else {
            let path = self.request_uri.0.split('?').next().unwrap_or_default();
            return Permission::on_url(Subject::default(), verb, path);
        };
        let resource = match &*object.subresource.0 {
            "" => object.resource.0.to_string(),
            part => format!("{}/{part}", object.resource.0),
        };
        // The log takes the name from the body, which the authorizer never sees.
        let is_nameless = verb == "create" && object.subresource.0.is_empty();
        Permission {
            namespace: some(&object.namespace.0),
            resource_name: some(&object.name.0).filter(|_| !is_nameless),
            ..on(verb, &object.api_group.0, &resource)
        }
    }

    /// A second verb that the same request needs, now or on another day.
    fn implied_verb(&self, request: &Permission, code: u16) -> Option<&'static str> {
        const CREATED: u16 = 201;
        let has = |parameter| self.omits.queries || self.request_uri.0.contains(parameter);
        match (&*request.verb, request.resource.as_deref()?) {
            ("patch" | "update", resource) if resource.contains('/') => None,
            ("patch" | "update", _) if code == CREATED => Some("create"),
            // Only a field manager hints at server-side apply, which creates what is absent.
            ("patch", _) if has("fieldManager=") => Some("create"),
            // Clients fall back to a list where the server cannot stream one.
            ("watch", _) if has("sendInitialEvents=true") => Some("list"),
            // From Kubernetes 1.35 on, a WebSocket needs both.
            ("get", "pods/exec" | "pods/attach" | "pods/portforward") => Some("create"),
            _ => None,
        }
    }
}

/// Reads `secrets "a" is forbidden: User "u" cannot get resource "secrets" in API group "" in the namespace "n"`.
fn refused(message: &str) -> Option<Permission> {
    let (object, rest) = message.split_once(" is forbidden: User \"")?;
    let (verb, rest) = rest.split_once("\" cannot ")?.1.split_once(" resource \"")?;
    let (resource, rest) = rest.split_once("\" in API group \"")?;
    let (group, rest) = rest.split_once('"')?;
    let namespace =
        rest.strip_prefix(" in the namespace \"").and_then(|rest| rest.split('"').next());
    Some(Permission {
        namespace: namespace.and_then(some),
        resource_name: object.split('"').nth(1).and_then(some),
        ..on(verb, group, resource)
    })
}
