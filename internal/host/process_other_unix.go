//go:build unix && !linux

package host

import "syscall"

// dieWithParent has no help from the kernel here: the plugin notices that its stdin has closed.
func dieWithParent(*syscall.SysProcAttr) {}
