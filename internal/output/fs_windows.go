package output

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

type windowsFS struct {
	portableFS
	lock windows.Handle
}

// tryOpen returns errBusy while another run holds the folder. The lock is a kernel object named after the folder, so
// it leaves no file and ends with the process. Readers exclude each other too.
func tryOpen(dir string, _ bool) (fileSystem, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	name, err := windows.UTF16PtrFromString(fmt.Sprintf(`Global\factmill-%x`, sha256.Sum256([]byte(fold(dir)))))
	if err != nil {
		return nil, err
	}
	lock, err := windows.CreateEvent(nil, 0, 0, name)
	switch {
	case errors.Is(err, windows.ERROR_ALREADY_EXISTS):
		return nil, errors.Join(errBusy, windows.CloseHandle(lock))
	case errors.Is(err, windows.ERROR_ACCESS_DENIED): // another user's run made it
		return nil, errBusy
	case err != nil:
		return nil, err
	}
	return windowsFS{portableFS(dir), lock}, nil
}

func (w windowsFS) close() error { return windows.CloseHandle(w.lock) }
