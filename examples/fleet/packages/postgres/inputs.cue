#Inputs: {
	namespace!:     string
	image!:         string
	database!:      string
	storage_class!: string
	size:           =~"^[0-9]+[GT]i$" | *"10Gi"
}
