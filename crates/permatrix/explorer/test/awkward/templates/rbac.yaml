{{- if eq .Values.mode "refuse" }}{{ fail "</script><b>refused</b>" }}{{ end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "<img src=x onerror=alert(1)>"
rules:
  - {apiGroups: [""], resources: ["</script><!--<script>"], verbs: [get]}
  {{- if index .Values "</script><img src=x>" }}
  - {apiGroups: [""], resources: [pods], verbs: ["<b>list</b>"]}
  {{- end }}
  {{- if eq .Values.mode "no" }}
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  {{- end }}
  {{- if .Values.password }}
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  {{- end }}
  {{- if semverCompare "<1.25-0" .Capabilities.KubeVersion.Version }}
  - {apiGroups: [policy], resources: [podsecuritypolicies], verbs: [use]}
  {{- end }}
  {{- with lookup "v1" "ConfigMap" "default" "settings" }}
  {{- if eq .data.cleans "yes" }}
  - {apiGroups: [""], resources: [configmaps], verbs: [delete]}
  {{- end }}
  {{- end }}
