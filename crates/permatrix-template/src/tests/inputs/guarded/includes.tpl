choices:
  flag: [false, true]
  mode: [agent, server]
  text: [plain, "{{ .Values.mode }}"]
===
{{ define "rules" }}- get
{{- if .Values.flag }}
- list
{{- end }}{{ end -}}
verbs:{{ include "rules" . | nindent 2 }}
===
{{ define "agent" }}A{{ end }}{{ define "server" }}S{{ end }}{{ include .Values.mode . }}
===
{{ define "on" }} {{ if .Values.flag }}true{{ end }} {{ end }}
{{- if include "on" . | trim }}filled{{ end }}{{ if eq (include "on" .) " true " }}, equal{{ end }}
{{- if include "on" . | hasSuffix "e " }}, suffix{{ end }}
===
{{ tpl .Values.text . }}
===
{{ define "data" }}mode: {{ .Values.mode }}
{{ if .Values.flag }}mode: forced{{ end }}{{ end }}
{{- (include "data" . | fromYaml).mode }}
===
{{ (dict "flag" .Values.flag | toJson | fromJson).flag }}
