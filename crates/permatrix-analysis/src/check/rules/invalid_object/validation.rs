//! What the API server's validation refuses in an object that decodes.

use permatrix_cond::Cond;
use permatrix_explore::Input;
use permatrix_objects::{Field, Meta, Word};
use permatrix_rbac::{Binding, Role, ServiceAccount};
use permatrix_yaml::{Kind, Node};

use super::syntax::Syntax;
use super::{Defect, Defects};
use crate::check::context::Context;
use crate::habits::overrides_kube_version;

const GROUP: &str = "rbac.authorization.k8s.io";
/// The last minor version of Kubernetes that served `v1beta1`.
const LAST_WITH_BETA: u32 = 21;

pub(super) fn role(context: &Context, role: &Role, defects: &mut Defects) {
    head(context, &role.meta, defects);
    for rule in &role.policy.rules {
        rule.gaps().into_iter().for_each(|(when, gap)| defects.error(when, rule.site, gap));
        let [groups, resources, names] =
            [&rule.api_groups, &rule.resources, &rule.resource_names].map(Field::present);
        let decided = rule.non_resource_urls.words.iter().filter(|url| !url.is_undecided());
        let (urls, site) = (Cond::any(decided.map(|url| url.when)), rule.non_resource_urls.site);
        if role.meta.is_cluster_scoped() {
            let message = "a rule has both nonResourceURLs and apiGroups, resources or names";
            defects.error(urls & (groups | resources | names), site, message);
        } else {
            defects.error(urls, site, "only a ClusterRole can have nonResourceURLs");
        }
    }
    let selectors = Cond::any(role.policy.selectors.iter().map(|selector| selector.when));
    let message = "aggregationRule has no clusterRoleSelectors";
    let written = role.node.get("aggregationRule").into_iter();
    let written = written.filter(|(_, node)| matches!(node.kind, Kind::Mapping(_)));
    let aggregates = role.policy.aggregates | Cond::any(written.map(|(when, _)| when));
    defects.error((aggregates & role.meta.when) - selectors, role.meta.site, message);
    for test in role.policy.selectors.iter().flat_map(|selector| &selector.requirements) {
        let is = |operators: [&str; 2]| {
            let words = test.operator.words.iter().filter(|word| operators.contains(&&*word.text));
            test.key.when & Cond::any(words.map(|word| word.when))
        };
        let (values, site) = (test.values.present(), test.key.site);
        defects.error(is(["In", "NotIn"]) - values, site, "In and NotIn need values");
        let message = "Exists and DoesNotExist take no values";
        defects.error(is(["Exists", "DoesNotExist"]) & values, site, message);
    }
}

pub(super) fn binding(context: &Context, binding: &Binding, defects: &mut Defects) {
    let meta = &binding.meta;
    head(context, meta, defects);
    let kinds: &[&str] =
        if meta.is_cluster_scoped() { &["ClusterRole"] } else { &["Role", "ClusterRole"] };
    for kind in unfit(&binding.role_kind, |kind| kinds.contains(&kind)) {
        let message = format!("a {} cannot refer to a {}", meta.kind.text, kind.text);
        defects.error(kind.when, binding.role_kind.site, message);
    }
    for (when, role_ref) in binding.node.get("roleRef") {
        api_group(role_ref, when & meta.when, GROUP, "roleRef", defects);
    }
    for subject in &binding.subjects {
        for kind in unfit(&subject.kind, |kind| ["ServiceAccount", "User", "Group"].contains(&kind))
        {
            let message =
                format!("a subject is a ServiceAccount, User or Group, not a {}", kind.text);
            defects.error(kind.when, subject.kind.site, message);
        }
        account_name(&subject.name, subject.kind.has("ServiceAccount"), defects);
    }
    for (listed, subjects) in binding.node.get("subjects") {
        for (present, subject) in subjects.items() {
            for (when, kind) in subject.get("kind") {
                let Some(kind) = kind.as_str().map(|kind| kind.text()) else { continue };
                let group = if kind == "ServiceAccount" { "" } else { GROUP };
                let when = meta.when & listed & present & when;
                api_group(subject, when, group, &format!("a {kind} subject"), defects);
            }
        }
    }
}

pub(super) fn account(account: &ServiceAccount, defects: &mut Defects) {
    let meta = &account.meta;
    account_name(&meta.name, Cond::TRUE, defects);
    let named =
        Cond::any(meta.name.words.iter().filter(|it| !it.text.is_empty()).map(|it| it.when));
    defects.misshapen(Defect::error(
        meta.when - named,
        meta.name.site,
        "ServiceAccount has no name",
    ));
    namespace(meta, defects);
}

/// The decided words that are neither empty nor acceptable.
fn unfit(field: &Field, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = &Word> {
    let words = field.words.iter();
    words.filter(move |word| !word.is_undecided() && !word.text.is_empty() && !fits(&word.text))
}

fn head(context: &Context, meta: &Meta, defects: &mut Defects) {
    for name in meta.name.words.iter().filter(|name| Syntax::PathSegment.refuses(name)) {
        let message = format!("the name of a {} cannot hold / or %", meta.kind.text);
        defects.error(name.when, meta.name.site, message);
    }
    namespace(meta, defects);
    for version in unfit(&meta.api_version, |it| !it.starts_with(GROUP) || it.ends_with("/v1")) {
        let message = format!("{} is not served since Kubernetes 1.22", version.text);
        // Whoever gives the chart an old version has an old cluster.
        let when = context.space.without(version.when, |axis, _| overrides_kube_version(axis));
        defects.error(when & has_only_v1(context), meta.api_version.site, message);
    }
}

fn namespace(meta: &Meta, defects: &mut Defects) {
    for word in meta.namespace.words.iter().filter(|word| Syntax::DnsLabel.refuses(word)) {
        let message = format!("a namespace must be {}", Syntax::DnsLabel.description());
        defects.misspelt.push(Defect::of_form(word.when, meta.namespace.site, message));
    }
}

fn has_only_v1(context: &Context) -> Cond {
    let is_recent = |version: &str| {
        let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        minor.is_none_or(|minor| minor > LAST_WITH_BETA)
    };
    let mut recent = Cond::from(is_recent(context.release.settings.cluster_version()));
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
fn api_group(node: &Node, context: Cond, wanted: &str, owner: &str, defects: &mut Defects) {
    for (when, group) in node.get("apiGroup") {
        if group.as_str().is_some_and(|group| !group.is_empty() && group.text() != wanted) {
            defects.error(
                context & when,
                group.site,
                format!("the apiGroup of {owner} must be {wanted:?}"),
            );
        }
    }
}

fn account_name(name: &Field, context: Cond, defects: &mut Defects) {
    for word in name.words.iter().filter(|word| Syntax::DnsSubdomain.refuses(word)) {
        let message = "the name of a ServiceAccount must be a lower-case DNS subdomain";
        defects.push(Defect::of_form(context & word.when, name.site, message));
    }
}
