apiVersion: v1
kind: Service
metadata:
  name: {{ include "naming.full" . }}
  labels:
    team: {{ .Values.global.team }}
spec:
  ports:
    - port: {{ .Values.service.port }}
