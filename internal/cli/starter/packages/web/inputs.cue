#Inputs: {
	namespace: string | *"web"
	image!:    string
	replicas:  int & >=1 | *1 // Pods to run.
	host:      string | *null // With a host, the service gets an Ingress.
}
