# Blocks, definitions, and the scopes of variables.
===
{{ if .a }}A{{ else if .b }}B{{ else }}C{{ end }}
===
{{ with .a }}A{{ else with .b }}B{{ end }}
===
{{ range $key, $item := .a }}{{ if $key }}{{ break }}{{ end }}{{ $item }}{{ continue }}{{ else }}none{{ end }}
===
{{ $a := 1 }}{{ if $a := $a }}{{ $a = 2 }}{{ end }}{{ $a }}
===
{{ if .a }}{{ $b := 1 }}{{ else }}{{ $b }}{{ end }}
===
{{ define "a" }}{{ $ }}{{ end }}{{ template "a" }}{{ block "b" .x }}B{{ end }}
===
{{ define "a" }} {{ end }}{{ define "a" }}kept{{ end }}{{ define "a" }}{{ end }}
