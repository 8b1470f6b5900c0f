package steps

import "testing"

func TestName(t *testing.T) {
	runEdits(t, "name", []edited{
		{"null leaves names alone", "prefix: null", `{apiVersion: v1, kind: Pod, metadata: {name: a}}`},
		{"some kinds keep their names", "prefix: p-", widgetCRD + `
{apiVersion: v1, kind: Namespace, metadata: {name: a}}
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.a}}
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "«→p-»system:a"}}`},
		{"references follow from unselected resources, in their namespace", "{prefix: p-, select: {kind: Secret}}", `
{apiVersion: v1, kind: Secret, metadata: {name: «→p-»a, namespace: one}}
{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: one}, spec: {
  ephemeralContainers: [{envFrom: [{secretRef: {name: «→p-»a}}, {configMapRef: {name: a}}]}]}}
{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: two}, spec: {imagePullSecrets: [{name: a}]}}
{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a, namespace: one},
  spec: {template: {spec: {containers: [], imagePullSecrets: [{name: «→p-»a}]}}}}
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a, namespace: two, annotations: {
  nginx.ingress.kubernetes.io/auth-tls-secret: one/«→p-»a, nginx.ingress.kubernetes.io/auth-secret: a}}}`},
		{"a new name that another had is not renamed again", "prefix: p-", `
{apiVersion: v1, kind: Secret, metadata: {name: «→p-»a}}
{apiVersion: v1, kind: Secret, metadata: {name: «→p-»p-a}}
{apiVersion: v1, kind: ServiceAccount, metadata: {name: «→p-»s}, imagePullSecrets: [{name: «→p-»a}, {name: «→p-»p-a}]}`},
		{"roles follow the kinds that they grant", "{prefix: p-, select: {kind: Secret}}", `
{apiVersion: v1, kind: Secret, metadata: {name: «→p-»a}}
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: [
  {apiGroups: [""], resources: [secrets], resourceNames: [«→p-»a, b]},
  {apiGroups: [""], resources: [secrets, configmaps], resourceNames: [«→p-a, »a]},
  {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [a]}]}`},
		{"Gateway API", "suffix: -s", `
{apiVersion: v1, kind: Service, metadata: {name: a«→-s», namespace: apps}}
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: g«→-s», namespace: edge}, spec: {gatewayClassName: outside}}
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: r«→-s», namespace: apps}, spec: {
  parentRefs: [{name: g«→-s», namespace: edge}, {name: g}],
  rules: [{backendRefs: [{name: a«→-s»}, {name: a, kind: ServiceImport, group: multicluster.x-k8s.io}]}]}}`},
	})
}
