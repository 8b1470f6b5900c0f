package testserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Refusal is an answer of the API server that is no success.
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%d: %s", r.Code, r.Message) }

// Send makes one request as the administrator. The error is a *Refusal if the server gave one.
func (c *Cluster) Send(method, path, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", contentType)
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return reply, err
	}
	var status struct{ Message string }
	_ = json.Unmarshal(reply, &status) // some refusals are plain text
	return nil, &Refusal{response.StatusCode, cmp.Or(status.Message, string(reply))}
}

// Manifest is one resource as YAML, with its identity.
type Manifest struct {
	Text       []byte `yaml:"-"`
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name, Namespace string }
}

// ParseManifest reads the identity of a resource.
func ParseManifest(text []byte) (Manifest, error) {
	m := Manifest{Text: text}
	err := yaml.Unmarshal(text, &m)
	return m, err
}

// Apply stores a resource by server-side apply.
func (c *Cluster) Apply(m Manifest) error { return c.apply(m, "") }

// TryApply is a dry run of Apply, with strict field validation.
func (c *Cluster) TryApply(m Manifest) error { return c.apply(m, "&dryRun=All") }

func (c *Cluster) apply(m Manifest, options string) error {
	path, err := c.collection(m)
	if err == nil {
		path += "/" + url.PathEscape(m.Metadata.Name) + "?fieldManager=test&force=true&fieldValidation=Strict" + options
		_, err = c.Send(http.MethodPatch, path, "application/apply-patch+yaml", m.Text)
	}
	return err
}

// TryCreate is a dry run of a create, with strict field validation.
func (c *Cluster) TryCreate(m Manifest) error {
	path, err := c.collection(m)
	if err == nil {
		_, err = c.Send(http.MethodPost, path+"?dryRun=All&fieldValidation=Strict", "application/yaml", m.Text)
	}
	return err
}

// Serves reports whether the server has a resource's apiVersion and kind.
func (c *Cluster) Serves(m Manifest) bool {
	_, err := c.collection(m)
	return err == nil
}

// Define applies a CustomResourceDefinition, and waits until its kind is served.
func (c *Cluster) Define(crd Manifest) error {
	var definition struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	err := errors.Join(yaml.Unmarshal(crd.Text, &definition), c.Apply(crd))
	for _, version := range definition.Spec.Versions {
		if err == nil && version.Served {
			err = retry(func() error {
				_, err := c.collection(Manifest{APIVersion: definition.Spec.Group + "/" + version.Name, Kind: definition.Spec.Names.Kind})
				return err
			})
		}
	}
	return err
}

// endpoint is one entry of discovery.
type endpoint struct {
	Name, Kind string
	Namespaced bool
}

// collection returns the path that a resource is created at.
func (c *Cluster) collection(m Manifest) (string, error) {
	path, key := "/apis/"+m.APIVersion, m.APIVersion+" "+m.Kind
	if m.APIVersion == "v1" {
		path = "/api/v1"
	}
	if _, known := c.endpoints.Load(key); !known {
		var discovery struct{ Resources []endpoint }
		reply, err := c.Send(http.MethodGet, path, "", nil)
		if err == nil {
			err = json.Unmarshal(reply, &discovery)
		}
		if err != nil {
			return "", err
		}
		for _, e := range discovery.Resources {
			if !strings.Contains(e.Name, "/") {
				c.endpoints.Store(m.APIVersion+" "+e.Kind, e)
			}
		}
	}
	found, known := c.endpoints.Load(key)
	if !known {
		return "", &Refusal{http.StatusNotFound, "the server has no " + key}
	}
	e := found.(endpoint)
	if e.Namespaced {
		path += "/namespaces/" + url.PathEscape(cmp.Or(m.Metadata.Namespace, "default"))
	}
	return path + "/" + e.Name, nil
}
