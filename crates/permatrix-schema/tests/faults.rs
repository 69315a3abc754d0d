//! What `Schemas` says of small objects. `make verify-objects` holds it against a real server.

use permatrix_schema::FaultKind::{self, *};
use permatrix_schema::{Fault, Schemas, Step};
use permatrix_value::FileId;
use permatrix_yaml::{Node, parse, parse_first};
use serde_json::json;

const OBJECTS: &str = include_str!("../examples/strict_dry_run/objects.yaml");

fn node(text: &str) -> Node {
    parse_first(text.as_bytes(), FileId::default()).unwrap()
}

fn schemas(minor: u32) -> Schemas {
    let mut schemas = Schemas::new(minor);
    parse(OBJECTS.as_bytes(), FileId::default()).unwrap().iter().for_each(|it| schemas.add_crd(it));
    schemas
}

fn faults(text: &str) -> Vec<Fault> {
    schemas(34).faults(&node(text)).unwrap()
}

#[track_caller]
fn only(text: &str, kind: FaultKind, message: &str) -> Fault {
    let found = faults(text);
    assert_eq!(
        found.iter().map(|it| (it.kind, &*it.message)).collect::<Vec<_>>(),
        [(kind, message)]
    );
    found[0].clone()
}

/// The rest starts on line 4.
fn object(api_version: &str, kind: &str, rest: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n{rest}")
}

fn pod(container: &str, more: &str) -> String {
    object(
        "v1",
        "Pod",
        &format!("spec:\n  containers: [{{name: a, image: a, {container}}}]\n  {more}"),
    )
}

fn path(dotted: &str) -> Vec<Step> {
    dotted.split('.').map(|it| it.parse().map_or(Step::Key(it.into()), Step::Item)).collect()
}

#[test]
fn valid_objects_have_no_faults() {
    for schemas in [34, 36, 40].map(schemas) {
        for object in parse(OBJECTS.as_bytes(), FileId::default()).unwrap() {
            assert_eq!(schemas.faults(&object), Some(Vec::new()));
        }
    }
}

#[test]
fn an_unknown_field_gets_a_hint() {
    only(
        &pod("imagePullPolcy: Never", ""),
        UnknownField,
        "spec.containers[].imagePullPolcy is no field of Container; did you mean imagePullPolicy?",
    );
    only(
        &pod("", "env: []"),
        UnknownField,
        "spec.env is no field of PodSpec; it belongs in spec.containers[]",
    );
    only(
        &pod("tolerations: []", ""),
        UnknownField,
        "spec.containers[].tolerations is no field of Container; it belongs in spec",
    );
    only(&pod("", "colour: red"), UnknownField, "spec.colour is no field of PodSpec");
}

#[test]
fn fields_come_and_go_with_versions() {
    let count = |minor, more| Schemas::new(minor).faults(&node(&pod("", more))).unwrap().len();
    assert_eq!([35, 36].map(|minor| count(minor, "schedulingGroup: {podGroupName: a}")), [1, 0]);
    assert_eq!([34, 35].map(|minor| count(minor, "tolerations: [{key: a, operator: Gt}]")), [1, 0]);
    assert_eq!([37, 38].map(|minor| count(minor, "colour: red")), [1, 0]);
}

#[test]
fn types_are_those_of_the_json_that_helm_sends() {
    assert_eq!(faults(&pod("ports: [{containerPort: 8e+01}], args: null", "")), []);
    only(
        &object("v1", "ConfigMap", "data: {FOO: 1}"),
        WrongType,
        "data.FOO is a number, and must be a string",
    );
    only(
        &pod("", "priority: 3000000000"),
        BadValue,
        "spec.priority is 3000000000, and must be an integer of 32 bits",
    );
}

#[test]
fn secrets_are_not_quoted() {
    let secret = "type: kubernetes.io/dockerconfigjson\ndata: {a: hunter2!}\nstringData: {.dockerconfigjson: hunter2, b: 2222}";
    let mut found = faults(&object("v1", "Secret", secret));
    found.extend(faults(&pod(
        "env: [{name: A, value: 2222}, {name: B, value: hunter2, valueFrom: {}}]",
        "",
    )));
    assert_eq!(found.len(), 5, "{found:?}");
    assert!(found.iter().all(|it| !it.message.contains("hunter2") && !it.message.contains("2222")));
}

#[test]
fn a_missing_field_points_to_its_key_or_its_mapping() {
    let service =
        |port| object("v1", "Service", &format!("spec:\n  ports:\n  -\n    name: a\n    {port}"));
    let empty =
        only(&service("port:"), MissingField, "spec.ports[].port is empty, and is required");
    let absent = only(&service(""), MissingField, "spec.ports[].port is missing, and is required");
    assert_eq!((empty.site.line, absent.site.line), (8, 7));
    assert_eq!(absent.path, path("spec.ports.0.port"));
}

#[test]
fn the_last_of_duplicate_keys_counts() {
    let message = "data.a is written twice, and only the last one counts";
    let fault = only(&object("v1", "ConfigMap", "data:\n  a: 1\n  a: b"), DuplicateKey, message);
    assert_eq!((fault.site.line, fault.related.unwrap().line), (6, 5));
    let many: String = (0..50).map(|index| format!("  k{index}: v\n")).collect();
    only(
        &object("v1", "ConfigMap", &format!("data:\n  a: 1\n{many}  a: b")),
        DuplicateKey,
        message,
    );
}

#[test]
fn overriding_a_merge_is_no_duplicate() {
    let text = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: &all {a: b}\ndata:\n  <<: *all\n  a: c";
    assert_eq!(faults(text), []);
}

#[test]
fn the_parts_of_a_workload_must_fit() {
    only(
        &pod("volumeMounts: [{name: data, mountPath: /a}]", ""),
        MissingVolume,
        "spec.containers[].volumeMounts[].name is \"data\", and the pod has no such volume",
    );
    only(
        &pod("ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]", ""),
        DuplicateItem,
        "spec.containers[].ports[].containerPort is 80 twice",
    );
    let spec = "spec:\n  selector: {matchLabels: {app: a}}\n  template:\n    metadata: {labels: {app: b}}\n    spec: {containers: [{name: a, image: a}]}";
    let fault = only(
        &object("apps/v1", "Deployment", spec),
        SelectorMismatch,
        "spec.selector.matchLabels.app is \"a\", but the template's label is \"b\"",
    );
    assert_eq!((fault.site.line, fault.related.unwrap().line), (5, 7));
}

#[test]
fn an_api_is_judged_by_the_version_of_the_cluster() {
    let old = object("policy/v1beta1", "PodDisruptionBudget", "");
    only(
        &old,
        UnservedApi,
        "apiVersion policy/v1beta1 has PodDisruptionBudget only before Kubernetes 1.25; use policy/v1",
    );
    assert_eq!(Schemas::new(24).faults(&node(&old)), None);
    assert_eq!(faults(&object("v1", "Deployment", ""))[0].kind, UnservedApi);
    assert_eq!(faults(&object("example.com/v2", "Widget", ""))[0].kind, UnservedApi);
    assert!(!schemas(34).knows("serving.knative.dev/v1", "Service"));
}

#[test]
fn a_list_is_unwrapped() {
    let list =
        "{apiVersion: v1, kind: List, items: [{kind: Other}, {apiVersion: v1, kind: Secret}]}";
    assert_eq!(faults(list)[0].path, path("items.1.metadata"));
}

#[test]
fn a_custom_resource_is_held_against_its_definition() {
    let widget = |spec| object("example.com/v1", "Widget", &format!("spec: {{{spec}}}"));
    assert_eq!(faults(&widget("size: 1, ratio: null, tags: null, extra: {a: 1}")), []);
    only(&widget(""), MissingField, "spec.size is missing, and is required");
    only(
        &widget("size: 1, mdoe: fast"),
        UnknownField,
        "spec.mdoe is no field of Widget; did you mean mode?",
    );
    only(&widget("size: 1, interval: 1d"), BadValue, "spec.interval must match ^[0-9]+(s|m|h)$");
    only(&widget("size: 1, tags: [a, a]"), DuplicateItem, "spec.tags[] has the same value twice");
}

#[test]
fn examples_differ_and_need_a_typed_place() {
    let schemas = schemas(34);
    let example = |place, nth| schemas.example("v1", "Pod", &path(place), nth);
    assert_eq!(example("spec.volumes", 1), Some(json!([{"name": "example-2", "emptyDir": {}}])));
    assert_eq!(example("spec.containers.0.ports.0.containerPort", 0), Some(json!(8080)));
    assert_eq!(example("spec.colour", 0), None);
    assert_eq!(schemas.example("example.com/v1", "Widget", &path("spec.extra"), 0), None);
    assert_eq!(
        schemas.example("example.com/v1", "Widget", &path("spec.interval"), 0),
        Some(json!("1s"))
    );
}

#[test]
fn the_deepest_nesting_fits_on_the_stack() {
    let schema =
        format!("{}{{}}{}", "{type: array, default: [], items: ".repeat(490), "}".repeat(490));
    let spec = format!(
        "spec: {{group: a.b, names: {{kind: A}}, versions: [{{name: v1, served: true, schema: {{openAPIV3Schema: {schema}}}}}]}}"
    );
    let text = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &spec);
    let work = move || {
        let (mut schemas, definition) = (Schemas::new(34), node(&text));
        schemas.add_crd(&definition);
        assert!(schemas.example("a.b/v1", "A", &[], 0).is_none());
        schemas.faults(&definition)
    };
    assert!(
        std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn(work)
            .unwrap()
            .join()
            .unwrap()
            .is_some()
    );
}
