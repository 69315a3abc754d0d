//! All that permatrix guesses from the names that chart authors give their values, objects and files.

use permatrix_explore::{ANY_KEY, ANY_VALUE, Axis, Habits, ItemExample, ValuesPath};
use permatrix_rbac::RBAC_GROUP;
use serde_json::{Value as Json, json};

/// What the exploration goes by when it makes values up.
pub(crate) const VALUE_NAMES: Habits = Habits {
    release_names: &["nameOverride", "fullnameOverride"],
    override_ending: "Override",
    name_endings: &["override", "namespace"],
    name_words: &["serviceaccount"],
    namespace_word: "namespace",
    namespace_list_words: &["namespaces", "watchnamespace"],
    list_endings: &["s"],
    map_endings: &["labels", "annotations", "selector", "resources", "context"],
    pass_through_endings: &["rules", "objects", "manifests", "deploy"],
    list_text_endings: &["rules"],
    item_examples: &[
        ItemExample {
            ending: "subjects",
            make: |word| json!({"kind": "User", "apiGroup": RBAC_GROUP, "name": word()}),
        },
        // An empty selector would select everything.
        ItemExample { ending: "selectors", make: |_| json!({"matchLabels": {ANY_KEY: ANY_VALUE}}) },
    ],
    looked_up_keys: &["items", "data", "spec", "status", "rules", "subjects", "roleRef"],
};

pub(crate) const ABOUT_ACCOUNTS: &[&str] = &["serviceaccount", "existing", "sa.create", "createsa"];
pub(crate) const ABOUT_ANY_ACCOUNT: &[&str] = &["account"];
pub(crate) const ABOUT_BINDINGS: &[&str] = &["binding", "subjects"];
pub(crate) const ABOUT_CREATING: &[&str] = &["rbac", "create"];
pub(crate) const ABOUT_NAMES: &[&str] = &["name", "account"];
pub(crate) const ABOUT_TOKENS: &[&str] = &["mount", "token"];
pub(crate) const BRINGS_A_ROLE: &[&str] = &["role", "existing", "rbac"];
pub(crate) const BRINGS_AN_ACCOUNT: &[&str] = &["account", "existing"];
pub(crate) const CREATES_AN_ACCOUNT: &[&str] = &["serviceaccount.create", "createserviceaccount"];
pub(crate) const PROVIDES_A_ROLE: &[&str] =
    &["create", "existing", "skip", "install", "manage", "role.enabled"];

/// How kubebuilder and operator-sdk end the names of the roles for users, and for what scrapes metrics.
pub(crate) const ROLES_FOR_USERS: [&str; 4] =
    ["-admin-role", "-editor-role", "-viewer-role", "metrics-reader"];
/// The same for the roles that protect the metrics, which a program needs only while it serves them.
pub(crate) const ROLES_FOR_METRICS: [&str; 2] = ["metrics-auth-role", "proxy-role"];
/// The same for the role that is generated from the program's source.
pub(crate) const GENERATED_ROLE: &str = "manager-role";

/// The toggles that vary even if no template tests them.
pub(crate) const USUAL_TOGGLES: [&str; 3] =
    ["rbac.create", "rbac.enabled", "serviceAccount.create"];
/// The keys that turn the component around them on and off.
pub(crate) const COMPONENT_SWITCHES: [&str; 2] = ["enabled", "enable"];
/// Helpers cut names at 63 characters, or at 52 for a CronJob, and then trim a dash.
pub(crate) const LONG_NAME: usize = 51;
/// Whoever turns off more defaults than this at once has left little of the feature.
pub(crate) const MOST_TURNED_OFF: usize = 4;

/// Whether the axis's path holds one of these lower-case words, however it is capitalised or joined.
pub(crate) fn mentions(axis: &Axis, words: &[&str]) -> bool {
    holds_any(axis.path().map_or(&[], ValuesPath::keys), words)
}

fn holds_any(keys: &[String], words: &[&str]) -> bool {
    let keys = keys.join(".").to_lowercase().replace(['_', '-'], "");
    words.iter().any(|word| keys.contains(word))
}

fn last_key(axis: &Axis) -> String {
    axis.path().map_or("", ValuesPath::last).to_lowercase()
}

pub(crate) fn is_switch(axis: &Axis) -> bool {
    axis.choices.iter().any(|choice| choice.value.is_boolean())
}

/// Whether the value is among those that switch a chart's RBAC objects.
pub(crate) fn is_about_rbac(path: &ValuesPath) -> bool {
    path.to_string().to_lowercase().contains("rbac")
}

/// Whether this choice leaves some roles, bindings or accounts to the user.
pub(crate) fn declines_rbac(axis: &Axis, choice: &Json) -> bool {
    let key = last_key(axis);
    let has = |words: &[&str]| words.iter().any(|word| key.contains(word));
    mentions(axis, &["rbac", "role", "account"])
        && match choice {
            Json::Bool(false) => {
                has(&["create", "enable", "install", "manage"])
                    || ["rbac", "role", "binding"].iter().any(|end| key.ends_with(end))
            }
            Json::Null => false,
            _ => choice != "" && has(&["existing", "skip", "disable"]),
        }
}

/// Whether the value names one object or component.
pub(crate) fn is_a_name(axis: &Axis) -> bool {
    let key = last_key(axis);
    ["name", "nameoverride", "component"].iter().any(|end| key.ends_with(end))
}

/// Whether the value is the `name` of the component or account around it.
pub(crate) fn is_own_name(axis: &Axis) -> bool {
    axis.path().is_some_and(|path| path.last() == "name")
}

pub(crate) fn is_a_namespace(axis: &Axis) -> bool {
    last_key(axis).contains("namespace")
}

/// Whether the value is a number by its name, even if its default is `false` for "none".
pub(crate) fn is_a_quantity(path: &ValuesPath) -> bool {
    let is_switch = ["enable", "use", "set"].iter().any(|verb| path.last().starts_with(verb));
    !is_switch && ["Limit", "Count", "Size", "Seconds"].iter().any(|end| path.last().ends_with(end))
}

/// Whether the value tells the chart the cluster's version, in place of what Helm finds.
pub(crate) fn overrides_kube_version(axis: &Axis) -> bool {
    let key = last_key(axis);
    key.contains("version") && (key.contains("kube") || key.contains("k8s"))
}

/// Whether the value renames the whole release, so that the chart still makes each name.
pub(crate) fn renames_all(axis: &Axis) -> bool {
    mentions(axis, &["nameoverride"]) && !mentions(axis, &["account", "role"])
}

/// Whether the keys of this map are the user's to choose, even where templates look for some.
pub(crate) fn has_free_keys(axis: &Axis) -> bool {
    mentions(axis, &["labels", "annotations", "selector", "env", "args"])
}

/// The switches that may decide whether the chart creates the account that `name` names.
pub(crate) fn account_switches(name: &ValuesPath) -> Vec<ValuesPath> {
    let names_account = holds_any(name.keys(), &["account", "sa.name"])
        && name.last().to_lowercase().ends_with("name");
    let keys = ["create", "enabled", "createServiceAccount"].into_iter().filter(|_| names_account);
    keys.map(|key| name.parent().join(key)).collect()
}

/// The keys before the toggle's own, if the path is that of a toggle for RBAC objects.
pub(crate) fn toggle_scope(path: &ValuesPath) -> Option<&[String]> {
    const SPELLINGS: [&str; 8] = [
        "rbaccreate",
        "rbacenabled",
        "rbacenable",
        "rbacinstall",
        "createrbac",
        "enablerbac",
        "installrbac",
        "rbac",
    ];
    let keys = path.keys();
    let splits =
        [2, 1].into_iter().filter_map(|own| keys.split_at_checked(keys.len().checked_sub(own)?));
    let mut splits = splits.filter(|(_, own)| SPELLINGS.contains(&&*own.concat().to_lowercase()));
    splits.next().map(|(scope, _)| if scope == ["global"] { &[] } else { scope })
}

/// Whether a guard on this line of a template is a switch for RBAC objects.
pub(crate) fn tests_rbac(line: &str) -> bool {
    let line = line.to_lowercase();
    ["rbac", "role"].iter().any(|word| line.contains(word))
}

/// Whether the hooks of this template are those of `helm test`.
pub(crate) fn holds_tests(path: &str, text: &str) -> bool {
    let hooks = text.lines().filter_map(|line| line.split_once("helm.sh/hook"));
    let mut events = hooks.map(|(_, events)| events).filter(|events| !events.starts_with('-'));
    path.contains("templates/tests/") || events.any(|events| events.contains("test"))
}

/// Whether a switch, given by its keys below a component, is pointless while that component is off.
/// One for an outside replacement is not.
pub(crate) fn needs_its_component(component: &[String], below: &[String]) -> bool {
    !holds_any(below, &["external", "existing", "remote"])
        && !holds_any(component.last_chunk::<1>().map_or(&[], |it| it), &["rbac", "account"])
}

/// Whether nobody turns both of these switches on.
pub(crate) fn exclude_each_other(one: &ValuesPath, other: &ValuesPath) -> bool {
    // OpenShift has its constraints in place of pod security policies.
    let is_policy = |path: &ValuesPath| holds_any(path.keys(), &["psp", "podsecuritypolicy"]);
    let is_constraint = |path: &ValuesPath| holds_any(path.keys(), &["scc", "contextconstraint"]);
    // Each leaves out a part of the program's work, and both together leave none.
    let is_opt_out = |path: &ValuesPath| path.last().starts_with("ignore");
    is_policy(one) && is_constraint(other)
        || is_policy(other) && is_constraint(one)
        || is_opt_out(one) && is_opt_out(other) && one.parent() == other.parent()
}

/// Whether a role from outside the chart may select roles by a label with this key.
pub(crate) fn may_select_for_aggregation(label: &str) -> bool {
    label.contains("aggregate")
}

/// The role into which a label with this key puts a role's rules, if the key says so.
pub(crate) fn aggregation_target(label: &str) -> Option<&str> {
    Some(label.split_once("aggregate-to-")?.1)
}

/// Whether a custom resource is cluster-scoped by the name of its kind.
pub(crate) fn sounds_cluster_scoped(kind: &str) -> bool {
    kind.starts_with("Cluster")
}

/// The same for a kind whose definition is not to hand, and that need not run as an account.
pub(crate) fn has_no_namespace(kind: &str) -> bool {
    sounds_cluster_scoped(kind)
        || ["Class", "ContextConstraints"].iter().any(|end| kind.ends_with(end))
}

/// What the resource of a kind is called as a rule.
pub(crate) fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    let ends = |ends: &[&str]| ends.iter().any(|end| kind.ends_with(end));
    match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ends(&["ss", "us", "is", "x", "ch", "sh"]) => format!("{kind}es"),
        _ if ends(&["s"]) => kind,
        _ => format!("{kind}s"),
    }
}

/// Whether a chart with an object of this kind serves a whole cluster, so that nobody installs it twice.
pub(crate) fn is_one_to_a_cluster(kind: &str) -> bool {
    ["CustomResourceDefinition", "APIService", "CSIDriver"].contains(&kind)
        || kind.ends_with("WebhookConfiguration")
}

/// Whether a file of a chart may put an account, a role or a binding into the namespace `default` by that name.
pub(crate) fn names_default_namespace(path: &str, text: &str) -> bool {
    let is_default = |value: &str| {
        value
            .trim_start_matches([' ', '"', '\''])
            .split(|it: char| !it.is_alphanumeric() && it != '-')
            .next()
            == Some("default")
    };
    let names_it = |line: &str| {
        let line = line.split('#').next().unwrap_or_default();
        ["amespace:", "serviceaccount:", "serviceaccounts:"]
            .iter()
            .any(|key| line.split(key).skip(1).any(is_default))
            || line.contains("amespace") && line.contains("default \"default\"")
    };
    let is_about_accounts =
        ["kind: Role", "erviceAccount", "serviceaccount"].iter().any(|it| text.contains(it));
    (is_about_accounts || !path.ends_with(".yaml") || path == "values.yaml")
        && !path.starts_with("ci/")
        && text.lines().any(names_it)
}

/// Whether a file of a chart holds values for one of its environments, as `values-production.yaml` does.
pub(crate) fn holds_other_values(path: &str) -> bool {
    path.contains("values") && !path.starts_with("ci/")
}

/// Whether a map that passes into a pod is called like its `securityContext`.
pub(crate) fn is_a_security_context(path: &ValuesPath) -> bool {
    let name = path.keys().iter().rev().take(2).map(|it| it.to_lowercase());
    name.into_iter().any(|it| it.contains("securitycontext"))
}

/// Whether turning this value off leaves an object to the user.
pub(crate) fn brings_its_own(path: &ValuesPath) -> bool {
    let key = path.last().to_lowercase();
    ["create", "generate", "install", "manage"].iter().any(|it| key.contains(it))
        || holds_any(path.keys(), &["account", "rbac"])
}

/// Whether two objects' names differ by a word or two, or by a slip of the pen.
pub(crate) fn is_near_name(one: &str, other: &str) -> bool {
    let [short, long] = if one.len() < other.len() { [one, other] } else { [other, one] };
    let (words, mut more) = (short.split('-'), long.split('-'));
    let is_part = words.clone().all(|word| more.any(|it| it == word));
    is_part && long.split('-').count() - words.count() <= 2 && one != other
        || strsim::osa_distance(one, other) == 1 && !one.ends_with(|it: char| it.is_ascii_digit())
        || one != other && one.replace('-', "") == other.replace('-', "")
}

/// Whether one key is most likely the other, mistyped.
pub(crate) fn is_misspelling(one: &str, other: &str) -> bool {
    let [left, right] = [one, other].map(|it| it.to_lowercase().replace(['_', '-'], ""));
    let allowed = usize::from(left.len().min(right.len()) > 3);
    let digits = |it: &str| String::from_iter(it.chars().filter(char::is_ascii_digit));
    let is_opposite = left.replace("min", "max") == right.replace("min", "max") && left != right;
    one != other
        && !is_opposite
        && digits(one) == digits(other)
        && strsim::osa_distance(&left, &right) <= allowed
}

/// Whether setting this value may stand for an object, or for a password, that the user brings.
pub(crate) fn may_replace_an_object(path: &ValuesPath, is_filled_in: bool) -> bool {
    let names_one = holds_any(path.keys(), &["secret", "password", "configmap", "claim"])
        || path.last().ends_with("CM");
    holds_any(path.keys(), &["existing", "external"]) || is_filled_in && names_one
}

/// Whether a value of this lower-case name is a switch, where nothing else tells its type.
pub(crate) fn sounds_like_a_switch(name: &str) -> bool {
    name == "create" || name.starts_with("enable") || name.ends_with("enabled")
}
