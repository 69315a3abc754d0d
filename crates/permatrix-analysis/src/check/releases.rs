//! The findings of many releases in one report, each on a line of the repository that declares them.

use permatrix_chart::{ChartFile, FileTable};
use permatrix_explore::Location;
use permatrix_value::Str;

use super::config::Config;
use super::finding::{Excerpt, Finding, Severity};
use super::ignore::Ignores;
use super::{CheckResult, rules};

/// Where a release stands in its repository.
pub struct ReleasePlace<'a> {
    pub id: &'a str,
    pub declared_at: Location,
    /// The repository's name for a file of its chart, if the file is in the repository.
    pub file_of: &'a dyn Fn(&str) -> Option<String>,
}

impl CheckResult {
    /// The result for something that could not be read. `cause` tells it from others on its line. It is ignored
    /// if `waivers` say so: a configuration, or a comment in the text of its file.
    pub fn of_unread(
        location: Location,
        message: String,
        cause: &str,
        waivers: Option<(&Config, Str)>,
    ) -> CheckResult {
        let (config, text) = waivers.unzip();
        let mut sources = FileTable::default();
        let source =
            sources.add(ChartFile { path: location.file.clone(), text: text.unwrap_or_default() });
        let place = Excerpt { source, ..Excerpt::bare(location) };
        let mut finding =
            Finding::plain(rules::unread::RULE, Severity::Error, place, message, cause);
        finding.ignored_because =
            config.and_then(|it| Ignores::new(it, &sources).reason(&finding).ok()?);
        let mut result = CheckResult::default();
        result.add(finding);
        result
    }

    /// Names the release in each finding. One in a chart from elsewhere moves to the line that declares the release.
    pub fn move_to(&mut self, release: &ReleasePlace) {
        let ReleasePlace { id, declared_at, file_of } = release;
        for finding in self.findings.iter_mut().chain(&mut self.ignored) {
            let is_here = file_of(&finding.place.location.file).is_some();
            for place in [&mut finding.place].into_iter().chain(&mut finding.related) {
                place.location.file =
                    file_of(&place.location.file).unwrap_or_else(|| place.location.file.clone());
            }
            if !is_here {
                let inner =
                    std::mem::replace(&mut finding.place, Excerpt::bare(declared_at.clone()));
                finding.related.insert(0, Excerpt { label: "in its chart", ..inner });
            }
            finding.message = format!("{id}: {}", finding.message);
            finding.fingerprint = format!("{id}|{}", finding.fingerprint);
            finding.release = Some((*id).to_owned());
        }
        for doubt in &mut self.undecided {
            let (location, within) = match file_of(&doubt.location.file) {
                Some(file) => (Location { file, ..doubt.location }, String::new()),
                None => (declared_at.clone(), format!(", {}", doubt.location)),
            };
            (doubt.reason, doubt.location) = (format!("{id}{within}: {}", doubt.reason), location);
        }
        self.notes.iter_mut().for_each(|note| *note = format!("{id}: {note}"));
    }

    /// Adds what another check of the same release finds only under other values, or in other clusters.
    pub fn add_conditional(&mut self, other: CheckResult) {
        let is_new = |it: &Finding| !it.by_default || it.rule == rules::policy::UNDECIDED.id;
        other.findings.into_iter().chain(other.ignored).filter(is_new).for_each(|it| self.add(it));
        self.undecided.extend(other.undecided);
        self.notes.extend(other.notes);
    }

    /// Several results as one, in the usual order.
    pub fn joined(parts: impl IntoIterator<Item = CheckResult>) -> CheckResult {
        let mut all = CheckResult::default();
        for part in parts {
            all.findings.extend(part.findings);
            all.ignored.extend(part.ignored);
            all.undecided.extend(part.undecided);
            all.notes.extend(part.notes);
        }
        all.sort();
        all
    }
}
