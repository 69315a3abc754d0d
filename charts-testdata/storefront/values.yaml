global:
  team: shop
replicas: 2
readSecrets: false
proxy: null
tags:
  acceleration: false
sessions:
  enabled: true
  service:
    port: 7000
