package gitrepo

import (
	"context"
	"sync"

	"github.com/factmill/factmill/plugins"
)

// memo computes each key once. It forgets only the errors that another try may mend.
type memo[T any] struct {
	mu      sync.Mutex
	entries map[string]*memoEntry[T]
}

type memoEntry[T any] struct {
	turn  chan struct{}
	known bool
	value T
	err   error
}

func (m *memo[T]) entry(key string) *memoEntry[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[string]*memoEntry[T]{}
	}
	if m.entries[key] == nil {
		m.entries[key] = &memoEntry[T]{turn: make(chan struct{}, 1)}
	}
	return m.entries[key]
}

func (m *memo[T]) get(ctx context.Context, key string, compute func() (T, error)) (none T, _ error) {
	e := m.entry(key)
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if !e.known {
		e.value, e.err = compute()
		_, retry := plugins.RetryAfter(e.err)
		e.known = e.err == nil || !retry && ctx.Err() == nil
	}
	return e.value, e.err
}
