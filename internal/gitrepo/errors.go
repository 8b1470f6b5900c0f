package gitrepo

import (
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/factmill/factmill/internal/transfer"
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
	case errors.Is(err, transport.ErrAuthenticationRequired) && r.access.HTTP != nil && !r.access.HTTP.HasLogin():
		return errors.New("the server asks for credentials; none were given, and neither a git credential helper nor .netrc has any for it")
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return errors.New("the server refused access; check that the credentials are current and may read this repository")
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errors.New("the repository was not found; check the URL, and the credentials if it is private")
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return errors.New("the repository has no commits")
	}
	if reply, ok := errors.AsType[*githttp.Err](err); ok {
		return transfer.Status(reply.StatusCode(), reply.Response.Header)
	}
	failure := errors.New("cannot fetch: " + r.access.Scrub(strings.ReplaceAll(strings.TrimSpace(transfer.Failure(err).Error()), "\n", ": ")))
	// go-git gives ErrEmptyUploadPackRequest when a reply ends before its first byte.
	if transfer.MayPass(err) || errors.Is(err, transport.ErrEmptyUploadPackRequest) {
		return plugins.Retry(failure, 0)
	}
	return failure
}
