//! What an object offers to others by name, and what it asks of them.

use permatrix_value::Site;
use permatrix_yaml::Node;

use super::nodes::{each, each_string, entries, find, text, text_at};

pub(super) type Labels = Vec<(String, String)>;

/// Where the kinds that run pods have their template.
const POD_TEMPLATES: [(&str, &str); 8] = [
    ("Deployment", "spec.template"),
    ("StatefulSet", "spec.template"),
    ("DaemonSet", "spec.template"),
    ("ReplicaSet", "spec.template"),
    ("ReplicationController", "spec.template"),
    ("Job", "spec.template"),
    ("Rollout", "spec.template"),
    ("CronJob", "spec.jobTemplate.spec.template"),
];

/// The path to a reference, the kind that it names, and its keys for the name and for a key or a port.
type Form = (&'static str, &'static str, &'static str, &'static [&'static str]);

const IN_PODS: &[Form] = &[
    ("volumes.secret", "Secret", "secretName", &["items.key"]),
    ("volumes.configMap", "ConfigMap", "name", &["items.key"]),
    ("volumes.projected.sources.secret", "Secret", "name", &["items.key"]),
    ("volumes.projected.sources.configMap", "ConfigMap", "name", &["items.key"]),
    ("volumes.persistentVolumeClaim", "PersistentVolumeClaim", "claimName", &[]),
];
const IN_CONTAINERS: &[Form] = &[
    ("env.valueFrom.secretKeyRef", "Secret", "name", &["key"]),
    ("env.valueFrom.configMapKeyRef", "ConfigMap", "name", &["key"]),
    ("envFrom.secretRef", "Secret", "name", &[]),
    ("envFrom.configMapRef", "ConfigMap", "name", &[]),
];
const BACKEND_PORT: &[&str] = &["port.name", "port.number"];
/// By the end of the kind that has them. An empty kind is given beside the name.
const IN_OBJECTS: &[(&str, Form)] = &[
    ("Ingress", ("spec.rules.http.paths.backend.service", "Service", "name", BACKEND_PORT)),
    ("Ingress", ("spec.defaultBackend.service", "Service", "name", BACKEND_PORT)),
    ("Route", ("spec.rules.backendRefs", "Service", "name", &["port"])),
    ("Route", ("spec.to", "Service", "name", &[])),
    ("WebhookConfiguration", ("webhooks.clientConfig.service", "Service", "name", &["port"])),
    ("APIService", ("spec.service", "Service", "name", &["port"])),
    ("StatefulSet", ("spec", "Service", "serviceName", &[])),
    ("HorizontalPodAutoscaler", ("spec.scaleTargetRef", "", "name", &[])),
    ("VerticalPodAutoscaler", ("spec.targetRef", "", "name", &[])),
    ("ScaledObject", ("spec.scaleTargetRef", "Deployment", "name", &[])),
];

#[derive(Clone, Debug, Default)]
pub(super) struct Object {
    pub kind: String,
    pub name: String,
    pub namespace: String,
    /// The line of its name.
    pub site: Site,
    /// The keys of its data, or the names and numbers of its ports, each with its line.
    pub parts: Vec<(String, Site)>,
    pub references: Vec<Reference>,
    pub pod_labels: Option<Labels>,
    /// The labels that a Service selects, and the line that says so.
    pub selector: Option<(Labels, Site)>,
    /// The names of its pods' ports that a Service sends to.
    pub target_ports: Vec<(String, Site)>,
    /// The volumes of its pods, and the mounts of those.
    pub volumes: Vec<(String, Site)>,
    pub mounts: Vec<(String, Site)>,
    /// Text that may tell a program or an operator to create something, if it has the release's name.
    pub mentions: Vec<String>,
    pub is_custom: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Reference {
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub site: Site,
    /// The keys or ports that it needs.
    pub parts: Vec<(String, Site)>,
    /// Pods start without it, so its lack is less harm.
    pub is_lenient: bool,
}

pub(super) struct LinkReader<'a> {
    pub release: &'a str,
    pub namespace: &'a str,
    pub site: &'a dyn Fn(Site) -> Site,
}

fn labels(node: &Node, path: &str) -> Labels {
    let found = find(node, path);
    found
        .iter()
        .flat_map(|it| entries(&it.value))
        .map(|it| (it.key.to_string(), text(&it.value)))
        .collect()
}

impl Object {
    /// Whether an operator or a job may make a Secret or a ConfigMap of this name from it.
    pub fn may_create(&self, name: &str) -> bool {
        let creates = ["Secret", "Cert", "Bundle", "Job", "Service", "Ingress"]
            .iter()
            .any(|it| self.kind.contains(it))
            && !self.kind.ends_with("Monitor");
        creates
            && (self.mentions.iter().any(|it| it == name) || self.is_custom && self.name == name)
    }
}

impl LinkReader<'_> {
    pub fn object(&self, document: &Node) -> Object {
        let name = find(document, "metadata.name");
        let api = text_at(document, "apiVersion");
        let mut object = Object {
            kind: text_at(document, "kind"),
            name: text_at(document, "metadata.name"),
            namespace: or(text_at(document, "metadata.namespace"), self.namespace),
            site: (self.site)(name.first().map_or(document.site, |it| it.site)),
            is_custom: api.contains('.') && !api.contains(".k8s.io/"),
            ..Object::default()
        };
        let kind = object.kind.clone();
        for (_, form) in IN_OBJECTS.iter().filter(|it| kind.ends_with(it.0)) {
            self.add_references(&mut object, document, form);
        }
        let template = POD_TEMPLATES.iter().find(|it| it.0 == kind).map(|it| each(document, it.1));
        for pod in
            template.unwrap_or_default().into_iter().chain((kind == "Pod").then_some(document))
        {
            self.add_pod(&mut object, pod);
        }
        match &*kind {
            "Secret" | "ConfigMap" => {
                let maps = ["data", "stringData", "binaryData"]
                    .into_iter()
                    .flat_map(|it| find(document, it));
                let keys = maps.flat_map(|it| entries(&it.value));
                object.parts = keys.map(|it| (it.key.to_string(), (self.site)(it.site))).collect();
            }
            "Service" => self.add_service(&mut object, document),
            _ => {}
        }
        let telling: &[&str] = if object.is_custom {
            &["spec"]
        } else {
            &["metadata.annotations", "data", "rules", "spec.tls"]
        };
        self.add_mentions(&mut object, document, telling);
        object
    }

    fn named(&self, node: &Node, paths: &[&str]) -> Vec<(String, Site)> {
        let found = paths.iter().flat_map(|it| find(node, it));
        found
            .map(|it| (text(&it.value), (self.site)(it.site)))
            .filter(|it| !it.0.is_empty())
            .collect()
    }

    fn add_service(&self, object: &mut Object, service: &Node) {
        object.parts = self.named(service, &["spec.ports.name", "spec.ports.port"]);
        object.target_ports = self.named(service, &["spec.ports.targetPort"]);
        object.target_ports.retain(|it| it.0.contains(char::is_alphabetic));
        let selector = find(service, "spec.selector")
            .first()
            .map(|it| (labels(service, "spec.selector"), (self.site)(it.site)));
        object.selector = selector
            .filter(|it| !it.0.is_empty() && text_at(service, "spec.type") != "ExternalName");
    }

    fn add_pod(&self, object: &mut Object, pod: &Node) {
        object.pod_labels = Some(labels(pod, "metadata.labels"));
        for spec in each(pod, "spec") {
            IN_PODS.iter().for_each(|form| self.add_references(object, spec, form));
            object.volumes.extend(self.named(spec, &["volumes.name"]));
            for container in [each(spec, "containers"), each(spec, "initContainers")].concat() {
                IN_CONTAINERS.iter().for_each(|form| self.add_references(object, container, form));
                object.parts.extend(self.named(container, &["ports.name"]));
                object.mounts.extend(self.named(container, &["volumeMounts.name"]));
                self.add_mentions(object, container, &["command", "args", "env.value"]);
            }
        }
        self.add_references(object, pod, &("spec", "ServiceAccount", "serviceAccountName", &[]));
    }

    fn add_references(&self, object: &mut Object, holder: &Node, (path, kind, key, parts): &Form) {
        for node in each(holder, path).into_iter().filter(|it| text_at(it, "optional") != "true") {
            let is_whole_spec = *path == "spec";
            let own = |key| if is_whole_spec { String::new() } else { text_at(node, key) };
            for (name, site) in self.named(node, &[key]) {
                object.references.push(Reference {
                    kind: or(own("kind"), kind),
                    namespace: or(own("namespace"), &object.namespace),
                    parts: self.named(node, parts),
                    is_lenient: *key == "serviceName",
                    name,
                    site,
                });
            }
        }
    }

    fn add_mentions(&self, object: &mut Object, holder: &Node, paths: &[&str]) {
        for entry in paths.iter().flat_map(|it| find(holder, it)) {
            each_string(&entry.value, &mut |text| {
                for at in memchr::memmem::find_iter(text, self.release) {
                    let is_in_name = |it: &&u8| it.is_ascii_alphanumeric() || **it == b'-';
                    let start = at - text[..at].iter().rev().take_while(is_in_name).count();
                    let name = String::from_iter(
                        text[start..].iter().take_while(is_in_name).map(|it| char::from(*it)),
                    );
                    object.mentions.extend((!object.mentions.contains(&name)).then_some(name));
                }
            });
        }
    }
}

fn or(text: String, fallback: &str) -> String {
    if text.is_empty() { fallback.to_owned() } else { text }
}
