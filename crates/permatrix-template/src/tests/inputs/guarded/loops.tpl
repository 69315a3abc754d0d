subsets:
  verbs: [watch, get, list]
choices:
  count: [0, 2]
===
{{ range .Values.verbs }}{{ . }};{{ else }}none{{ end }}
===
{{ range $index, $verb := .Values.verbs }}{{ if $index }},{{ end }}{{ $verb }}{{ end }}
===
{{ range .Values.verbs }}{{ . }}{{ break }}{{ end }}.
===
{{ range .Values.verbs }}{{ if $.Values.count }}{{ continue }}{{ end }}{{ . }}{{ end }}.
===
{{ range until (int .Values.count) }}{{ . }}{{ end }}
===
{{ $last := "none" }}{{ range .Values.verbs }}{{ $last = . }}{{ end }}{{ $last }}
