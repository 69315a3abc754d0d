# uniq takes the second one out.
{{- range append .Values.watchNamespaces .Release.Namespace | uniq }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $.Release.Name }}
  namespace: {{ . }}
{{- end }}
