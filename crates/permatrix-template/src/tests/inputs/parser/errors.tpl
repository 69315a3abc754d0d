# Helm refuses each of these.
===
a
{{ if .a }}
b
===
{{ end }}
===
{{ if .a }}{{ else }}{{ else }}{{ end }}
===
{{ range .a }}{{ else range .b }}{{ end }}
===
{{ if }}{{ end }}
===
{{ .a
===
{{ "a }}
===
{{/* a
===
{{ "\q" }}
===
{{ 'ab' }}
===
{{ 12x }}
===
{{ (1 }}
===
{{ .a | 1 }}
===
{{ print"a" }}
===
{{ nothing 1 }}
===
{{ if .a }}{{ $b := 1 }}{{ end }}{{ $b }}
===
{{ $a := 1 }}{{ define "a" }}{{ $a }}{{ end }}
===
{{ $a, $b := 1 }}
===
{{ range .a }}{{ else }}{{ break }}{{ end }}
===
{{ if .a }}{{ define "a" }}{{ end }}{{ end }}
===
{{ define "a" }}1{{ end }}
{{ define "a" }}2{{ end }}
===
{{ template .name }}
