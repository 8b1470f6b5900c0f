package git

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitdaemon "github.com/go-git/go-git/v5/plumbing/transport/git"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
)

// parseURL leaves a local path as it is written. Its errors do not quote the URL, which may hold a password.
func parseURL(url string) (*transport.Endpoint, error) {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil || url == "" || endpoint.Protocol != "file" && endpoint.Host == "" {
		return nil, errors.New("url is neither a git URL nor a path; write it like https://host/repo.git, git@host:repo.git or ../repo")
	}
	if endpoint.Protocol == "file" && !strings.Contains(url, "://") {
		endpoint.Path = url
	}
	return endpoint, nil
}

// newRemote moves any credentials out of the endpoint, which go-git prints in its errors.
func newRemote(endpoint *transport.Endpoint, c *config) (repository, error) {
	if c.Token != "" && c.Password != "" {
		return nil, errors.New("both token and password are set; keep one")
	}
	user, password := cmp.Or(c.Username, endpoint.User), cmp.Or(c.Token, c.Password, endpoint.Password)
	endpoint.User, endpoint.Password = "", ""
	r := &remote{secrets: []string{password}}
	switch endpoint.Protocol {
	case "http", "https":
		if c.Token != "" {
			user = cmp.Or(user, "x-access-token")
		}
		if user == "" && password != "" {
			return nil, errors.New("password needs a username; for an access token, set token instead")
		}
		if user != "" {
			r.auth = &githttp.BasicAuth{Username: user, Password: password}
			// A user with no password is a token.
			r.secrets = []string{base64.StdEncoding.EncodeToString([]byte(user + ":" + password)), cmp.Or(password, user)}
		}
	case "ssh", "git+ssh":
		if c.Token != "" {
			return nil, errors.New("token is for HTTP; use an https URL, or leave it out to use the SSH agent")
		}
		r.transport, endpoint.User = gitssh.DefaultClient, user
		if password != "" {
			r.auth = &gitssh.Password{User: cmp.Or(user, "git"), Password: password}
		}
	case "git":
		if user != "" || password != "" {
			return nil, errors.New("a git:// URL takes no credentials; use https or ssh")
		}
		r.transport = gitdaemon.DefaultClient
	default:
		return nil, fmt.Errorf("the URL's scheme %q is none of https, http, ssh, git and file", endpoint.Protocol)
	}
	r.endpoint = *endpoint
	return r, nil
}
