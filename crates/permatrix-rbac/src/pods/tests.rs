use permatrix_cond::Cond;
use permatrix_objects::{Collection, ReadOptions};
use permatrix_value::{Body, FileId, Origin, Piece, Site};

use super::controls::Level;
use super::facts::{PodObjects, PodTrait};
use super::interest::PODS;

/// The ids of the controls of one level that a pod with this spec breaks.
fn broken(level: Level, cluster_minor: u32, spec: &str) -> Vec<&'static str> {
    let text = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: app}}\nspec: {spec}\n");
    let (site, body) = (Site::new(FileId(0), 1), Body::Source(text.as_str().into()));
    let piece = Piece { when: Cond::TRUE, site, origin: Origin::NONE, body };
    let mut pods = PodObjects::new(ReadOptions { cluster_minor, ..ReadOptions::new(PODS, "apps") });
    pods.add_text(&vec![piece].into(), Cond::TRUE);
    let ids = pods.facts().into_keys().filter_map(|fact| match fact.what {
        PodTrait::Breaks(control, _) if control.level == level => Some(control.id),
        _ => None,
    });
    ids.collect()
}

#[test]
fn the_nodes_network_makes_each_port_a_host_port() {
    let spec = |on: bool| {
        format!("{{hostNetwork: {on}, containers: [{{name: a, ports: [{{containerPort: 80}}]}}]}}")
    };
    assert_eq!(broken(Level::Baseline, 34, &spec(true)), ["hostNamespaces", "hostPorts"]);
    assert!(broken(Level::Baseline, 34, &spec(false)).is_empty());
}

#[test]
fn a_sysctl_is_safe_from_its_version_on() {
    let spec = "{securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}, containers: [{name: a}]}";
    assert_eq!(broken(Level::Baseline, 31, spec), ["sysctls"]);
    assert!(broken(Level::Baseline, 32, spec).is_empty());
}

#[test]
fn a_windows_pod_is_excused_from_the_controls_of_linux() {
    let spec = "{os: {name: windows}, containers: [{name: a}]}";
    assert_eq!(broken(Level::Restricted, 25, spec), ["runAsNonRoot"]);
    assert!(broken(Level::Restricted, 24, spec).contains(&"capabilities_restricted"));
}
