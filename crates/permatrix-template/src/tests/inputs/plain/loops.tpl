verbs: [get, list, watch]
labels: {b: 2, a: 1}
===
{{ range $index, $verb := .Values.verbs }}{{ if $index }}, {{ end }}{{ $index }}={{ $verb }}{{ end }}
===
{{ range $key, $value := .Values.labels }}{{ $key }}={{ $value }};{{ end }}
===
{{ range 3 }}{{ . }}{{ end }} {{ range .Values.absent }}some{{ else }}none{{ end }} {{ range .Values.verbs }}.{{ else }}none{{ end }}
===
{{ range until 2 }}{{ range $.Values.verbs }}{{ if eq . "list" }}{{ break }}{{ end }}{{ . }}{{ end }};{{ end }}
===
{{ range .Values.verbs }}{{ if eq . "list" }}{{ continue }}{{ end }}{{ . }};{{ end }}
