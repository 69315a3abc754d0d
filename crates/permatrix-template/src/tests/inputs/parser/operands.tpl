# Literals, fields, pipes and parentheses.
===
{{ list 1 -2 0x1F 0o17 017 0b11 1_000 1.0 1e3 'a' '\n' true nil }}
===
{{ list "a\tb\u00e9\x41" `raw\n` }}
===
{{ .a.b | default $.c | printf "%s" (index . "d").e }}
===
{{ list (list
  1) }}
{{ now.Year }}
