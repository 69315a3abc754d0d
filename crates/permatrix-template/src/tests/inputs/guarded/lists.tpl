subsets:
  verbs: [watch, get]
  more: [get]
===
{{ has "get" (concat .Values.verbs .Values.more) }}
===
{{ concat .Values.verbs .Values.more | uniq | sortAlpha | join "," }}
===
{{ without (append .Values.verbs "list") "watch" | toJson }}
===
{{ len .Values.verbs }}
===
{{ first .Values.verbs }}/{{ last .Values.verbs }}
===
{{ rest (prepend .Values.more "x") | compact | toYaml }}
