# 2^16 configurations. What only tests or rearranges stays exact, and anything else says that it is undecided.
subsets:
  items: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p]
===
{{ if has "c" (without .Values.items "a" | uniq) }}found{{ end }}
===
{{ $unused := join "" .Values.items | upper }}not needed
===
{{ join "" .Values.items | upper }}
===
{{ if regexMatch "ab" (join "" .Values.items) }}then{{ else }}else{{ end }}
===
{{ define "again" }}{{ template "again" . }}{{ end }}{{ template "again" . }}
===
{{ $map := dict }}{{ $_ := set $map "self" $map }}{{ toYaml $map }}
===
{{ repeat 100000000 "a" }}
