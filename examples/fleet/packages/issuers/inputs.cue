#Inputs: {
	email!:  =~"@"
	domain!: string // Certificates are issued for names under it.
	region!: string
	server:  string | *"https://acme-staging-v02.api.letsencrypt.org/directory"
}
