//go:build unix

package driver

import (
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
)

const shell = "/bin/sh"

func shellLine(line string, args []string) []string {
	if len(args) > 0 {
		line += ` "$@"`
	}
	return append([]string{shell, "-c", line, "sh"}, args...)
}

// startGroup starts cmd as a process group, which sweep kills. Beside it waits a
// shell that reads a pipe from this process, and ends the group if that closes, so
// not even kill -9 of a runner leaves an agent working.
func startGroup(cmd *exec.Cmd) (sweep func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // which also keeps it off the runner's terminal
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	killGroup := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // it may be gone already

	guard := exec.Command(shell, "-c", fmt.Sprintf(`read _; kill -s TERM -- "-$0" && sleep %.0f && kill -s KILL -- "-$0"`, grace.Seconds()), strconv.Itoa(cmd.Process.Pid))
	guard.SysProcAttr, guard.Env, guard.Dir = &syscall.SysProcAttr{Setsid: true}, []string{"PATH=/usr/bin:/bin"}, "/"
	if _, err = guard.StdinPipe(); err == nil {
		err = guard.Start()
	}
	if err != nil {
		killGroup()
		_ = cmd.Wait() // the guard's failure is the news
		return nil, err
	}
	return func() {
		killGroup()
		_ = guard.Process.Kill()
		_ = guard.Wait() // it was killed
	}, nil
}
