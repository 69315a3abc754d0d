{{- define "widget-operator.name" -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "widget-operator.account" -}}
{{ .Values.serviceAccount.name | default .Release.Name }}
{{- end }}

{{- define "widget-operator.roleKind" -}}
{{- if eq .Values.scope "cluster" }}ClusterRole
{{- else if eq .Values.scope "namespace" }}Role
{{- else }}{{ fail "scope must be cluster or namespace" }}
{{- end }}
{{- end }}

{{- define "widget-operator.subjects" -}}
- kind: ServiceAccount
  name: {{ include "widget-operator.account" . }}
  namespace: {{ .Release.Namespace }}
{{- end }}
