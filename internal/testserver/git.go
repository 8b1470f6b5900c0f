package testserver

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// The login that the git server and the registry accept. No output or file of the product may hold the password.
const (
	User     = "robot"
	Password = "CANARY-pass"
)

// Git is git-http-backend behind basic authentication. It takes pushes too.
type Git struct {
	// URL/NAME serves the repository in Root/NAME.
	URL, Root string
	Requests  atomic.Int32
}

// StartGit serves an empty directory on loopback until the test ends. It needs git on PATH.
func StartGit(t *testing.T) *Git {
	t.Helper()
	program, err := exec.LookPath("git")
	noError(t, err)
	g := &Git{Root: t.TempDir()}
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + g.Root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1", "REMOTE_USER=" + User}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.Requests.Add(1)
		if user, password, _ := r.BasicAuth(); user != User || password != Password {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		// CGI refuses the chunked body of a large push.
		body, _ := io.ReadAll(r.Body) // git reports one that was cut short
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	g.URL = server.URL
	return g
}

// InstallHelper gives git, in a home that Home made, a credential helper that answers for this server alone.
func (g *Git) InstallHelper(t *testing.T, home, password string) {
	t.Helper()
	installScript(t, "git-credential-test", `test "$1" = get && printf 'username=`+User+`\npassword=`+password+`\n'`)
	noError(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[credential \""+g.URL+"\"]\n\thelper = test\n"), 0o600))
}

// installScript puts a shell script on PATH.
func installScript(t *testing.T, name, script string) {
	t.Helper()
	dir := t.TempDir()
	noError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
