# Resources that the API server accepts. Tests change each of their fields in turn.
apiVersion: example.com/v1
kind: Widget
metadata: {name: a, labels: {a: b}, annotations: {Example.com/A: b}}
status: {phase: Up}
spec:
  size: 2
  mode: fast
  ratio: 0.3
  code: ééé
  enabled: yes
  port: http
  note: null
  held: {by: null}
  tags: [a, b]
  gaps: [1, null]
  limits: {a: 1}
  empty: {}
  anything: [{a: 1}]
  open: {other: {x: 1}, closed: {a: 1}}
  openList: [{a: 1}]
  loose: {a: 1}
  template: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {x: 1}}
  routes: [{port: 1}, {port: 1, protocol: UDP}]
  source: {git: x}
  backup: {hour: 3}
  formats:
    byte: YQ==
    cidr: 010.0.0.0/8
    date: 2024-02-29
    duration: 3 days
    email: a@example.com
    hostname: a.example.com
    ipv4: 192.0.2.01
    ipv6: "2001:db8::1"
    mac: "00:00:5e:00:53:01"
    other: unchecked
    time: 2024-02-29t10:00:00.5z
    uri: https://example.com/a
    uuid: 123E4567E89B12D3A456426614174000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  creationTimestamp: null
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: u}]
spec:
  replicas: 2.0
  selector: {matchExpressions: [{key: app, operator: Exists}]}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
  template:
    metadata: {labels: {app: web}}
    spec:
      restartPolicy: Always
      dnsPolicy: ClusterFirst
      preemptionPolicy: Never
      hostAliases: [{ip: 192.0.2.1, hostnames: [a]}]
      readinessGates: [{conditionType: a}]
      os: {name: linux}
      resourceClaims: [{name: a, resourceClaimName: a}]
      schedulingGates: [{name: a}]
      imagePullSecrets: [{name: a}]
      tolerations: [{key: a, operator: Exists, effect: NoSchedule}]
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor}]
      securityContext:
        sysctls: [{name: net.core.somaxconn, value: "1"}]
        seccompProfile: {type: RuntimeDefault}
        appArmorProfile: {type: RuntimeDefault}
        fsGroupChangePolicy: Always
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: a}}]
      initContainers: [{name: init, image: a}]
      containers:
      - name: web
        image: web
        imagePullPolicy: Always
        terminationMessagePolicy: File
        ports: [{containerPort: 80, protocol: TCP}]
        resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
        resources: {limits: {cpu: 0.5, memory: " 1Gi"}, requests: {cpu: 1e-1}, claims: [{name: a}]}
        env:
        - {name: A, value: a}
        - {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: C, valueFrom: {secretKeyRef: {name: a, key: a}}}
        - {name: D, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        - {name: E, valueFrom: {configMapKeyRef: {name: a, key: a}}}
        livenessProbe: {httpGet: {port: http, scheme: HTTP, httpHeaders: [{name: a, value: b}]}}
        readinessProbe: {grpc: {port: 1}}
        startupProbe: {tcpSocket: {port: 1}}
        lifecycle: {preStop: {sleep: {seconds: 1}}}
        securityContext: {procMount: Default}
        volumeMounts: [{name: a, mountPath: /a, mountPropagation: None}]
        volumeDevices: [{name: d, devicePath: /d}]
      volumes:
      - {name: a, configMap: {name: a, defaultMode: 0644, items: [{key: a, path: a}]}}
      - {name: b, hostPath: {path: /b, type: Directory}}
      - {name: c, projected: {sources: [{serviceAccountToken: {path: t}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}]}}
      - {name: d, persistentVolumeClaim: {claimName: d}}
      - {name: e, nfs: {server: a, path: /a}}
      - {name: f, csi: {driver: a}}
      - {name: g, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}
      - {name: h, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}}}
status: {conditions: [{type: A, status: "True", lastUpdateTime: "2024-01-01T00:00:00Z"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {a: b}}
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}, dataSource: {kind: PersistentVolumeClaim, name: a}}
    status: {phase: Pending}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: job}
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: NonIndexed
      podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1]}}, {action: Count, onPodConditions: [{type: A}]}]}
      template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  sessionAffinity: None
  externalTrafficPolicy: Local
  internalTrafficPolicy: Local
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports: [{name: a, port: 53, targetPort: dns}, {name: b, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Secret
metadata: {name: s}
data: {a: "YWJj\nYQ==\n"}
stringData: {b: text}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {day: 2024-01-01}
binaryData: {b: YQ==}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: a}
secrets: [{name: a}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: l}
spec: {limits: [{type: Container, max: {cpu: 1}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: q}
spec: {hard: {pods: 1}, scopes: [BestEffort], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: v}
spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], persistentVolumeReclaimPolicy: Retain, csi: {driver: a, volumeHandle: a}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{protocol: TCP, port: 80}]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:Web"}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: a}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 2
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
  - {type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}
  behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 1}]}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow}
status: {currentHealthy: 0}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.com/a
reclaimPolicy: Retain
volumeBindingMode: Immediate
allowedTopologies: [{matchLabelExpressions: [{key: a, values: [b]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: a}
spec: {tokenRequests: [{audience: a}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: a}
addressType: IPv4
endpoints: [{addresses: [192.0.2.1], hints: {forZones: [{name: a}]}}]
ports: [{port: 80, protocol: TCP}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: a}
webhooks:
- name: a.example.com
  sideEffects: None
  failurePolicy: Ignore
  admissionReviewVersions: [v1]
  clientConfig: {service: {namespace: default, name: a}, caBundle: Cg==}
  matchConditions: [{name: a, expression: "true"}]
  rules: [{apiGroups: [a], apiVersions: [v1], resources: [a], operations: [CREATE], scope: "*"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: a}
spec:
  matchConstraints: {matchPolicy: Exact, resourceRules: [{apiGroups: [a], apiVersions: [v1], resources: [a], operations: [CREATE]}]}
  variables: [{name: a, expression: "1"}]
  validations: [{expression: "true"}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: a}
spec: {type: Limited, limited: {limitResponse: {type: Reject}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.example.com}
spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {plural: gadgets, kind: Gadget}
  conversion: {strategy: None}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: A, type: string, jsonPath: .a}]
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations: [{rule: "true", reason: FieldValueInvalid}]
        properties: {a: {type: string, default: a}}
status: {acceptedNames: {kind: "", plural: ""}, conditions: [], storedVersions: []}
