//! Rules for Services, Ingresses and NetworkPolicies.

use std::net::IpAddr;

use super::repeats::repeated_ports;
use crate::fault::FaultKind;
use crate::format;
use crate::place::Place;
use crate::report::Report;

/// From this version on a cluster may take a Service whose name starts with a digit.
const RELAXED_SERVICE_NAMES: u32 = 36;

pub fn service_name(name: &Place, report: &mut Report) {
    if report.minor < RELAXED_SERVICE_NAMES && name.text().first().is_some_and(u8::is_ascii_digit) {
        report.must_be(name, "a name that starts with a letter");
    }
}

pub fn named_ports(ports: &Place, report: &mut Report) {
    for port in ports.items().filter(|port| ports.items().len() > 1 && port.field("name").is_zero())
    {
        report.missing_because(&port.field("name"), " when there are several ports");
    }
}

pub fn service_ports(ports: &Place, report: &mut Report) {
    named_ports(ports, report);
    repeated_ports(ports.items(), "port", |_| (), report);
    repeated_ports(ports.items(), "nodePort", |_| (), report);
    if ports.parent().is_some_and(|spec| matches!(spec.field("type").text(), b"" | b"ClusterIP")) {
        for port in ports.items().filter(|port| !port.field("nodePort").is_zero()) {
            report.bad(&port.field("nodePort"), "cannot be set when type is ClusterIP");
        }
    }
}

pub fn routable_endpoints(endpoints: &Place, report: &mut Report) {
    for endpoint in endpoints.items() {
        for address in endpoint
            .field("addresses")
            .items()
            .filter(|it| !(format::ROUTABLE_IP.accepts)(it.text()))
        {
            report.must_be(&address, format::ROUTABLE_IP.what);
        }
    }
}

pub fn ingress_class(ingress: &Place, report: &mut Report) {
    let (metadata, spec) = (ingress.field("metadata"), ingress.field("spec"));
    let (annotations, name) = (metadata.field("annotations"), spec.field("ingressClassName"));
    let annotation = annotations.field("kubernetes.io/ingress.class");
    if annotation.node.is_some() && !name.is_nil() && annotation.text() != name.text() {
        report.add(
            FaultKind::BadValue,
            &annotation,
            Some(name.site),
            &"differs from spec.ingressClassName",
        );
    }
}

pub fn port_range(rule: &Place, report: &mut Report) {
    let (port, end) = (rule.field("port"), rule.field("endPort"));
    match (port.integer(), end.integer()) {
        (None, Some(_)) => report.bad(&end, "cannot be set unless port is a number"),
        (Some(first), Some(last)) if last < first => report.must_be(&end, "at least the port"),
        _ => {}
    }
}

pub fn exceptions_within_block(block: &Place, report: &mut Report) {
    let Some((network, length)) = format::cidr(block.field("cidr").text()) else { return };
    let prefix = |address: IpAddr| {
        let bits = match address {
            IpAddr::V4(address) => u128::from(address.to_bits()) << 96,
            IpAddr::V6(address) => address.to_bits(),
        };
        (address.is_ipv4(), bits.checked_shr(128 - length))
    };
    for exception in block.field("except").items() {
        let is_outside = |(address, own)| own <= length || prefix(address) != prefix(network);
        if format::cidr(exception.text()).is_some_and(is_outside) {
            report.must_be(&exception, "a smaller range within cidr");
        }
    }
}
