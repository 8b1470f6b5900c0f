package plugins

import (
	"errors"
	"fmt"
	"time"
)

type retryError struct {
	error
	after time.Duration
}

func (r retryError) Unwrap() error { return r.error }

// Retry marks an error that may pass, such as a 503. factmill tries again with backoff, and no sooner than after.
// Any other error is final.
func Retry(err error, after time.Duration) error {
	if err == nil {
		return nil
	}
	return retryError{err, after}
}

// RetryAfter reports whether err was marked by Retry, and with what delay.
func RetryAfter(err error) (after time.Duration, retry bool) {
	marked, retry := errors.AsType[retryError](err)
	return marked.after, retry
}

type pendingError string

func (p pendingError) Error() string { return "pending: " + string(p) }

// Pending is what a function given to Reads or Claims returns as its error when there is no answer yet.
// Variants that need the answer wait, and show the reason.
func Pending(format string, args ...any) error {
	if reason := fmt.Sprintf(format, args...); reason != "" {
		return pendingError(reason)
	}
	return pendingError("no reason was given")
}
