{{- $name := printf "%s-migration" .Release.Name }}
{{- define "ledger.early" -}}
{helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-1"}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  annotations: {{ include "ledger.early" . }}
---
# By its name, this comes before its role.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-binding
  annotations: {{ include "ledger.early" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-role}
subjects: [{kind: ServiceAccount, name: {{ $name }}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-role
  annotations: {{ include "ledger.early" . }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, delete]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-{{ .Release.Revision }}
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
spec:
  template:
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      containers:
        - name: main
          image: example.invalid/tools:1
          command: [sh, -c, "kubectl delete configmaps -l schema=old"]
