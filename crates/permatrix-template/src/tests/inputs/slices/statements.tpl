# A slice has the guards of a line and the sources of its variables, and nothing else.
===
other: {{ .Values.a }}
{{ $verb := .Values.verb }}
verbs: [{{ $verb }}] # here
~~~
{{ $unused := .Values.b }}

{{ $renamed := .Values.verb }}
verbs: [{{ $renamed }}] # here
===
verbs: [get] # here
~~~
verbs: [list] # here
===
{{ if .Values.a }}
verbs: [get] # here
{{ end }}
~~~
{{ if .Values.b }}
verbs: [get] # here
{{ end }}
===
{{ if .Values.a }}
verbs: [get] # here
{{ end }}
~~~
{{ if .Values.a }}{{ else }}
verbs: [get] # here
{{ end }}
===
{{ $verb := "get" }}
verbs: [{{ $verb }}] # here
~~~
{{ $verb := "get" }}{{ if .Values.a }}{{ $verb = "list" }}{{ end }}
verbs: [{{ $verb }}] # here
===
{{ range .Values.verbs }}
- {{ . }} # here
{{ end }}
~~~
{{ range .Values.verbs }}
- {{ . }} # here
{{ break }}{{ end }}
===
verbs: {{ .Values.verbs }} # here
~~~
{{ $_ := set .Values "verbs" "*" }}
verbs: {{ .Values.verbs }} # here
