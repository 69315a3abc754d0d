fixed:
  labels: {app: web, tier: ""}
choices:
  extra: [{}, {app: db, tier: back}]
  flag: [false, true]
===
{{ if .Values.flag }}{{ $_ := set .Values.labels "app" "changed" }}{{ end }}{{ .Values.labels.app }}
===
{{ if .Values.flag }}{{ $_ := unset .Values.labels "app" }}{{ end }}{{ hasKey .Values.labels "app" }}:
{{- range $key, $_ := .Values.labels }} {{ $key }}{{ end }}
===
{{ $_ := merge .Values.labels .Values.extra }}{{ .Values.labels.app }}/{{ .Values.labels.tier }}
===
{{ if .Values.flag }}{{ $_ := mergeOverwrite .Values.labels .Values.extra }}{{ end }}{{ .Values.labels.app }}
===
{{ $copy := deepCopy .Values.labels }}{{ if .Values.flag }}{{ $_ := set $copy "app" "copy" }}{{ end }}
{{- .Values.labels.app }}/{{ $copy.app }}
===
{{ dig "extra" "app" "none" .Values }}/{{ get .Values.extra "tier" }}/{{ omit .Values.extra "app" | len }}
===
{{ $before := toYaml .Values.labels }}{{ if .Values.flag }}{{ $_ := set .Values.labels "new" 1 }}{{ end }}
{{- $before }}|{{ toYaml .Values.labels }}
