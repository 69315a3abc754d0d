//! `.helmignore`, which only resembles `.gitignore`.

use super::Files;
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// Helm adds this to every chart's rules.
const HIDDEN_TEMPLATES: &str = "templates/.?*";

struct IgnoreRule {
    pattern: Pattern,
    /// Ignores whatever does not match.
    negated: bool,
    folders_only: bool,
    whole_path: bool,
}

#[derive(Default)]
pub(super) struct IgnoreRules(Vec<IgnoreRule>);

impl IgnoreRules {
    pub(super) fn parse(text: &[u8], file: &str) -> Result<IgnoreRules> {
        let text = String::from_utf8_lossy(text);
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        (1..)
            .zip(lines.chain([HIDDEN_TEMPLATES]))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .map(|(number, line)| {
                IgnoreRule::parse(line).map_err(|cause| Error::at(file, number, cause))
            })
            .collect::<Result<_>>()
            .map(IgnoreRules)
    }

    pub(super) fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let base_name = path.rsplit('/').next().unwrap_or(path);
        self.0.iter().any(|rule| {
            let subject = if rule.whole_path { path } else { base_name };
            rule.negated != ((is_folder || !rule.folders_only) && rule.pattern.matches(subject))
        })
    }
}

impl IgnoreRule {
    fn parse(line: &str) -> Result<IgnoreRule, String> {
        if line.contains("**") {
            return Err("Helm does not support ** in .helmignore".into());
        }
        let positive = line.strip_prefix('!').unwrap_or(line);
        let pattern = positive.strip_suffix('/').unwrap_or(positive);
        Ok(IgnoreRule {
            pattern: Pattern::new(pattern.strip_prefix('/').unwrap_or(pattern))?,
            negated: line.starts_with('!'),
            folders_only: line.ends_with('/'),
            whole_path: pattern.contains('/'),
        })
    }
}

/// The files that a folder with this content would give.
pub fn without_ignored(mut files: Files, location: &str) -> Result<Files> {
    let text = files.iter().find(|(path, _)| path == ".helmignore").map(|(_, text)| &text[..]);
    let rules = IgnoreRules::parse(text.unwrap_or_default(), &format!("{location}/.helmignore"))?;
    files.retain(|(path, _)| {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        !rules.ignores(path, false) && !folders.any(|folder| rules.ignores(folder, true))
    });
    files.sort_by(|(left, _), (right, _)| left.split('/').cmp(right.split('/')));
    Ok(files)
}
