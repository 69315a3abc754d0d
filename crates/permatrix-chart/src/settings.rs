//! What Helm is told besides the chart and its values.

use permatrix_value::Helm;

use crate::error::{Error, Result};

const MAX_RELEASE_NAME: usize = 53;

/// Everything about a release and its cluster that is not a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub release: String,
    pub namespace: String,
    /// `None` is the version that this Helm was built for.
    pub kube_version: Option<String>,
    /// What the cluster has beyond Helm's fixed list.
    pub api_versions: Vec<String>,
    pub is_upgrade: bool,
    pub helm: Helm,
    pub skip_schema_validation: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            release: "release-name".into(),
            namespace: "default".into(),
            kube_version: None,
            api_versions: Vec::new(),
            is_upgrade: false,
            helm: Helm::default(),
            skip_schema_validation: false,
        }
    }
}

impl Settings {
    /// The cluster's version as given, or else the default.
    pub fn cluster_version(&self) -> &str {
        self.kube_version.as_deref().unwrap_or(default_kube_version(self.helm))
    }

    /// The 34 of `v1.34.2`. A version without one counts as the newest.
    pub fn cluster_minor(&self) -> u32 {
        let minor = self.cluster_version().split('.').nth(1);
        minor.and_then(|it| it.trim_end_matches('+').parse().ok()).unwrap_or(u32::MAX)
    }

    pub(crate) fn check_release_name(&self) -> Result<()> {
        let is_label = |label: &str| {
            label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
                && !label.is_empty()
                && label.trim_matches('-') == label
        };
        if self.release.len() <= MAX_RELEASE_NAME && self.release.split('.').all(is_label) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "the release name {:?} must be a lower-case DNS name of at most {MAX_RELEASE_NAME} characters",
            self.release
        )))
    }
}

pub fn default_kube_version(helm: Helm) -> &'static str {
    match helm {
        Helm::V3 => "v1.34.0",
        Helm::V4 => "v1.36.0",
    }
}
