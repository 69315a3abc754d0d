use permatrix_chart::{FileTable, Release};
use permatrix_value::FileId;

use super::Rule;
use crate::check::context::NO_TEMPLATE;
use crate::check::finding::{Excerpt, Finding, Severity};
use crate::unread::{Unread, Weight, unread};

pub const RULE: Rule = Rule {
    id: "unread",
    summary: "Something that can grant permissions was not read",
    explanation: "A release installs objects that are not in the files, and it could not be followed, \
        fetched or rendered. Nothing is known of those objects, so the files cannot pass. It is a \
        warning if a chart prints the release only under other values.",
    fix: "Remove the cause. Or check what it installs by itself, from its chart or the tool's output, \
        and then ignore this finding with a reason.",
};

/// No configuration is searched for, since no render could bear these out.
pub fn findings(release: &Release<'_>, sources: &FileTable) -> Vec<Finding> {
    let finding = |unread: Unread| {
        let source = sources.iter().position(|file| file.path == unread.location.file);
        let source = source.map_or(NO_TEMPLATE, |index| FileId(index as u32));
        let line = (unread.location.line as usize).checked_sub(1);
        let text = sources.get(source).text.text();
        // Any other line may hold a value, and that may be a password.
        let is_head = |line: &&str| line.starts_with("kind:") || line.starts_with("apiVersion:");
        let excerpt = line.and_then(|at| text.lines().nth(at)).filter(is_head);
        let (location, excerpt) = (unread.location.clone(), excerpt.unwrap_or_default().to_owned());
        let place = Excerpt { location, excerpt, label: "", source, is_anchor: false };
        let is_present = unread.weight == Weight::Present;
        let severity = if is_present { Severity::Error } else { Severity::Warning };
        let finding =
            Finding::plain(RULE, severity, place, unread.to_string(), &unread.whole_digest());
        Finding { by_default: is_present, exact: is_present, ..finding }
    };
    unread(release).into_iter().map(finding).collect()
}
