replicas: 3
sources: [service, ingress]
