// Package gitauth reaches a git repository as the user's git would: with credential helpers, .netrc, insteadOf,
// the SSH agent, key files and ~/.ssh/config. It reads these and changes none of them.
package gitauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitdaemon "github.com/go-git/go-git/v5/plumbing/transport/git"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/factmill/factmill/internal/transfer"
)

// Given holds credentials that the project supplies. They win over the user's own.
type Given struct{ User, Password, Token string }

// Access is the way to one repository, for fetching or pushing.
type Access struct {
	// Name is the URL without credentials, for messages.
	Name string
	// Local is the path of a repository on this machine. If it is set, nothing below is.
	Local string
	// Endpoint holds no password. Give each session a copy, since a redirect changes it.
	Endpoint  transport.Endpoint
	Transport transport.Transport
	Auth      transport.AuthMethod
	// HTTP is what Transport sends its requests through, or nil for other protocols.
	HTTP *Basic

	ssh *sshLogin
}

// For works out how to reach a URL, and contacts nothing. dir is where git is asked for its settings.
// Errors do not quote the URL, which may hold a password.
func For(ctx context.Context, rawURL, dir string, given Given) (*Access, error) {
	endpoint, err := parse(rawURL)
	if err == nil && endpoint.Protocol != "file" {
		endpoint, err = parse(rewrite(ctx, dir, rawURL))
	}
	switch {
	case err != nil:
		return nil, err
	case endpoint.Protocol == "file":
		return &Access{Name: endpoint.Path, Local: endpoint.Path}, nil
	case given.Token != "" && given.Password != "":
		return nil, errors.New("both token and password are set; keep one")
	}
	login := Login{cmp.Or(given.User, endpoint.User), cmp.Or(given.Token, given.Password, endpoint.Password)}
	endpoint.User, endpoint.Password = "", ""
	a := &Access{Name: endpoint.String(), Endpoint: *endpoint}
	switch endpoint.Protocol {
	case "http", "https":
		if given.Token != "" {
			login.User = cmp.Or(login.User, "x-access-token")
		}
		err = a.overHTTP(dir, login)
	case "ssh", "git+ssh":
		if given.Token != "" {
			return nil, errors.New("token is for HTTP; use an https URL, or leave it out to use the SSH agent")
		}
		err = a.overSSH(login)
	case "git":
		if login != (Login{}) {
			return nil, errors.New("a git:// URL takes no credentials; use https or ssh")
		}
		a.Transport = gitdaemon.DefaultClient
	default:
		err = fmt.Errorf("the URL's scheme %q is none of https, http, ssh, git and file", endpoint.Protocol)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// parse leaves a local path as it is written.
func parse(rawURL string) (*transport.Endpoint, error) {
	endpoint, err := transport.NewEndpoint(rawURL)
	if err != nil || rawURL == "" || endpoint.Protocol != "file" && endpoint.Host == "" {
		return nil, errors.New("url is neither a git URL nor a path; write it like https://host/repo.git, git@host:repo.git or ../repo")
	}
	switch hasScheme := strings.Contains(rawURL, "://"); {
	case !hasScheme && endpoint.Protocol == "file":
		endpoint.Path = rawURL
	case !hasScheme && !strings.Contains(rawURL, fmt.Sprintf(":%d:", endpoint.Port)):
		endpoint.Port = 0 // go-git filled it in, and ~/.ssh/config may say otherwise
	}
	return endpoint, nil
}

func (a *Access) overHTTP(dir string, login Login) error {
	if login.User == "" && login.Password != "" {
		return errors.New("password needs a username; for an access token, set token instead")
	}
	site, err := url.Parse(a.Name)
	if err != nil {
		return err
	}
	a.HTTP = NewBasic(transfer.Impatient(http.DefaultTransport), site, dir, login)
	a.Transport = githttp.NewClient(transfer.Client(a.HTTP))
	return nil
}

// Scrub hides the credentials in a text, such as an error that quotes a server.
func (a *Access) Scrub(text string) string {
	switch {
	case a.HTTP != nil:
		return a.HTTP.Scrub(text)
	case a.ssh != nil && a.ssh.password != "":
		return strings.ReplaceAll(text, a.ssh.password, hidden)
	}
	return text
}

// Close hangs up on the SSH agent.
func (a *Access) Close() error {
	if a.ssh == nil {
		return nil
	}
	return a.ssh.close()
}
