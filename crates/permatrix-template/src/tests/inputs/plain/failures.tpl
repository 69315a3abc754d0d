name: web
blank: ""
"off": false
===
{{ required "give a name" .Values.name }} {{ required "give a flag" .Values.off }}
===
{{ required "give a text" .Values.blank }}
===
{{ define "check" }}
{{ fail "no" }}
{{ end }}
{{ include "check" . }}
===
{{ .Values.absent.deeper }}
===
{{ .Values.name.deeper }}
===
{{ range .Values.name }}{{ end }}
===
{{ upper 1 }}
===
{{ upper "a" "b" }}
===
{{ eq .Values.name 1 }}
===
{{ call .Values.name }}
===
{{ include "nowhere" . }}
===
{{ tpl "{{ if }}" . }}
===
{{ define "again" }}{{ include "again" . }}{{ end }}{{ include "again" . }}
