{{- if .Values.rbac.create }}
{{- $kind := include "widget-operator.roleKind" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ include "widget-operator.name" . }}
rules:
  # Reconcile Widgets and report how they are doing.
  - apiGroups: [example.com]
    resources: [widgets]
    verbs: [get, list, watch]
  - apiGroups: [example.com]
    resources: [widgets/status]
    verbs: [patch]
  # Record what happened to a Widget.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- if has "service" .Values.sources }}
  # Find the Services that publish a Widget.
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch]
  {{- end }}
  {{- if has "ingress" .Values.sources }}
  # Find the Ingresses that publish a Widget.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  {{- end }}
  {{- if has "secret" .Values.sources }}
  # Read addresses that are kept in Secrets.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  {{- end }}
  {{- if .Capabilities.APIVersions.Has "route.openshift.io/v1" }}
  # On OpenShift, Routes publish Widgets too.
  - apiGroups: [route.openshift.io]
    resources: [routes]
    verbs: [get, list, watch]
  {{- end }}
  {{- with .Values.rbac.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ include "widget-operator.name" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "widget-operator.name" . }}
subjects:
  {{- include "widget-operator.subjects" . | nindent 2 }}
{{- end }}
