package git

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/factmill/factmill/plugins"
)

// explain rewrites a transport's error without credentials or the body of the reply, and marks it if it may pass.
func (r *remote) explain(err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, transport.ErrAuthenticationRequired) && r.auth == nil:
		return errors.New("the server asks for credentials; set token, or username and password")
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return errors.New("the server refused access; check that the credentials are current and may read this repository")
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errors.New("the repository was not found; check url, and the credentials if it is private")
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return errors.New("the repository has no commits")
	}
	if reply, ok := errors.AsType[*githttp.Err](err); ok {
		code := reply.StatusCode()
		failure := fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
		if code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout {
			return plugins.Retry(failure, delayOf(reply.Response.Header.Get("Retry-After")))
		}
		return failure
	}
	text := strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", ": ")
	for _, secret := range r.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "(sensitive)")
		}
	}
	failure := errors.New("cannot fetch: " + text)
	if isNetworkFailure(err) {
		return plugins.Retry(failure, 0)
	}
	return failure
}

// isNetworkFailure leaves out a TLS alert, which is also an OpError but will not pass.
func isNetworkFailure(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error"
	}
	if timed, ok := errors.AsType[net.Error](err); ok && timed.Timeout() {
		return true
	}
	// go-git gives ErrEmptyUploadPackRequest when a reply ends before its first byte.
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, transport.ErrEmptyUploadPackRequest)
}

func delayOf(retryAfter string) time.Duration {
	if seconds, err := strconv.ParseUint(retryAfter, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(retryAfter); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
