//go:build !unix

package driver

import "os/exec"

func shellLine(line string, args []string) []string {
	return append([]string{"cmd", "/C", line}, args...)
}

// startGroup starts cmd. Here only cmd itself is ended with its run.
func startGroup(cmd *exec.Cmd) (sweep func(), err error) { return func() {}, cmd.Start() }
