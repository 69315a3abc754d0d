{{- if and .Values.rbac.create (gt (int .Values.replicas) 1) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "widget-operator.name" . }}-leader
rules:
  # Agree on which replica is in charge.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [widget-operator-lock]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "widget-operator.name" . }}-leader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "widget-operator.name" . }}-leader
subjects:
  {{- include "widget-operator.subjects" . | nindent 2 }}
{{- end }}
