// Package transfer holds what every download shares: timeouts, the rules for redirects, and retries.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// patience is how long a server may stay silent, before its reply or in the middle of it.
	patience     = time.Minute
	maxRedirects = 10
)

// Client returns a client that never goes from HTTPS to plain HTTP.
func Client(via http.RoundTripper) *http.Client {
	return &http.Client{Transport: via, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		switch {
		case len(before) >= maxRedirects:
			return fmt.Errorf("the server redirected %d times", maxRedirects)
		case before[len(before)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
			return errors.New("the server redirected from HTTPS to plain HTTP")
		}
		return nil
	}}
}

// Impatient returns a transport that gives up on a server that falls silent, however long the whole exchange takes.
func Impatient(base http.RoundTripper) http.RoundTripper { return impatient{base, patience} }

type impatient struct {
	base  http.RoundTripper
	limit time.Duration
}

// silence is the error of a server that has stopped.
type silence time.Duration

func (s silence) Error() string { return "the server was silent for " + time.Duration(s).String() }

func (t impatient) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(t.limit, func() { cancel(silence(t.limit)) })
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = &timedBody{request.Body, ctx, timer, t.limit, func() {}}
	}
	finish := func() {
		timer.Stop()
		cancel(nil)
	}
	response, err := t.base.RoundTrip(request)
	if err != nil {
		defer finish()
		return nil, causeOf(ctx, err)
	}
	response.Body = &timedBody{response.Body, ctx, timer, t.limit, finish}
	return response, nil
}

func causeOf(ctx context.Context, err error) error {
	if cause, ok := errors.AsType[silence](context.Cause(ctx)); ok && err != nil && !errors.Is(err, io.EOF) {
		return cause
	}
	return err
}

type timedBody struct {
	io.ReadCloser
	ctx    context.Context
	timer  *time.Timer
	limit  time.Duration
	closed func()
}

func (b *timedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	n, err := b.ReadCloser.Read(p)
	return n, causeOf(b.ctx, err)
}

func (b *timedBody) Close() error {
	defer b.closed()
	return b.ReadCloser.Close()
}

// Limit returns a reader that fails, and does not merely end, after limit bytes. what names the thing that is read.
func Limit(r io.Reader, limit int64, what string) io.Reader {
	return &limited{r, limit, limit, what}
}

type limited struct {
	io.Reader
	left, limit int64
	what        string
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, fmt.Errorf("%s is larger than the limit of %d MiB", l.what, l.limit>>20)
	}
	return n, err
}
