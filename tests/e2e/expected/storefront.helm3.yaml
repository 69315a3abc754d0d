---
# Source: storefront/crds/basket.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: baskets.shop.example.com
  annotations:
    note: "{{ not a template }}"
spec:
  group: shop.example.com
  names: {kind: Basket, plural: baskets}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]

---
# Source: storefront/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shop-storefront
---
# Source: storefront/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-storefront
  namespace: default
data:
  appVersion: "1.1"
  cluster: v1.34.0
  openShift: "false"
  upgrade: "false"
  replicas: "2"
  knowsProxy: "true"
  sessionPort: "7000"
  banner.txt: |
    Welcome
---
# Source: storefront/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shop-storefront
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
---
# Source: storefront/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shop-storefront
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shop-storefront
subjects:
  - kind: ServiceAccount
    name: shop-storefront
    namespace: default
---
# Source: storefront/charts/sessions/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: shop-sessions
  labels:
    team: shop
spec:
  ports:
    - port: 7000
---
# Source: storefront/templates/tests/ping.yaml
apiVersion: v1
kind: Pod
metadata:
  name: shop-storefront-ping
  annotations:
    helm.sh/hook: test
---
# Source: storefront/templates/migrate.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: shop-storefront-migrate
  annotations:
    helm.sh/hook: pre-install, pre-upgrade
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: example.invalid/migrate}]}
