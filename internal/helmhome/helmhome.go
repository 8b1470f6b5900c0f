// Package helmhome reads the logins that the helm program has saved.
package helmhome

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"go.yaml.in/yaml/v3"
)

func file(variable, name string) string {
	if file := os.Getenv(variable); file != "" {
		return file
	}
	base := os.Getenv("XDG_CONFIG_HOME")
	switch home, _ := os.UserHomeDir(); {
	case base != "":
	case home == "":
		base = os.DevNull // nothing is found below it
	case runtime.GOOS == "windows":
		base = os.Getenv("APPDATA")
	case runtime.GOOS == "darwin":
		base = filepath.Join(home, "Library", "Preferences")
	default:
		base = filepath.Join(home, ".config")
	}
	return filepath.Join(cmp.Or(os.Getenv("HELM_CONFIG_HOME"), filepath.Join(base, "helm")), name)
}

// RegistryConfig returns the file that "helm registry login" writes.
func RegistryConfig() string { return file("HELM_REGISTRY_CONFIG", "registry/config.json") }

// Repository is what "helm repo add" was told.
type Repository struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
	// PassCredentials sends the login to whatever host the index names for a chart.
	PassCredentials bool `yaml:"pass_credentials_all"`
}

// Find returns the entry of repositories.yaml for a URL, or an empty one.
func Find(url string) (Repository, error) {
	name := file("HELM_REPOSITORY_CONFIG", "repositories.yaml")
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrPermission) {
		return Repository{}, err
	}
	var saved struct{ Repositories []Repository }
	if yaml.Unmarshal(data, &saved) != nil { // its error may quote a password
		return Repository{}, fmt.Errorf("%s is not a list of Helm repositories", name)
	}
	for _, repository := range saved.Repositories {
		if strings.TrimRight(repository.URL, "/") == url {
			return repository, nil
		}
	}
	return Repository{}, nil
}

// TLS returns the entry's settings, or nil if it has none.
func (r Repository) TLS() (*tls.Config, error) {
	if r.CAFile == "" && r.CertFile == "" && !r.Insecure {
		return nil, nil
	}
	config := &tls.Config{InsecureSkipVerify: r.Insecure}
	if r.CAFile != "" {
		pem, err := os.ReadFile(r.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate", r.CAFile)
		}
	}
	if r.CertFile == "" {
		return config, nil
	}
	pair, err := tls.LoadX509KeyPair(r.CertFile, r.KeyFile)
	config.Certificates = []tls.Certificate{pair}
	return config, err
}
