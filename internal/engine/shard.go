package engine

import (
	"hash/crc32"

	"github.com/factmill/factmill/inventory"
)

// Shard is part Number, counted from 1, of Count parts of a selection. The zero value is the whole.
type Shard struct{ Number, Count int }

func (s Shard) isWhole() bool { return s.Count <= 1 }

// take deals the targets out in turn, so that shards differ by one target at most.
func (s Shard) take(targets []*inventory.Target) []*inventory.Target {
	if s.isWhole() {
		return targets
	}
	var taken []*inventory.Target
	for i, target := range targets {
		if i%s.Count == s.Number-1 {
			taken = append(taken, target)
		}
	}
	return taken
}

// hasFormer goes by the name alone, since the list of former targets shrinks as other shards prune theirs.
func (s Shard) hasFormer(name string) bool {
	return s.isWhole() || uint64(crc32.ChecksumIEEE([]byte(name)))%uint64(s.Count) == uint64(s.Number-1)
}
