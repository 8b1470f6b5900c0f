package ociauth

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/factmill/factmill/internal/testserver"
)

func TestPlainHTTPIsOnlyForALoopbackRegistryWithoutTLS(t *testing.T) {
	testserver.Home(t)
	plain, secure := httptest.NewServer(http.NotFoundHandler()), httptest.NewUnstartedServer(http.NotFoundHandler())
	defer plain.Close()
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	// A registry that is not on loopback is not contacted to find out.
	for host, want := range map[string]bool{plain.Listener.Addr().String(): true, secure.Listener.Addr().String(): false, "registry.invalid": false} {
		repository, err := new(Client).Repository(t.Context(), host+"/web")
		if err != nil || repository.PlainHTTP != want {
			t.Errorf("%s: got %+v, %v", host, repository, err)
		}
	}
}
