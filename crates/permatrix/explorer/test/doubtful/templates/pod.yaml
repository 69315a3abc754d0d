{{- $found := lookup "v1" "ConfigMap" "default" "settings" }}
apiVersion: v1
kind: Pod
metadata:
  name: doubtful
spec:
  containers:
    - name: main
      image: example.com/main:1
      {{- if and $found (eq $found.data.mode "debug") }}
      securityContext:
        privileged: true
      {{- end }}
  volumes:
    - name: odd
      hostPath:
        path: "/etc/kubernetes/</script><img src=x>"
    {{- if .Values.data.enabled }}
    - name: data
      hostPath:
        path: {{ required "name a folder" .Values.data.folder }}
    {{- end }}
