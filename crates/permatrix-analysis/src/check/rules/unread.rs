use permatrix_chart::{FileTable, Release};
use permatrix_explore::Condition;
use permatrix_value::FileId;

use super::Rule;
use crate::check::context::NO_TEMPLATE;
use crate::check::finding::{Excerpt, Finding, Severity};
use crate::check::novelty;
use crate::unread::{Unread, Weight, unread};

pub const RULE: Rule = Rule {
    id: "unread",
    summary: "Something that can grant permissions was not read",
    explanation: "A Flux HelmRelease, an Argo CD Application, a helmfile, a kustomization and their \
        like install objects that are not in the files. Nothing is known of those, so the files cannot \
        pass. It is a warning if a chart prints the release only under other values.",
    fix: "Check what it installs by itself: name its chart, or pipe in the tool's output. Then ignore \
        this finding with a reason.",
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
        Finding {
            rule: RULE.id,
            severity: if is_present { Severity::Error } else { Severity::Warning },
            message: unread.to_string(),
            fingerprint: novelty::fingerprint(RULE.id, &place, &unread.whole_digest()),
            place,
            related: Vec::new(),
            when_text: Condition::ALWAYS.into(),
            by_default: is_present,
            witness: Vec::new(),
            exact: is_present,
            fix: RULE.fix.into(),
            diff: None,
            risk: None,
            ignored_because: None,
        }
    };
    unread(release).into_iter().map(finding).collect()
}
