//! Strict decoding: unknown fields, keys given twice, and types that the reader does not look at.

use permatrix_cond::Cond;
use permatrix_rbac::{Meta, did_you_mean};
use permatrix_yaml::{Entry, Kind, Node, Scalar};
use rustc_hash::FxHashMap;

use super::Problems;
use crate::check::Severity;
use Shape::{Any, Fields, Flag, Items, Names, Texts};

#[derive(Clone, Copy)]
enum Shape {
    Any,
    Flag,
    /// `resourceNames`
    Names,
    /// Labels or annotations.
    Texts,
    Items(&'static Shape),
    Fields(&'static [(&'static str, Shape)]),
}

const HEAD: [(&str, Shape); 3] = [("apiVersion", Any), ("kind", Any), ("metadata", METADATA)];

#[rustfmt::skip]
const METADATA: Shape = Fields(&[
    ("name", Any), ("namespace", Any), ("labels", Texts), ("annotations", Texts),
    ("generateName", Any), ("finalizers", Any), ("ownerReferences", Any), ("managedFields", Any),
    ("creationTimestamp", Any), ("deletionTimestamp", Any), ("deletionGracePeriodSeconds", Any),
    ("generation", Any), ("resourceVersion", Any), ("selfLink", Any), ("uid", Any),
]);

#[rustfmt::skip]
const RULES: (&str, Shape) = ("rules", Items(&Fields(&[
    ("apiGroups", Any), ("resources", Any), ("verbs", Any), ("resourceNames", Names),
    ("nonResourceURLs", Any),
])));

const EXPRESSION: Shape = Fields(&[("key", Any), ("operator", Any), ("values", Any)]);
const SELECTOR: Shape = Fields(&[("matchLabels", Any), ("matchExpressions", Items(&EXPRESSION))]);
const AGGREGATION: Shape = Fields(&[("clusterRoleSelectors", Items(&SELECTOR))]);
const SUBJECT: Shape =
    Fields(&[("apiGroup", Any), ("kind", Any), ("name", Any), ("namespace", Any)]);
const ROLE_REF: Shape = Fields(&[("apiGroup", Any), ("kind", Any), ("name", Any)]);

const ROLE: Shape = Fields(&[HEAD[0], HEAD[1], HEAD[2], RULES]);
const CLUSTER_ROLE: Shape =
    Fields(&[HEAD[0], HEAD[1], HEAD[2], RULES, ("aggregationRule", AGGREGATION)]);
const BINDING: Shape =
    Fields(&[HEAD[0], HEAD[1], HEAD[2], ("roleRef", ROLE_REF), ("subjects", Items(&SUBJECT))]);

#[rustfmt::skip]
const ACCOUNT: Shape = Fields(&[
    HEAD[0], HEAD[1], HEAD[2], ("automountServiceAccountToken", Flag), ("secrets", Any),
    ("imagePullSecrets", Any),
]);

pub(super) fn check(meta: &Meta, node: &Node, problems: &mut Problems) {
    let shape = match &*meta.kind.text {
        "Role" => ROLE,
        "ClusterRole" => CLUSTER_ROLE,
        "ServiceAccount" => ACCOUNT,
        _ => BINDING,
    };
    walk(node, meta.when, shape, &meta.kind.text, problems);
}

fn walk(node: &Node, context: Cond, shape: Shape, owner: &str, problems: &mut Problems) {
    if matches!(shape, Any) {
        return;
    }
    for (when, node) in node.alternatives() {
        let when = when & context;
        match (shape, &node.kind) {
            (_, Kind::Unknown(_)) => {}
            (Names, _) => {
                let names = Cond::any(node.items().into_iter().map(|(when, _)| when));
                let is_list = node.is_null() || matches!(node.kind, Kind::Sequence(_));
                let message = "resourceNames is empty, which allows every name";
                problems.error((when & is_list.into()) - names, node.site, message);
            }
            (Flag, Kind::Scalar(Scalar::Str(_))) => {
                problems.error(when, node.site, format!("{owner} must be a boolean, not a string"));
            }
            (Items(item), Kind::Sequence(items)) => {
                items.iter().for_each(|(also, it)| walk(it, when & *also, *item, owner, problems));
            }
            (Fields(known), Kind::Mapping(entries)) => {
                repeated(entries, when, Severity::Error, owner, problems);
                entries.iter().for_each(|it| field(it, when & it.when, known, owner, problems));
            }
            (Texts, Kind::Mapping(entries)) => {
                // Helm keeps the last one before it sends the object, so only other tools object.
                repeated(entries, when, Severity::Warning, owner, problems);
                entries.iter().for_each(|it| text(it, when & it.when, owner, problems));
            }
            _ => {}
        }
    }
}

fn field(entry: &Entry, when: Cond, known: &[(&str, Shape)], owner: &str, problems: &mut Problems) {
    let key = entry.key.text();
    if let Some((_, shape)) = known.iter().find(|(name, _)| *name == key) {
        return walk(&entry.value, when, *shape, &key, problems);
    }
    let message = match did_you_mean(&key, known.iter().map(|(name, _)| *name)) {
        Some(meant) => format!("unknown field {key} in {owner} (did you mean {meant}?)"),
        None => format!("unknown field {key} in {owner}"),
    };
    problems.error(when, entry.site, message);
}

fn text(entry: &Entry, context: Cond, owner: &str, problems: &mut Problems) {
    for (when, value) in entry.value.alternatives() {
        if !matches!(value.kind, Kind::Scalar(Scalar::Str(_) | Scalar::Null) | Kind::Unknown(_)) {
            let message = format!("{} in {owner} must be a string", entry.key.text());
            problems.error(context & when, entry.site, message);
        }
    }
}

fn repeated(
    entries: &[Entry],
    context: Cond,
    severity: Severity,
    owner: &str,
    problems: &mut Problems,
) {
    let mut seen = FxHashMap::<&[u8], Cond>::default();
    for entry in entries {
        let earlier = seen.entry(entry.key.as_bytes()).or_insert(Cond::FALSE);
        let twice = *earlier & entry.when & context;
        *earlier |= entry.when;
        // Two made-up maps share their made-up key.
        if !twice.is_false() && *entry.key != *crate::explore::ANY_KEY.as_bytes() {
            let message =
                format!("{} is in {owner} twice, and the first is lost", entry.key.text());
            problems.add(severity, twice, entry.site, message);
        }
    }
}
