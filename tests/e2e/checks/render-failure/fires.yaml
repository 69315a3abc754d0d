# error --set watchNamespaces={my-watch-namespaces}
{{- range .Values.watchNamespaces }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  namespace: {{ . }}
{{- end }}
