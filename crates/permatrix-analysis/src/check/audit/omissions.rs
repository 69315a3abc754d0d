//! What a kind of log leaves out, and so cannot call unused.

use permatrix_rbac::Permission;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Omissions {
    /// Requests that change nothing.
    pub reads: bool,
    /// Requests that change an object's status.
    pub statuses: bool,
    /// Reviews of tokens and access.
    pub reviews: bool,
    /// All other requests.
    pub writes: bool,
    /// Requests for `events`.
    pub events: bool,
    /// Whom a request was made as.
    pub impersonation: bool,
    /// The parameters of a request.
    pub queries: bool,
}

pub(super) fn is_review(resource: &str) -> bool {
    ["tokenreviews", "accessreviews", "rulesreviews", "subjectreviews"]
        .iter()
        .any(|end| resource.ends_with(end))
}

impl Omissions {
    pub const NONE: Omissions = Omissions {
        reads: false,
        statuses: false,
        reviews: false,
        writes: false,
        events: false,
        impersonation: false,
        queries: false,
    };

    /// What two logs together leave out.
    pub fn and(self, other: Omissions) -> Omissions {
        Omissions {
            reads: self.reads && other.reads,
            statuses: self.statuses && other.statuses,
            reviews: self.reviews && other.reviews,
            writes: self.writes && other.writes,
            events: self.events && other.events,
            impersonation: self.impersonation && other.impersonation,
            queries: self.queries && other.queries,
        }
    }

    /// Whether a use of the permission could be missing from the log.
    pub fn hide(self, held: &Permission) -> bool {
        let (verb, resource) = (&*held.verb, held.resource.as_deref().unwrap_or_default());
        let writes = match resource {
            _ if resource.ends_with("/status") => self.statuses,
            _ if is_review(resource) => self.reviews,
            _ => self.writes,
        };
        let is_identity = matches!(resource, "users" | "groups" | "serviceaccounts");
        let by_verb = match verb {
            "get" | "list" | "watch" => self.reads,
            "impersonate" => self.impersonation,
            "*" => self.reads || writes || self.impersonation && is_identity,
            _ => writes,
        };
        let is_own_group = matches!(held.api_group.as_deref(), Some("" | "events.k8s.io" | "*"));
        by_verb || self.events && resource == "events" && is_own_group
    }

    /// Whether the permission is for all resources, of which the log shows only some.
    pub fn hide_part_of(self, held: &Permission) -> bool {
        let hides = |it: &str| self.hide(&Permission { resource: Some(it.into()), ..held.clone() });
        held.resource.as_deref() == Some("*") && (hides("events") || hides("*/status"))
    }
}
