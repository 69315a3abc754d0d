zero: 0
blank: ""
none: []
name: web
account: {name: runner}
===
{{ range list .Values.zero .Values.blank .Values.none .Values.absent .Values.name "false" }}{{ if . }}T{{ else }}F{{ end }}{{ end }}
===
{{ with .Values.account }}{{ .name }} of {{ $.Values.name }}{{ end }}, {{ with .Values.none }}some{{ else }}{{ .Values.name }}{{ end }}
===
{{ or .Values.blank .Values.name (fail "not reached") }} {{ and .Values.name .Values.zero (fail "not reached") }}
===
{{ $a := 1 }}{{ if true }}{{ $a := 2 }}{{ $a }}{{ end }}{{ $a }}{{ if true }}{{ $a = 3 }}{{ end }}{{ $a }}
===
[{{ .Values.absent }}] [{{ (.Values.absent).deeper }}] [{{ .Values.absent | default "fallback" }}]
