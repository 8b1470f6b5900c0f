#Inputs: {
	image!:        string
	host!:         string
	database_app!: string // The app whose Service the shop connects to.
	replicas:      int & >=1 | *1
	features: [...string]
	env: [...{name!: string, value!: string}]
}
