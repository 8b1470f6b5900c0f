//go:build unix

package host

import (
	"os"
	"syscall"
)

// attributes give a program its own process group, which Ctrl-C does not reach and which can be killed as one.
func attributes() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(attributes)
	return attributes
}

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
