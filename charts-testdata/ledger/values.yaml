# Lets the database read what the namespace holds.
browse: true
backup:
  enabled: false
  namespace: ""
