# error --set watchNamespaces={default}
{{- range .Values.watchNamespaces }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  namespace: {{ . }}
{{- end }}
