//! What the proof follows, and what it must leave unknown.

use permatrix_value::{Cond, FileId, Helm};

use super::{DocumentOutline, Outliner};
use crate::library::Library;
use crate::syntax::ParsedFile;

const HELPERS: &str = r#"
{{- define "name" }}{{ .Values.name | trunc 63 }}{{ end }}
{{- define "show" }}{{ .text }}{{ end }}
{{- define "doc.b" }}kind: B{{ end }}
{{- define "doc.c" }}kind: C{{ end }}
{{- define "lines" }}x
---
kind: B{{ end }}
{{- define "again" }}{{ include "again" . }}{{ "\n" }}{{ end }}"#;

/// Each outline as its kind, with `+` if it has rules.
fn outlines(text: &str) -> String {
    let mut library = Library::default();
    for (name, text) in [("helpers", HELPERS), ("file", text)] {
        let parsed = ParsedFile::parse(&text.into(), Helm::V4).unwrap();
        library.add(name.into(), FileId(0), &parsed, Cond::TRUE);
    }
    let Some(found) =
        Outliner::new(&library, &["rules"], &["rule", "Rule", "roleRef"]).outlines(&"file".into())
    else {
        return "unknown".into();
    };
    let word = |DocumentOutline { kind, keys }: &DocumentOutline| {
        format!("{}{}", kind.as_ref().map_or("?".into(), |it| it.text()), "+".repeat(keys.len()))
    };
    found.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn kinds_and_keys_are_followed_through_branches_and_helpers() {
    for (text, expected) in [
        ("# nothing", ""),
        ("kind: A # B\nspec:\n  kind: B\n  rules: []\nlist:\n- kind: C", "A"),
        ("\"kind\": 'A'\r\n'rules': []\r\n", "A+"),
        ("kind: A\n{{ if .a }}---\nkind: B\nrules:{{ end }}", "A B+"),
        ("{{ range .a }}---\nkind: A\n{{ if . }}{{ break }}{{ end }}rules:\n{{ end }}", "A A+"),
        ("ki{{ if .a }}nd: A{{ else }}nd: B{{ end }}", "A B"),
        ("kind: {{ .kind }}\nrules:", "?+"),
        (r#"{{ $k := ternary "A" "B" .a }}kind: {{ printf "%sX" $k }}"#, "AX BX"),
        (r#"{{ $k := "A" }}{{ if .a }}{{ $k = "B" }}{{ end }}kind: {{ $k }}"#, "A B"),
        (r#"{{ include (ternary "doc.b" "doc.c" .a) . }}"#, "B C"),
        (r#"{{ include (printf "doc.%s" .a) . }}"#, "B C"),
        ("kind: A\nname: {{ include \"lines\" . }}", "A B"),
        ("kind: A\nquoted: \"\nkind: B\n \"", "A B"),
    ] {
        assert_eq!(outlines(text), expected, "{text}");
    }
}

#[test]
fn nested_output_changes_nothing() {
    for rest in [
        r#"a: {{ include "name" . }}-{{ tpl .Values.a . }}"#,
        "a: --b={{ toYaml .a }}",
        "a: {{- toYaml .a | nindent 2 }}",
        "a:\n{{ tpl (toYaml .a | indent 2) . }}",
        "a: |\n{{ .Files.Get \"f\" | indent 2 }}",
        r#"a: {{ .Files.Get "f" | b64enc }}"#,
        r#"a: {{ include "lines" . | quote }}"#,
        r#"a: {{ include "show" (dict "text" .a "other" (.Files.Get "f")) }}"#,
    ] {
        assert_eq!(outlines(&format!("kind: A\n{rest}")), "A", "{rest}");
    }
}

#[test]
fn whatever_may_reach_the_top_level_is_unknown() {
    for text in ["{kind: A}", "# a\n  kind: A", "{{ toYaml . | nindent 2 }}", "- kind: A"] {
        assert_eq!(outlines(text), "unknown", "{text}");
    }
    for rest in [
        "{{ .a }}",
        "<<: *a",
        "? rules",
        "\"r\\x75les\": []",
        "a: b\u{2028}rules: []",
        "a:\n  {{ toYaml .a }}",
        "a: {{ toYaml .a | nindent 0 }}",
        r#"a: b # {{ toYaml (dict "a" 1 "rules" .a) }}"#,
        "a: {{ toYaml .a | nindent .n }}",
        "---\n{{ toYaml .a | indent 2 }}",
        r#"a: {{ .Files.Get "f" }}"#,
        r#"a: {{ tpl (.Files.Get "f" | nindent 2) . }}"#,
        r#"a: {{ tpl "{{ include `lines` . }}" . }}"#,
        r#"a: {{ with .Files.Get "f" }}{{ . }}{{ end }}"#,
        r#"a: {{ include "show" (dict "text" (.Files.Get "f")) }}"#,
        r#"a: {{ include "lines" . | upper }}"#,
        r#"a: {{ include "again" . }}"#,
        r#"a: {{ printf "%c" 10 }}"#,
        r#"a: {{ $d := dict }}{{ $_ := set $d "k" "\n" }}{{ $d.k | upper }}"#,
        r#"a: {{ $t := "" }}{{ range .a }}{{ $t }}{{ $t = "\nrules:" }}{{ end }}"#,
    ] {
        assert_eq!(outlines(&format!("kind: A\n{rest}")), "unknown", "{rest}");
    }
}

#[test]
fn forms_that_double_or_deepen_stay_cheap() {
    let doubling = "{{ $a = print $a $a }}".repeat(2000);
    assert_eq!(outlines(&format!("{{{{ $a := .a }}}}{doubling}kind: A\nb: {{{{ $a }}}}")), "A");
    assert_eq!(
        outlines(&format!("kind: {}", "{{ if .a }}a{{ else }}b{{ end }}".repeat(60))),
        "unknown"
    );
}
