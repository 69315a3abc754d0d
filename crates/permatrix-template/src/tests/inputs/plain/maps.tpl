own: {a: 1, nested: {x: own}, blank: ""}
other: {a: 2, b: 2, nested: {x: other, z: other}, blank: filled}
===
{{ $alias := .Values.own }}{{ $_ := set $alias "c" 3 }}{{ $_ := unset $alias "nested" }}{{ toJson .Values.own }}
===
{{ $copy := deepCopy .Values.own }}{{ $_ := set $copy.nested "x" "changed" }}{{ .Values.own.nested.x }}
===
{{ $_ := merge .Values.own .Values.other }}{{ toJson .Values.own }}
===
{{ mergeOverwrite .Values.own .Values.other | toJson }}
===
{{ index .Values "other" "nested" "z" }} {{ dig "nested" "q" "fallback" .Values.own }} {{ pick .Values.own "a" | toYaml }}
