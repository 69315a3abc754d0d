image: kiosk:1.0
service:
  port: 80
  sessionAffinity: None
ingress:
  enabled: false
  hosts: []
