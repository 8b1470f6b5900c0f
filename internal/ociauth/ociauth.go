// Package ociauth reaches OCI registries with the user's Docker and Helm logins, for pulling or pushing.
package ociauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/factmill/factmill/internal/helmhome"
	"github.com/factmill/factmill/internal/memo"
	"github.com/factmill/factmill/internal/transfer"
)

// helperTimeout leaves a person time to unlock a key chain.
const helperTimeout = 2 * time.Minute

// Client shares logins and tokens between repositories. The zero value is ready for concurrent use.
type Client struct {
	once   sync.Once
	client *auth.Client
	logins memo.Map[string, auth.Credential]
}

// Repository returns the client for REGISTRY/REPO. It does not retry: wrap its errors in Explain, and the work in
// transfer.Retry.
func (c *Client) Repository(ctx context.Context, name string) (*remote.Repository, error) {
	c.once.Do(func() {
		c.client = &auth.Client{Client: transfer.Client(transfer.Impatient(http.DefaultTransport)), Cache: auth.NewCache(),
			Header: http.Header{"User-Agent": {"factmill"}}, ClientID: "factmill",
			Credential: func(ctx context.Context, host string) (auth.Credential, error) {
				return c.logins.Get(host, func() (auth.Credential, error) { return login(ctx, host) })
			}}
	})
	repository, err := remote.NewRepository(name)
	if err != nil {
		return nil, err
	}
	repository.Client, repository.PlainHTTP = c.client, c.speaksPlainHTTP(ctx, repository.Reference.Registry)
	return repository, nil
}

// speaksPlainHTTP is true only of a registry on this machine. One that has TLS answers plain HTTP with 400.
func (c *Client) speaksPlainHTTP(ctx context.Context, registry string) bool {
	root := url.URL{Scheme: "http", Host: registry, Path: "/v2/"}
	if ip, err := netip.ParseAddr(root.Hostname()); !strings.EqualFold(root.Hostname(), "localhost") && (err != nil || !ip.IsLoopback()) {
		return false
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, root.String(), nil)
	if err != nil {
		return false
	}
	response, err := c.client.Client.Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close() // only the status matters
	return response.StatusCode != http.StatusBadRequest
}

// login asks Docker's configuration and helpers, then Helm's.
func login(ctx context.Context, host string) (auth.Credential, error) {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	var stores []credentials.Store
	if _, err := os.UserHomeDir(); err == nil || os.Getenv("DOCKER_CONFIG") != "" {
		docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
		if err != nil {
			return auth.EmptyCredential, loginError{"Docker's config.json cannot be read as JSON"}
		}
		stores = append(stores, docker)
	}
	if helm, err := credentials.NewStore(helmhome.RegistryConfig(), credentials.StoreOptions{}); err == nil {
		stores = append(stores, helm)
	}
	for _, store := range stores {
		found, err := credentials.Credential(store)(ctx, host)
		if err != nil {
			return found, describeLogin(err)
		}
		if found != auth.EmptyCredential {
			return found, nil
		}
	}
	return auth.EmptyCredential, nil
}

type loginError struct{ text string }

func (e loginError) Error() string { return "cannot look up the registry's login: " + e.text }

// describeLogin does not quote a malformed entry, as the library does.
func describeLogin(err error) error {
	if strings.Contains(err.Error(), "auth field") {
		return loginError{"its auth field in config.json is not user:password in base64"}
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	return loginError{"the credential helper failed: " + cmp.Or(text, "it gave no reason")}
}

// Explain rewrites a registry's error without the body of its reply, and marks it with plugins.Retry if it may pass.
// sought names what a 404 means is missing.
func Explain(err error, sought string) error {
	code := 0
	if reply, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		code = reply.StatusCode
	}
	lookup, lookupFailed := errors.AsType[loginError](err)
	switch {
	case err == nil:
		return nil
	case lookupFailed:
		return lookup
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return errors.New(`the registry asks for credentials; log in with "docker login" or "helm registry login"`)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return errors.New(`the registry refused access; check the repository's name, and log in with "docker login" or "helm registry login"`)
	case code == http.StatusNotFound, errors.Is(err, errdef.ErrNotFound):
		return fmt.Errorf("the registry does not have %s", sought)
	case code != 0:
		return transfer.Status(code, nil)
	}
	return transfer.Failure(err)
}
