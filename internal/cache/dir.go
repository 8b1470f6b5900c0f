// Package cache remembers what each variant read and wrote, so that a render can skip those for which nothing changed.
//
// It holds digests, never content, and every failure counts as a miss: deleting it at any moment is safe.
package cache

import (
	"os"
	"path/filepath"
)

// Dir returns the folder for the cache, or "" if the user has none.
func Dir() string {
	if dir := os.Getenv("FACTMILL_CACHE_DIR"); dir != "" {
		return dir
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(base, "factmill")
}
