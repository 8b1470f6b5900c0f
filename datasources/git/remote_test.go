package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/factmill/factmill/internal/testserver"
	"github.com/factmill/factmill/plugins"
)

// backend serves the fixture through git-http-backend to those who know the password.
func (f *fixture) backend(t *testing.T, env ...string) http.HandlerFunc {
	t.Helper()
	program, err := exec.LookPath("git")
	if err != nil {
		t.Skip("git is not installed")
	}
	handler := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: append(env, "GIT_PROJECT_ROOT="+f.root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1")}
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); password != "CANARY" {
			http.Error(w, "refused "+user+":"+password, http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/repo"
}

func TestOverHTTP(t *testing.T) {
	f := newFixture(t)
	f.exercise(t, args{"url": serve(t, f.backend(t)), "token": "CANARY"})
	f = newFixture(t)
	byCommit := f.backend(t, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=uploadpack.allowAnySHA1InWant", "GIT_CONFIG_VALUE_0=true")
	f.exercise(t, args{"url": serve(t, byCommit), "username": "u", "password": "CANARY"})
}

func TestCredentialsStayOutOfErrors(t *testing.T) {
	url, n := serve(t, newFixture(t).backend(t)), args{"path": "n.json"}
	with := func(user string) string { return strings.Replace(url, "://", "://"+user+"@", 1) }
	wantValue(t, openSession(t, "", args{"url": with("u:CANARY")}), n, "4")
	wantError(t, openSession(t, "", args{"url": url}), n, "asks for credentials", false)
	wantError(t, openSession(t, "", args{"url": url, "token": "CANARY-2"}), n, "refused access", false)
	wantError(t, openSession(t, "", args{"url": with("CANARY")}), n, "refused access", false)
	wantError(t, openSession(t, "", args{"url": with("u:CANARY") + "x"}), n, "not found", false)
	page := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>CANARY</html>") })
	wantError(t, openSession(t, "", args{"url": page, "token": "CANARY"}), n, "cannot fetch", false)
}

func TestOneShallowFetchServesConcurrentReads(t *testing.T) {
	backend := newFixture(t).backend(t)
	var requests, shallow atomic.Int32
	session := openSession(t, "", args{"token": "CANARY", "url": serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		requests.Add(1)
		shallow.Add(int32(bytes.Count(body, []byte("deepen 1"))))
		backend(w, r)
	})})
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { wantValue(t, session, args{"path": "n.json"}, "4") })
	}
	group.Wait()
	if requests.Load() != 2 || shallow.Load() != 1 {
		t.Errorf("%d requests, %d shallow; want one for the refs and one shallow fetch", requests.Load(), shallow.Load())
	}
}

func TestPassingFailuresAreRetried(t *testing.T) {
	backend, n := newFixture(t).backend(t), args{"path": "n.json"}
	var requests atomic.Int32
	session := openSession(t, "", args{"token": "CANARY", "url": serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1, 3:
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusServiceUnavailable)
		case 5, 7:
			whole := httptest.NewRecorder()
			backend(whole, r)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		case 8:
			w.Header().Set("Content-Length", "100")
		default:
			backend(w, r)
		}
	})})
	_, err := session.Read(t.Context(), encode(n))
	if after, _ := plugins.RetryAfter(err); after != 7*time.Second {
		t.Errorf("got %v after %s", err, after)
	}
	wantError(t, session, n, "503", true)
	for range 3 {
		wantError(t, session, n, "cannot fetch", true)
	}
	wantValue(t, session, n, "4")
}

func TestCancellationEndsAHungFetch(t *testing.T) {
	testserver.Home(t)
	ctx, cancel := context.WithCancel(t.Context())
	session := openSession(t, "", args{"url": serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})})
	if _, err := session.Read(ctx, encode(args{"path": "n.json"})); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
