//go:build unix

package plugins

import (
	"os"
	"syscall"
)

// exitWithChildren ends the process group that factmill made for this process. If another process leads the group,
// there is none with this number.
func exitWithChildren() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}
