use permatrix_explore::{Location, ValuesPath};
use permatrix_template::flow::{Key, PathId};
use permatrix_value::Site;
use permatrix_yaml::Node;

use crate::check::{DEAD_VALUE, Excerpt, Finding, Severity};
use crate::lint::nodes::{entries, last_line};
use crate::lint::reading::{is_for_others, is_slip, is_unread, matching};
use crate::lint::subject::Subject;
use crate::lint::values_file::ValuesFile;

/// How many of the values beneath a dead one are named.
const MAX_NAMED: usize = 12;
const MAX_SCHEMA_DEPTH: usize = 6;

struct Declared {
    path: ValuesPath,
    line: u32,
    is_leaf: bool,
    /// An alias or a template in a comment may use it, or something beneath it.
    is_shared: bool,
}

pub(in crate::lint) fn findings(subject: &Subject) -> Vec<Finding> {
    let (file, mut declared) = (subject.values_file(), Vec::new());
    file.documents
        .iter()
        .for_each(|root| _ = declare(&file, root, (&ValuesPath::default(), 0), &mut declared));
    let strays = strays(subject, &file);
    let (mut findings, mut explained) = (Vec::new(), Vec::new());
    let mut dead_above: Option<&ValuesPath> = None;
    for value in &declared {
        if dead_above.is_some_and(|it| value.path.starts_with(it))
            || value.is_shared
            || fills_a_tested_map(subject, &value.path)
            || !is_unread(subject, value.path.keys())
        {
            continue;
        }
        dead_above = Some(&value.path);
        let leaves = declared.iter().filter(|it| it.is_leaf && it.path.starts_with(&value.path));
        let leaves = Vec::from_iter(leaves.map(|it| &it.path));
        let twin = strays.iter().find(|it| {
            leaves.iter().chain([&&value.path]).any(|own| is_slip(own.keys(), it.1.keys()))
        });
        explained.extend(twin.map(|it| &it.1));
        let place = subject.excerpt(Site::new(subject.values_id, value.line), "");
        findings.push(dead(subject, &value.path, &leaves, place, twin));
    }
    for (stray, path) in
        strays.iter().filter(|it| !explained.iter().any(|known| it.1.starts_with(known)))
    {
        let mut twins = declared.iter().filter(|it| {
            is_slip(it.path.keys(), path.keys())
                && (it.path.parent() == path.parent()
                    || it.is_leaf && !is_spelled(subject, &it.path))
        });
        findings.extend(twins.next().map(|twin| near_miss(subject, (*stray, path), twin)));
    }
    add_from_schema((subject, &file), &ValuesPath::default(), &mut findings);
    findings
}

/// Whether a template tests the map around the value, and nothing but unread values keep that map from being empty.
fn fills_a_tested_map(subject: &Subject, path: &ValuesPath) -> bool {
    let parent = path.parent();
    let is_tested = matching(subject, parent.keys())
        .is_some_and(|all| all.iter().any(|it| subject.flow.paths[*it].is_tested));
    let mut siblings =
        parent.find(&subject.values).and_then(|it| it.as_object()).into_iter().flatten();
    is_tested && siblings.all(|it| is_unread(subject, parent.join(it.0).keys()))
}

/// Returns whether anything in the node is shared.
fn declare(
    file: &ValuesFile,
    node: &Node,
    (path, start): (&ValuesPath, u32),
    found: &mut Vec<Declared>,
) -> bool {
    let mut has_shared = false;
    // What an alias brings has the lines of its anchor.
    for entry in entries(node).iter().filter(|it| it.site.line >= start) {
        let (path, line, at) = (path.join(&entry.key), entry.site.line, found.len());
        let is_leaf = entries(&entry.value).is_empty();
        found.push(Declared { path: path.clone(), line, is_leaf, is_shared: false });
        let last = entries(&entry.value)
            .first()
            .map_or(last_line(&entry.value), |it| it.site.line.saturating_sub(1));
        let is_shared = file.has_anchor(line..=last.max(line))
            || file.is_in_a_template(&path, is_leaf)
            || declare(file, &entry.value, (&path, line), found);
        found[at].is_shared = is_shared;
        has_shared |= is_shared;
    }
    has_shared
}

/// What the chart's own templates read, and neither its values nor its schema know.
fn strays(subject: &Subject, file: &ValuesFile) -> Vec<(PathId, ValuesPath)> {
    let (paths, text) = (&subject.flow.paths, subject.chart.values_text.text());
    let named =
        paths.ids().filter(|it| !paths[*it].keys.contains(&Key::Any) && paths[*it].site.line > 0);
    let own = named
        .filter(|it| subject.is_own(paths[*it].site.file))
        .map(|it| (it, subject.named_part(it)));
    let is_declared = |path: &ValuesPath| {
        let parent =
            Vec::from_iter(path.parent().keys().iter().map(|it| Key::Name(it.as_str().into())));
        path.find(&subject.values).is_some()
            || subject.hints(&parent).properties.iter().any(|it| it == path.last())
            || text.contains(&format!("# {}:", path.last()))
    };
    own.filter(|it| !is_declared(&it.1) && file.entry(it.1.keys()).is_none()).collect()
}

/// Whether a template names the value itself, and not only a map around it.
fn is_spelled(subject: &Subject, path: &ValuesPath) -> bool {
    let paths = &subject.flow.paths;
    let child =
        |at: PathId, key: &String| paths[at].children.get(&Key::Name(key.as_str().into())).copied();
    path.keys().iter().try_fold(PathId::ROOT, child).is_some()
}

fn dead(
    subject: &Subject,
    path: &ValuesPath,
    leaves: &[&ValuesPath],
    place: Excerpt,
    twin: Option<&(PathId, ValuesPath)>,
) -> Finding {
    let mut message = format!("no template reads {path}");
    if leaves.iter().any(|it| *it != path) {
        let named =
            Vec::from_iter(leaves.iter().take(MAX_NAMED).map(ToString::to_string)).join(", ");
        message += &format!(
            " or anything in it: {named}{}",
            if leaves.len() > MAX_NAMED { ", …" } else { "" }
        );
    }
    message.extend(
        twin.map(|it| format!("; a template reads {}, which the values do not have", it.1)),
    );
    // A key at the top may be an older value of its own.
    let is_certain = twin.is_some_and(|it| it.1.keys().len() > 1 || path.keys().len() == 1);
    let severity = if is_certain { Severity::Error } else { Severity::Warning };
    let related = twin.map(|it| subject.excerpt(subject.flow.paths[it.0].site, "read here"));
    Finding {
        related: related.into_iter().collect(),
        ..Finding::plain(DEAD_VALUE, severity, place, message, &path.to_string())
    }
}

fn near_miss(subject: &Subject, (stray, path): (PathId, &ValuesPath), twin: &Declared) -> Finding {
    let message = format!(
        "the template reads {path}, which the values do not have; did you mean {}?",
        twin.path
    );
    let place = subject.excerpt(subject.flow.paths[stray].site, "");
    let related = vec![subject.excerpt(Site::new(subject.values_id, twin.line), "the likely twin")];
    Finding {
        related,
        ..Finding::plain(DEAD_VALUE, Severity::Warning, place, message, &path.to_string())
    }
}

/// The values that only the schema offers.
fn add_from_schema(
    (subject, file): (&Subject, &ValuesFile),
    above: &ValuesPath,
    findings: &mut Vec<Finding>,
) {
    let keys = Vec::from_iter(above.keys().iter().map(|it| Key::Name(it.as_str().into())));
    for path in subject.hints(&keys).properties.iter().map(|it| above.join(it)) {
        if is_unread(subject, path.keys())
            && path.find(&subject.values).is_none()
            && file.entry(path.keys()).is_none()
        {
            let place = Excerpt::bare(Location {
                file: "values.schema.json".into(),
                line: subject.schema_line(&path),
            });
            findings.push(dead(subject, &path, &[], place, None));
        } else if keys.len() < MAX_SCHEMA_DEPTH
            && !is_for_others(subject, &path.keys()[0])
            && matching(subject, path.keys()).is_some_and(|it| !it.is_empty())
        {
            add_from_schema((subject, file), &path, findings);
        }
    }
}
