apiVersion: v1
kind: Pod
metadata:
  name: {{ include "naming.full" . }}-ping
  annotations:
    helm.sh/hook: test
