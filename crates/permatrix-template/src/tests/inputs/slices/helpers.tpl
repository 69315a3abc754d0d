# A slice has all that its statements include, and tells what they read.
===
{{ define "used" }}get{{ end }}{{ define "unused" }}a{{ end }}
verbs: [{{ include "used" . }}] # here
~~~
{{ define "used" }}get{{ end }}{{ define "unused" }}b{{ end }}
verbs: [{{ include "used" . }}] # here
===
{{ define "outer" }}{{ template "inner" . }}{{ end }}{{ define "inner" }}get{{ end }}
verbs: [{{ include "outer" . }}] # here
~~~
{{ define "outer" }}{{ template "inner" . }}{{ end }}{{ define "inner" }}{{ .Files.Get "verbs" }}{{ end }}
verbs: [{{ include "outer" . }}] # here
===
{{ define "verbs.a" }}get{{ end }}
verbs: [{{ include (printf "verbs.%s" .Values.mode) . }}] # here
~~~
{{ define "verbs.a" }}list{{ end }}
verbs: [{{ include (printf "verbs.%s" .Values.mode) . }}] # here
===
version: {{ .Chart.Version }} # here
~~~
version: {{ .Chart.Version }} # here
===
new: true # here
~~~
{{ $version := .Chart.AppVersion }}
new: {{ semverCompare ">=2" $version }} # here
