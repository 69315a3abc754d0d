//! Which inputs the user has fixed.

use glob::Pattern;
use permatrix_value::Origin;

use super::origins::{self, Origins};
use super::{Options, Side};
use crate::{Error, Result, ValuesPath};

pub(super) struct Pins {
    passed: Vec<ValuesPath>,
    patterns: Vec<Pattern>,
    freed: Vec<ValuesPath>,
    kube_version: bool,
    upgrade: bool,
}

impl Pins {
    pub fn new(sides: &[Side<'_>], options: &Options) -> Result<Pins> {
        let pattern = |text: &String| {
            Pattern::new(text).map_err(|error| Error::invalid(format!("--pin {text}: {error}")))
        };
        Ok(Pins {
            passed: sides
                .iter()
                .flat_map(|side| side.values.paths())
                .map(ValuesPath::from_iter)
                .collect(),
            patterns: options.pin.iter().map(pattern).collect::<Result<_>>()?,
            freed: options.vary.iter().map(|varied| varied.path.clone()).collect(),
            kube_version: options.settings.kube_version.is_some(),
            upgrade: options.settings.is_upgrade,
        })
    }

    pub fn allows(&self, input: Origin, origins: &Origins) -> bool {
        match input {
            origins::VALUES => false,
            origins::KUBE_VERSION | origins::KUBE_MINOR => !self.kube_version,
            origins::API_VERSIONS => true,
            origins::UPGRADE => !self.upgrade,
            _ if self.passed.is_empty() && self.patterns.is_empty() => true,
            _ => self.allows_path(&origins.path(input)),
        }
    }

    fn allows_path(&self, path: &ValuesPath) -> bool {
        let prefixes = || (1..=path.keys().len()).map(|length| path.keys()[..length].join("."));
        // Changing a map above a passed value could take that value away.
        let is_pinned =
            self.passed.iter().any(|passed| path.starts_with(passed) || passed.starts_with(path))
                || self
                    .patterns
                    .iter()
                    .any(|pattern| prefixes().any(|prefix| pattern.matches(&prefix)));
        !is_pinned || self.freed.iter().any(|freed| path.starts_with(freed))
    }
}
