//! All that permatrix knows of how programs are told to use the API server.
//!
//! The rows for kubectl come from the API server's audit log, and `tests/cluster` holds them against it.

use memchr::memmem;

pub const KUBECTL: &str = "kubectl";
const ELECTION_SIGNS: [&str; 2] = ["leader-elect", "LEADER_ELECT"];

/// The words that a chart with these texts has to be searched for.
pub fn signs_in<'t>(mut texts: impl Iterator<Item = &'t [u8]> + Clone) -> &'static [&'static str] {
    let has = |text: &[u8], sign: &str| memmem::find(text, sign.as_bytes()).is_some();
    let elects = texts.clone().any(|text| ELECTION_SIGNS.iter().any(|sign| has(text, sign)));
    match (elects, texts.any(|text| has(text, KUBECTL))) {
        (true, true) => &[ELECTION_SIGNS[0], ELECTION_SIGNS[1], KUBECTL],
        (true, false) => &ELECTION_SIGNS,
        (false, true) => &[KUBECTL],
        (false, false) => &[],
    }
}

/// One setting of a program: its flags without their dashes, and how the names of its variables end.
pub(super) struct Setting {
    pub flags: &'static [&'static str],
    pub variables: &'static [&'static str],
}

/// Kubebuilder and client-go write `leader-elect`, the CSI sidecars `leader-election`, and older scaffolds
/// `enable-leader-election`.
pub(super) const ELECTS: Setting = Setting {
    flags: &[
        "leader-elect",
        "leader-election",
        "enable-leader-election",
        "leader-election-enabled",
    ],
    variables: &["LEADER_ELECT", "LEADER_ELECTION", "LEADER_ELECTION_ENABLED"],
};
pub(super) const LOCK_NAMESPACE: Setting = Setting {
    flags: &[
        "leader-election-namespace",
        "leader-elect-namespace",
        "leader-elect-resource-namespace",
    ],
    variables: &["LEADER_ELECTION_NAMESPACE", "LEADER_ELECT_NAMESPACE"],
};
pub(super) const LOCK_NAME: Setting = Setting {
    flags: &["leader-election-id", "leader-elect-id", "leader-elect-resource-name"],
    variables: &["LEADER_ELECTION_ID"],
};
pub(super) const LOCK_KIND: Setting = Setting {
    flags: &["leader-elect-resource-lock", "leader-election-resource-lock", "leader-election-type"],
    variables: &["LEADER_ELECTION_RESOURCE_LOCK"],
};
/// A variable with one of these in its name means the opposite, or the election of a partition's leader.
pub(super) const OTHER_MEANINGS: [&str; 5] =
    ["DISABLE", "SKIP", "NO_LEADER", "UNCLEAN", "PREFERRED"];
/// With it, the lock may be in another cluster.
pub(super) const KUBECONFIG: Setting = Setting { flags: &["kubeconfig"], variables: &[] };
/// What Go's `ParseBool` takes for true.
pub(super) const TRUTHS: [&str; 6] = ["true", "True", "TRUE", "t", "T", "1"];

/// The group and the resource of a lock.
pub const LEASES: (&str, &str) = ("coordination.k8s.io", "leases");
/// What client-go locked before it had leases.
pub const OLD_LOCKS: [(&str, &str); 2] = [("", "configmaps"), ("", "endpoints")];
/// Clients in other languages renew a lock with a patch.
pub(super) const LOCK_ASKS: [Ask; 3] =
    [GET, CREATE, Ask { instead: Some("patch"), ..ask("update") }];

pub(super) const SHELLS: [&str; 5] = ["sh", "bash", "ash", "dash", "zsh"];
/// By these a script decides on a text, such as a value that was printed into it.
pub(super) const SHELL_TESTS: [&str; 6] = ["[", "[[", "test", "case", "true", "false"];
/// These run the command that follows their own arguments.
pub(super) const WRAPPERS: [&str; 7] =
    ["exec", "command", "env", "time", "timeout", "nohup", "xargs"];
/// With one of these in a script or a container, kubectl may be someone else, or talk to another cluster.
pub(super) const OTHER_IDENTITIES: [&str; 5] =
    ["KUBECONFIG", ".kube/config", "kubectl config ", "kubectl()", "alias kubectl"];

/// A request that is made for each object.
#[derive(Clone, Copy)]
pub(super) struct Ask {
    pub verb: &'static str,
    pub subresource: Option<&'static str>,
    pub is_named: bool,
    pub instead: Option<&'static str>,
}

const fn ask(verb: &'static str) -> Ask {
    Ask { verb, subresource: None, is_named: true, instead: None }
}

pub(super) const GET: Ask = ask("get");
pub(super) const WATCH: Ask = ask("watch");
const CREATE: Ask = Ask { is_named: false, ..ask("create") };
const PATCH: Ask = ask("patch");
/// Both carry the name, in a field selector.
const FOLLOW: &[Ask] = &[ask("list"), WATCH];
/// `apply` makes only one of the two, and which depends on the cluster.
const APPLY: &[Ask] =
    &[GET, Ask { instead: Some("patch"), ..CREATE }, Ask { instead: Some("create"), ..PATCH }];

/// What the words after a subcommand name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operands {
    /// `TYPE NAME…`, `TYPE/NAME…`, or a type with a selector.
    Typed,
    /// The first is the name of one of these.
    Of(&'static str),
    /// `TYPE NAME`, for a new object.
    New,
    /// The objects come from `--filename` alone.
    Files,
}

pub(super) struct Subcommand {
    pub name: &'static str,
    pub operands: Operands,
    /// It first gets an object that it is given by name. One that it is to select, it always lists.
    pub gets: bool,
    pub asks: &'static [Ask],
}

const fn reading(name: &'static str, operands: Operands, asks: &'static [Ask]) -> Subcommand {
    Subcommand { name, operands, gets: true, asks }
}

const fn writing(name: &'static str, operands: Operands, asks: &'static [Ask]) -> Subcommand {
    Subcommand { name, operands, gets: false, asks }
}

/// Requests that kubectl can go on without, such as `describe`'s for events, are left out.
pub(super) const SUBCOMMANDS: &[Subcommand] = {
    use Operands::{Files, New, Of, Typed};
    &[
        reading("get", Typed, &[]),
        reading("describe", Typed, &[GET]),
        reading("label", Typed, &[PATCH]),
        reading("annotate", Typed, &[PATCH]),
        reading("patch", Typed, &[PATCH]),
        reading("taint", Typed, &[PATCH]),
        reading("set image", Typed, &[PATCH]),
        reading("set env", Typed, &[PATCH]),
        reading("rollout restart", Typed, &[PATCH]),
        reading("rollout pause", Typed, &[PATCH]),
        reading("rollout resume", Typed, &[PATCH]),
        reading("rollout status", Typed, FOLLOW),
        reading("wait", Typed, FOLLOW),
        reading("scale", Typed, &[Ask { subresource: Some("scale"), ..PATCH }]),
        reading("cordon", Of("nodes"), &[PATCH]),
        reading("uncordon", Of("nodes"), &[PATCH]),
        reading("logs", Of("pods"), &[Ask { subresource: Some("log"), ..GET }]),
        // It tries a WebSocket first, for which `get` was enough before Kubernetes 1.35.
        reading(
            "exec",
            Of("pods"),
            &[Ask { subresource: Some("exec"), instead: Some("get"), ..ask("create") }],
        ),
        writing("delete", Typed, &[ask("delete")]),
        writing("run", Of("pods"), &[CREATE]),
        writing(
            "create token",
            Of("serviceaccounts"),
            &[Ask { subresource: Some("token"), ..ask("create") }],
        ),
        writing("create", New, &[CREATE]),
        writing("apply", Files, APPLY),
        writing("replace", Files, &[ask("update")]),
    ]
};

/// `create secret generic NAME` has a word between the type and the name.
pub(super) const SUBTYPED: [&str; 2] = ["secrets", "services"];
/// A subcommand, a flag, its value, and what the subcommand asks with that instead. The first that fits counts.
pub(super) const VARIANTS: [(&str, &str, &str, &[Ask]); 5] = [
    ("apply", "server-side", "true", &[PATCH]),
    ("wait", "timeout", "0", &[]),
    ("wait", "timeout", "0s", &[]),
    ("wait", "for", "create", &[]),
    ("wait", "for", "delete", &[GET, ask("list"), WATCH]),
];

/// The letters that stand for flags. `logs` has two of its own.
#[rustfmt::skip]
pub(super) const SHORT_FLAGS: [(char, &str); 15] = [
    ('n', "namespace"), ('o', "output"), ('l', "selector"), ('f', "filename"), ('p', "patch"), ('c', "container"),
    ('A', "all-namespaces"), ('w', "watch"), ('i', "stdin"), ('t', "tty"), ('q', "quiet"), ('v', "v"),
    ('L', "label-columns"), ('e', "env"), ('s', "server"),
];
pub(super) const SHORT_FLAGS_OF_LOGS: [(char, &str); 2] = [('f', "follow"), ('p', "previous")];

/// The flags that need no value. Any that is not listed here or below is only understood with `=`.
#[rustfmt::skip]
pub(super) const SWITCHES: &[&str] = &[
    "all", "all-containers", "all-namespaces", "cascade", "dry-run", "follow", "force", "force-conflicts",
    "ignore-not-found", "insecure-skip-tls-verify", "no-headers", "now", "overwrite", "prefix", "previous", "quiet",
    "record", "save-config", "server-side", "show-kind", "show-labels", "stdin", "timestamps", "tty", "validate",
    "wait", "watch",
];
#[rustfmt::skip]
pub(super) const VALUED_FLAGS: &[&str] = &[
    "cert", "clusterrole", "container", "duration", "env", "field-manager", "field-selector", "filename", "for", "from",
    "from-env-file", "from-file", "from-literal", "grace-period", "image", "key", "label-columns", "namespace", "output",
    "patch", "patch-file", "replicas", "request-timeout", "role", "schedule", "selector", "serviceaccount", "since",
    "sort-by", "subresource", "tail", "template", "timeout", "type", "v",
];
/// These change who asks or what, so that a call with one is skipped.
#[rustfmt::skip]
pub(super) const FOREIGN_FLAGS: &[&str] = &[
    "as", "as-group", "client-certificate", "cluster", "context", "current-replicas", "help", "kubeconfig", "kustomize",
    "list", "local", "raw", "server", "token", "user",
];
