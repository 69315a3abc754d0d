apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "naming.full" . }}-migrate
  annotations:
    helm.sh/hook: pre-install, pre-upgrade
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: example.invalid/migrate}]}
