#Inputs: {
	url!:     string // The repository that holds the output.
	branch:   string | *"main"
	root:     string | *"./out" // The output folder in it.
	interval: string | *"10m"
}
