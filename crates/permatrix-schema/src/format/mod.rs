//! The forms that strings must have.

mod encoding;
mod expression;
mod names;
mod network;
mod numbers;
mod references;
mod schedule;

pub use encoding::{decoded_base64, is_base64, is_date, is_time};
pub use expression::may_be_regex;
pub use network::{cidr, ip};
pub use numbers::{percent, quantity};
pub use references::is_extended_resource;

pub struct Format {
    name: &'static str,
    pub accepts: fn(&[u8]) -> bool,
    /// Follows "must be".
    pub what: &'static str,
    /// For [`fill`].
    pub example: &'static str,
}

const fn format(
    name: &'static str,
    accepts: fn(&[u8]) -> bool,
    example: &'static str,
    what: &'static str,
) -> Format {
    Format { name, accepts, what, example }
}

pub const LABEL: Format = format(
    "label",
    names::is_label,
    "$NAME",
    "a name of at most 63 lower-case letters, digits and inner dashes",
);
pub const SUBDOMAIN: Format = format(
    "subdomain",
    names::is_subdomain,
    "$NAME",
    "a name of at most 253 lower-case letters, digits, inner dashes and dots",
);
pub const PATH_SEGMENT: Format = format(
    "segment",
    names::is_path_segment,
    "$NAME",
    "a name without / or %, other than . and ..",
);
pub const QUALIFIED_NAME: Format = format(
    "qualified",
    names::is_qualified,
    "$NAME",
    "at most 63 letters, digits and inner -, _ or ., after an optional DNS name and /",
);

pub const KIND: Format = format(
    "kind",
    |it| names::is_letter_label(&it.to_ascii_lowercase()),
    "Example",
    "a name of at most 63 letters, digits and inner dashes that starts with a letter",
);
pub const API_VERSION: Format = format(
    "api-version",
    |it| it.split(|it| *it == b'/').count() <= 2,
    "v1",
    "a version, after an optional group and /",
);
pub const ROUTABLE_IP: Format = format(
    "routable-ip",
    network::is_routable_ip,
    "192.0.2.$N",
    "an IP address that is not loopback, link-local or unspecified",
);
pub const FINALIZER: Format = format(
    "finalizer",
    references::is_finalizer,
    "example.com/$NAME",
    "a name with a domain, such as example.com/name",
);

#[rustfmt::skip]
static FORMATS: &[Format] = &[
    LABEL, SUBDOMAIN, PATH_SEGMENT, QUALIFIED_NAME, KIND, API_VERSION, ROUTABLE_IP, FINALIZER,
    format("letter-label", names::is_letter_label, "$NAME", "a name of at most 63 lower-case letters, digits and inner dashes that starts with a letter"),
    format("any-case-subdomain", |it| names::is_subdomain(&it.to_ascii_lowercase()), "$NAME.example.com", "a DNS name"),
    format("external-name", |it| names::is_subdomain(it.strip_suffix(b".").unwrap_or(it)), "$NAME.example.com", "a DNS name in lower case"),
    format("three-labels", |it| names::is_subdomain(it) && it.split(|it| *it == b'.').count() > 2, "$NAME.example.com", "a DNS name of at least three parts"),
    format("any-case-qualified", names::is_annotation_key, "$NAME", QUALIFIED_NAME.what),
    format("domain-path", names::is_domain_path, "example.com/$NAME", "a DNS name and a path, such as example.com/name"),
    format("label-value", names::is_label_value, "$NAME", "at most 63 letters, digits and inner -, _ or ."),
    format("port-name", names::is_port_name, "port-$N", "a port name of at most 15 lower-case letters, digits and single inner dashes, with a letter"),
    format("data-key", names::is_data_key, "$NAME", "at most 253 letters, digits, -, _ or ., and not start with .."),
    format("variable", names::is_variable, "EXAMPLE_$N", "printable ASCII without ="),
    format("header", names::is_header, "X-Example-$N", "letters, digits and dashes"),
    format("sysctl", names::is_sysctl, "net.ipv4.tcp_syncookies", "the name of a kernel parameter"),
    format("trimmed", |it| it.trim_ascii() == it, "$NAME", "without spaces around it"),
    format("filled", |it| !it.is_empty(), "$NAME", "some text"),
    format("no-backsteps", names::has_no_backsteps, "/$NAME", "a path without .."),
    format("relative", names::is_relative_path, "$NAME", "a relative path without .."),
    format("file", |it| names::is_relative_path(it) && !it.starts_with(b".."), "$NAME", "a relative path without .."),
    format("absolute", |it| it.starts_with(b"/"), "/$NAME", "a path that starts with /"),
    format("url-path", network::is_plain_url_path, "/$NAME", "a path that starts with / and has no //, . or .. in it"),
    format("https", network::is_webhook_url, "https://$NAME.example.com", "an https URL without user, query or fragment"),
    format("ip", |it| ip(it).is_some(), "192.0.2.$N", "an IP address"),
    format("cluster-ip", |it| it == b"None" || ip(it).is_some(), "None", "None or an IP address"),
    format("limit-type", |it| matches!(it, b"Pod" | b"Container" | b"PersistentVolumeClaim") || references::has_domain(it), "Container", "Pod, Container or PersistentVolumeClaim"),
    format("quota", references::is_quota, "pods", "a resource that a quota can limit, such as pods, limits.cpu or count/jobs.batch"),
    format("cidr", |it| cidr(it).is_some(), "10.$N.0.0/16", "a range such as 10.0.0.0/8"),
    format("padded-cidr", |it| cidr(it.trim_ascii()).is_some(), "10.$N.0.0/16", "a range such as 10.0.0.0/8"),
    format("host", |it| network::is_host(it) && ip(it).is_none(), "$NAME.example.com", "a DNS name in lower case, which may start with *."),
    format("tls-host", network::is_host, "$NAME.example.com", "a DNS name in lower case, which may start with *."),
    format("percent", |it| percent(it).is_some(), "25%", "an integer or a percentage"),
    format("share", |it| percent(it).is_some_and(|it| it <= 100), "25%", "an integer or a percentage up to 100%"),
    format("subdomain-start", |it| names::is_subdomain(it) || it.strip_suffix(b"-").is_some_and(|it| names::is_subdomain(&[it, b"a"].concat())), "$NAME", SUBDOMAIN.what),
    format("search-domain", names::is_search_domain, "$NAME.example.com", "a DNS name in lower case"),
    format("webhook-path", network::is_webhook_path, "/$NAME", "a path of DNS names in lower case that starts with /"),
    format("json-path", |it| it.starts_with(b"."), ".spec.example", "a path that starts with a dot"),
    format("spec-path", |it| it.starts_with(b".spec."), ".spec.replicas", "a path below .spec"),
    format("status-path", |it| it.starts_with(b".status."), ".status.replicas", "a path below .status"),
    format("resource", references::is_resource, "cpu", "cpu, memory, ephemeral-storage, hugepages-SIZE or a name such as example.com/device"),
    format("container-resource", references::is_container_resource, "limits.cpu", "a limit or request, such as limits.cpu"),
    format("variable-field", references::is_variable_field, "metadata.name", "a field that a variable can hold, such as metadata.name or status.podIP"),
    format("file-field", references::is_file_field, "metadata.name", "a field that a file can hold, such as metadata.name or metadata.labels"),
    format("schedule", schedule::is_schedule, "$N * * * *", "a cron schedule"),
];

pub fn named(name: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name == name)
}

/// Puts the name, port and number of the `nth` example in the place of `$NAME`, `$PORT`,
/// `$NODEPORT` and `$N`.
pub fn fill(pattern: &str, nth: usize) -> String {
    let number = nth % 50 + 1;
    let pattern =
        pattern.replace("$NAME", "example-$N").replace("$PORT", &(8079 + number).to_string());
    pattern.replace("$NODEPORT", &(30079 + number).to_string()).replace("$N", &number.to_string())
}
