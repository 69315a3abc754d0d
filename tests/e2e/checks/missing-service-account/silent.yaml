# With serviceAccount.create=false the user brings the account.
{{- if or .Values.serviceAccount.create (not .Values.namespaced) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccount.name | default .Release.Name }}
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace }}
spec:
  serviceAccountName: {{ .Values.serviceAccount.name | default .Release.Name }}
