package transfer

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestASilentServerIsGivenUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/body" {
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	}))
	defer server.Close()
	for _, path := range []string{"/header", "/body"} {
		response, err := Client(impatient{http.DefaultTransport, 50 * time.Millisecond}).Get(server.URL + path + "?signature=CANARY")
		if err == nil {
			_, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		if !MayPass(err) || Failure(err).Error() != "the server was silent for 50ms" {
			t.Errorf("%s: got %v", path, Failure(err))
		}
	}
}

func TestHTTPSIsNeverLeft(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer plain.Close()
	secure := httptest.NewTLSServer(http.RedirectHandler(plain.URL, http.StatusFound))
	defer secure.Close()
	response, err := Client(secure.Client().Transport).Get(secure.URL)
	if err == nil {
		_ = response.Body.Close()
	}
	if err == nil || !strings.Contains(err.Error(), "to plain HTTP") {
		t.Errorf("got %v", err)
	}
}

func TestRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		try := func(ctx context.Context, failure error) (calls int, waited time.Duration, err error) {
			start := time.Now()
			_, err = Retry(ctx, func() (any, error) { calls++; return nil, failure })
			return calls, time.Since(start), err
		}
		if calls, waited, _ := try(t.Context(), Status(503, http.Header{"Retry-After": {"7"}})); calls != attempts || waited != 21*time.Second {
			t.Errorf("503: %d calls in %s", calls, waited)
		}
		for _, failure := range []error{nil, Status(404, nil), Status(429, http.Header{"Retry-After": {"3600"}})} {
			if calls, _, _ := try(t.Context(), failure); calls != 1 {
				t.Errorf("%v: %d calls", failure, calls)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if calls, _, err := try(ctx, Status(503, nil)); calls != 1 || !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: %d calls, %v", calls, err)
		}
	})
}

func TestLimitFailsInsteadOfEnding(t *testing.T) {
	for text, fits := range map[string]bool{"abc": true, "abcd": false} {
		if _, err := io.ReadAll(Limit(strings.NewReader(text), 3, "it")); (err == nil) != fits {
			t.Errorf("%s: %v", text, err)
		}
	}
}
