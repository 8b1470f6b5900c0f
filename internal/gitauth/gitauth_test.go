package gitauth

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/factmill/factmill/internal/testserver"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, home, name, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
	check(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
}

func TestNetrc(t *testing.T) {
	put(t, testserver.Home(t), ".netrc", "\ufeff# machine a.test login no password no\r\nmacdef init\r\nmachine a.test login no password no\r\n\r\n"+
		"machine A.test\r\n  password \"two words\"\r\n  login one\r\nmachine a.test login other account x password p#2\r\ndefault login any password any\r\n")
	for asked, want := range map[Login]Login{{"", "a.test"}: {"one", "two words"}, {"other", "a.test"}: {"other", "p#2"}, {"", "b.test"}: {}} {
		if got := fromNetrc(asked.Password, asked.User); got != want {
			t.Errorf("%v: got %v", asked, got)
		}
	}
}

func TestCredentialsGoOnlyToTheirSite(t *testing.T) {
	put(t, testserver.Home(t), ".netrc", "machine 127.0.0.1 login u password CANARY")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the credentials followed a redirect")
		}
		if r.URL.Path == "/closed" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer other.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if _, password, _ := r.BasicAuth(); password != "CANARY" || string(body) != "body" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, other.URL+r.URL.Path, http.StatusTemporaryRedirect)
	}))
	defer site.Close()
	parsed, err := url.Parse(site.URL)
	check(t, err)
	client := http.Client{Transport: NewBasic(http.DefaultTransport, parsed, t.TempDir(), Login{})}
	for path, want := range map[string]string{"/open": "200 OK", "/closed": "only to the host in the address"} {
		response, err := client.Post(site.URL+path, "text/plain", strings.NewReader("body"))
		got := fmt.Sprint(err)
		if err == nil {
			got = response.Status
			check(t, response.Body.Close())
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func newKey(t *testing.T) (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	check(t, err)
	return key, signer
}

// serveSSH lets in the user deploy with one key, and returns its address.
func serveSSH(t *testing.T, host ssh.Signer, allowed ssh.PublicKey) string {
	config := &ssh.ServerConfig{PublicKeyCallback: func(meta ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if meta.User() != "deploy" || string(key.Marshal()) != string(allowed.Marshal()) {
			return nil, errors.New("refused")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(host)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if session, _, _, err := ssh.NewServerConn(conn, config); err == nil {
				_ = session.Wait()
			}
		}
	}()
	return listener.Addr().String()
}

func TestSSHConfigAndKeyFiles(t *testing.T) {
	home := testserver.Home(t)
	key, signer := newKey(t)
	_, hostKey := newKey(t)
	address := serveSSH(t, hostKey, signer.PublicKey())
	connect := func(want string) {
		t.Helper()
		access, err := For(t.Context(), "forge:org/repo.git", home, Given{})
		if err == nil {
			if got := fmt.Sprintf("%s:%d", access.Endpoint.Host, access.Endpoint.Port); got != address {
				t.Fatalf("the endpoint is %s", got)
			}
			config, configErr := access.ssh.ClientConfig()
			check(t, configErr)
			var client *ssh.Client
			if client, err = ssh.Dial("tcp", address, config); err == nil {
				check(t, errors.Join(client.Close(), access.Close()))
			}
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	const connected = "<nil>"
	_, port, _ := net.SplitHostPort(address)
	put(t, home, ".ssh/config", "Include conf.d/*\r\nMatch exec false\r\n  User no\r\nHost * !forge\r\n  User no\r\nHost *\r\n  User=deploy\r\n  Port 1\r\n  GlobalKnownHostsFile ~/none\r\n")
	configure := func(more string) {
		put(t, home, ".ssh/conf.d/forge", "Host other FORGE\n  HostName 127.0.0.1\n  Port "+port+" # here\n"+more)
	}
	configure("")
	connect("key is unknown")
	configure("StrictHostKeyChecking accept-new\n")
	connect("no SSH key to offer")
	put(t, home, ".ssh/known_hosts", knownhosts.Line([]string{address}, signer.PublicKey()))
	connect("not the one in known_hosts")
	put(t, home, ".ssh/known_hosts", knownhosts.Line([]string{address}, hostKey.PublicKey()))

	locked, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("x"))
	check(t, err)
	put(t, home, ".ssh/id_ed25519", string(pem.EncodeToMemory(locked)))
	connect("has a passphrase")
	open, err := ssh.MarshalPrivateKey(key, "")
	check(t, err)
	put(t, home, "my keys/forge", string(pem.EncodeToMemory(open)))
	configure("IdentityFile \"~/my keys/%n\"\nIdentitiesOnly yes\n")
	connect(connected)
	configure("")
	put(t, home, ".ssh/id_ed25519", string(pem.EncodeToMemory(open)))
	connect(connected)
	configure("ProxyJump bastion\n")
	connect("ProxyJump")
}
