apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  conversion: {strategy: None}
  versions:
  - name: v1beta1
    served: false
    storage: false
    schema:
      openAPIV3Schema: {type: object}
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
          metadata: {type: object, properties: {name: {type: string, maxLength: 10}}}
          status: {type: object, required: [phase], properties: {phase: {type: string, enum: [Up]}}}
          spec:
            type: object
            required: [size, mode]
            properties:
              size: {type: integer, format: int32, minimum: 1, maximum: 10}
              mode: {type: string, enum: [fast, slow], default: slow}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true, multipleOf: 0.1}
              code: {type: string, pattern: "^[a-zé]+$", minLength: 2, maxLength: 3}
              enabled: {type: boolean}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: "^[a-z]+$"}
              note: {type: string, nullable: true}
              held: {type: object, required: [by], properties: {by: {type: string, nullable: true}}}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set, minItems: 1, maxItems: 3}
              gaps: {type: array, items: {type: integer, default: 0}}
              limits: {type: object, additionalProperties: {type: integer}, minProperties: 1, maxProperties: 2}
              empty: {type: object}
              anything: {x-kubernetes-preserve-unknown-fields: true}
              open:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  closed: {type: object, properties: {a: {type: integer}}}
              openList: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
              loose: {type: object, additionalProperties: true}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              routes:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port, protocol]
                items: {type: object, required: [port], properties: {port: {type: integer}, protocol: {type: string, default: TCP}}}
              source:
                type: object
                properties: {git: {type: string}, oci: {type: string}}
                oneOf: [{required: [git]}, {required: [oci]}]
              backup:
                type: object
                properties: {kind: {type: string, default: daily}, hour: {type: integer}, never: {type: boolean}}
                anyOf: [{required: [kind, hour]}, {properties: {kind: {enum: [none]}}}]
                allOf: [{properties: {hour: {maximum: 23}}}]
                not: {required: [never]}
              formats:
                type: object
                properties:
                  byte: {type: string, format: byte}
                  cidr: {type: string, format: cidr}
                  date: {type: string, format: date}
                  duration: {type: string, format: duration}
                  email: {type: string, format: email}
                  hostname: {type: string, format: hostname}
                  ipv4: {type: string, format: ipv4}
                  ipv6: {type: string, format: ipv6}
                  mac: {type: string, format: mac}
                  other: {type: string, format: quantity}
                  time: {type: string, format: date-time}
                  uri: {type: string, format: uri}
                  uuid: {type: string, format: uuid}
