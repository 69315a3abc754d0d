apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "naming.full" . }}
  namespace: {{ .Release.Namespace }}
data:
  appVersion: {{ .Chart.AppVersion | quote }}
  cluster: {{ .Capabilities.KubeVersion }}
  openShift: {{ .Capabilities.APIVersions.Has "route.openshift.io/v1" | quote }}
  upgrade: {{ .Release.IsUpgrade | quote }}
  replicas: {{ .Values.replicas | quote }}
  knowsProxy: {{ hasKey .Values "proxy" | quote }}
  {{- with .Values.sessionStore }}
  sessionPort: {{ .port | quote }}
  {{- end }}
  {{- (.Files.Glob "files/*").AsConfig | nindent 2 }}
