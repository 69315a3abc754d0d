//! Which inputs the user has fixed.

use glob::Pattern;
use permatrix_chart::Release;
use permatrix_value::Origin;

use crate::discovery::origins;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::path::ValuesPath;

pub struct Pins {
    passed: Vec<ValuesPath>,
    patterns: Vec<Pattern>,
    freed: Vec<ValuesPath>,
    kube_version: bool,
    upgrade: bool,
    release_name: bool,
    release_namespace: bool,
}

impl Pins {
    pub fn new(releases: &[&Release<'_>], options: &Options) -> Result<Pins> {
        let pattern = |text: &String| {
            Pattern::new(text).map_err(|error| Error::invalid(format!("--pin {text}: {error}")))
        };
        Ok(Pins {
            passed: releases
                .iter()
                .flat_map(|it| it.values.paths())
                .map(ValuesPath::from_iter)
                .collect(),
            patterns: options.pin.iter().map(pattern).collect::<Result<_>>()?,
            freed: options.vary.iter().map(|varied| varied.path.clone()).collect(),
            kube_version: releases.iter().any(|it| it.settings.kube_version.is_some()),
            upgrade: releases.iter().any(|it| it.settings.is_upgrade),
            release_name: options.is_release_given,
            release_namespace: options.is_namespace_given,
        })
    }

    /// Whether an input that is no value may vary.
    pub(crate) fn allows_setting(&self, input: Origin) -> bool {
        match input {
            origins::KUBE_VERSION | origins::KUBE_MINOR => !self.kube_version,
            origins::API_VERSIONS => true,
            origins::UPGRADE => !self.upgrade,
            origins::RELEASE_NAME => !self.release_name,
            origins::RELEASE_NAMESPACE => !self.release_namespace,
            _ => false,
        }
    }

    /// Whether no value is pinned.
    pub(crate) fn is_empty(&self) -> bool {
        self.passed.is_empty() && self.patterns.is_empty()
    }

    pub fn allows(&self, path: &ValuesPath) -> bool {
        // Changing a map above a passed value could take that value away.
        let is_above = self.passed.iter().any(|passed| passed.starts_with(path));
        self.is_freed(path) || !is_above && !self.holds_all_of(path)
    }

    pub(crate) fn may_vary_beneath(&self, path: &ValuesPath) -> bool {
        !self.holds_all_of(path) || self.freed.iter().any(|freed| freed.starts_with(path))
    }

    fn is_freed(&self, path: &ValuesPath) -> bool {
        self.freed.iter().any(|freed| path.starts_with(freed))
    }

    fn holds_all_of(&self, path: &ValuesPath) -> bool {
        let prefixes = || (0..=path.keys().len()).map(|length| path.keys()[..length].join("."));
        self.passed.iter().any(|passed| path.starts_with(passed))
            || self.patterns.iter().any(|pattern| prefixes().any(|prefix| pattern.matches(&prefix)))
    }
}
