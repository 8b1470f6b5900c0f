package http

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/factmill/factmill/plugins"
)

const maxRedirects = 10

var (
	errRedirectLoop = errors.New("the server redirects in a loop; it may be asking for a login, so check the credentials")
	errLeavesTLS    = errors.New("the server leads from https to an address without TLS; if it is behind a proxy, have that send X-Forwarded-Proto")
)

func open(_ context.Context, c *config, setup plugins.Setup) error {
	// The parser's error is left out, as it would quote a password in the url.
	base, err := url.Parse(c.URL)
	if err != nil || !isWeb(base) {
		return errors.New("url is not a web address; write it like https://cmdb.example.com/api")
	}
	if base.User != nil {
		if c.Username != "" || c.Password != "" {
			return errors.New("url holds a user, and username or password is set too; keep one of them")
		}
		c.Username = base.User.Username()
		c.Password, _ = base.User.Password()
		base.User = nil
	}
	c.base = base
	headers, err := c.requestHeaders()
	if err != nil {
		return err
	}
	c.secrets = secretsOf(c, headers)
	roots, err := c.roots(setup.Dir)
	if err != nil {
		return err
	}
	certificates, err := c.certificates(setup.Dir)
	if err != nil {
		return err
	}
	c.client = &http.Client{
		Transport: &originGuard{base: base, headers: headers, home: newTransport(roots, certificates), away: newTransport(roots, nil)},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			next.Header.Del("Referer") // it would carry a key in the query to another host
			if len(via) > maxRedirects {
				return errRedirectLoop
			}
			return nil
		},
	}
	return nil
}

func (c *config) requestHeaders() (http.Header, error) {
	headers := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
			return nil, errors.New(`a name in headers is not a header's name; write them like { "X-Api-Key" = "..." }`)
		}
		headers.Add(name, strings.TrimSpace(c.Headers[name]))
	}
	if c.Token != "" {
		headers.Add("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	}
	if c.Username != "" || c.Password != "" {
		headers.Add("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.Username+":"+c.Password)))
	}
	if len(headers.Values("Authorization")) > 1 {
		return nil, errors.New("token, username and an Authorization header exclude each other; keep one of them")
	}
	for name, values := range headers {
		if strings.ContainsFunc(strings.Join(values, ""), unicode.IsControl) {
			return nil, fmt.Errorf("the %s header holds a line break or another control character; remove it", name)
		}
	}
	return headers, nil
}

func (c *config) roots(dir string) (*x509.CertPool, error) {
	pem, err := loadPEM("ca", c.CA, c.CAFile, dir)
	if pem == nil || err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate; ca takes the text from -----BEGIN CERTIFICATE-----, and ca_file a path", cmp.Or(c.CAFile, "ca"))
	}
	return roots, nil
}

func (c *config) certificates(dir string) ([]tls.Certificate, error) {
	cert, certErr := loadPEM("client_cert", c.ClientCert, c.CertFile, dir)
	key, keyErr := loadPEM("client_key", c.ClientKey, c.KeyFile, dir)
	if err := errors.Join(certErr, keyErr); err != nil || cert == nil && key == nil {
		return nil, err
	}
	if cert == nil || key == nil {
		return nil, errors.New("a client certificate needs both client_cert and client_key, or their _file forms")
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("cannot use the client certificate: %w", err)
	}
	return []tls.Certificate{pair}, nil
}

// loadPEM returns nil if neither the text nor the file is given.
func loadPEM(name, text, file, dir string) ([]byte, error) {
	switch {
	case text != "" && file != "":
		return nil, fmt.Errorf("%s and %[1]s_file are both set; keep one of them", name)
	case text != "":
		return []byte(text), nil
	case file == "":
		return nil, nil
	case strings.Contains(file, "-----BEGIN"):
		return nil, fmt.Errorf("%s_file takes a path; give PEM text as %[1]s", name)
	case !filepath.IsAbs(file):
		file = filepath.Join(dir, file)
	}
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s_file: %w", name, err)
	}
	return pem, nil
}

func newTransport(roots *x509.CertPool, certificates []tls.Certificate) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     time.Minute,
		TLSClientConfig:     &tls.Config{RootCAs: roots, Certificates: certificates},
	}
}

// originGuard adds the credentials to each single request for the source's own origin, so no redirect can copy them.
type originGuard struct {
	base       *url.URL
	headers    http.Header
	home, away *http.Transport
}

func (g *originGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if g.base.Scheme == "https" && request.URL.Scheme != "https" {
		return nil, errLeavesTLS
	}
	if !sameOrigin(g.base, request.URL) {
		return g.away.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, g.headers)
	request.Host = cmp.Or(g.headers.Get("Host"), request.Host)
	return g.home.RoundTrip(request)
}

func (g *originGuard) CloseIdleConnections() {
	g.home.CloseIdleConnections()
	g.away.CloseIdleConnections()
}
