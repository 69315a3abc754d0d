choices:
  create: [true, false]
  scope: [cluster, namespace, none]
  account: [null, {name: runner}]
===
{{ if .Values.create -}}
kind: {{ if eq .Values.scope "cluster" }}ClusterRole
{{- else if eq .Values.scope "namespace" }}Role
{{- else }}Nothing{{ end }}
{{- end }}
===
{{ with .Values.account }}{{ .name }}{{ else }}{{ .Values.scope }}{{ end }}
===
{{ if .Values.create }}{{ if not .Values.create }}{{ fail "not reached" }}{{ end }}yes{{ end }}
===
{{ and .Values.account .Values.account.name | default "default" }}
===
{{ or .Values.create (ne .Values.scope "none") | ternary "on" "off" }}
===
{{ $verb := "get" }}
{{- if .Values.create }}{{ $verb = "create" }}{{ end }}
{{- if .Values.account }}{{ $verb := "hidden" }}{{ $verb = "unseen" }}{{ end }}
{{- $verb }}
