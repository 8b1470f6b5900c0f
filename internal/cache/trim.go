package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

const (
	// sizeLimit counts each entry under both its names, so the disk holds about half of it.
	sizeLimit = 1 << 30
	// tallyFile holds an estimate of the cache's size, which spares most runs from measuring it.
	tallyFile = "tally"
	blockSize = 4096
)

func diskSize(length int64) int64 { return (length/blockSize + 1) * blockSize }

// Close keeps the cache under its limit, by removing the entries that were used longest ago.
func (c *Cache) Close() {
	written := c.written.Load()
	if written == 0 {
		return
	}
	tally := filepath.Join(c.dir, tallyFile)
	text, _ := os.ReadFile(tally)
	size, err := strconv.ParseInt(string(text), 10, 64)
	if size += written; err != nil || size < written || size > c.limit {
		size = c.trim()
	}
	_ = os.WriteFile(tally, strconv.AppendInt(nil, size, 10), 0o600)
}

// trim returns the size that is left. It leaves a quarter free, so that it is not needed again at once.
func (c *Cache) trim() (size int64) {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && len(entry.Name()) == 2*len(Digest{}) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if next := size + diskSize(file.Size()); next <= c.limit/4*3 || os.Remove(filepath.Join(c.dir, file.Name())) != nil {
			size = next
		}
	}
	return size
}
