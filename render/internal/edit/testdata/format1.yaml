# Hand edits that factmill replays on every render. Change them with "factmill keep".
format: 1
edits:
- resource: ConfigMap/settings-<hash>
  was:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings-<hash>
    data:
      a: b
  reason: a removed resource

- resource: Pod/web
  namespace: shop
  field: metadata.labels
  before: namespace
  now:
    app.kubernetes.io/name: web
  reason: an added field

# Someone's own remark.
- resource: Pod/web
  namespace: shop
  field: spec.containers[name=side]
  was:
    name: side
    image: side:1
  reason: a removed item

- resource: Pod/web
  namespace: shop
  field: spec.containers[name=web].args
  was: [a, b, c]
  now: [a, c, "5"]
  reason: a list without keys

- resource: Pod/web
  namespace: shop
  field: spec.containers[name=web].ports[containerPort=80]
  was:
    containerPort: 80
    protocol: TCP
  now:
    containerPort: 81
    protocol: TCP
  reason: an item with a new key

- resource: Pod/web
  namespace: shop
  field: spec.priority
  was: 1
  now: null
  reason: null is a value

- resource: Pod/web
  namespace: shop
  field: spec.priority
  comment: beside
  was: "# low"
  now: "# none"
  reason: a comment

- resource: Pod/web
  namespace: shop
  field: spec.script
  was: |
    one
    two
    three
  now: |+
    one
    2
    three

  reason: text

- resource: Role.rbac.authorization.k8s.io/reader
  namespace: shop
  pinned: true
  now:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: reader
      namespace: shop
  reason: an added resource

- file: logo
  now: !!binary /wA=
  reason: an added file

- file: notes
  was: |
    1
    2
    3
  now: "1\r\n2\n3"
  reason: a file
