# The refusal is deliberate, and comes before the crash.
{{- if .Values.watchNamespaces }}
{{- fail "not supported yet" }}
{{- end }}
{{- range .Values.watchNamespaces }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  namespace: {{ . }}
{{- end }}
