package memo

import (
	"io"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEachKeyIsComputedOnce(t *testing.T) {
	var m Map[int, int]
	var calls atomic.Int32
	var group sync.WaitGroup
	for i := range 40 {
		group.Go(func() {
			got, err := m.Get(i%4, func() (int, error) {
				calls.Add(1)
				return i % 4, io.EOF
			})
			if got != i%4 || err == nil {
				t.Errorf("key %d: got %d, %v", i%4, got, err)
			}
		})
	}
	if group.Wait(); calls.Load() != 4 {
		t.Errorf("computed %d times, want 4", calls.Load())
	}
}
