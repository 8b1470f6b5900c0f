//go:build unix

package output

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// unixFS works from a descriptor of the folder. It spares the system calls with which os.File tries to poll each file.
type unixFS struct {
	portableFS
	root int
}

// tryOpen returns errBusy while another run holds the folder. The lock is on the directory itself, so it leaves no
// file and ends with the process.
func tryOpen(dir string, readOnly bool) (fileSystem, error) {
	u := unixFS{portableFS(dir), unix.AT_FDCWD}
	root, err := u.open(dir, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	u.root = root
	mode := unix.LOCK_EX
	if readOnly {
		mode = unix.LOCK_SH
	}
	// Any other error comes from a network file system without locks, which is still worth rendering into.
	err = retry(func() error { return unix.Flock(root, mode|unix.LOCK_NB) })
	if errors.Is(err, unix.EWOULDBLOCK) || !u.isStillAt(dir) {
		return nil, cmp.Or(u.close(), errBusy)
	}
	return u, nil
}

// isStillAt is false when the run that held the lock removed the folder.
func (u unixFS) isStillAt(dir string) bool {
	var held, named unix.Stat_t
	return unix.Fstat(u.root, &held) == nil && unix.Stat(dir, &named) == nil && held.Dev == named.Dev && held.Ino == named.Ino
}

func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (u unixFS) open(path string, flags int) (fd int, err error) {
	err = retry(func() error {
		fd, err = unix.Openat(u.root, path, flags|unix.O_CLOEXEC, 0o666)
		return err
	})
	return fd, err
}

func kindOf(info *unix.Stat_t) kind {
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return regular
	case unix.S_IFDIR:
		return directory
	}
	return special
}

func (u unixFS) lstat(path string, info *unix.Stat_t) (kind, error) {
	if err := retry(func() error { return unix.Fstatat(u.root, path, info, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return missing, ignoreMissing(err)
	}
	return kindOf(info), nil
}

func (u unixFS) stat(path string) (kind, error) {
	var info unix.Stat_t
	return u.lstat(path, &info)
}

func (u unixFS) stamp(path string) (stamp, bool) {
	var info unix.Stat_t
	found, _ := u.lstat(path, &info)
	return stamp{size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano(), inode: info.Ino}, found == regular
}

func (u unixFS) date(path string, modified time.Time) {
	at := unix.NsecToTimespec(modified.UnixNano())
	_ = unix.UtimesNanoAt(u.root, path, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
}

func (u unixFS) read(path string) (kind, []byte, error) {
	var info unix.Stat_t
	if found, err := u.lstat(path, &info); found != regular {
		return found, nil, err
	}
	fd, err := u.open(path, unix.O_RDONLY|unix.O_NOFOLLOW)
	if err != nil {
		return regular, nil, err
	}
	// The spare byte shows a file that has grown, which saves the read that would return nothing.
	data := make([]byte, 0, info.Size+1)
	for {
		n, err := unix.Read(fd, data[len(data):cap(data)])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		data = data[:len(data)+max(n, 0)]
		if err != nil || n == 0 || int64(len(data)) == info.Size {
			return regular, data, cmp.Or(err, unix.Close(fd))
		}
		data = slices.Grow(data, 1)
	}
}

func (u unixFS) create(path string, data []byte) error {
	fd, err := u.open(path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	for len(data) > 0 && err == nil {
		err = retry(func() error {
			n, err := unix.Write(fd, data[:min(len(data), 1<<30)])
			data = data[max(n, 0):]
			return err
		})
	}
	return cmp.Or(err, unix.Close(fd))
}

func (u unixFS) mkdir(path string) error {
	return retry(func() error { return unix.Mkdirat(u.root, path, 0o777) })
}

func (u unixFS) rename(from, to string) error {
	return retry(func() error { return unix.Renameat(u.root, from, u.root, to) })
}

func (u unixFS) remove(path string) error {
	return retry(func() error { return unix.Unlinkat(u.root, path, 0) })
}

func (u unixFS) rmdir(path string) error {
	return retry(func() error { return unix.Unlinkat(u.root, path, unix.AT_REMOVEDIR) })
}

func (u unixFS) close() error { return unix.Close(u.root) }
