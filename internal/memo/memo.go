// Package memo computes a result once per key and shares it between goroutines.
package memo

import (
	"errors"
	"sync"
)

var errPanicked = errors.New("internal error: work that this depends on ended in a panic")

// Map holds results by key. The zero value is ready to use.
type Map[K comparable, V any] struct {
	entries sync.Map
}

type entry[V any] struct {
	once  sync.Once
	value V
	err   error
}

// Get returns the result for key, calling compute only for the first caller; others wait for it.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	found, ok := m.entries.Load(key)
	if !ok {
		found, _ = m.entries.LoadOrStore(key, new(entry[V]))
	}
	e := found.(*entry[V])
	e.once.Do(func() {
		e.err = errPanicked // what later callers get if compute does not return
		e.value, e.err = compute()
	})
	return e.value, e.err
}
