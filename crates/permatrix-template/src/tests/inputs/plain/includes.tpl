name: web
text: "{{ .Values.name | upper }}"
===
{{ define "greet" }}hello {{ . }}/{{ $ }}{{ end }}{{ include "greet" .Values.name | quote }} {{ template "greet" 1 }}
===
{{ define "a.web" }}found{{ end }}{{ include (printf "a.%s" .Values.name) . }}
===
{{ define "change" }}{{ $_ := set .Values "name" "db" }}{{ end }}{{ include "change" . }}{{ .Values.name }}
===
{{ define "count" }}{{ . }}{{ if gt . 0 }}{{ include "count" (sub . 1) }}{{ end }}{{ end }}{{ include "count" 3 }}
===
{{ tpl .Values.text . }} {{ tpl "{{ .Values.absent }}" . | len }}
===
{{ define "a" }}outer{{ end }}{{ tpl `{{ define "a" }}inner{{ end }}{{ include "a" . }}` . }} {{ include "a" . }}
===
{{ lookup "v1" "Secret" "default" "name" | len }}
