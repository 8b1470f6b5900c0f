package kube

import (
	"slices"
	"sync"
)

// reference is a field of one resource that names another.
type reference struct {
	path string // to the maps that hold the field
	key  string
	to   groupKind
	// typed lets the map's own kind and group replace to.
	typed bool
	// namespaceKey is the field beside key that may hold the namespace.
	namespaceKey string
	// slashed is set if the field may be written "namespace/name".
	slashed bool
	// absolute is set if the reference needs a namespace, and by custom points into the package's own.
	absolute bool
}

func refer(path, key, group, kind string) reference {
	return reference{path: path, key: key, to: groupKind{group, kind}}
}

func referTyped(path, defaultGroup, defaultKind string) reference {
	return reference{path: path, key: "name", to: groupKind{defaultGroup, defaultKind}, typed: true}
}

func referInAnnotation(key, group, kind string) reference {
	return reference{path: "metadata.annotations", key: key, to: groupKind{group, kind}, slashed: true}
}

func (ref reference) in(namespaceKey string) reference {
	ref.namespaceKey = namespaceKey
	return ref
}

func (ref reference) asAbsolute() reference {
	ref.absolute = true
	return ref
}

func (ref reference) crossesNamespaces() bool { return ref.namespaceKey != "" || ref.slashed }

// podReferences lists the references in a pod's spec.
var podReferences = sync.OnceValue(func() []reference {
	references := []reference{
		refer("", "serviceAccountName", core, "ServiceAccount"),
		refer("", "serviceAccount", core, "ServiceAccount"),
		refer("", "priorityClassName", "scheduling.k8s.io", "PriorityClass"),
		refer("", "runtimeClassName", "node.k8s.io", "RuntimeClass"),
		refer("", "subdomain", core, "Service"),
		refer("imagePullSecrets", "name", core, "Secret"),
		refer("resourceClaims", "resourceClaimName", "resource.k8s.io", "ResourceClaim"),
		refer("resourceClaims", "resourceClaimTemplateName", "resource.k8s.io", "ResourceClaimTemplate"),
		refer("volumes.configMap", "name", core, "ConfigMap"),
		refer("volumes.secret", "secretName", core, "Secret"),
		refer("volumes.projected.sources.configMap", "name", core, "ConfigMap"),
		refer("volumes.projected.sources.secret", "name", core, "Secret"),
		refer("volumes.persistentVolumeClaim", "claimName", core, "PersistentVolumeClaim"),
		refer("volumes.csi.nodePublishSecretRef", "name", core, "Secret"),
		refer("volumes.azureFile", "secretName", core, "Secret"),
		refer("volumes.iscsi.secretRef", "name", core, "Secret"),
	}
	for _, list := range containerLists() {
		references = append(references,
			refer(list+".env.valueFrom.configMapKeyRef", "name", core, "ConfigMap"),
			refer(list+".env.valueFrom.secretKeyRef", "name", core, "Secret"),
			refer(list+".envFrom.configMapRef", "name", core, "ConfigMap"),
			refer(list+".envFrom.secretRef", "name", core, "Secret"))
	}
	return append(references, claimReferences("volumes.ephemeral.volumeClaimTemplate.spec")...)
})

func containerLists() [3]string {
	return [...]string{"containers", "initContainers", "ephemeralContainers"}
}

// kindReferences lists the references outside pods, but for the resourceNames of roles.
var kindReferences = sync.OnceValue(func() map[groupKind][]reference {
	roleBinding := []reference{
		referTyped("roleRef", rbac, "ClusterRole"),
		referTyped("subjects", core, "ServiceAccount").in("namespace").asAbsolute(),
	}
	policyBinding := func(policy string) []reference {
		return []reference{refer("spec", "policyName", admission, policy)}
	}
	table := map[groupKind][]reference{
		{core, "ServiceAccount"}: {refer("imagePullSecrets", "name", core, "Secret"), refer("secrets", "name", core, "Secret")},
		{core, "Secret"}:         {refer("metadata.annotations", "kubernetes.io/service-account.name", core, "ServiceAccount")},
		{core, "Node"}:           {refer("spec.configSource.configMap", "name", core, "ConfigMap").in("namespace")},

		{core, "PersistentVolumeClaim"}: claimReferences("spec"),
		{core, "PersistentVolume"}:      volumeReferences(),
		{storage, "StorageClass"}:       storageClassReferences(),
		{"apps", "StatefulSet"}: append(claimReferences("spec.volumeClaimTemplates.spec"),
			refer("spec", "serviceName", core, "Service")),

		{"autoscaling", "HorizontalPodAutoscaler"}: {
			referTyped("spec.scaleTargetRef", "apps", "Deployment"),
			referTyped("spec.metrics.object.describedObject", core, "Service"),
		},
		{networking, "Ingress"}:   ingressReferences(),
		{"extensions", "Ingress"}: ingressReferences(),

		{rbac, "RoleBinding"}:        roleBinding,
		{rbac, "ClusterRoleBinding"}: roleBinding,

		{admission, "ValidatingWebhookConfiguration"}:   webhookReferences("webhooks.clientConfig.service"),
		{admission, "MutatingWebhookConfiguration"}:     webhookReferences("webhooks.clientConfig.service"),
		{aggregation, "APIService"}:                     webhookReferences("spec.service"),
		{apiExtensions, "CustomResourceDefinition"}:     webhookReferences("spec.conversion.webhook.clientConfig.service"),
		{admission, "ValidatingAdmissionPolicyBinding"}: policyBinding("ValidatingAdmissionPolicy"),
		{admission, "MutatingAdmissionPolicyBinding"}:   policyBinding("MutatingAdmissionPolicy"),

		{gateway, "Gateway"}: {
			refer("spec", "gatewayClassName", gateway, "GatewayClass"),
			referTyped("spec.listeners.tls.certificateRefs", core, "Secret").in("namespace"),
		},
		{gateway, "BackendTLSPolicy"}: {
			referTyped("spec.targetRefs", core, "Service"),
			referTyped("spec.validation.caCertificateRefs", core, "ConfigMap"),
		},
		{gateway, "ReferenceGrant"}: {referTyped("spec.to", core, "Service")},

		{certManager, "Certificate"}:                     {referTyped("spec.issuerRef", certManager, "Issuer")},
		{"autoscaling.k8s.io", "VerticalPodAutoscaler"}:  {referTyped("spec.targetRef", "apps", "Deployment")},
		{"keda.sh", "ScaledObject"}:                      {referTyped("spec.scaleTargetRef", "apps", "Deployment")},
		{"helm.toolkit.fluxcd.io", "HelmRelease"}:        {referTyped("spec.valuesFrom", core, "ConfigMap")},
		{"kustomize.toolkit.fluxcd.io", "Kustomization"}: {referTyped("spec.postBuild.substituteFrom", core, "ConfigMap")},
	}
	for _, route := range []string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"} {
		table[groupKind{gateway, route}] = routeReferences()
	}
	return table
})

func claimReferences(spec string) []reference {
	return []reference{
		refer(spec, "volumeName", core, "PersistentVolume"),
		refer(spec, "storageClassName", storage, "StorageClass"),
		refer(spec, "volumeAttributesClassName", storage, "VolumeAttributesClass"),
		referTyped(spec+".dataSource", core, "PersistentVolumeClaim"),
		referTyped(spec+".dataSourceRef", core, "PersistentVolumeClaim"),
	}
}

func volumeReferences() []reference {
	references := []reference{
		refer("spec", "storageClassName", storage, "StorageClass"),
		refer("spec.claimRef", "name", core, "PersistentVolumeClaim").in("namespace"),
		refer("spec.azureFile", "secretName", core, "Secret").in("secretNamespace"),
	}
	for _, use := range []string{"nodePublish", "nodeStage", "nodeExpand", "controllerPublish", "controllerExpand"} {
		references = append(references, refer("spec.csi."+use+"SecretRef", "name", core, "Secret").in("namespace"))
	}
	return references
}

func storageClassReferences() []reference {
	references := []reference{refer("parameters", "secretRef", core, "Secret")}
	for _, secret := range []string{"secret", "adminSecret", "userSecret"} {
		references = append(references, refer("parameters", secret+"Name", core, "Secret").in(secret+"Namespace"))
	}
	for _, use := range []string{"provisioner", "node-publish", "node-stage", "node-expand", "controller-publish", "controller-expand"} {
		secret := "csi.storage.k8s.io/" + use + "-secret-"
		references = append(references, refer("parameters", secret+"name", core, "Secret").in(secret+"namespace"))
	}
	return references
}

func ingressReferences() []reference {
	return []reference{
		refer("spec", "ingressClassName", networking, "IngressClass"),
		refer("spec.tls", "secretName", core, "Secret"),
		refer("spec.defaultBackend.service", "name", core, "Service"),
		refer("spec.rules.http.paths.backend.service", "name", core, "Service"),
		refer("spec.backend", "serviceName", core, "Service"),
		refer("spec.rules.http.paths.backend", "serviceName", core, "Service"),
		refer("metadata.annotations", "cert-manager.io/issuer", certManager, "Issuer"),
		refer("metadata.annotations", "cert-manager.io/cluster-issuer", certManager, "ClusterIssuer"),
		referInAnnotation("ingress.kubernetes.io/auth-secret", core, "Secret"),
		referInAnnotation("nginx.ingress.kubernetes.io/auth-secret", core, "Secret"),
		referInAnnotation("nginx.ingress.kubernetes.io/auth-tls-secret", core, "Secret"),
		referInAnnotation("nginx.ingress.kubernetes.io/fastcgi-params-configmap", core, "ConfigMap"),
	}
}

func webhookReferences(service string) []reference {
	return []reference{
		refer(service, "name", core, "Service").in("namespace").asAbsolute(),
		referInAnnotation("cert-manager.io/inject-ca-from", certManager, "Certificate").asAbsolute(),
		referInAnnotation("cert-manager.io/inject-ca-from-secret", core, "Secret").asAbsolute(),
	}
}

func routeReferences() []reference {
	filters := func(path string) []reference {
		return []reference{
			referTyped(path+".requestMirror.backendRef", core, "Service").in("namespace"),
			referTyped(path+".extensionRef", core, "ConfigMap"),
		}
	}
	return slices.Concat([]reference{
		referTyped("spec.parentRefs", gateway, "Gateway").in("namespace"),
		referTyped("spec.rules.backendRefs", core, "Service").in("namespace"),
	}, filters("spec.rules.filters"), filters("spec.rules.backendRefs.filters"))
}
