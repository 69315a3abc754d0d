//! Runs a call in a fresh folder of charts and inputs, and writes down what happened.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::support::{Run, command, repository};

/// A change to `widget-operator`: the file, a text in it, and what replaces that.
type Edit = (&'static str, &'static str, &'static str);

/// `widget-operator-next` gains, loses and moves permissions, and has a misspelled verb.
const NEXT: &[Edit] = &[
    ("values.yaml", "maintain: true", "maintain: false"),
    ("templates/role.yaml", "[widgets/status]", "[pods/exec]"),
    ("templates/role.yaml", "verbs: [patch]", "verbs: [create, pacth]"),
    ("templates/role.yaml", "  # Record what happened to a Widget.\n", ""),
    ("templates/role.yaml", r#"has "secret" .Values.sources"#, r#"has "vault" .Values.sources"#),
    ("templates/leader-election.yaml", "replicas) 1)", "replicas) 2)"),
];

/// `widget-operator-undecided` has a test that no analysis can work out.
const UNDECIDED: &[Edit] = &[(
    "templates/role.yaml",
    r#"has "secret" .Values.sources"#,
    r#"hasPrefix "abc" (sha256sum .Values.image)"#,
)];

/// What a snapshot holds where the whole output is not the thing to pin.
pub enum Shown {
    /// The data of an HTML page, without its styles and scripts.
    PageData,
    /// The lines of the output that have this text.
    LinesWith(&'static str),
    /// The output, and then this file, which the call wrote.
    File(&'static str),
}

pub fn transcript(call: &str, shown: Option<Shown>) -> String {
    let folder = workspace();
    let words = shlex::split(call).unwrap();
    let args = Vec::from_iter(words.iter().map(String::as_str));
    let Run { status, stdout, stderr } = Run::of(command(&args).current_dir(&folder));
    let stdout = match shown {
        None => stdout,
        Some(Shown::PageData) => page_data(&stdout),
        Some(Shown::LinesWith(text)) => {
            stdout.split_inclusive('\n').filter(|line| line.contains(text)).collect()
        }
        Some(Shown::File(path)) => {
            let content = fs::read_to_string(folder.path().join(path)).unwrap();
            format!("{stdout}----- {path}\n{content}")
        }
    };
    let stdout = without_version(&stdout);
    format!("$ permatrix {call}\n{stdout}----- stderr\n{stderr}----- exit status {status}")
}

/// The charts of `charts-testdata`, two variants of `widget-operator`, and the files of `inputs/`.
fn workspace() -> TempDir {
    let folder = TempDir::new().unwrap();
    let (source, target) = (repository(), folder.path());
    copy(&source.join("charts-testdata"), target);
    copy(&source.join("tests/e2e/snapshots/inputs"), target);
    copy(&source.join("tests/e2e/contract/janitor.log"), &target.join("janitor.log"));
    copy(&target.join("widget-operator"), &target.join("fleet/charts/widget-operator"));
    for (name, edits) in [("widget-operator-next", NEXT), ("widget-operator-undecided", UNDECIDED)]
    {
        copy(&target.join("widget-operator"), &target.join(name));
        for (file, old, new) in edits {
            let path = target.join(name).join(file);
            let content = fs::read_to_string(&path).unwrap();
            assert_eq!(content.matches(old).count(), 1, "{old} in {file}");
            fs::write(path, content.replace(old, new)).unwrap();
        }
    }
    folder
}

fn copy(source: &Path, target: &Path) {
    if source.is_file() {
        fs::copy(source, target).unwrap();
        return;
    }
    fs::create_dir_all(target).unwrap();
    for entry in fs::read_dir(source).unwrap() {
        let name = entry.unwrap().file_name();
        copy(&source.join(&name), &target.join(&name));
    }
}

/// One line for each field, and for each item of a field that is a list.
fn page_data(page: &str) -> String {
    let (_, rest) = page.split_once(r#"<script id="data" type="application/json">"#).unwrap();
    let (json, _) = rest.split_once("</script>").unwrap();
    let fields: serde_json::Map<_, _> = serde_json::from_str(json).unwrap();
    let lines = fields.iter().flat_map(|(name, value)| match value.as_array() {
        Some(items) if !items.is_empty() => {
            items.iter().map(|item| format!("{name}[]: {item}\n")).collect()
        }
        _ => vec![format!("{name}: {value}\n")],
    });
    lines.collect()
}

/// SARIF and the man pages name the version of permatrix, which a chart's may equal by chance.
fn without_version(text: &str) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let is_own = text.contains("sarif-") || text.contains("\n.TH ");
    if is_own { text.replace(version, "[version]") } else { text.to_owned() }
}
