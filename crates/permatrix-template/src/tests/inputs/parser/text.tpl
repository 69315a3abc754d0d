# Text, comments, and the marks that trim white space.
===
a {{ 1 }} b
c
===
a
  {{- 1 -}}

  b {{-1}}
===
a {{/* one
two */}} b {{- /* three */ -}} c {{ 3 }}
===
}} { {{ "}}" }}
