apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: widgets, namespace: shop}
spec:
  chart:
    spec:
      chart: ./charts/widget-operator
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values:
    sources: [secret]
    scope: ${SCOPE}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db, namespace: shop}
spec:
  chartRef: {kind: OCIRepository, name: db}
