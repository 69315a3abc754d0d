{{- if .Values.register.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: register
  annotations:
    helm.sh/hook: post-install
spec:
  template:
    spec:
      serviceAccountName: {{ .Values.register.account }}
      restartPolicy: Never
      containers:
        - name: register
          image: example.com/register:1
{{- end }}
