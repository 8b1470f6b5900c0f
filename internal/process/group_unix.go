//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// runInGroup runs cmd in a process group that is killed when cmd ends or is cancelled, or when factmill dies.
func runInGroup(cmd *exec.Cmd) error {
	leader, dismiss := startWatcher()
	defer dismiss()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader}
	killGroup := func() {
		group := leader
		if group == 0 {
			group = cmd.Process.Pid
		}
		_ = syscall.Kill(-group, syscall.SIGKILL) // fails only if nothing is left
	}
	cmd.Cancel = func() error {
		killGroup()
		return cmd.Process.Kill() // it may have left the group
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer killGroup()
	return cmd.Wait()
}

// startWatcher starts the leader of a new group, which kills the group when factmill's end of a pipe closes.
// Nothing inside factmill could do that after a SIGKILL. pid is 0 on a system that has no shell.
func startWatcher() (pid int, dismiss func()) {
	watcher := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0")
	watcher.Env = []string{}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return 0, func() {}
	}
	return watcher.Process.Pid, func() {
		_ = lifeline.Close()
		_ = watcher.Wait() // it always ends by a signal
	}
}
