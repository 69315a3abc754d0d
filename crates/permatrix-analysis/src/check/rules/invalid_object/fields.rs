//! Strict decoding: unknown fields, keys given twice, wrong types, and strings of the wrong form.

use Shape::{Any, Fields, Filled, Flag, Items, Names, Text, Texts};
use permatrix_cond::Cond;
use permatrix_objects::Meta;
use permatrix_rbac::did_you_mean;
use permatrix_value::Site;
use permatrix_yaml::{Entry, Kind, Node, Scalar};
use rustc_hash::FxHashMap;

use super::syntax::Syntax;
use super::{Defect, Defects};
use crate::check::finding::Severity;

#[derive(Clone, Copy)]
enum Shape {
    Any,
    Flag,
    Text(Syntax),
    /// `resourceNames`
    Names,
    /// Labels or annotations: their keys, and their values.
    Texts(Syntax, Syntax),
    Items(&'static Shape),
    Fields(&'static [(&'static str, Shape)]),
    /// A mapping that must not be empty.
    Filled(&'static Shape),
}

const TEXT: Shape = Text(Syntax::Free);
const LABELS: Shape = Texts(Syntax::LabelKey, Syntax::LabelValue);
const HEAD: [(&str, Shape); 3] = [("apiVersion", Any), ("kind", Any), ("metadata", METADATA)];

#[rustfmt::skip]
const METADATA: Shape = Fields(&[
    ("name", TEXT), ("namespace", TEXT), ("generateName", TEXT), ("labels", LABELS),
    ("annotations", Texts(Syntax::AnnotationKey, Syntax::Free)),
    ("finalizers", Items(&Text(Syntax::Finalizer))), ("ownerReferences", Any), ("managedFields", Any),
    ("creationTimestamp", Any), ("deletionTimestamp", Any), ("deletionGracePeriodSeconds", Any),
    ("generation", Any), ("resourceVersion", Any), ("selfLink", Any), ("uid", Any),
]);

// The reader has checked the types of the fields from which permissions come.
#[rustfmt::skip]
const RULES: (&str, Shape) = ("rules", Items(&Filled(&Fields(&[
    ("apiGroups", Any), ("resources", Any), ("verbs", Any), ("resourceNames", Names),
    ("nonResourceURLs", Any),
]))));

#[rustfmt::skip]
const EXPRESSION: Shape = Filled(&Fields(&[
    ("key", Text(Syntax::LabelKey)), ("operator", Any), ("values", Items(&Text(Syntax::LabelValue))),
]));
const SELECTOR: Shape =
    Fields(&[("matchLabels", LABELS), ("matchExpressions", Items(&EXPRESSION))]);
const AGGREGATION: Shape = Fields(&[("clusterRoleSelectors", Items(&SELECTOR))]);
const SUBJECT: Shape =
    Filled(&Fields(&[("apiGroup", TEXT), ("kind", Any), ("name", Any), ("namespace", TEXT)]));
const ROLE_REF: Shape =
    Fields(&[("apiGroup", TEXT), ("kind", Any), ("name", Text(Syntax::PathSegment))]);

const ROLE: Shape = Fields(&[HEAD[0], HEAD[1], HEAD[2], RULES]);
const CLUSTER_ROLE: Shape =
    Fields(&[HEAD[0], HEAD[1], HEAD[2], RULES, ("aggregationRule", AGGREGATION)]);
const BINDING: Shape =
    Fields(&[HEAD[0], HEAD[1], HEAD[2], ("roleRef", ROLE_REF), ("subjects", Items(&SUBJECT))]);

#[rustfmt::skip]
const REFERENCE: Shape = Fields(&[
    ("apiVersion", TEXT), ("kind", TEXT), ("namespace", TEXT), ("name", TEXT), ("uid", TEXT),
    ("resourceVersion", TEXT), ("fieldPath", TEXT),
]);

#[rustfmt::skip]
const ACCOUNT: Shape = Fields(&[
    HEAD[0], HEAD[1], HEAD[2], ("automountServiceAccountToken", Flag),
    ("secrets", Items(&REFERENCE)), ("imagePullSecrets", Items(&Fields(&[("name", TEXT)]))),
]);

pub(super) fn check(meta: &Meta, node: &Node, defects: &mut Defects) {
    let shape = match &*meta.kind.text {
        "Role" => ROLE,
        "ClusterRole" => CLUSTER_ROLE,
        "ServiceAccount" => ACCOUNT,
        _ => BINDING,
    };
    walk(node, meta.when, shape, &meta.kind.text, defects);
}

fn walk(node: &Node, context: Cond, shape: Shape, owner: &str, defects: &mut Defects) {
    if matches!(shape, Any) {
        return;
    }
    for (when, node) in node.alternatives() {
        let when = when & context;
        let mut must_be = |what: &str| {
            defects.misshapen(Defect::of_form(when, node.site, format!("{owner} must be {what}")))
        };
        match (shape, &node.kind) {
            (Any, _) | (_, Kind::Unknown(_)) | (Flag, Kind::Scalar(Scalar::Bool(_))) => {}
            (Names, _) => {
                let names = Cond::any(node.items().into_iter().map(|(when, _)| when));
                let is_list = node.is_null() || matches!(node.kind, Kind::Sequence(_));
                let message = "resourceNames is empty, which allows every name";
                defects.error((when & is_list.into()) - names, node.site, message);
            }
            (Filled(inner), kind) => {
                let filled = match kind {
                    Kind::Mapping(entries) => Cond::any(entries.iter().map(|entry| entry.when)),
                    _ => (!node.is_null()).into(),
                };
                defects.misshapen(Defect::error(
                    when - filled,
                    node.site,
                    format!("an item of {owner} is empty"),
                ));
                walk(node, when, *inner, owner, defects);
            }
            (Text(syntax), Kind::Scalar(Scalar::Str(text))) => {
                form(&text.text(), syntax, when, node.site, owner, defects);
            }
            (Text(Syntax::Finalizer), Kind::Scalar(Scalar::Null)) => defects
                .misshapen(Defect::error(when, node.site, format!("{owner} must be strings"))),
            (_, Kind::Scalar(Scalar::Null)) => {}
            (Items(item), Kind::Sequence(items)) => {
                items.iter().for_each(|(also, it)| walk(it, when & *also, *item, owner, defects));
            }
            (Fields(known), Kind::Mapping(entries)) => {
                repeated(entries, when, Severity::Error, owner, defects);
                entries.iter().for_each(|it| field(it, when & it.when, known, owner, defects));
            }
            (Texts(keys, values), Kind::Mapping(entries)) => {
                // Helm keeps the last one before it sends the object, so only other tools object.
                repeated(entries, when, Severity::Warning, owner, defects);
                for entry in entries {
                    let (key, when) = (entry.key.text(), when & entry.when);
                    form(&key, keys, when, entry.site, &format!("a key in {owner}"), defects);
                    walk(&entry.value, when, Text(values), &format!("{key} in {owner}"), defects);
                }
            }
            (Flag, Kind::Scalar(Scalar::Str(_))) => must_be("a boolean, not a string"),
            (Flag, _) => must_be("a boolean"),
            (Text(_), _) => must_be("a string"),
            (Items(_), _) => must_be("a list"),
            (Fields(_) | Texts(..), _) => must_be("a mapping"),
        }
    }
}

fn form(text: &str, syntax: Syntax, when: Cond, site: Site, owner: &str, defects: &mut Defects) {
    if !syntax.accepts(text) {
        let defect = Defect::error(when, site, format!("{owner} must be {}", syntax.description()));
        // A finalizer is a fixed word, so no guessed type explains a wrong one.
        defects
            .misspelt
            .push(Defect { is_about_form: !matches!(syntax, Syntax::Finalizer), ..defect });
    }
}

fn field(entry: &Entry, when: Cond, known: &[(&str, Shape)], owner: &str, defects: &mut Defects) {
    let key = entry.key.text();
    if let Some((_, shape)) = known.iter().find(|(name, _)| *name == key) {
        return walk(&entry.value, when, *shape, &key, defects);
    }
    let message = match did_you_mean(&key, known.iter().map(|(name, _)| *name)) {
        Some(meant) => format!("unknown field {key} in {owner} (did you mean {meant}?)"),
        None => format!("unknown field {key} in {owner}"),
    };
    defects.error(when, entry.site, message);
}

fn repeated(
    entries: &[Entry],
    context: Cond,
    severity: Severity,
    owner: &str,
    defects: &mut Defects,
) {
    let mut seen = FxHashMap::<&[u8], Cond>::default();
    for entry in entries {
        let earlier = seen.entry(entry.key.as_bytes()).or_insert(Cond::FALSE);
        let twice = *earlier & entry.when & context;
        *earlier |= entry.when;
        // Two made-up maps share their made-up key.
        if !twice.is_false() && *entry.key != *permatrix_explore::ANY_KEY.as_bytes() {
            let message =
                format!("{} is in {owner} twice, and the first is lost", entry.key.text());
            defects.add(severity, twice, entry.site, message);
        }
    }
}
