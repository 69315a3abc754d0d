# Valid objects to damage. Those named plain take the examples of places.txt.
apiVersion: apps/v1
kind: Deployment
metadata: {name: plain}
spec:
  selector: {matchLabels: {app: plain}}
  template:
    metadata: {labels: {app: plain}}
    spec:
      volumes: [{name: data}]
      containers: [{name: main, image: app}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {app.kubernetes.io/name: web}
  annotations: {example.com/Note: any text}
  finalizers: [example.com/keep]
spec:
  replicas: 2
  revisionHistoryLimit: 1e+01
  minReadySeconds: 5
  progressDeadlineSeconds: 100
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: tier, operator: In, values: [front]}]
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      serviceAccountName: web
      securityContext: {fsGroup: 2000, seccompProfile: {type: RuntimeDefault}}
      initContainers: [{name: prepare, image: app, command: ["true"]}]
      containers:
        - name: main
          image: app
          imagePullPolicy: Always
          ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: dns, containerPort: 53, hostPort: 53}]
          env:
            - {name: MODE, value: fast}
            - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token}}}
            - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
          envFrom: [{prefix: WEB_, configMapRef: {name: web}}]
          resources: {requests: {cpu: 0.5, memory: 64Mi}, limits: {cpu: 1, example.com/device: 1}}
          livenessProbe: {httpGet: {path: /, port: http, httpHeaders: [{name: X-Probe, value: "1"}]}}
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 5, successThreshold: 2}
          lifecycle: {preStop: {sleep: {seconds: 5}}}
          securityContext: {allowPrivilegeEscalation: false, privileged: false, runAsUser: 1000}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {operator: Exists}
        - {key: busy, operator: Equal, value: "yes", effect: NoExecute, tolerationSeconds: 60}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: disk, operator: NotIn, values: [slow]}]}}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, podAffinityTerm: {topologyKey: zone, namespaces: [shop], labelSelector: {}}}
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 2}]
      containers: [{name: main, image: app, ports: [{containerPort: 9100, hostPort: 9100}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: mounts}
spec:
  serviceAccountName: web
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.1], searches: [example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.2, hostnames: [db]}]
  containers:
    - name: main
      image: app
      securityContext: {privileged: true}
      volumeMounts:
        - {name: host, mountPath: /host, mountPropagation: Bidirectional}
        - {name: settings, mountPath: /settings, subPath: a, readOnly: true}
  volumes:
    - {name: host, hostPath: {path: /var/log, type: Directory}}
    - {name: settings, configMap: {name: web, defaultMode: 0644, items: [{key: a, path: a}]}}
    - {name: keys, secret: {secretName: web}}
    - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
    - {name: claim, persistentVolumeClaim: {claimName: plain}}
    - {name: share, nfs: {server: files, path: /share}}
    - name: mixed
      projected:
        sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: plain}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      volumes: [{name: example-1}, {name: example-2}]
      containers: [{name: main, image: db, volumeMounts: [{name: example-1, mountPath: /data}]}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - metadata: {name: data, labels: {app: db}}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 1
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template: {spec: {restartPolicy: OnFailure, containers: [{name: main, image: app}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: plain}
spec:
  schedule: "*/5 1-3 * jan mon"
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata: {labels: {app: backup}}
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: plain}
spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /disk}, persistentVolumeReclaimPolicy: Retain}
---
apiVersion: v1
kind: Service
metadata: {name: plain}
spec: {type: LoadBalancer, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  selector: {app: web}
  externalTrafficPolicy: Local
  internalTrafficPolicy: Cluster
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
  ports: [{name: http, port: 80, targetPort: http, appProtocol: http}, {name: dns, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {clusterIP: None, ipFamilyPolicy: SingleStack, selector: {app: db}}
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: v1
kind: Endpoints
metadata: {name: db}
subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{name: sql, port: 5432}]}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: plain}
spec:
  ingressClassName: nginx
  tls: [{hosts: ["*.example.com"], secretName: web}]
  rules:
    - host: shop.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}
          - {path: /a.*, pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: plain}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{namespaceSelector: {}, podSelector: {}}], ports: [{port: http}]}]
  egress:
    - to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]
      ports: [{port: 80, endPort: 90, protocol: TCP}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: plain}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 1
  maxReplicas: 5
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 60, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: plain}
spec: {selector: {matchLabels: {app: web}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: plain}
data: {settings.ini: a=b}
binaryData: {logo: YQ==}
---
apiVersion: v1
kind: Secret
metadata: {name: plain}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
type: kubernetes.io/tls
data: {tls.crt: YQ==}
stringData: {tls.key: b}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockerconfigjson
data: {.dockerconfigjson: e30=}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: plain}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: plain}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plain}
subjects: [{kind: ServiceAccount, name: web}, {kind: Group, name: "team:web", apiGroup: rbac.authorization.k8s.io}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - name: guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
    clientConfig: {service: {name: guard, namespace: shop, path: /check, port: 443}}
    rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments], scope: "*"}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status: {type: object, properties: {ready: {type: boolean}}}
            spec:
              type: object
              required: [size, mode]
              properties:
                size: {type: integer, format: int32, minimum: 1, maximum: 100}
                mode: {type: string, enum: [fast, slow], default: fast}
                interval: {type: string, pattern: "^[0-9]+(s|m|h)$"}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                ratio: {type: number, nullable: true, minimum: 0, exclusiveMinimum: true}
                since: {type: string, format: date-time}
                tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string, maxLength: 20}}
                limits: {type: object, additionalProperties: {type: integer}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                source:
                  type: object
                  oneOf: [{required: [url]}, {required: [path]}]
                  properties: {url: {type: string}, path: {type: string, minLength: 1}}
                endpoints:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}, secure: {type: boolean}}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: plain, labels: {app: web}}
spec:
  size: 3
  mode: slow
  interval: 30s
  port: http
  ratio: 0.5
  since: "2020-01-01T00:00:00Z"
  tags: [a, b]
  limits: {users: 5}
  extra: {anything: [1, {goes: true}]}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner, labels: {a: b}}, data: {a: b}}
  source: {path: /a}
  endpoints: [{name: a, secure: true}, {name: b}]
status: {ready: true}
