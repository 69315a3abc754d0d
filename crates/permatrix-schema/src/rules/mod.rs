//! The rules that take code, by the names that the tables of constraints give them.

mod amounts;
mod configuration;
mod extensions;
mod lists;
mod network;
mod pods;
mod repeats;
mod selectors;
mod structural;
mod workloads;

use crate::place::Place;
use crate::report::Report;

pub use network::service_name;
pub use repeats::each_repeat;

pub type Rule = fn(&Place, &mut Report);

pub fn named(name: &str) -> Option<Rule> {
    Some(match name {
        "accounts-have-namespaces" => extensions::accounts_have_namespaces,
        "annotations-size" => configuration::annotations_size,
        "api-service-name" => extensions::api_service_name,
        "at-most-three" => lists::at_most::<3>,
        "at-most-two" => lists::at_most::<2>,
        "claim-names" => workloads::claim_names,
        "config-map" => configuration::config_map,
        "containers" => pods::containers,
        "cron-job-name" => workloads::cron_job_name,
        "daemon-set-can-roll" => workloads::daemon_set_can_roll,
        "definition-identity" => extensions::definition_identity,
        "deployment-can-roll" => workloads::deployment_can_roll,
        "distinct-container-ports" => pods::distinct_container_ports,
        "distinct-projected-paths" => pods::distinct_projected_paths,
        "distinct-spreads" => pods::distinct_spreads,
        "divisor" => amounts::divisor,
        "exceptions-within-block" => network::exceptions_within_block,
        "exclusive-access" => lists::exclusive_access,
        "host-ports" => pods::host_ports,
        "ingress-class" => network::ingress_class,
        "job-identity" => workloads::job_identity,
        "mounts" => pods::mounts,
        "named-ports" => network::named_ports,
        "no-sys-admin" => lists::no_sys_admin,
        "not-empty" => lists::not_empty,
        "not-negative" => amounts::not_negative,
        "one-budget" => workloads::one_budget,
        "one-storage-version" => extensions::one_storage_version,
        "only-storage" => amounts::only_storage,
        "port-range" => network::port_range,
        "positive" => amounts::positive,
        "priority" => workloads::priority,
        "progress-deadline" => workloads::progress_deadline,
        "replica-bounds" => workloads::replica_bounds,
        "requests-within-limits" => amounts::requests_within_limits,
        "resource-claims" => pods::resource_claims,
        "resource-wildcards" => lists::resource_wildcards,
        "review-versions" => lists::review_versions,
        "routable-endpoints" => network::routable_endpoints,
        "scale-target" => workloads::scale_target,
        "secret" => configuration::secret,
        "selector-matches" => selectors::selector_matches,
        "selects-something" => selectors::selects_something,
        "service-name" => network::service_name,
        "service-ports" => network::service_ports,
        "single" => lists::at_most::<1>,
        "storage-request" => amounts::storage_request,
        "structural" => structural::structural,
        "toleration-seconds" => pods::toleration_seconds,
        "wildcard-alone" => lists::wildcard_alone,
        _ => return None,
    })
}
