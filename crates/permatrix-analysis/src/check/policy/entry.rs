//! The `forbid` and `except` entries of a policy.

use jiff::civil::Date;
use permatrix_explore::{Condition, Location};
use permatrix_rbac::paths::Target;
use permatrix_rbac::{Permission, PolicyRule, RISKS, RiskLevel, did_you_mean};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::check::contract::{ClauseScope, WrittenScope, actions, check_spelling};
use crate::check::rules::{pods, policy, rule};
use crate::check::settings_file::explain;
use crate::pods::Privilege;

const LEVELS: [(&str, RiskLevel); 4] = [
    ("low", RiskLevel::Low),
    ("medium", RiskLevel::Medium),
    ("high", RiskLevel::High),
    ("critical", RiskLevel::Critical),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a mapping")]
struct WrittenEntry {
    api_groups: Option<Vec<String>>,
    resources: Option<Vec<String>>,
    resource_names: Option<Vec<String>>,
    #[serde(rename = "nonResourceURLs")]
    non_resource_urls: Option<Vec<String>>,
    verbs: Option<Vec<String>>,
    risk: Option<String>,
    severity: Option<String>,
    privilege: Option<String>,
    target: Option<String>,
    rule: Option<String>,
    message: Option<String>,
    scope: Option<WrittenScope>,
    when: Option<String>,
    chart: Option<String>,
    repository: Option<String>,
    release: Option<String>,
    namespace: Option<String>,
    cluster: Option<String>,
    file: Option<String>,
    subject: Option<String>,
    workload: Option<String>,
    reason: Option<String>,
    until: Option<String>,
}

/// What an entry is about.
#[derive(Clone, Debug)]
pub enum Matter {
    Actions(Vec<Permission>),
    Risk(&'static str),
    /// To forbid, this level and above. To except, this level and below.
    Severity(RiskLevel),
    Privilege(Privilege),
    Path(Target),
    /// Only exceptions have these two: the findings of a rule, and every breach.
    Rule(&'static str),
    Anything,
}

/// Whom an entry is about. Each is a glob, and one that is absent matches all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audience {
    pub chart: Option<String>,
    pub repository: Option<String>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub cluster: Option<String>,
    pub file: Option<String>,
    pub subject: Option<String>,
    pub workload: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub location: Location,
    pub is_exception: bool,
    /// As it is written, in one line and whatever its layout.
    pub text: String,
    pub matter: Matter,
    /// What the message of a finding must have for an exception of its rule to cover it.
    pub message: Option<String>,
    pub audience: Audience,
    pub scope: ClauseScope,
    pub when: Option<Condition>,
    pub reason: Option<String>,
    /// The last day on which it holds.
    pub until: Option<Date>,
}

fn unknown<'k>(what: &str, typed: &str, known: impl Iterator<Item = &'k str> + Clone) -> String {
    match did_you_mean(typed, known.clone()) {
        Some(meant) => format!("no {what} is called {typed:?}; did you mean {meant}?"),
        None => {
            format!("no {what} is called {typed:?}; there are {}", Vec::from_iter(known).join(", "))
        }
    }
}

fn severity(typed: &str) -> Result<Matter, String> {
    let level = LEVELS.iter().find(|it| it.0 == typed).map(|it| Matter::Severity(it.1));
    level.ok_or_else(|| unknown("severity", typed, LEVELS.iter().map(|it| it.0)))
}

fn risk(typed: &str) -> Result<Matter, String> {
    let ids = RISKS.iter().map(|it| it.id).chain(pods::risks().map(|it| it.id));
    let known = ids.clone().find(|id| *id == typed).map(Matter::Risk).or(severity(typed).ok());
    known.ok_or_else(|| unknown("risk", typed, ids.chain(LEVELS.iter().map(|it| it.0))))
}

fn target(typed: &str) -> Result<Matter, String> {
    let names = Target::ALL.map(|it| it.to_string());
    let known = Target::ALL.into_iter().find(|it| it.to_string() == typed).map(Matter::Path);
    known.ok_or_else(|| unknown("target", typed, names.iter().map(String::as_str)))
}

fn of_rule(typed: &str) -> Result<Matter, String> {
    match rule(typed).map_err(|error| error.to_string())? {
        policy::BREACH => Ok(Matter::Anything),
        other => Ok(risk(other.id).unwrap_or(Matter::Rule(other.id))),
    }
}

fn one_line(json: &Json) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match json {
        Json::Object(entries) => format!(
            "{{{}}}",
            joined(entries.iter().map(|(key, it)| format!("{key}: {}", one_line(it))).collect())
        ),
        Json::Array(items) => format!("[{}]", joined(items.iter().map(one_line).collect())),
        Json::String(text) if !text.is_empty() => text.trim().to_owned(),
        other => other.to_string(),
    }
}

impl Entry {
    pub fn new(json: &Json, location: Location, is_exception: bool) -> Result<Entry, String> {
        let written =
            WrittenEntry::deserialize(json).map_err(|error| explain(&error.to_string()))?;
        let WrittenEntry {
            api_groups, resources, resource_names, non_resource_urls, verbs, ..
        } = written;
        let rule = PolicyRule {
            api_groups,
            resources,
            resource_names,
            non_resource_urls,
            verbs: verbs.unwrap_or_default(),
        };
        let of_actions = || match check_spelling(&rule)?.pop() {
            Some(unknown) => Err(unknown),
            None => actions(&rule).map(Matter::Actions),
        };
        let matters = [
            (rule != PolicyRule::default()).then(of_actions),
            written.risk.as_deref().map(risk),
            written.severity.as_deref().map(severity),
            written.privilege.as_deref().map(|it| Privilege::parse(it).map(Matter::Privilege)),
            written.target.as_deref().map(target),
            written.rule.as_deref().map(of_rule),
        ];
        let mut matters = matters.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
        let matter = matters.pop().unwrap_or(Matter::Anything);
        // As in a contract, the namespace of a prohibition is where the permission applies.
        let is_of_rbac =
            matches!(matter, Matter::Actions(_) | Matter::Risk(_) | Matter::Severity(_));
        let (namespace, reached) = if is_exception || !is_of_rbac {
            (written.namespace, None)
        } else {
            (None, written.namespace)
        };
        let WrittenEntry { chart, repository, release, cluster, file, subject, workload, .. } =
            written;
        let audience =
            Audience { chart, repository, release, namespace, cluster, file, subject, workload };
        let reason = written.reason.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let faults = [
            (
                !matters.is_empty(),
                "give only one of verbs, risk, severity, privilege, target and rule",
            ),
            (
                !is_of_rbac && written.scope.is_some() && !matches!(matter, Matter::Anything),
                "only permissions and risks have a scope",
            ),
            (
                !is_exception && matches!(matter, Matter::Anything | Matter::Rule(_)),
                "say what is forbidden: verbs on resources, a risk, a severity, a privilege or a target",
            ),
            (
                written.message.is_some() && !matches!(matter, Matter::Rule(_)),
                "`message` goes with the `rule` of a fault",
            ),
            (!is_exception && written.until.is_some(), "only an exception has `until`"),
            (is_exception && written.when.is_some(), "an exception has no `when`"),
            (is_exception && reason.is_none(), "an exception needs a `reason`"),
            (
                is_exception && audience == Audience::default(),
                "say whom it is for: a chart, a release, a namespace, a subject, a workload, a cluster or a file",
            ),
        ];
        if let Some((_, fault)) = faults.iter().find(|it| it.0) {
            return Err((*fault).to_owned());
        }
        let until = |day: &str| {
            day.parse().map_err(|_| format!("until: {day:?} is no date such as 2027-06-30"))
        };
        let when =
            |text: &str| Condition::parse(text).map_err(|error| format!("when: {}", error.message));
        Ok(Entry {
            location,
            is_exception,
            text: one_line(json),
            scope: ClauseScope::new(written.scope, reached)?,
            when: written.when.as_deref().map(when).transpose()?,
            until: written.until.as_deref().map(until).transpose()?,
            message: written.message,
            matter,
            audience,
            reason,
        })
    }

    /// `policy.yaml:7: the reason`
    pub fn citation(&self) -> String {
        Vec::from_iter([self.location.to_string()].into_iter().chain(self.reason.clone()))
            .join(": ")
    }
}
