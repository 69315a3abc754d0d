//! `.Capabilities`, and the cluster versions that a chart accepts.

use permatrix_value::{Helm, List, ListKind, Map, Record, Value};

use crate::chart::Chart;
use crate::dependencies::satisfies;
use crate::error::{Error, Result};
use crate::settings::Settings;

const BOTH: Option<Helm> = None;

/// What Helm assumes without a cluster, in its order: the Helm that has them, a group, its versions.
const API_VERSIONS: &[(Option<Helm>, &str, &str)] = &[
    (BOTH, "admissionregistration.k8s.io", "v1 v1alpha1 v1beta1"),
    (BOTH, "internal.apiserver.k8s.io", "v1alpha1"),
    (BOTH, "apps", "v1 v1beta1 v1beta2"),
    (BOTH, "authentication.k8s.io", "v1 v1alpha1 v1beta1"),
    (BOTH, "authorization.k8s.io", "v1 v1beta1"),
    (BOTH, "autoscaling", "v1 v2"),
    (Some(Helm::V3), "autoscaling", "v2beta1 v2beta2"),
    (BOTH, "batch", "v1 v1beta1"),
    (BOTH, "certificates.k8s.io", "v1 v1beta1 v1alpha1"),
    (BOTH, "coordination.k8s.io", "v1alpha2 v1beta1 v1"),
    (BOTH, "discovery.k8s.io", "v1 v1beta1"),
    (BOTH, "events.k8s.io", "v1 v1beta1"),
    (BOTH, "extensions", "v1beta1"),
    (BOTH, "flowcontrol.apiserver.k8s.io", "v1 v1beta1 v1beta2 v1beta3"),
    (BOTH, "networking.k8s.io", "v1 v1beta1"),
    (BOTH, "node.k8s.io", "v1 v1alpha1 v1beta1"),
    (BOTH, "policy", "v1 v1beta1"),
    (BOTH, "rbac.authorization.k8s.io", "v1 v1beta1 v1alpha1"),
    (BOTH, "resource.k8s.io", "v1 v1beta2 v1beta1 v1alpha3"),
    (Some(Helm::V3), "scheduling.k8s.io", "v1alpha1 v1beta1 v1"),
    (Some(Helm::V4), "scheduling.k8s.io", "v1alpha2 v1beta1 v1"),
    (BOTH, "storage.k8s.io", "v1beta1 v1 v1alpha1"),
    (Some(Helm::V3), "storagemigration.k8s.io", "v1alpha1"),
    (Some(Helm::V4), "storagemigration.k8s.io", "v1beta1"),
    (BOTH, "apiextensions.k8s.io", "v1beta1 v1"),
];

/// What `.Capabilities.APIVersions` holds without `--api-versions`.
pub fn built_in_api_versions(helm: Helm) -> impl Iterator<Item = String> {
    let groups = API_VERSIONS.iter().filter(move |(only, ..)| only.is_none_or(|only| only == helm));
    let grouped = groups.flat_map(|(_, group, versions)| {
        versions.split(' ').map(move |version| format!("{group}/{version}"))
    });
    ["v1".to_owned()].into_iter().chain(grouped)
}

/// `.Capabilities`
pub fn capabilities(settings: &Settings) -> Result<Value> {
    let helm = settings.helm;
    let api_versions = built_in_api_versions(helm).chain(settings.api_versions.iter().cloned());
    let api_versions = List::new(ListKind::ApiVersions, api_versions.map(Value::from).collect());
    let fields = vec![
        ("KubeVersion", kube_version(settings.cluster_version(), helm)?),
        ("APIVersions", api_versions.into()),
        ("HelmVersion", helm_version(helm)),
    ];
    let type_name = match helm {
        Helm::V3 => "*chartutil.Capabilities",
        Helm::V4 => "*common.Capabilities",
    };
    Ok(Record::new(type_name, fields).into())
}

/// `.Capabilities.KubeVersion`
pub fn kube_version(text: &str, helm: Helm) -> Result<Value> {
    let numbers = version_numbers(text)?;
    let (major, minor) = (&numbers[0], &numbers[1]);
    let normalized = format!("v{}", numbers.join("."));
    let (type_name, version, shown) = match helm {
        Helm::V3 => ("chartutil.KubeVersion", normalized.clone(), normalized.clone()),
        Helm::V4 => {
            let version = format!("v{}", text.strip_prefix('v').unwrap_or(text));
            ("common.KubeVersion", version.clone(), format!("{version} {normalized}"))
        }
    };
    let fields = vec![
        ("Version", version.as_str().into()),
        ("Major", major.as_str().into()),
        ("Minor", minor.as_str().into()),
        ("GitVersion", version.into()),
        ("String", normalized.as_str().into()),
    ];
    Ok(Value::from(Record {
        printed_fields: Some(3),
        text: Some(format!("{{{shown} {major} {minor}}}").into()),
        action_text: Some(normalized.into()),
        ..Record::new(type_name, fields)
    }))
}

/// The two or more numbers that a cluster version starts with.
fn version_numbers(text: &str) -> Result<Vec<String>> {
    let bare = text.trim_start().strip_prefix('v').unwrap_or(text.trim_start());
    let dotted = bare.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    let numbers = dotted.split('.').map_while(|digits| digits.parse::<u64>().ok());
    let numbers: Vec<String> = numbers.map(|number| number.to_string()).collect();
    if numbers.len() < 2 || !dotted.starts_with(&format!("{}.", numbers[0])) {
        return Err(Error::Invalid(format!(
            "--kube-version {text:?} is not a version like 1.34.0"
        )));
    }
    Ok(numbers)
}

/// The release that permatrix follows. The commit and the compiler depend on who built it.
fn helm_version(helm: Helm) -> Value {
    let (version, go_version) = match helm {
        Helm::V3 => ("v3.19.0", "go1.25.1"),
        Helm::V4 => ("v4.2.0", "go1.26.3"),
    };
    let mut fields = vec![
        ("Version", "version", version),
        ("GitCommit", "git_commit", ""),
        ("GitTreeState", "git_tree_state", "clean"),
        ("GoVersion", "go_version", go_version),
    ];
    if helm == Helm::V4 {
        fields.push(("KubeClientVersion", "kube_client_version", "v1.36"));
    }
    let json: Map = fields.iter().map(|&(_, key, text)| (key, text)).collect();
    let fields = fields.into_iter().map(|(name, _, text)| (name, text.into())).collect();
    Record { json: Some(json.into()), ..Record::new("version.BuildInfo", fields) }.into()
}

impl Chart {
    /// Checks the chart's `kubeVersion` against a cluster's. Helm does so for the root chart only.
    pub fn check_kube_version(&self, cluster: &str) -> Result<()> {
        let (constraint, version) =
            (&self.metadata.kube_version, version_numbers(cluster)?.join("."));
        if constraint.is_empty() || satisfies(&version, constraint) {
            return Ok(());
        }
        Err(Error::file(
            format!("{}/Chart.yaml", self.location),
            format!(
                "the chart requires kubeVersion {constraint}, which v{version} does not satisfy; see --kube-version"
            ),
        ))
    }
}
