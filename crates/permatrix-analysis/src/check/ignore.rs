//! Findings that `permatrix.yaml` or a comment in the template accepts.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;

use permatrix_chart::{ChartFile, FileTable};
use permatrix_explore::{Error, Location, Result};
use permatrix_value::FileId;

use super::config::{Config, Ignore};
use super::finding::{Excerpt, Finding};
use super::rules::rule;

const MARKER: &str = "permatrix:ignore";

pub(crate) struct Ignores<'a> {
    config: &'a Config,
    sources: &'a FileTable,
    comments: BTreeMap<FileId, Vec<Comment>>,
}

/// `permatrix:ignore RULE[,RULE] REASON`
struct Comment {
    rules: Vec<&'static str>,
    reason: String,
    lines: RangeInclusive<usize>,
}

impl<'a> Ignores<'a> {
    pub fn new(config: &'a Config, sources: &'a FileTable) -> Ignores<'a> {
        Ignores { config, sources, comments: BTreeMap::new() }
    }

    pub fn reason(&mut self, finding: &Finding) -> Result<Option<String>> {
        match self.reason_at(finding.rule, &finding.place)? {
            None => self.reason_at(finding.rule, finding.anchor()),
            reason => Ok(reason),
        }
    }

    pub fn reason_at(&mut self, rule: &str, place: &Excerpt) -> Result<Option<String>> {
        let line = place.location.line as usize;
        let comments = match self.comments.entry(place.source) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(comments(self.sources.get(place.source))?),
        };
        let covers =
            |comment: &&Comment| comment.rules.contains(&rule) && comment.lines.contains(&line);
        let commented = comments.iter().find(covers).map(|comment| &comment.reason);
        Ok(commented.or(configured(self.config, rule, place)).cloned())
    }
}

/// The reason that `permatrix.yaml` gives for ignoring a rule at a place.
pub(super) fn configured<'c>(
    config: &'c Config,
    rule: &str,
    place: &Excerpt,
) -> Option<&'c String> {
    let matches = |entry: &&Ignore| {
        entry.rule == rule && entry.file.as_ref().is_none_or(|it| it.matches(&place.location.file))
    };
    config.ignore.iter().find(matches).map(|entry| &entry.reason)
}

fn comments(file: &ChartFile) -> Result<Vec<Comment>> {
    let text = file.text.text();
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let mut comments = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some((before, after)) = line.split_once(MARKER) else { continue };
        if !before.trim_end().ends_with(['#', '*']) {
            continue;
        }
        let refuse = |message: String| {
            Error::at(Location { file: file.path.clone(), line: index as u32 + 1 }, message)
        };
        let words = after.split("*/").next().unwrap_or_default().trim();
        let Some((ids, reason)) = words.split_once(char::is_whitespace) else {
            return Err(refuse(format!("write `{MARKER} RULE REASON`; the reason is required")));
        };
        let rules = ids.split_terminator(',').map(|id| rule(id).map(|rule| rule.id));
        let last = if is_comment(line) { end_of_block(&lines, index) } else { index };
        comments.push(Comment {
            rules: rules.collect::<Result<_>>().map_err(|error| refuse(error.to_string()))?,
            reason: reason.trim().to_owned(),
            lines: index + 1..=last + 1,
        });
    }
    Ok(comments)
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    let action = line.strip_prefix("{{").map(|rest| rest.trim_start_matches(['-', ' ']));
    line.starts_with('#') || action.is_some_and(|action| action.starts_with("/*"))
}

/// The last line of the YAML that follows a comment: an item or a key with all beneath it, or the
/// whole document if that is a top-level key.
fn end_of_block(lines: &[&str], comment: usize) -> usize {
    let is_yaml = |line: &str| {
        !line.trim().is_empty() && !is_comment(line) && !line.trim_start().starts_with("{{")
    };
    let yaml = lines.iter().enumerate().skip(comment + 1).filter(|(_, line)| is_yaml(line));
    let mut yaml = yaml.skip_while(|(_, line)| line.starts_with("---"));
    // A list's items may stand at the indentation of its key, and yet belong to it.
    let depth = |line: &str| {
        let content = line.trim_start();
        2 * (line.len() - content.len()) + usize::from(content.starts_with('-'))
    };
    let top = yaml.next().map_or(0, |(_, line)| depth(line));
    let end = yaml.find(|(_, line)| line.starts_with("---") || top > 0 && depth(line) <= top);
    end.map_or(lines.len(), |(index, _)| index - 1)
}
