# A file is free of RBAC only if no branch can print any.
===
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {{- toYaml .Values.labels | nindent 4 }}
spec:
  rules: []
===
{{- $kind := ternary "ClusterRole" "Role" .Values.cluster }}
kind: {{ $kind }}
rules: []
{{- range .Values.namespaces }}
---
kind: {{ $kind }}Binding
roleRef: {}
{{- with $.Values.subjects }}
subjects: {{ toJson . }}
{{- end }}
{{- end }}
===
{{- define "role" }}
kind: Role
rules: []
{{- end }}
kind: ConfigMap
{{- if .Values.role }}
---
{{- include "role" . }}
{{- end }}
===
kind: {{ .Values.kind }}
spec: {}
===
{{- range .Values.extraObjects }}
---
{{ tpl (toYaml .) $ }}
{{- end }}
