readSecrets: true
