apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "widget-operator.name" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: {{ .Release.Name }}
    spec:
      serviceAccountName: {{ include "widget-operator.account" . }}
      containers:
        - name: operator
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          args:
            - --scope={{ .Values.scope }}
            - --sources={{ join "," .Values.sources }}
            - --maintain-crds={{ .Values.crds.maintain }}
