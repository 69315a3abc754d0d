//! Rules that tie the parts of a pod together.

use super::repeats::{each_repeat, repeated_ports};
use crate::fault::FaultKind;
use crate::place::Place;
use crate::report::{Quoted, Report};

const DEFAULT_GRACE_SECONDS: i64 = 30;

pub fn containers(pod: &Place, report: &mut Report) {
    let (first, main) = (pod.field("initContainers"), pod.field("containers"));
    let name = |it: &Place<'_, '_>| it.field("name").node?.as_str().cloned();
    each_repeat(first.items().chain(main.items()), name, |first, again| {
        report.repeated(&again.field("name"), first.field("name").site);
    });
    for container in first.items().filter(|it| it.field("restartPolicy").text() != b"Always") {
        for name in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
            if !container.field(name).is_nil() {
                report.bad(&container.field(name), "cannot be set unless restartPolicy is Always");
            }
        }
    }
    let grace =
        pod.field("terminationGracePeriodSeconds").integer().unwrap_or(DEFAULT_GRACE_SECONDS);
    for container in first.items().chain(main.items()) {
        for hook in ["lifecycle.preStop.sleep.seconds", "lifecycle.postStart.sleep.seconds"] {
            container.below(hook, |seconds| {
                if seconds.integer().is_some_and(|seconds| seconds > grace.max(1)) {
                    report.must_be(seconds, "at most terminationGracePeriodSeconds");
                }
            });
        }
    }
}

pub fn mounts(pod: &Place, report: &mut Report) {
    let volumes = pod.field("volumes");
    // A StatefulSet adds a volume for each of its claims.
    let claims =
        pod.parent().and_then(Place::parent).map(|spec| spec.field("volumeClaimTemplates"));
    let exists = |name: &[u8]| {
        volumes.items().any(|volume| volume.field("name").text() == name)
            || claims
                .iter()
                .flat_map(Place::items)
                .any(|it| it.below("metadata.name", |it| it.text() == name))
    };
    let (first, main) = (pod.field("initContainers"), pod.field("containers"));
    for container in first.items().chain(main.items()) {
        let (mounts, devices) = (container.field("volumeMounts"), container.field("volumeDevices"));
        for mount in mounts.items().chain(devices.items()) {
            let (name, propagation) = (mount.field("name"), mount.field("mountPropagation"));
            if !name.text().is_empty() && !exists(name.text()) {
                let clause = format_args!("is {}, and the pod has no such volume", Quoted(&name));
                report.add(
                    FaultKind::MissingVolume,
                    &name,
                    volumes.node.map(|_| volumes.site),
                    &clause,
                );
            }
            if propagation.text() == b"Bidirectional"
                && !container.below("securityContext.privileged", |it| it.is_true())
            {
                report.bad(
                    &propagation,
                    "cannot be Bidirectional unless the container is privileged",
                );
            }
        }
    }
}

pub fn resource_claims(pod: &Place, report: &mut Report) {
    let (claims, containers) = (pod.field("resourceClaims"), pod.field("containers"));
    for container in containers.items() {
        for used in container.field("resources").field("claims").items() {
            let name = used.field("name");
            if !claims.items().any(|claim| claim.field("name").text() == name.text()) {
                report.must_be(&name, "the name of one of the pod's resourceClaims");
            }
        }
    }
}

pub fn host_ports(pod: &Place, report: &mut Report) {
    let (containers, is_on_host) = (pod.field("containers"), pod.field("hostNetwork").is_true());
    let mut taken = Vec::new();
    for container in containers.items() {
        for port in container.field("ports").items() {
            let on_host = port.field("hostPort");
            let Some(number) = on_host.integer().filter(|number| *number != 0) else { continue };
            if is_on_host && Some(number) != port.field("containerPort").integer() {
                report.must_be(&on_host, "the containerPort when hostNetwork is set");
            }
            let protocol =
                Some(port.field("protocol").text()).filter(|it| *it != b"TCP").unwrap_or_default();
            let key = (number, protocol, port.field("hostIP").text());
            match taken.iter().find(|(known, _)| *known == key) {
                Some((_, site)) => report.repeated(&on_host, *site),
                None => taken.push((key, on_host.site)),
            }
        }
    }
}

/// The server only warns, but an apply or a patch keeps just one of them.
pub fn distinct_container_ports(ports: &Place, report: &mut Report) {
    let on_host = |port: &Place| {
        (port.field("hostPort").integer().unwrap_or(0), port.field("hostIP").text().to_vec())
    };
    repeated_ports(ports.items(), "containerPort", on_host, report);
}

pub fn distinct_spreads(constraints: &Place, report: &mut Report) {
    let text = |it: &Place, key: &str| it.field(key).node?.as_str().cloned();
    let key = |it: &Place| text(it, "topologyKey").zip(text(it, "whenUnsatisfiable"));
    each_repeat(constraints.items(), key, |first, again| {
        report.repeated(&again.field("topologyKey"), first.field("topologyKey").site);
    });
}

pub fn distinct_projected_paths(sources: &Place, report: &mut Report) {
    let mut taken = Vec::new();
    for source in sources.items() {
        for files in ["secret.items", "configMap.items", "downwardAPI.items"] {
            source.below(files, |files| {
                for file in files.items() {
                    let path = file.field("path");
                    match taken.iter().find(|(known, _)| *known == path.text()) {
                        Some((_, site)) => report.repeated(&path, *site),
                        None => taken.push((path.text(), path.site)),
                    }
                }
            });
        }
    }
}

pub fn toleration_seconds(toleration: &Place, report: &mut Report) {
    let seconds = toleration.field("tolerationSeconds");
    if !seconds.is_nil() && toleration.field("effect").text() != b"NoExecute" {
        report.bad(&seconds, "cannot be set unless effect is NoExecute");
    }
}
