# error --set watchNamespaces={default}
{{- range append .Values.watchNamespaces .Release.Namespace }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $.Release.Name }}
  namespace: {{ . }}
{{- end }}
