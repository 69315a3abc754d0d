//! The permissions that the user wants gone.

use permatrix_explore::{Error, Result};
use permatrix_rbac::pods::Level;
use permatrix_rbac::{Catalogue, Permission, RISKS, Resource, RiskLevel, did_you_mean, risks};

use crate::permissions::PermissionModel;

const READ: [&str; 3] = ["get", "list", "watch"];
const WRITE: [&str; 5] = ["create", "update", "patch", "delete", "deletecollection"];
const OTHER_VERBS: [&str; 10] =
    ["*", "read", "write", "bind", "escalate", "impersonate", "use", "approve", "sign", "attest"];
const SEVERITIES: [(&str, RiskLevel); 4] = [
    ("low", RiskLevel::Low),
    ("medium", RiskLevel::Medium),
    ("high", RiskLevel::High),
    ("critical", RiskLevel::Critical),
];

/// What `minimize` is asked for, as typed.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// Each is `VERB[,VERB] RESOURCE`.
    pub without: Vec<String>,
    /// Each is a severity, or the id of a risk.
    pub without_risks: Vec<String>,
    /// Leave alone what is granted in a namespace only.
    pub cluster_wide: bool,
    /// Paths of values that must stay as they are.
    pub keep: Vec<String>,
    /// The level of the Pod Security Standards that each workload is to meet.
    pub level: Option<Level>,
}

#[derive(Default)]
pub(super) struct Unwanted {
    actions: Vec<Permission>,
    least_severity: Option<RiskLevel>,
    risks: Vec<&'static str>,
    cluster_wide: bool,
}

impl Unwanted {
    pub fn new(wishes: &Wishes, model: &PermissionModel) -> Result<Unwanted> {
        let mut unwanted = Unwanted { cluster_wide: wishes.cluster_wide, ..Unwanted::default() };
        let catalogue = catalogue(model);
        for typed in &wishes.without {
            let actions = actions(typed, &catalogue, model)
                .map_err(|cause| Error::invalid(format!("--without '{typed}': {cause}")))?;
            unwanted.actions.extend(actions);
        }
        for typed in &wishes.without_risks {
            if let Some(&(_, severity)) = SEVERITIES.iter().find(|(name, _)| name == typed) {
                unwanted.least_severity =
                    unwanted.least_severity.into_iter().chain([severity]).min();
            } else if let Some(risk) = RISKS.iter().find(|risk| risk.id == typed) {
                unwanted.risks.push(risk.id);
            } else {
                let ids: Vec<&str> = RISKS.iter().map(|risk| risk.id).collect();
                return Err(Error::invalid(format!(
                    "--without-risk {typed}: expected low, medium, high, critical, or one of {}",
                    ids.join(", ")
                )));
            }
        }
        Ok(unwanted)
    }

    pub fn includes(&self, held: &Permission) -> bool {
        let is_risky = || {
            risks(held).iter().any(|exposure| {
                self.risks.contains(&exposure.risk.id)
                    || self.least_severity.is_some_and(|least| exposure.severity() >= least)
            })
        };
        self.is_in_scope(held)
            && (self.actions.iter().any(|action| held.intersection(action).is_some()) || is_risky())
    }

    /// Whether the permission shows the same objects as an unwanted one, through another verb.
    pub fn is_circumvented_by(&self, held: &Permission) -> bool {
        let reads = |permission: &Permission| READ.contains(&&*permission.verb);
        let with_its_verb =
            |action| Permission { verb: held.verb.clone(), ..Permission::clone(action) };
        let mut unwanted_reads = self.actions.iter().filter(|action| reads(action));
        reads(held)
            && self.is_in_scope(held)
            && !self.includes(held)
            && unwanted_reads.any(|action| held.intersection(&with_its_verb(action)).is_some())
    }

    fn is_in_scope(&self, held: &Permission) -> bool {
        !self.cluster_wide || held.namespace.is_none()
    }
}

/// Kubernetes' resources, and those that the chart's rules name.
fn catalogue(model: &PermissionModel) -> Catalogue {
    let mut catalogue = Catalogue::kubernetes().clone();
    for held in model.facts.permissions.keys() {
        if let (Some(group), Some(resource)) = (&held.api_group, &held.resource) {
            let plural = resource.split('/').next().unwrap_or_default();
            if catalogue.get(group, plural).is_none() && &**group != "*" && plural != "*" {
                catalogue.add(Resource::custom(group, plural));
            }
        }
    }
    catalogue
}

fn actions(
    typed: &str,
    catalogue: &Catalogue,
    model: &PermissionModel,
) -> Result<Vec<Permission>, String> {
    let Some((verbs, resources)) = typed.trim().rsplit_once(' ') else {
        return Err("expected verbs and a resource, such as 'get,list secrets'".into());
    };
    let granted = model.facts.permissions.keys().map(|held| &*held.verb);
    let known = || READ.into_iter().chain(WRITE).chain(OTHER_VERBS).chain(granted.clone());
    let mut spelled = Vec::new();
    for verb in verbs.split([',', ' ']).filter(|verb| !verb.is_empty()) {
        match verb {
            "read" => spelled.extend(READ),
            "write" => spelled.extend(WRITE),
            _ if known().any(|known| known == verb) => spelled.push(verb),
            _ => {
                let meant = did_you_mean(&verb.to_lowercase(), known());
                let hint = meant.map(|meant| format!("; did you mean {meant}?"));
                return Err(format!("no verb is called {verb:?}{}", hint.unwrap_or_default()));
            }
        }
    }
    let mut actions = Vec::new();
    for resource in resources.split(',') {
        for target in catalogue.targets(resource).map_err(|unknown| unknown.to_string())? {
            actions.extend(spelled.iter().map(|verb| target.permission(Default::default(), verb)));
        }
    }
    Ok(actions)
}
