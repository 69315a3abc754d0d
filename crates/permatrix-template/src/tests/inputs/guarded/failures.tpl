choices:
  account: [{name: runner}, {name: ""}, null]
  mode: [agent, server]
===
before
{{ required "give a name" .Values.account.name }}
after
===
{{ define "check" }}{{ if eq .Values.mode "server" }}{{ fail "no servers" }}{{ end }}{{ end -}}
{{ include "check" . }}rest
===
{{ define "agent" }}A{{ end }}{{ include .Values.mode . }}
===
{{ if eq .Values.mode "agent" }}{{ fail "one" }}{{ else }}{{ fail "other" }}{{ end }}not reached
===
{{ mustRegexMatch (ternary "(" "a" (eq .Values.mode "agent")) "a" }}
