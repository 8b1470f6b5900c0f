#Inputs: {
	image!:     string
	host!:      string
	retention!: =~"^[0-9]+[hdw]$"
	memory:     string | *"1Gi"
	volume:     string | *null // Without a size, samples are lost with the pod.
	federate: [string]: string // Other servers to scrape: cluster name to host.
}
