//! The objects of interest in `crds/`. Helm installs whatever is there as it stands, for each chart that is on.

use memchr::{memchr, memchr_iter, memmem};
use permatrix_chart::{ChartFile, FileTable, Plan};
use permatrix_cond::Cond;
use permatrix_objects::Interest;
use permatrix_template::DocumentOutline;
use permatrix_value::{Site, Str};
use permatrix_yaml::{Kind, Node};

use crate::outlines::{keys, may_be_of_interest};

#[derive(Default)]
pub struct CrdFiles {
    /// Each is there only where its chart is on.
    pub documents: Vec<Node>,
    /// The files that may hold such objects but do not parse, with the reason.
    pub(crate) unread: Vec<(Cond, Site, String)>,
}

impl CrdFiles {
    /// `enabled` says where each of the plan's instances is on. The files that count join `sources`.
    pub(crate) fn read(
        plan: &Plan,
        interest: &Interest,
        enabled: impl Fn(usize) -> Cond,
        sources: &mut FileTable,
    ) -> CrdFiles {
        let mut found = CrdFiles::default();
        for (file, when) in files(plan, enabled) {
            let text = match interest.takes_any_kind() {
                true => Some(without_schemas(&file.text).to_vec()),
                false => without_other_documents(&file.text, interest),
            };
            let Some(text) = text else { continue };
            let file = sources.add(file);
            match permatrix_yaml::parse(&text, file) {
                Ok(documents) => found.documents.extend(
                    documents
                        .into_iter()
                        .filter(|it| counts(it, interest))
                        .map(|it| only(when, it)),
                ),
                Err(error) => {
                    let reason =
                        format!("any {} objects in this file are left out: {error}", interest.name);
                    found.unread.push((when, Site::new(file, error.line), reason));
                }
            }
        }
        found
    }

    /// For a plan of one configuration.
    pub fn of_plan(plan: &Plan, interest: &Interest, sources: &mut FileTable) -> CrdFiles {
        CrdFiles::read(plan, interest, |_| Cond::TRUE, sources)
    }
}

/// Each file once, however many aliases its chart has: Helm skips an object that exists.
fn files(plan: &Plan, enabled: impl Fn(usize) -> Cond) -> Vec<(ChartFile, Cond)> {
    let mut files = indexmap::IndexMap::<String, (&Str, Cond)>::new();
    let root = plan.instances.first().map_or("", |root| &root.chart.location);
    for (index, instance) in plan.instances.iter().enumerate() {
        let folder = instance.chart.location.strip_prefix(root).unwrap_or_default();
        for (path, text) in instance.chart.crds() {
            let path = format!("{folder}/{path}").trim_start_matches('/').to_owned();
            files.entry(path).or_insert((text, Cond::FALSE)).1 |= enabled(index);
        }
    }
    let on = files.into_iter().filter(|(_, (_, when))| !when.is_false());
    on.map(|(path, (text, when))| (ChartFile { path, text: text.clone() }, when)).collect()
}

/// The text with blank lines for the documents that cannot count, which spares parsing their schemas.
/// `None` if no document is left.
fn without_other_documents(text: &Str, interest: &Interest) -> Option<Vec<u8>> {
    let ends = memmem::find_iter(text, "\n---").map(|at| at + 1).chain([text.len()]);
    let (mut kept, mut start, mut copied) = (Vec::new(), 0, 0);
    for end in ends {
        let document = text.slice(start..end);
        let outlines = DocumentOutline::of_text(&document, &keys(interest));
        if may_be_of_interest(interest, outlines.as_ref()) && may_spell_kind(&document, interest) {
            kept.extend(memchr_iter(b'\n', &text[copied..start]).map(|_| b'\n'));
            kept.extend_from_slice(&document);
            copied = end;
        }
        start = end;
    }
    (!kept.is_empty()).then_some(kept)
}

/// For documents without an outline, such as JSON. Only an escape, a tag or UTF-16 can hide a word.
fn may_spell_kind(document: &[u8], interest: &Interest) -> bool {
    let kinds = interest.kinds.iter().map(|it| &it.name).chain(interest.supporting_kinds);
    let mut words = kinds.chain(&["\\u", "\\U", "\\x", "\\\n", "\\\r", "!"]);
    words.any(|word| memmem::find(document, word.as_bytes()).is_some())
        || memchr(0, document).is_some()
}

fn counts(document: &Node, interest: &Interest) -> bool {
    let supports = |kind: &Node| {
        kind.as_str().is_some_and(|kind| interest.supporting_kinds.iter().any(|it| kind == *it))
    };
    interest.covers(document) || document.get("kind").iter().any(|(_, kind)| supports(kind))
}

fn only(when: Cond, document: Node) -> Node {
    if when == Cond::TRUE {
        return document;
    }
    let (site, origin) = (document.site, document.origin);
    Node { site, origin, later_origins: Box::default(), kind: Kind::Choice(vec![(when, document)]) }
}

/// Blanks the lines beneath `openAPIV3Schema`, which run to megabytes and name no resource.
pub fn without_schemas(text: &Str) -> Str {
    let (mut kept, mut schema_depth) = (Vec::new(), usize::MAX);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let content = line.trim_ascii_start();
        let depth = line.len() - content.len();
        if !content.is_empty() && depth <= schema_depth {
            schema_depth =
                if content.trim_ascii_end() == b"openAPIV3Schema:" { depth } else { usize::MAX };
            kept.extend_from_slice(line);
        } else {
            kept.push(b'\n');
        }
    }
    kept.into()
}
