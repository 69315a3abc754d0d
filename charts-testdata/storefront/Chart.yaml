apiVersion: v2
name: storefront
description: Exercises subcharts, aliases, imports, hooks and the built-in objects.
version: 1.2.0
appVersion: 1.10
kubeVersion: ">=1.25.0"
dependencies:
  - name: naming
    version: 1.x
  - name: cache
    version: ~0.3
    alias: sessions
    condition: sessions.enabled
    import-values:
      - child: service
        parent: sessionStore
  - name: cache
    version: ~0.3
    alias: pages
    tags: [acceleration]
