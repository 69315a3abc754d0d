# A change counts if its map may be shared, and is seen by a file that spells its key or uses the map whole.
===
{{ $_ := set .Values.rbac "create" true }}
~~~
{{ if .Values.rbac.create }}{{ end }}
===
{{ $_ := set .Values.image "tag" "1" }}
~~~
{{ if .Values.rbac.create }}{{ end }}
===
{{ $_ := set .Values.labels "app" "web" }}
~~~
{{ toYaml .Values.labels }}
===
{{ $_ := set (deepCopy .Values.rbac) "create" true }}{{ $_ := set (dict) "create" true }}
~~~
{{ if .Values.rbac.create }}{{ end }}
===
{{ define "fill" }}{{ $_ := merge .target (dict "create" true) }}{{ end }}{{ include "fill" (dict "target" .Values.rbac) }}
~~~
{{ define "on" }}{{ .Values.rbac.create }}{{ end }}{{ include "on" . }}
===
{{ tpl `{{ if true }}{{ (set .Values.rbac "create" true).create }}{{ end }}` . }}
~~~
{{ if .Values.rbac.create }}{{ end }}
