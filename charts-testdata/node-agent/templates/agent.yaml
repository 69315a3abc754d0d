apiVersion: v1
kind: ServiceAccount
metadata:
  name: agent
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      serviceAccountName: agent
      containers:
        - name: agent
          image: example.com/agent:1
          securityContext:
            {{- if .Values.agent.tracing }}
            privileged: true
            {{- else }}
            {{- include "node-agent.restricted" . | nindent 12 }}
            {{- end }}
      volumes:
        - name: state
          emptyDir: {}
        {{- if .Values.agent.logs.enabled }}
        - name: logs
          hostPath:
            path: {{ .Values.agent.logs.path | quote }}
        {{- end }}
        {{- with .Values.agent.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
