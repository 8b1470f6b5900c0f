package lock

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/factmill/factmill/internal/diag"
)

const retryInterval = 25 * time.Millisecond

// Acquire excludes other writers of the project in root, until Close or the end of the process. If it has to wait it
// calls waiting, unless that is nil, once. Call it before Load, with a tree that has not read the lock yet.
func Acquire(ctx context.Context, root string, waiting func()) (*Writer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, acquireError(err)
	}
	guard, held, err := tryGuard(root)
	if err == nil && !held {
		if waiting != nil {
			waiting()
		}
		if _, err = guard.TryLockContext(ctx, retryInterval); err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if err != nil {
		return nil, acquireError(err)
	}
	w := &Writer{root: root, guard: guard}
	w.removeLeftovers()
	return w, nil
}

// tryGuard locks the project's directory itself. Windows and some network file systems cannot do that, so there it
// locks a temporary file that is named after the directory.
func tryGuard(root string) (guard *flock.Flock, held bool, err error) {
	if runtime.GOOS != "windows" {
		guard = flock.New(root, flock.SetFlag(os.O_RDONLY))
		if held, err = guard.TryLock(); err == nil {
			return guard, held, nil
		}
	}
	guard = flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("factmill-%x.lock", sha256.Sum256([]byte(root)))))
	held, err = guard.TryLock()
	return guard, held, err
}

func acquireError(err error) error {
	return diag.Errorf(diag.Pos{File: Dir}, "cannot keep other runs from writing the lock: %v", err).
		Hintf("check that you may read the project's directory and write to the temporary directory")
}
