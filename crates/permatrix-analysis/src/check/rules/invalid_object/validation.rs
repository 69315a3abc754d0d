//! What the API server's validation refuses in an object that decodes.

use permatrix_cond::Cond;
use permatrix_rbac::{Binding, Field, Meta, Role, ServiceAccount, Word};
use permatrix_yaml::Node;

use super::Problems;
use crate::Input;
use crate::check::Context;

const GROUP: &str = "rbac.authorization.k8s.io";
/// The last minor version of Kubernetes that served `v1beta1`.
const LAST_WITH_BETA: u32 = 21;

pub(super) fn role(context: &Context, role: &Role, problems: &mut Problems) {
    head(context, &role.meta, problems);
    for rule in &role.policy.rules {
        let [verbs, groups, resources, names, urls] = [
            &rule.verbs,
            &rule.api_groups,
            &rule.resources,
            &rule.resource_names,
            &rule.non_resource_urls,
        ]
        .map(Field::present);
        problems.error(rule.when - verbs, rule.site, "a rule has no verbs");
        problems.error(rule.when - urls - groups, rule.site, "a rule has no apiGroups");
        problems.error(rule.when - urls - resources, rule.site, "a rule has no resources");
        let decided = rule.non_resource_urls.words.iter().filter(|url| !url.is_undecided());
        let (urls, site) = (Cond::any(decided.map(|url| url.when)), rule.non_resource_urls.site);
        if role.meta.is_cluster_scoped() {
            let message = "a rule has both nonResourceURLs and apiGroups, resources or names";
            problems.error(urls & (groups | resources | names), site, message);
        } else {
            problems.error(urls, site, "only a ClusterRole can have nonResourceURLs");
        }
    }
    let selectors = Cond::any(role.policy.selectors.iter().map(|selector| selector.when));
    let message = "aggregationRule has no clusterRoleSelectors";
    problems.error(role.policy.aggregates - selectors, role.meta.site, message);
}

pub(super) fn binding(context: &Context, binding: &Binding, problems: &mut Problems) {
    let meta = &binding.meta;
    head(context, meta, problems);
    let kinds: &[&str] =
        if meta.is_cluster_scoped() { &["ClusterRole"] } else { &["Role", "ClusterRole"] };
    for kind in unfit(&binding.role_kind, |kind| kinds.contains(&kind)) {
        let message = format!("a {} cannot refer to a {}", meta.kind.text, kind.text);
        problems.error(kind.when, binding.role_kind.site, message);
    }
    for (when, role_ref) in binding.node.get("roleRef") {
        api_group(role_ref, when & meta.when, GROUP, "roleRef", problems);
    }
    for subject in &binding.subjects {
        for kind in unfit(&subject.kind, |kind| ["ServiceAccount", "User", "Group"].contains(&kind))
        {
            let message =
                format!("a subject is a ServiceAccount, User or Group, not a {}", kind.text);
            problems.error(kind.when, subject.kind.site, message);
        }
        account_name(&subject.name, subject.kind.has("ServiceAccount"), problems);
    }
    for (listed, subjects) in binding.node.get("subjects") {
        for (present, subject) in subjects.items() {
            for (when, kind) in subject.get("kind") {
                let Some(kind) = kind.as_str().map(|kind| kind.text()) else { continue };
                let group = if kind == "ServiceAccount" { "" } else { GROUP };
                let when = meta.when & listed & present & when;
                api_group(subject, when, group, &format!("a {kind} subject"), problems);
            }
        }
    }
}

pub(super) fn account(account: &ServiceAccount, problems: &mut Problems) {
    account_name(&account.meta.name, Cond::TRUE, problems);
}

/// The decided words that are neither empty nor acceptable.
fn unfit(field: &Field, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = &Word> {
    let words = field.words.iter();
    words.filter(move |word| !word.is_undecided() && !word.text.is_empty() && !fits(&word.text))
}

fn head(context: &Context, meta: &Meta, problems: &mut Problems) {
    let is_segment = |name: &str| name != "." && name != ".." && !name.contains(['/', '%']);
    for name in unfit(&meta.name, is_segment) {
        let message = format!("the name of a {} cannot hold / or %", meta.kind.text);
        problems.error(name.when, meta.name.site, message);
    }
    for version in unfit(&meta.api_version, |it| !it.starts_with(GROUP) || it.ends_with("/v1")) {
        let message = format!("{} is not served since Kubernetes 1.22", version.text);
        problems.error(version.when & has_only_v1(context), meta.api_version.site, message);
    }
}

fn has_only_v1(context: &Context) -> Cond {
    let is_recent = |version: &str| {
        let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        minor.is_none_or(|minor| minor > LAST_WITH_BETA)
    };
    let mut recent = Cond::from(is_recent(context.settings.cluster_version()));
    let mut has_beta = Cond::FALSE;
    for (dimension, axis) in context.space.axes() {
        match &axis.input {
            Input::KubeVersion => {
                let choices = axis.choices.iter().enumerate();
                let choices = choices.filter(|(_, choice)| is_recent(&choice.label()));
                recent = Cond::any(choices.map(|(index, _)| dimension.is(index)));
            }
            Input::ApiVersion(api) if api.starts_with(GROUP) => has_beta |= dimension.is(1),
            _ => {}
        }
    }
    recent - has_beta
}

/// An empty group is always accepted.
fn api_group(node: &Node, context: Cond, wanted: &str, owner: &str, problems: &mut Problems) {
    for (when, group) in node.get("apiGroup") {
        if group.as_str().is_some_and(|group| !group.is_empty() && group.text() != wanted) {
            problems.error(
                context & when,
                group.site,
                format!("the apiGroup of {owner} must be {wanted:?}"),
            );
        }
    }
}

fn account_name(name: &Field, context: Cond, problems: &mut Problems) {
    let is_label = |label: &str| {
        let is_plain =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        !label.is_empty() && label.trim_matches('-') == label && label.bytes().all(is_plain)
    };
    for word in unfit(name, |name| name.len() <= 253 && name.split('.').all(is_label)) {
        let message = "the name of a ServiceAccount must be a lower-case DNS subdomain";
        problems.error(context & word.when, name.site, message);
    }
}
