use permatrix_chart::Result;
use permatrix_chart::manifests::{self, Options, is_dropped_hook};
use permatrix_value::Helm;

use crate::support::assert_fails;

/// The output, with each `---` and `# Source:` pair shortened to `<file>`.
fn print(files: &[(&str, &str)], options: Options) -> Result<String> {
    let files = files.iter().map(|&(name, text)| (format!("c/templates/{name}"), text.into()));
    let output = String::from_utf8(manifests::print(&Vec::from_iter(files), &options)?).unwrap();
    Ok(output.replace("---\n# Source: c/templates/", "<").replace(".yaml\n", ">"))
}

#[test]
fn documents_are_ordered_by_kind_then_file() {
    let files = [
        ("b.yaml", "kind: Zebra\n---\nKind: Role\n---\n# no kind"),
        ("a.yaml", "kind: Ant\n---\nkind: Role\n---\nkind: Secret"),
        ("NOTES.txt", "not: [yaml"),
    ];
    assert_eq!(
        print(&files, Options::default()).unwrap(),
        "<a>kind: Secret\n<a>kind: Role\n<b>Kind: Role\n<b># no kind\n<a>kind: Ant\n<b>kind: Zebra\n"
    );
}

#[test]
fn splitting_is_by_text() {
    let files =
        [("a.yaml", "\n ---\na: 1 \n\n---\n---\nb: 1\n---c: 1\n\n"), ("b.yaml", "d: 1\n\n")];
    let under = |helm| print(&files, Options { helm, ..Options::default() }).unwrap();
    assert_eq!(under(Helm::V3), "<a>a: 1\n<a>---\nb: 1\n<a>c: 1\n<b>d: 1\n");
    assert_eq!(under(Helm::V4), "<a>a: 1\n<a>---\nb: 1\n<a>c: 1\n\n\n<b>d: 1\n");
    assert_eq!(print(&[("a.yaml", " \n---\n")], Options::default()).unwrap(), "\n");
}

#[test]
fn an_invalid_document_names_its_file_and_line() {
    for (text, message) in [
        ("a: 1\n---\n\nb: c: d", "c/templates/a.yaml: line 4 of its output"),
        ("just text", "a document must be a map"),
        ("metadata: {name: [a]}", "metadata.name must be a string"),
        ("metadata: {annotations: {a: {b: c}}}", "an annotation must be a string"),
    ] {
        assert_fails(print(&[("a.yaml", text)], Options::default()), message);
    }
}

#[test]
fn one_unknown_event_drops_a_hook() {
    for events in ["crd-install", "", "pre-install,", "pre-install,test-failure"] {
        assert!(is_dropped_hook(events), "{events}");
    }
    for events in ["test-success", " Pre-Install , TEST"] {
        assert!(!is_dropped_hook(events), "{events}");
    }
    let hook = "metadata: {annotations: {helm.sh/hook: crd-install}}";
    assert_eq!(print(&[("a.yaml", hook)], Options::default()).unwrap(), "\n");
}

#[test]
fn show_only_follows_the_order_of_its_patterns() {
    let files = [("a.yaml", "a: 1"), ("b1.yaml", "b: 1"), ("c.yaml", "c: 1")];
    let only = |patterns: &[&str]| {
        let show_only = patterns.iter().map(|pattern| format!("templates/{pattern}")).collect();
        print(&files, Options { show_only, ..Options::default() })
    };
    assert_eq!(only(&["b*", "a.yaml"]).unwrap(), "<b1>b: 1\n<a>a: 1\n");
    assert_fails(only(&["d.yaml"]), "--show-only templates/d.yaml");
}
