package gitrepo

import (
	"errors"
	"io"
	"net/http"
)

// watcher keeps the error of a broken connection, which go-git's parsers report as malformed data.
type watcher struct {
	base       http.RoundTripper
	endIsEarly bool // a parser that fails after reaching the end was cut short
	broken     error
}

// cause adds to err what broke the connection, if anything did.
func (w *watcher) cause(err error) error {
	if err == nil || w.broken == nil {
		return err
	}
	return errors.Join(w.broken, err)
}

func (w *watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.base.RoundTrip(request)
	if err == nil {
		response.Body = watchedReader{response.Body, w}
	}
	return response, err
}

type watchedReader struct {
	io.ReadCloser
	*watcher
}

func (r watchedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err != nil && (r.endIsEarly || !errors.Is(err, io.EOF)) {
		r.broken = err
	}
	return n, err
}
