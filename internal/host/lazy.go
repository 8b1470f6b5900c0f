package host

import (
	"context"
	"sync/atomic"
)

// lazy computes a result once. Unlike sync.OnceValues, it lets a caller stop waiting, and forgets a failure that came
// of one caller's cancellation.
type lazy[T any] struct {
	turn  chan struct{}
	done  atomic.Bool
	value T
	err   error
}

func newLazy[T any]() *lazy[T] { return &lazy[T]{turn: make(chan struct{}, 1)} }

func (l *lazy[T]) get(ctx context.Context, compute func() (T, error)) (none T, _ error) {
	if l.done.Load() {
		return l.value, l.err
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if !l.done.Load() {
		value, err := compute()
		if err != nil && ctx.Err() != nil {
			return none, ctx.Err()
		}
		l.value, l.err = value, err
		l.done.Store(true)
	}
	return l.value, l.err
}
