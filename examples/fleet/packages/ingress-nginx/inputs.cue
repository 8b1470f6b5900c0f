#Inputs: {
	image!:   string
	vip!:     string // The load balancer's address.
	replicas: int & >=1 | *2
	config: [string]: string | bool | int // The controller's ConfigMap.
}
