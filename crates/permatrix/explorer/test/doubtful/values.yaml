data:
  enabled: false
  folder: ""
