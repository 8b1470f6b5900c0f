package main

// The OpenAPI documents are stricter than the server in places. These lists say where.

// mayBeAbsent reports whether the server takes a required field's zero value, or gives it a default.
func mayBeAbsent(field string) bool {
	switch field {
	case "HTTPHeader.value", "Sysctl.value", "SleepAction.seconds", "PreferredSchedulingTerm.preference",
		"ISCSIVolumeSource.lun", "ISCSIPersistentVolumeSource.lun", "LimitRangeSpec.limits",
		"Event.involvedObject", "CSIDriver.spec", "CSINode.spec", "CSINodeSpec.drivers", "TokenRequest.audience",
		"ResourcePool.generation", "Counter.value", "DeviceCapacity.value", "CounterSet.counters",
		"DeviceCounterConsumption.counters", "StorageVersion.spec", "StorageVersion.status",
		"PodFailurePolicy.rules", "ForZone.name", "ForNode.name":
		return true
	}
	return false
}

// refusesRepeats reports whether the server always refuses two items with one key. In the other keyed lists only
// server-side apply does.
func refusesRepeats(field string) bool {
	switch field {
	case "PodSpec.containers", "PodSpec.initContainers", "PodSpec.ephemeralContainers", "PodSpec.volumes",
		"PodSpec.topologySpreadConstraints", "PodSpec.resourceClaims", "PodSpec.schedulingGates",
		"Container.volumeMounts", "Container.volumeDevices", "ServiceSpec.ports", "CSINodeSpec.drivers",
		"MutatingWebhookConfiguration.webhooks", "ValidatingWebhookConfiguration.webhooks",
		"MutatingWebhook.matchConditions", "ValidatingWebhook.matchConditions", "ValidatingAdmissionPolicySpec.matchConditions":
		return true
	}
	return false
}

// forgottenRemovals lists removed kinds whose Go types are gone too, or are not in k8s.io/api.
func forgottenRemovals() map[string]string {
	return map[string]string{
		"removed extensions/v1beta1 PodSecurityPolicy":                  "1.16",
		"removed apiextensions.k8s.io/v1beta1 CustomResourceDefinition": "1.22",
		"removed apiregistration.k8s.io/v1beta1 APIService":             "1.22",
		"removed policy/v1beta1 PodSecurityPolicy":                      "1.25",
		"removed autoscaling/v2beta1 HorizontalPodAutoscaler":           "1.25",
		"removed autoscaling/v2beta2 HorizontalPodAutoscaler":           "1.26",
	}
}
