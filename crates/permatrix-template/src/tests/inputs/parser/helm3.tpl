# Functions that only later versions have.
helm: 3
===
{{ toYaml . }}
===
{{ mustToYaml . }}
