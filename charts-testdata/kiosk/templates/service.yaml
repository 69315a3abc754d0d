apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {app: {{ .Release.Name }} }
  ports:
    - port: {{ .Values.service.port }}
