package gitauth

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

const hidden = "(sensitive)"

// Login is a user and a password. A user alone may be a token.
type Login struct{ User, Password string }

// Basic is a transport that logs in to one site with HTTP basic authentication, and to no other, wherever a redirect
// leads. When the site asks, it tries .netrc and then git's credential helpers. It is safe for concurrent use.
type Basic struct {
	base http.RoundTripper
	site *url.URL

	mu sync.Mutex
	// logins holds what has been tried. The last is in use.
	logins  []Login
	untried []func(ctx context.Context, site *url.URL) Login
}

// NewBasic returns the transport for the site of a URL. If given has a password, nothing else is tried.
func NewBasic(base http.RoundTripper, site *url.URL, dir string, given Login) *Basic {
	b := &Basic{base: base, site: site, logins: []Login{given}}
	if given.Password == "" {
		b.untried = append(b.untried,
			func(_ context.Context, site *url.URL) Login { return fromNetrc(site.Hostname(), given.User) },
			func(ctx context.Context, site *url.URL) Login { return fromHelpers(ctx, dir, site, given.User) })
	}
	return b
}

// RoundTrip implements http.RoundTripper.
func (b *Basic) RoundTrip(request *http.Request) (*http.Response, error) {
	if !b.covers(request.URL) {
		response, err := b.base.RoundTrip(request)
		if err == nil && response.StatusCode == http.StatusUnauthorized {
			_ = response.Body.Close() // nothing was read
			return nil, fmt.Errorf("%s sent the request on to %s, which asks for credentials; they go only to the host in the address",
				b.site.Host, request.URL.Host)
		}
		return response, err
	}
	login, body := b.current(), request.Body
	for {
		attempt := request.Clone(request.Context())
		if attempt.Body = body; login != (Login{}) {
			attempt.SetBasicAuth(login.User, login.Password)
		}
		response, err := b.base.RoundTrip(attempt)
		if err != nil || !isRefusal(response.StatusCode) || body != nil && request.GetBody == nil {
			return response, err
		}
		next := b.after(request.Context(), request.URL.Scheme, login)
		if next == login {
			return response, nil
		}
		_ = response.Body.Close() // nothing was read
		if login = next; body != nil {
			if body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func isRefusal(code int) bool { return code == http.StatusUnauthorized || code == http.StatusForbidden }

// covers is true of the site itself, and of its move from HTTP to HTTPS on the usual ports.
func (b *Basic) covers(u *url.URL) bool {
	if !strings.EqualFold(u.Hostname(), b.site.Hostname()) {
		return false
	}
	from, to := b.site.Scheme+":"+portOf(b.site), u.Scheme+":"+portOf(u)
	return from == to || from == "http:80" && to == "https:443"
}

func portOf(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

func (b *Basic) current() Login {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.logins[len(b.logins)-1]
}

// after returns the login to try once refused has failed, or refused itself if none is left.
func (b *Basic) after(ctx context.Context, scheme string, refused Login) Login {
	b.mu.Lock()
	defer b.mu.Unlock()
	site := *b.site
	site.Scheme = scheme
	for b.logins[len(b.logins)-1] == refused && len(b.untried) > 0 {
		if found := b.untried[0](ctx, &site); found != (Login{}) {
			b.logins = append(b.logins, found)
		}
		b.untried = b.untried[1:]
	}
	return b.logins[len(b.logins)-1]
}

// HasLogin reports whether any credentials have been given or found.
func (b *Basic) HasLogin() bool { return b.current() != Login{} }

// Scrub hides, in a text, every password that has been sent.
func (b *Basic) Scrub(text string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, login := range b.logins {
		if login != (Login{}) {
			text = strings.ReplaceAll(text, base64.StdEncoding.EncodeToString([]byte(login.User+":"+login.Password)), hidden)
			text = strings.ReplaceAll(text, cmp.Or(login.Password, login.User), hidden)
		}
	}
	return text
}
