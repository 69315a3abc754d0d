{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "widget-operator.name" . }}-definitions
rules:
  # Look up the class of a Widget.
  - apiGroups: [example.com]
    resources: [widgetclasses]
    verbs: [get, list, watch]
  {{- if .Values.crds.maintain }}
  # Keep the operator's own definitions up to date.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [create, patch]
  # Create the default WidgetClass at start-up. The operator always does, so this is in the wrong block.
  - apiGroups: [example.com]
    resources: [widgetclasses]
    verbs: [get, create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "widget-operator.name" . }}-definitions
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "widget-operator.name" . }}-definitions
subjects:
  {{- include "widget-operator.subjects" . | nindent 2 }}
{{- end }}
